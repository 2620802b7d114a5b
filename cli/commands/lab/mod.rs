//! `fairply lab`: experiments on search and on games.

mod balance;
mod depth;
mod perft;
mod search;
mod tree;

use std::path::Path;

use anyhow::{Context, Result};
use fairply_bots::{eval::Eval, lab::Position};
use fairply_games::Spec;

use crate::failure::usage;

/// Experiment with game search and game balance
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab perft connect4 8
  fairply lab search tictactoe --bot ab --moves \"b2 a2\"
  fairply lab depth sith-vs-rebels
  fairply lab tree \"[[3,12,8],[2,4,6]]\" --svg tree.svg
  fairply lab balance sith-vs-rebels sith-vs-rebels:sith=3")]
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
}

pub fn run(args: Args) -> Result<()> {
    match args.experiment {
        Experiment::Perft(args) => perft::run(args),
        Experiment::Search(args) => search::run(args),
        Experiment::Depth(args) => depth::run(args),
        Experiment::Tree(args) => tree::run(args),
        Experiment::Balance(args) => balance::run(args),
    }
}

/// The position that an experiment starts from.
#[derive(Debug, clap::Args)]
struct Start {
    /// The game and its options, such as nim:heaps=1-2-3
    game: Spec,
    /// Start after these moves, separated by spaces
    #[arg(long)]
    moves: Option<String>,
}

impl Start {
    fn position(&self) -> Result<Position> {
        Position::new(&self.game, self.moves.as_deref().unwrap_or_default()).map_err(usage)
    }

    fn unfinished(&self) -> Result<Position> {
        self.position()?.unfinished().map_err(usage)
    }
}

/// The `--eval` flag.
#[derive(Debug, clap::Args)]
struct Evaluation {
    /// What judges positions at the depth limit; `fairply bots` lists the evaluations [default: the game's own]
    #[arg(long, value_name = "NAME")]
    eval: Option<Eval>,
}

impl Evaluation {
    fn of(&self, game: &Spec) -> Result<Eval> {
        let eval = self.eval.unwrap_or_default();
        match eval.only_game().filter(|&only| only != game.name()) {
            None => Ok(eval),
            Some(only) => Err(usage(format!("`{eval}` judges only {only}; for {} use default or null", game.name()))),
        }
    }
}

fn write_svg(path: &Path, svg: &str) -> Result<()> {
    std::fs::write(path, svg).with_context(|| format!("cannot write {}; check --svg", path.display()))
}

/// Milliseconds, to the microsecond.
fn milliseconds(time: std::time::Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// A proven value in words.
fn verdict(value: i32) -> &'static str {
    match value {
        1.. => "a win",
        0 => "a draw",
        _ => "a loss",
    }
}
