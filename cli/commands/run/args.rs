//! The flags of `fairply run`, and the checks on them.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use fairply_arbiter::{Limits, draw_seed};
use fairply_competition::{Anchor, NewTournament, Verdict};
use fairply_match::GameType;
use fairply_protocol::format_duration;
use fairply_runner::{Host, ProbedRoster, RefereeSource, Referees, Roster, max_restart_time};

use super::{challengers, gate};
use crate::{
    bot_args::{LaunchArgs, RosterArgs, needs_cores},
    failure::usage,
    game_args::{GameArg, RefereeArg, install_referees},
    hosting,
    limits::Limit,
    notes::{note, warn},
    output::Format,
    rules::RuleArgs,
};

/// A referee that is slow can take a while over thousands of openings.
const SLOW_SETTLING: Duration = Duration::from_secs(3);

/// Play a whole tournament: launch the bots, referee their games, and print the standings
///
/// The arbiter listens on a free loopback port and admits no other bot. The first Ctrl-C finishes the games in play,
/// and --resume plays the rest later. Programs are not sandboxed: they run as you.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply run --game connect4 --bot ab4 --bot mcts --bot random
  fairply run --game isolation --bot \"new=python3 new.py\" --bot old=./old --sprt 0,20 --expect H1
  fairply run --game isolation --format gauntlet --bot ./my_bot --bot @classic
  fairply run --game nim --roster class.csv --format swiss --bot-logs logs --memory 512M
  fairply run --game sokoban --levels levels.xsb --bot quick --bot astar
  fairply run --referee \"python3 kuhn.py\" --bot ./mine --bot random
  fairply run --resume 3f9c")]
pub struct Args {
    /// The game and its options, such as nim:heaps=7-6-5 [default: the referee's]
    #[arg(long, required_unless_present_any = ["resume", "referee"])]
    pub(super) game: Option<GameArg>,
    #[command(flatten)]
    pub(super) referee: RefereeArg,
    /// A house bot, a set such as @classic, or a command line; NAME= or NAME@VERSION= in front names it (repeatable)
    #[arg(long = "bot", value_name = "BOT", required_unless_present_any = ["resume", "roster"])]
    pub(super) bots: Vec<String>,
    #[command(flatten)]
    pub(super) roster: RosterArgs,
    /// How many games to play at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub(super) concurrency: Option<u16>,
    /// The database, which is created if need be
    #[arg(long, value_name = "FILE", env = "FAIRPLY_DB", default_value = "fairply.db")]
    pub(super) db: PathBuf,
    /// Print the number of games and the longest that they can take, and play none
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Exit with status 3 unless the --sprt ends in this verdict: H0 or H1
    #[arg(long, value_name = "VERDICT", value_parser = verdict)]
    pub(super) expect: Option<Verdict>,
    /// With --expect, fail if more games than this were forfeited: a count, or a share such as 5% [default: 2%]
    #[arg(long, value_name = "N", requires = "expect")]
    pub(super) max_forfeits: Option<gate::MaxForfeits>,
    /// Give this bot this rating, and measure the others from it
    #[arg(long, value_name = "BOT=ELO")]
    pub(super) anchor: Option<Anchor>,
    /// Finish an interrupted run. Any unique start or end of its id will do
    #[arg(long, value_name = "ID", conflicts_with_all = ["game", "bots", "RosterArgs", "dry_run", "RuleArgs"])]
    pub(super) resume: Option<String>,
    /// Run the stored commands of --resume without asking
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Resume although a program has changed since the run began
    #[arg(long, requires = "resume")]
    pub(super) allow_changed: bool,
    /// Set one of the arbiter's limits, as `serve` does, such as plies=50000 or ready_timeout=30s (repeatable)
    #[arg(long = "limit", value_name = "NAME=VALUE")]
    pub(super) limits: Vec<Limit>,
    #[command(flatten)]
    pub(super) output: Format,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    #[command(flatten)]
    pub(super) launch: LaunchArgs,
}

fn verdict(text: &str) -> Result<Verdict, &'static str> {
    match &*text.trim().to_ascii_uppercase() {
        "H0" => Ok(Verdict::H0),
        "H1" => Ok(Verdict::H1),
        _ => Err("a test ends in H0 or H1"),
    }
}

impl Args {
    pub(super) fn concurrency(&self) -> usize {
        self.concurrency.map_or_else(hosting::cores, usize::from)
    }

    pub(super) fn start_host(&self, bots: &ProbedRoster, referees: Referees) -> Result<Host> {
        let mut limits = Limits::default();
        for limit in &self.limits {
            limit.apply(&mut limits);
        }
        hosting::start_host(&self.db, bots.concurrency, limits, referees)
    }

    /// The referee that --referee names, if any.
    pub(super) fn referee_source(&self) -> Result<Option<RefereeSource>> {
        let folder = std::path::absolute(".")?;
        let command = self.referee.referee.clone();
        Ok(command.map(|command| RefereeSource { command, folder }))
    }

    /// Starts the referee of `roster` once, if it has one.
    pub(super) fn install_referee(&self, roster: &Roster) -> Result<Referees> {
        let launch = roster.referee_launch();
        if launch.is_some() {
            self.launch.make_log_folder()?;
        }
        tokio::task::block_in_place(|| install_referees(launch))
    }

    /// Checks the rules before a bot is launched or a file created, with numbers in place of the bots' names.
    pub(super) fn settle(
        &self,
        game: &GameType,
        referees: &Referees,
        roster: &mut Roster,
        listed: usize,
    ) -> Result<NewTournament> {
        let flags = challengers::put_roster_first(roster, listed, &self.rules)?;
        let bots = roster.entries.len();
        let mut request = flags.into_request(game.key().as_str(), (0..bots).map(|n| n.to_string()).collect())?;
        request.max_lag.get_or_insert_with(|| "0".into());
        // A program that is being restarted is not absent by its own choice.
        let absence = max_restart_time(self.launch.start_timeout).min(Duration::from_secs(24 * 3600));
        request.absence.get_or_insert_with(|| format_duration(absence));
        let has_referee = game.referee().is_some();
        let slow_note = tokio::spawn(async move {
            tokio::time::sleep(SLOW_SETTLING).await;
            if has_referee {
                note("the referee is playing the openings; fewer --pairs would need fewer");
            }
        });
        let tournament = tokio::task::block_in_place(|| request.settle(referees.catalogue(), draw_seed()));
        slow_note.abort();
        let tournament = tournament.map_err(usage)?;
        challengers::warn_if_roster_was_meant(roster, listed, &self.rules, &tournament.rules);
        Ok(tournament)
    }

    pub(super) fn check_expectation(&self, is_a_test: bool) -> Result<()> {
        if self.expect.is_some() && !is_a_test {
            return Err(usage(
                "--expect needs a sequential test to give a verdict; add one, such as --sprt 0,20",
            ));
        }
        Ok(())
    }

    /// Starts each program once, and checks what depends on the bots' names.
    pub(super) async fn probe(&self, roster: Roster, game: &GameType) -> Result<ProbedRoster> {
        let concurrency = self.concurrency();
        let cores = hosting::cores();
        if concurrency > cores && needs_cores(&roster) {
            warn(&format!(
                "--concurrency {concurrency} is more than the cores available ({cores}), so bots that think will get \
                 less done and may lose on time; use --concurrency {cores}"
            ));
        }
        self.launch.prepare()?;
        let bots = hosting::probe(roster, game, concurrency).await?;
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
        Ok(bots)
    }
}
