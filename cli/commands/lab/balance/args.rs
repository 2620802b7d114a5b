//! The flags of `fairply lab balance`.

use std::path::PathBuf;

use fairply_bots::search::MAX_DEPTH;
use fairply_protocol::Clock;

use crate::{
    bot_args::BotArg,
    commands::lab::common::Evaluation,
    game_args::{GameArg, RefereeArg},
    output::Format,
};

/// Measure whether a game favours a seat, and whether skill outweighs that
///
/// The players are alpha-beta searches of fixed depths that break ties at random. Each plays itself and every other,
/// in both seats and on every core. The same seed gives the same report on any machine.
///
/// With --bot or --referee, each bot plays against itself in every seat instead, and the report gives each seat's
/// advantage. That works for any number of seats, and with chance and hidden information.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab balance tictactoe connect4
  fairply lab balance sith-vs-rebels sith-vs-rebels:sith=3 --depths 2,4,8 --svg balance.svg
  fairply lab balance --referee \"python3 kuhn.py\" kuhn kuhn:seats=3 --bot random --bot ./my_bot")]
pub struct Args {
    /// The games or rule variants to compare [default: the referee's]
    #[arg(required_unless_present = "referee", value_name = "GAME")]
    pub games: Vec<GameArg>,
    #[command(flatten)]
    pub referee: RefereeArg,
    /// A house bot or a command line, to play against itself (repeatable) [default with --referee: mcts:playouts=100]
    #[arg(long = "bot", value_name = "BOT")]
    pub bots: Vec<BotArg>,
    /// The time of each --bot [default: 150ms, or 10m for a house bot of a fixed depth or size]
    #[arg(long)]
    pub clock: Option<Clock>,
    /// The players' depths [default: 1,2,4,6]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_DEPTH)))]
    pub depths: Vec<u32>,
    /// Pairs of games between any two depths. A --bot plays this many games for each seat
    #[arg(long, visible_alias = "sets", value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub pairs: u32,
    /// Begin each pair with this many random moves, which hide a seat's advantage
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=1000))]
    pub opening_plies: u32,
    #[command(flatten)]
    pub evaluation: Evaluation,
    /// Decides the openings, the deals and every tie-break
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Also plot the results into this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub format: Format,
}
