//! The `fairply` command. Each subcommand parses its arguments, calls a library and prints.
#![allow(dead_code)]

mod commands;
mod failure;
mod fleet;
mod output;
mod report;
mod rules;
mod sheet;
mod source;
mod text_file;

use std::process::ExitCode;

use clap::Parser;

/// A match server for bot-vs-bot competition: fair pairs, sound statistics, one binary.
#[derive(Debug, Parser)]
#[command(name = "fairply", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}
