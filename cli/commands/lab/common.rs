//! The flags and the wording that the experiments share.

use std::path::Path;

use anyhow::{Context, Result};
use fairply_bots::{eval::Eval, lab::Position};
use fairply_games::Spec;

use crate::{failure::usage, game_args::GameArg};

const NO_REFEREE: &str = "this experiment searches a built-in game's compiled rules, and so takes no --referee; `lab perft` \
    and `lab balance` do, and `fairply play --referee COMMAND mcts --moves MOVES` shows what a search finds";

/// The position that an experiment on compiled rules starts from.
#[derive(Debug, clap::Args)]
pub struct Start {
    /// The game and its options, such as nim:heaps=1-2-3
    #[arg(required_unless_present = "referee")]
    pub game: Option<GameArg>,
    /// In chess, start from this position
    #[arg(long, value_name = "FEN")]
    pub start: Option<String>,
    /// Start after these moves, separated by spaces
    #[arg(long)]
    pub moves: Option<String>,
    /// It is taken only to be refused with the remedy.
    #[arg(long, hide = true)]
    pub referee: Option<String>,
}

impl Start {
    pub fn unfinished(&self) -> Result<Position> {
        let game = self.game.as_ref().filter(|_| self.referee.is_none());
        let game = game.ok_or_else(|| usage(NO_REFEREE))?;
        let spec: Spec = game.as_str().parse().map_err(usage)?;
        let position = Position::from_start(&spec, self.start.as_deref(), self.moves.as_deref().unwrap_or_default());
        position.and_then(Position::unfinished).map_err(usage)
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
