//! The flags and the wording that the experiments share.

use std::path::Path;

use anyhow::{Context, Result};
use fairply_bots::{eval::Eval, lab::Position};
use fairply_games::Spec;

use crate::failure::usage;

/// The position that an experiment starts from.
#[derive(Debug, clap::Args)]
pub struct Start {
    /// The game and its options, such as nim:heaps=1-2-3
    pub game: Spec,
    /// Start after these moves, separated by spaces
    #[arg(long)]
    pub moves: Option<String>,
}

impl Start {
    pub fn position(&self) -> Result<Position> {
        Position::new(&self.game, self.moves.as_deref().unwrap_or_default()).map_err(usage)
    }

    pub fn unfinished(&self) -> Result<Position> {
        self.position()?.unfinished().map_err(usage)
    }
}

/// The `--eval` flag.
#[derive(Debug, clap::Args)]
pub struct Evaluation {
    /// What judges positions at the depth limit; `fairply bots` lists the evaluations [default: the game's own]
    #[arg(long, value_name = "NAME")]
    pub eval: Option<Eval>,
}

impl Evaluation {
    pub fn of(&self, game: &Spec) -> Result<Eval> {
        let eval = self.eval.unwrap_or_default();
        match eval.only_game().filter(|&only| only != game.name()) {
            None => Ok(eval),
            Some(only) => Err(usage(format!(
                "`{eval}` judges only {only}; for {} use default or null",
                game.name()
            ))),
        }
    }
}

pub fn write_svg(path: &Path, svg: &str) -> Result<()> {
    std::fs::write(path, svg).with_context(|| format!("cannot write {}; check --svg", path.display()))
}

/// Milliseconds, to the microsecond.
pub fn milliseconds(time: std::time::Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// A proven value in words.
pub fn value_in_words(value: i32) -> &'static str {
    match value {
        1.. => "a win",
        0 => "a draw",
        _ => "a loss",
    }
}
