//! `fairply lab`: experiments on search and on games.

mod balance;
mod book;
mod common;
mod depth;
mod perft;
mod search;
mod tree;

use anyhow::Result;

/// Experiment with game search, game balance and openings
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab perft connect4 8
  fairply lab search tictactoe --bot ab --moves \"b2 a2\"
  fairply lab depth sith-vs-rebels
  fairply lab tree \"[[3,12,8],[2,4,6]]\" --svg tree.svg
  fairply lab balance sith-vs-rebels sith-vs-rebels:sith=3
  fairply lab book connect4:width=8 --output book.txt")]
pub struct Args {
    #[command(subcommand)]
    experiment: Experiment,
}

#[derive(Debug, clap::Subcommand)]
enum Experiment {
    Perft(perft::Args),
    Search(search::Args),
    Depth(depth::Args),
    Tree(tree::Args),
    Balance(balance::Args),
    Book(book::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.experiment {
        Experiment::Perft(args) => perft::run(args),
        Experiment::Search(args) => search::run(args),
        Experiment::Depth(args) => depth::run(args),
        Experiment::Tree(args) => tree::run(args),
        Experiment::Balance(args) => balance::run(args),
        Experiment::Book(args) => book::run(args),
    }
}
