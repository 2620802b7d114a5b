//! The flags that `run` and `tune` share: where the games are played and kept.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use fairply_arbiter::{Limits, draw_seed};
use fairply_competition::{BookLines, BotTimeRequest, NewTournament, Request};
use fairply_match::GameType;
use fairply_protocol::{Clock, format_duration};
use fairply_runner::{
    BotSource, Conditions, DEFAULT_START_TIMEOUT, Host, PgnFile, ProbedRoster, Protocol, RefereeSource, Referees,
    Roster, Sandboxing, max_restart_time,
};
use fairply_store::Turn;
use tokio::runtime::Runtime;

use crate::{
    bot_args::{EngineTime, LaunchArgs, needs_cores},
    failure::usage,
    game_args::{RefereeArg, install_referees},
    hosting,
    limits::Limit,
    notes::{note, warn},
    progress::ProgressArgs,
    rules::GameRuleArgs,
    sandbox::{SandboxArgs, start_builder},
};

/// A referee that is slow can take a while over thousands of openings.
const SLOW_SETTLING: Duration = Duration::from_secs(3);
/// The games whose programs one thread serves. With fewer threads, a move more seldom has to wake another.
const GAMES_PER_THREAD: usize = 32;

/// How a tournament is hosted.
#[derive(Debug, clap::Args)]
pub struct HostArgs {
    #[command(flatten)]
    pub referee: RefereeArg,
    /// How many games to play at once [default: the number of cores; in sandboxes, a core for each seat]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: Option<u16>,
    /// Give each game in play a core of its own, which its programs share (Linux only)
    #[arg(long)]
    pin: bool,
    /// The database, which is created if need be
    #[arg(long, value_name = "FILE", env = "FAIRPLY_DB", default_value = "fairply.db")]
    pub db: PathBuf,
    /// Add the games of chess to this file too, as PGN
    #[arg(long, value_name = "FILE", value_parser = crate::fastchess_flags::path())]
    pub pgn: Option<PathBuf>,
    /// Run the stored commands of --resume without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Resume although a program has changed since the run began
    #[arg(long, requires = "resume")]
    pub allow_changed: bool,
    /// Print the address of pages that show the games and the standings live
    #[arg(long, help_heading = "Progress")]
    pub watch: bool,
    /// The loopback port of those pages [default: a free one]
    #[arg(long, requires = "watch", help_heading = "Progress")]
    port: Option<u16>,
    #[command(flatten)]
    pub progress: ProgressArgs,
    /// Set one of the arbiter's limits, as `serve` does, such as plies=50000 or ready_timeout=30s (repeatable)
    #[arg(long = "limit", value_name = "NAME=VALUE")]
    limits: Vec<Limit>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// Run every program in a sandbox, as hand-ins always are (Linux only)
    #[arg(long, help_heading = "Sandbox")]
    sandbox: bool,
    #[command(flatten)]
    sandbox_args: SandboxArgs,
}

impl HostArgs {
    fn concurrency(&self) -> usize {
        self.concurrency.map_or_else(hosting::cores, usize::from)
    }

    /// How many games of `game` the bots of `roster` play at once.
    pub fn concurrency_for(&self, roster: &Roster, game: &GameType) -> usize {
        match self.concurrency {
            None if roster.needs_sandbox() => (hosting::cores() / game.seats()).max(1),
            _ => self.concurrency(),
        }
    }

    /// The runtime in which the programs are bridged.
    pub fn runtime(&self) -> Result<Runtime> {
        let threads = self.concurrency().div_ceil(GAMES_PER_THREAD).min(hosting::cores());
        crate::source::build_runtime(tokio::runtime::Builder::new_multi_thread().worker_threads(threads))
    }

    pub fn conditions(&self) -> Result<Conditions> {
        self.sandbox_args.add_to(Conditions {
            pin: self.pin,
            sandbox: self.sandbox,
            ..self.launch.conditions()
        })
    }

    /// A roster with no bot yet, for a run that reads these `inputs`.
    pub fn new_roster<'a>(&self, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<Roster> {
        let inputs = inputs.map(std::path::absolute).collect::<Result<_, _>>()?;
        Ok(Roster {
            entries: Vec::new(),
            conditions: Conditions {
                inputs,
                ..self.conditions()?
            },
            referee: self.referee_source()?,
        })
    }

    /// The referee that --referee names, if any.
    pub fn referee_source(&self) -> Result<Option<RefereeSource>> {
        let folder = std::path::absolute(".")?;
        let command = self.referee.referee.clone();
        Ok(command.map(|command| RefereeSource { command, folder }))
    }

    /// Starts the referee of `roster` once, if it has one.
    pub fn install_referee(&self, roster: &Roster) -> Result<Referees> {
        let launch = roster.referee_launch();
        if launch.is_some() {
            self.launch.make_log_folder()?;
        }
        tokio::task::block_in_place(|| install_referees(launch))
    }

    /// Checks the rules before a bot is launched or a file created. The entrants, which have these `times`, are
    /// numbered, as their names may not be known yet.
    pub fn settle(
        &self,
        mut request: Request,
        times: &[EngineTime],
        book: Option<BookLines<'_>>,
        referees: &Referees,
    ) -> Result<NewTournament> {
        let common = request.clock.as_deref().map(str::parse).transpose().map_err(usage)?;
        request.bots = (0..times.len()).map(|number| number.to_string()).collect();
        for (bot, time) in request.bots.iter().zip(times) {
            let own = BotTimeRequest {
                clock: time.clock_or(common)?.map(|clock| clock.to_string()),
                margin: time.margin.map(format_duration),
            };
            request.bot_times.get_or_insert_default().insert(bot.clone(), own);
        }
        if common.is_none() && times.iter().any(|time| time.is_engine_without_time()) {
            warn("an engine has no tc=, st=, depth= or nodes=, and so gets the default --clock of 150ms a move");
        }
        request.max_lag.get_or_insert_with(|| "0".into());
        // A program that is being restarted is not absent by its own choice.
        let absence = max_restart_time(self.launch.start_timeout).min(Duration::from_secs(24 * 3600));
        request.absence.get_or_insert_with(|| format_duration(absence));
        let draws_with_referee = self.referee.referee.is_some() && book.is_none();
        let slow_note = tokio::spawn(async move {
            tokio::time::sleep(SLOW_SETTLING).await;
            if draws_with_referee {
                note("the referee is playing the openings; fewer --pairs would need fewer");
            }
        });
        let settle = || request.settle_with_book(referees.catalogue(), draw_seed(), book);
        let tournament = tokio::task::block_in_place(settle);
        slow_note.abort();
        tournament.map_err(usage)
    }

    /// Waits until no other run is using the database, and so the cores, unless it has its `turn` already.
    pub async fn take_turn(&self, turn: &mut Option<Turn>) -> Result<()> {
        if turn.is_some() {
            return Ok(());
        }
        let mut waiting_since = None;
        let on_wait = || {
            waiting_since = Some(Instant::now());
            note(&format!(
                "another run is using {}, so this one waits its turn; with another --db it would start now",
                self.db.display()
            ));
        };
        *turn = Some(Turn::take(&self.db, on_wait).await?);
        if let Some(since) = waiting_since {
            note(&format!("starting, after a wait of {} s", since.elapsed().as_secs()));
        }
        Ok(())
    }

    /// The same, unless there is no database yet. A run that then fails to start leaves no file behind.
    pub async fn take_turn_if_db_exists(&self, turn: &mut Option<Turn>) -> Result<()> {
        match self.db.exists() {
            true => self.take_turn(turn).await,
            false => Ok(()),
        }
    }

    /// The book that `flags` ask for. Screening one takes every core, so the run first takes its `turn`.
    pub async fn book<'a>(
        &self,
        flags: &GameRuleArgs,
        game: &'a GameType,
        referees: &'a Referees,
        turn: &mut Option<Turn>,
    ) -> Result<Option<BookLines<'a>>> {
        if flags.screens(game) {
            self.take_turn_if_db_exists(turn).await?;
        }
        Ok(flags.book(game, referees))
    }

    /// Starts each program once. No sandbox shows what the run reads or writes.
    pub async fn probe(&self, roster: Roster, game: &GameType, clock: Clock) -> Result<ProbedRoster> {
        if self.pgn.is_some() && !game.key().is_chess() {
            return Err(usage(format!(
                "PGN is for chess, not {game}; drop --pgn, and export with `fairply history`"
            )));
        }
        let concurrency = self.concurrency_for(&roster, game);
        let cores = hosting::cores();
        if roster.conditions.pin {
            check_pinning(&roster, concurrency, cores)?;
        } else if concurrency > cores && needs_cores(&roster) {
            warn(&format!(
                "--concurrency {concurrency} is more than the cores available ({cores}), so bots that think will get \
                 less done and may lose on time; use --concurrency {cores}"
            ));
        }
        self.launch.prepare()?;
        let sandboxing = self.start_sandbox(&roster, concurrency * game.seats(), clock).await?;
        let bots = hosting::probe(roster, game, concurrency, sandboxing).await?;
        bots.wrong_settings().map_or(Ok(bots), |causes| Err(usage(causes)))
    }

    /// The sandbox of `roster`, if it needs one, for this many `seats` at once.
    async fn start_sandbox(&self, roster: &Roster, seats: usize, clock: Clock) -> Result<Option<Sandboxing>> {
        let conditions = &roster.conditions;
        if !roster.needs_sandbox() {
            if !conditions.sandbox_reads.is_empty() || conditions.recipes.is_some() {
                warn(
                    "no bot runs in a sandbox, so --sandbox-read and --recipes are not used; add --sandbox or --submissions",
                );
            }
            return Ok(None);
        }
        if self.concurrency.is_some() && seats > hosting::cores() {
            warn("there are fewer cores than seats in play, so a sandboxed bot can slow the bots that share its core");
        }
        let mut secrets = conditions.inputs.clone();
        secrets.extend(
            [Some(&self.db), self.pgn.as_ref(), conditions.bot_logs.as_ref()]
                .into_iter()
                .flatten()
                .cloned(),
        );
        Ok(Some(Sandboxing {
            builder: start_builder(conditions, secrets).await?,
            cores: seats,
            clock,
        }))
    }

    /// Opens the file of --pgn, or else the `stored` one, and stores which it is.
    pub fn open_pgn(&self, stored: &mut Option<PathBuf>) -> Result<Option<PgnFile>> {
        let Some(path) = self.pgn.as_ref().or(stored.as_ref()) else {
            return Ok(None);
        };
        let file = PgnFile::open(path);
        let file = file.map_err(|why| usage(format!("cannot write {}: {why}; give another --pgn", path.display())))?;
        *stored = Some(file.path().to_owned());
        Ok(Some(file))
    }

    pub fn start_host(&self, bots: &ProbedRoster, referees: Referees, pgn: Option<PgnFile>) -> Result<Host> {
        let mut limits = Limits::default();
        let is_uci = |source: &BotSource| matches!(source, BotSource::Program { engine, .. } if engine.protocol == Protocol::Uci);
        if bots.roster.entries.iter().any(|entry| is_uci(&entry.source)) {
            // `ucinewgame` clears an engine's tables, which for large ones takes as long as starting does.
            let start_timeout = bots.roster.conditions.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT);
            limits.ready_timeout = limits.ready_timeout.max(start_timeout);
        }
        for limit in &self.limits {
            limit.apply(&mut limits);
        }
        Ok(hosting::start_host(&self.db, self.port, bots.concurrency, limits, referees)?.with_pgn(pgn))
    }
}

fn check_pinning(roster: &Roster, concurrency: usize, cores: usize) -> Result<()> {
    if concurrency > cores {
        return Err(usage(format!(
            "--pin needs a core for each of {concurrency} games at once, and there are {cores}; use --concurrency {cores}"
        )));
    }
    if !cfg!(target_os = "linux") {
        warn("--pin works only on Linux");
    } else if !roster.entries.iter().all(|entry| entry.is_program()) {
        warn("--pin leaves house bots alone, as one process plays all their games");
    }
    Ok(())
}
