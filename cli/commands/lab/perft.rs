//! `fairply lab perft`.

use std::time::Instant;

use anyhow::Result;
use fairply_bots::lab::{Position, RefereePosition, check_searchable};
use fairply_match::{Deal, GameType};
use fairply_protocol::printable;
use serde_json::json;

use super::common::milliseconds;
use crate::{
    failure::usage,
    game_args::{GameArg, RefereeArg, START_IS_FOR_CHESS, choose_game, play_error},
    output::{json_line, say},
};

/// Count the move sequences of a given length, to check an implementation of the rules
///
/// A finished game is not extended, but chess goes on while there is a move. The count is the last line of the output.
/// A referee's game must list its moves, and have no chance and nothing hidden.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab perft connect4 8
  fairply lab perft isolation 5 --moves \"d4 a1\" --divide
  fairply lab perft --referee \"python3 referee.py\" 3")]
#[command(allow_missing_positional = true)]
pub struct Args {
    /// The game and its options, such as nim:heaps=1-2-3 [default: the referee's]
    game: Option<GameArg>,
    /// In chess, start from this position
    #[arg(long, value_name = "FEN")]
    start: Option<String>,
    /// Start after these moves, separated by spaces
    #[arg(long)]
    moves: Option<String>,
    #[command(flatten)]
    referee: RefereeArg,
    /// The length of the sequences, in plies
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    depth: u32,
    /// Also give the count for each first move, to find where two implementations part
    #[arg(long)]
    divide: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The position that is counted from.
enum Root {
    BuiltIn(Position),
    Referee(Box<RefereePosition>),
}

impl Root {
    fn new(game: &GameType, start: Option<&str>, moves: &str) -> Result<Self> {
        let Some(game) = game.referee() else {
            return Position::from_start(&game.key().as_str().parse()?, start, moves)
                .map(Self::BuiltIn)
                .map_err(usage);
        };
        if start.is_some() {
            return Err(usage(START_IS_FOR_CHESS));
        }
        check_searchable(game, "`fairply check --referee` tests its rules with random games").map_err(usage)?;
        let position = RefereePosition::new(game, Deal::default(), moves).map_err(play_error)?;
        Ok(Self::Referee(Box::new(position)))
    }

    fn legal(&self) -> Vec<String> {
        match self {
            Self::BuiltIn(position) => position.game().legal(),
            Self::Referee(position) => position.legal().to_vec(),
        }
    }

    /// Counts from here, or from after the move `first`.
    fn perft(&mut self, first: Option<&str>, depth: u32) -> Result<u64> {
        match self {
            Self::BuiltIn(position) => {
                let mut position = position.clone();
                first.map(|text| position.play(text)).transpose()?;
                Ok(position.perft(depth))
            }
            Self::Referee(position) => Ok(position.perft(first, depth)?),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let game = choose_game(args.game.as_ref(), &args.referee.install()?)?;
    let mut root = Root::new(&game, args.start.as_deref(), args.moves.as_deref().unwrap_or_default())?;
    let began = Instant::now();
    let mut divided = serde_json::Map::new();
    let nodes = if args.divide && args.depth > 0 && !root.legal().is_empty() {
        let mut total = 0;
        for mv in root.legal() {
            let nodes = root.perft(Some(&mv), args.depth - 1)?;
            if !args.json {
                say!("{} {nodes}", printable(&mv))?;
            }
            divided.insert(mv, nodes.into());
            total += nodes;
        }
        total
    } else {
        root.perft(None, args.depth)?
    };
    if !args.json {
        return Ok(say!("{nodes}")?);
    }
    let time_ms = milliseconds(began.elapsed());
    let mut result = json!({"game": game.key().as_str(), "depth": args.depth, "nodes": nodes, "time_ms": time_ms});
    if args.divide {
        result["moves"] = divided.into();
    }
    json_line(&result)
}
