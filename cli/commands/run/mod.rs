//! `fairply run`.

mod challengers;
mod closing;
mod dry_run;
mod gate;
mod resume;

use std::path::PathBuf;

use anyhow::Result;
use fairply_competition::{Anchor, Request, Rules, Verdict};
use fairply_games::Spec;
use fairply_protocol::format_duration;
use fairply_runner::{DEFAULT_START_TIMEOUT, START_ATTEMPTS};
use fairply_server::Limits;

use crate::{
    failure::usage,
    fleet::{self, Host, LaunchArgs, Lineup, Mustered, RosterArgs, StoredLaunch, note, warn},
    limits::Limit,
    output::Format,
    rules::RuleArgs,
};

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
  fairply run --resume 3f9c")]
pub struct Args {
    /// The game and its options, such as nim:heaps=7-6-5
    #[arg(long, required_unless_present = "resume")]
    game: Option<Spec>,
    /// A house bot, a set such as @classic, or a command line; NAME= or NAME@VERSION= in front names it (repeatable)
    #[arg(long = "bot", value_name = "BOT", required_unless_present_any = ["resume", "roster"])]
    bots: Vec<String>,
    #[command(flatten)]
    roster: RosterArgs,
    /// How many games to play at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: Option<u16>,
    /// The database, which is created if need be
    #[arg(long, value_name = "FILE", env = "FAIRPLY_DB", default_value = "fairply.db")]
    db: PathBuf,
    /// Print the number of games and the longest that they can take, and play none
    #[arg(long)]
    dry_run: bool,
    /// Exit with status 3 unless the --sprt ends in this verdict: H0 or H1
    #[arg(long, value_name = "VERDICT", value_parser = verdict)]
    expect: Option<Verdict>,
    /// With --expect, fail if more games than this were forfeited: a count, or a share such as 5% [default: 2%]
    #[arg(long, value_name = "N", requires = "expect")]
    max_forfeits: Option<gate::MaxForfeits>,
    /// Give this bot this rating, and measure the others from it
    #[arg(long, value_name = "BOT=ELO")]
    anchor: Option<Anchor>,
    /// Finish an interrupted run. Any unique start or end of its id will do
    #[arg(long, value_name = "ID", conflicts_with_all = ["game", "bots", "RosterArgs", "dry_run", "RuleArgs"])]
    resume: Option<String>,
    /// Run the stored commands of --resume without asking
    #[arg(long, short)]
    yes: bool,
    /// Resume although a program has changed since the run began
    #[arg(long, requires = "resume")]
    allow_changed: bool,
    /// Set one of the arbiter's limits, as `serve` does, such as plies=50000 or ready_timeout=30s (repeatable)
    #[arg(long = "limit", value_name = "NAME=VALUE")]
    limits: Vec<Limit>,
    #[command(flatten)]
    output: Format,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

fn verdict(text: &str) -> Result<Verdict, &'static str> {
    match &*text.trim().to_ascii_uppercase() {
        "H0" => Ok(Verdict::H0),
        "H1" => Ok(Verdict::H1),
        _ => Err("a test ends in H0 or H1"),
    }
}

pub fn run(args: Args) -> Result<()> {
    tokio::runtime::Builder::new_multi_thread().enable_all().build()?.block_on(async {
        match (&args.resume, &args.game) {
            (Some(id), _) => resume::resume(&args, id).await,
            (None, Some(game)) => start(&args, game).await,
            (None, None) => unreachable!("clap requires one of the two"),
        }
    })
}

async fn start(args: &Args, game: &Spec) -> Result<()> {
    let mut lineup = Lineup { entries: Vec::new(), conditions: args.launch.clone() };
    args.bots.iter().try_for_each(|text| lineup.add(text, game))?;
    let listed = args.roster.add_to(&mut lineup, game)?;
    let (request, rules) = args.settle(game, &mut lineup, listed)?;
    args.check_expectation(rules.sprt.is_some())?;
    if args.dry_run {
        return dry_run::print(&rules, &lineup, args.concurrency(), args.output);
    }
    let bots = args.muster(lineup, game).await?;
    let launch = StoredLaunch::of(&bots.lineup);
    let host = args.host(&bots)?;
    let id = host.create(request, &bots, &launch).await?;
    note(&format!("playing tournament {id}"));
    closing::play_and_report(args, host, &id, bots, launch).await
}

impl Args {
    fn concurrency(&self) -> usize {
        self.concurrency.map_or_else(fleet::cores, usize::from)
    }

    fn host(&self, bots: &Mustered) -> Result<Host> {
        let mut limits = Limits::default();
        for limit in &self.limits {
            limit.apply(&mut limits);
        }
        Host::start(&self.db, bots.concurrency, limits)
    }

    /// Checks the rules before anything is launched or created, with numbers in place of the bots' names.
    fn settle(&self, game: &Spec, lineup: &mut Lineup, listed: usize) -> Result<(Request, Rules)> {
        let (flags, bots) = (challengers::put_roster_first(lineup, listed, &self.rules)?, lineup.entries.len());
        let mut request = flags.into_request(game.as_str(), (0..bots).map(|n| n.to_string()).collect())?;
        request.max_lag.get_or_insert_with(|| "0".into());
        // A program that is being started afresh is not absent by its own choice.
        let loading = self.launch.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT) * START_ATTEMPTS;
        let absence = (loading + DEFAULT_START_TIMEOUT).min(std::time::Duration::from_secs(24 * 3600));
        request.absence.get_or_insert_with(|| format_duration(absence));
        let (rules, _) = request.clone().settle(0).map_err(usage)?;
        challengers::warn_if_roster_was_meant(lineup, listed, &self.rules, &rules);
        Ok((request, rules))
    }

    fn check_expectation(&self, is_a_test: bool) -> Result<()> {
        if self.expect.is_some() && !is_a_test {
            return Err(usage("--expect needs a sequential test to give a verdict; add one, such as --sprt 0,20"));
        }
        Ok(())
    }

    async fn muster(&self, lineup: Lineup, game: &Spec) -> Result<Mustered> {
        let (concurrency, cores) = (self.concurrency(), fleet::cores());
        if concurrency > cores && lineup.thinks() {
            warn(&format!(
                "--concurrency {concurrency} is more than the cores available ({cores}), so bots that think will get \
                 less done and may lose on time; use --concurrency {cores}"
            ));
        }
        let bots = Mustered::call(lineup, game, concurrency).await?;
        let mut players = bots.lineup.entries.iter().filter_map(|entry| entry.player.as_ref());
        match self.anchor.as_ref().filter(|anchor| !players.any(|player| anchor.bot.selects(player))) {
            Some(anchor) => {
                let names = bots.names().join(", ");
                Err(usage(format!("--anchor names {}, who does not play; use one of: {names}", anchor.bot)))
            }
            None => Ok(bots),
        }
    }
}
