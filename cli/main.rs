//! The `fairply` command. Each subcommand parses its arguments, calls a library and prints.

// These macros panic when a pipe is closed, which would replace the exit status. Use `say!` and `note`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod books;
mod bot_args;
mod class_list;
mod commands;
mod failure;
mod fastchess_flags;
mod game_args;
mod gate;
mod hosting;
mod keys;
mod level_file;
mod limits;
mod notes;
mod one_move;
mod output;
mod progress;
mod prompt;
#[cfg(test)]
mod reference;
mod report;
mod rules;
mod sandbox;
mod sheet;
mod source;
mod text_file;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// A match server for bot-vs-bot competition: fair pairs, sound statistics, one binary.
#[derive(Debug, Parser)]
#[command(name = "fairply", version, max_term_width = 110)]
#[command(after_help = "Examples:
  fairply demo                                     see every game played
  fairply new my-bot --lang python                 start a bot of your own
  fairply run --game connect4 --bot ab4 --bot ab2  which of two bots is stronger?
  fairply serve --ladder isolation --house ab3     keep a ladder that bots join by connecting
  fairply help run                                 a command's flags, and more examples")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        let args = Vec::from_iter(std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()));
        if let Some(advice) = fastchess_flags::advice(&args).filter(|_| error.use_stderr()) {
            notes::note(&advice);
        }
        error.exit()
    });
    match cli.command.run(Cli::command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}

#[test]
fn the_reference_pages_are_the_generated_ones() {
    reference::assert_current(Cli::command());
}
