//! The flags of `fairply run`, and the checks on them.

use anyhow::Result;
use fairply_competition::Anchor;
use fairply_runner::ProbedRoster;

use super::host_args::HostArgs;
use crate::{
    bot_args::{EngineArgs, RosterArgs},
    failure::usage,
    game_args::GameArg,
    gate::GateArgs,
    output::Format,
    rules::{RuleArgs, ScheduleArgs},
};

/// Play a whole tournament: launch the bots, referee their games, and print the standings
///
/// The arbiter listens on a free loopback port and admits no other bot. The first Ctrl-C finishes the games in play,
/// and --resume plays the rest later. A second run on one database waits for the first. Hand-ins run in a sandbox.
/// Other programs run as you, unless you add --sandbox.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply run --game connect4 --bot ab4 --bot mcts --bot random
  fairply run --game isolation --bot \"new=python3 new.py\" --bot old=./old --sprt 0,20 --expect H1
  fairply run --game isolation --format gauntlet --bot ./my_bot --bot \"@classic\"
  fairply run --game isolation --submissions handins/ --bot \"@classic\" --format gauntlet
  fairply run --game nim --roster class.csv --format swiss --bot-logs logs --memory 512M
  fairply run --game chess --engine cmd=./new --engine cmd=./old --each tc=10+0.1 --openings book.epd --sprt 0,5
  fairply run --game sokoban --levels levels.xsb --bot quick --bot astar
  fairply run --referee \"python3 kuhn.py\" --bot ./mine --bot random
  fairply run --game connect4 --bot ./new --bot ./old --sprt 0,20 --openings balanced --watch
  fairply run --resume 3f9c
  fairply run --resume 3f9c --pairs 2000")]
pub struct Args {
    /// The game and its options, such as nim:heaps=7-6-5 [default: the referee's]
    #[arg(long, required_unless_present_any = ["resume", "referee"])]
    pub(super) game: Option<GameArg>,
    // Before `bots`, whose places it needs to see.
    #[command(flatten)]
    pub(super) engines: EngineArgs,
    /// A house bot, a set such as @classic, or a command line; NAME= or NAME@VERSION= in front names it (repeatable)
    #[arg(long = "bot", value_name = "BOT", required_unless_present_any = ["resume", "roster", "submissions", "engine"])]
    pub(super) bots: Vec<String>,
    #[command(flatten)]
    pub(super) roster: RosterArgs,
    /// Print the number of games and the longest that they can take, and play none
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Finish an interrupted run, or with --pairs extend one to that many. Any unique start or end of its id will do
    #[arg(long, value_name = "ID")]
    #[arg(conflicts_with_all = ["game", "bots", "engine", "each", "RosterArgs", "dry_run", "GameRuleArgs"])]
    #[arg(conflicts_with_all = ScheduleArgs::ALL_BUT_PAIRS)]
    pub(super) resume: Option<String>,
    #[command(flatten)]
    pub(super) report: ReportArgs,
    #[command(flatten)]
    pub(super) host: HostArgs,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
}

/// How the end of a run is reported and judged.
#[derive(Debug, Default, clap::Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub(super) gate: GateArgs,
    /// Give this bot this rating, and measure the others from it
    #[arg(long, value_name = "BOT=ELO")]
    pub(super) anchor: Option<Anchor>,
    #[command(flatten)]
    pub(super) output: Format,
    /// With --csv, print a row for each bot and opponent instead of the standings
    #[arg(long, requires = "csv")]
    pub(super) by_opponent: bool,
}

impl ReportArgs {
    pub(super) fn check_anchor(&self, bots: &ProbedRoster) -> Result<()> {
        let mut players = bots.roster.entries.iter().filter_map(|entry| entry.player.as_ref());
        if let Some(anchor) = &self.anchor
            && !players.any(|player| anchor.bot.selects(player))
        {
            let names = bots.names().join(", ");
            return Err(usage(format!(
                "--anchor names {}, who does not play; use one of: {names}",
                anchor.bot
            )));
        }
        Ok(())
    }
}
