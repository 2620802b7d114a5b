//! `fairply play`: one game in the terminal.

mod clock;
mod game;
mod person;
mod who;

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use clock::ClockArg;
use fairply_bots::lab::Position;
use fairply_games::{Metric, Spec};
use game::TerminalGame;
use who::Who;

use super::solve::keys;
use crate::{bot_args::BotKind, failure::usage};

/// Play one game in the terminal, move by move
///
/// Nothing is stored. A person has no clock, and a bot may overstep its own by a second. Sokoban has one player:
/// `me`, with the arrow keys, or a house solver.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply play nim:heaps=1-2-3 mm ab2
  fairply play connect4 me ab4
  fairply play isolation \"python3 my_bot.py\" mcts --clock 1s
  fairply play sokoban --levels levels/examples.xsb me")]
pub struct Args {
    /// The game and its options, such as nim:heaps=1-2-3
    game: Spec,
    /// Seat 0 and seat 1, each a house bot, a command line, or `me` for a person at the keyboard
    #[arg(required = true, value_name = "BOT")]
    players: Vec<Who>,
    /// The bots' time: a limit for each move, a bank such as 10s+100ms, or none [default: 150ms]
    #[arg(long)]
    clock: Option<ClockArg>,
    /// Start after these moves, separated by spaces
    #[arg(long)]
    moves: Option<String>,
    /// Decides the bots' random choices [default: a new one, which is printed]
    #[arg(long)]
    seed: Option<u64>,
    /// Print the finished game as JSON, and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sokoban: keys::Args,
}

pub fn run(args: Args) -> Result<()> {
    if let Some(metric) = args.game.sokoban_metric() {
        return sokoban(args, metric);
    }
    if args.sokoban.levels.is_some() || args.sokoban.level.is_some() {
        return Err(usage(format!(
            "--levels and --level are for sokoban; leave them out for {}",
            args.game.name()
        )));
    }
    let position = Position::new(&args.game, args.moves.as_deref().unwrap_or_default()).map_err(usage)?;
    let Ok(players) = <[Who; 2]>::try_from(args.players) else {
        return Err(usage(format!(
            "{0} takes two players, as in: fairply play {0} me ab",
            args.game
        )));
    };
    // The standard library seeds each `RandomState` from the system.
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let clock = args.clock.unwrap_or_default();
    clock.check(&players, &args.game)?;
    let position = position.unfinished().map_err(usage)?;
    TerminalGame::new(&position, &players, clock.0, seed, args.json)?.play()
}

fn sokoban(args: Args, metric: Metric) -> Result<()> {
    if args.json || args.clock.is_some() || args.moves.is_some() || args.seed.is_some() {
        return Err(usage(
            "--json, --clock, --moves and --seed are for two-player games; `fairply solve` takes the first two",
        ));
    }
    let solver = match args.players.as_slice() {
        [Who::Person] => None,
        [Who::Bot(bot)] => match &bot.kind {
            BotKind::House(house) => house.check(&args.game).map(|()| house.solver()).map_err(usage)?,
            BotKind::Program(_) => return Err(usage("a program solves levels in `fairply run --game sokoban`")),
        },
        _ => return Err(usage("sokoban takes one player, as in: fairply play sokoban me")),
    };
    keys::play(args.sokoban, solver, metric)
}
