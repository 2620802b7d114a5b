//! The settings of `serve`. One type serves for the flags and for the config file, so the two cannot drift apart.

use std::{net::Ipv4Addr, path::PathBuf};

use anyhow::Result;
use fairply_arbiter::{Access, LadderSettings, Resume, SubmissionMode};
use fairply_competition::Request;
use fairply_match::Catalogue;
use fairply_protocol::{Clock, DEFAULT_PORT};
use fairply_runner::{CommandLine, Conditions};
use fairply_server::{Admin, Config, Tls};
use fairply_store::Deadline;
use serde::Deserialize;

use super::{
    ladders::{LadderArg, ladder_list},
    limit_table::limit_table,
    logging::LogFormat,
    values::{Count, Host, Listen, Size, Text, TimeSpan},
};
use crate::{
    failure::usage,
    hosting, level_file,
    limits::Limit,
    notes::warn,
    sandbox::SandboxArgs,
    source::{DbArg, setting},
};

#[derive(Debug, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The address to listen on; port 0 takes a free one [default: 127.0.0.1:7440]
    #[arg(long, value_name = "ADDR")]
    listen: Option<Text<Listen>>,
    /// The database file [default: FAIRPLY_DB, or fairply.db]
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// Only show the history: admit no bot, and change nothing
    #[arg(long)]
    read_only: bool,
    /// The most games in play at once [default: as many as the bots have slots for]
    #[arg(long, value_name = "N")]
    max_games: Option<Text<Count>>,
    /// The command line of a referee: a program that has the rules of a game of your own (repeatable)
    #[arg(long = "referee", value_name = "COMMAND")]
    #[serde(rename = "referee", alias = "referees")]
    pub referees: Vec<Text<CommandLine>>,

    /// Keep a ladder of this game, which every bot that plays it joins by connecting (repeatable)
    #[arg(long = "ladder", value_name = "GAME", help_heading = "Ladders")]
    #[serde(rename = "ladder", alias = "ladders", deserialize_with = "ladder_list")]
    ladders: Vec<LadderArg>,
    /// Keep this house bot or program connected (repeatable)
    #[arg(long, value_name = "BOT", help_heading = "Ladders")]
    pub house: Vec<String>,
    /// The games that each bot of --house plays at once [default: 1]
    #[arg(long, value_name = "N", help_heading = "Ladders")]
    house_slots: Option<Text<Count>>,
    /// The ladders' clock, such as 200ms or 10s+100ms [default: as before, or 150ms]
    #[arg(long, help_heading = "Ladders")]
    clock: Option<Text<Clock>>,
    /// How far past its time a ladder move may arrive [default: as before, or 25ms]
    #[arg(long, value_name = "DURATION", help_heading = "Ladders")]
    margin: Option<Text<TimeSpan>>,
    /// The most network delay credited for a ladder move [default: as before, or a fifth of its time up to 100ms]
    #[arg(long, value_name = "DURATION", help_heading = "Ladders")]
    max_lag: Option<Text<TimeSpan>>,
    /// How long a begun ladder pair waits for an absent bot [default: as before, or 60s]
    #[arg(long, value_name = "DURATION", help_heading = "Ladders")]
    absence: Option<Text<TimeSpan>>,

    /// The file of a sokoban ladder's levels, which are fixed when it is made [default: generated levels]
    #[arg(long, value_name = "FILE", help_heading = "Ladders")]
    levels: Option<PathBuf>,
    /// Which of those levels to play, such as 1-20,25
    #[arg(long, value_name = "LIST", help_heading = "Ladders")]
    level: Option<Text<String>>,
    /// How many levels to generate, or deals to play on the ladder of a referee's game of one seat [default: 20]
    #[arg(long, value_name = "N", conflicts_with = "levels", help_heading = "Ladders")]
    count: Option<Text<Count>>,
    /// The deadline for uploads and ladders, such as 2027-03-31T23:59+02:00; UTC without an offset [default: as before]
    #[arg(long, value_name = "TIME", help_heading = "Ladders")]
    closes_at: Option<Text<Deadline>>,
    /// The pairs that each last submission is to have had before a ladder closes at its deadline [default: 20]
    #[arg(long, value_name = "N", help_heading = "Ladders")]
    final_pairs: Option<Text<u32>>,

    /// Take uploads from `fairply submit`, and build and play them in a sandbox (Linux only)
    #[arg(long, help_heading = "Submissions")]
    submissions: bool,
    /// The same, and no other bot plays but those of --house
    #[arg(long, help_heading = "Submissions")]
    submissions_only: bool,
    /// How many submissions run at once on this machine; with 0, only `fairply worker` runs any [default: its cores]
    #[arg(long, value_name = "N", help_heading = "Submissions")]
    cores: Option<Text<u16>>,
    /// The most memory for a submission in play [default: 1G]
    #[arg(long, value_name = "SIZE", help_heading = "Submissions")]
    memory: Option<Text<Size>>,
    /// Show this file or folder in every sandbox, read-only; a `bin` in it joins PATH (repeatable)
    #[arg(long, value_name = "PATH", help_heading = "Submissions")]
    sandbox_read: Vec<PathBuf>,
    /// A TOML file that changes or adds the commands that build and run each language
    #[arg(long, value_name = "FILE", help_heading = "Submissions")]
    recipes: Option<PathBuf>,
    /// How long a submission's build may take [default: 10m]
    #[arg(long, value_name = "DURATION", help_heading = "Submissions")]
    build_timeout: Option<Text<TimeSpan>>,
    /// How long a submission has to say hello [default: 30s]
    #[arg(long, value_name = "DURATION", help_heading = "Submissions")]
    start_timeout: Option<Text<TimeSpan>>,

    /// Every bot needs its name's token, even on loopback
    #[arg(long, conflicts_with = "open", help_heading = "Access")]
    require_tokens: bool,
    /// A name that has no token needs none, even from other machines
    #[arg(long, help_heading = "Access")]
    open: bool,
    /// How many people may play against bots in the web view at once [default: 8, or 0 if bots need tokens]
    #[arg(long, value_name = "N", help_heading = "Access")]
    guests: Option<Text<u16>>,
    /// Admit requests for this host name, through a proxy. Bots then need tokens (repeatable)
    #[arg(long = "allow-host", value_name = "HOST", help_heading = "Access")]
    #[serde(rename = "allow_host", alias = "allow_hosts")]
    allow_hosts: Vec<Text<Host>>,
    /// Serve HTTPS and wss:// with this PEM certificate chain
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub tls_key: Option<PathBuf>,
    #[arg(long = "limit", value_name = "NAME=VALUE", help = crate::limits::help(), help_heading = "Access")]
    #[serde(deserialize_with = "limit_table")]
    limits: Vec<Limit>,

    /// How to write the log on stderr [default: text]
    #[arg(long, value_name = "FORMAT", help_heading = "Log")]
    pub log_format: Option<LogFormat>,
    /// error, warn, info or debug [default: info]
    #[arg(long, value_name = "LEVEL", help_heading = "Log")]
    pub log_level: Option<Text<tracing::Level>>,
}

impl Settings {
    /// These flags, with `file` filling in what they leave open.
    pub fn over(self, file: Self) -> Self {
        fn list<T>(flags: Vec<T>, file: Vec<T>) -> Vec<T> {
            if flags.is_empty() { file } else { flags }
        }
        // A ladder named by a flag keeps the settings that the file has for it.
        let known = |ladder: LadderArg| {
            file.ladders
                .iter()
                .find(|known| known.game.0 == ladder.game.0)
                .cloned()
                .unwrap_or(ladder)
        };
        let mut ladders = list(self.ladders.into_iter().map(known).collect(), file.ladders.clone());
        for ladder in &mut ladders {
            ladder.clock = self.clock.or(ladder.clock);
            ladder.margin = self.margin.or(ladder.margin);
            ladder.max_lag = self.max_lag.or(ladder.max_lag);
            ladder.absence = self.absence.or(ladder.absence);
        }
        Self {
            listen: self.listen.or(file.listen),
            db: self.db.or(file.db),
            read_only: self.read_only || file.read_only,
            max_games: self.max_games.or(file.max_games),
            referees: list(self.referees, file.referees),
            ladders,
            house: list(self.house, file.house),
            house_slots: self.house_slots.or(file.house_slots),
            clock: self.clock.or(file.clock),
            margin: self.margin.or(file.margin),
            max_lag: self.max_lag.or(file.max_lag),
            absence: self.absence.or(file.absence),
            levels: self.levels.or(file.levels),
            level: self.level.or(file.level),
            count: self.count.or(file.count),
            closes_at: self.closes_at.or(file.closes_at),
            final_pairs: self.final_pairs.or(file.final_pairs),
            submissions: self.submissions || file.submissions,
            submissions_only: self.submissions_only || file.submissions_only,
            cores: self.cores.or(file.cores),
            memory: self.memory.or(file.memory),
            sandbox_read: list(self.sandbox_read, file.sandbox_read),
            recipes: self.recipes.or(file.recipes),
            build_timeout: self.build_timeout.or(file.build_timeout),
            start_timeout: self.start_timeout.or(file.start_timeout),
            require_tokens: self.require_tokens || file.require_tokens && !self.open,
            open: self.open || file.open && !self.require_tokens,
            guests: self.guests.or(file.guests),
            allow_hosts: list(self.allow_hosts, file.allow_hosts),
            tls_cert: self.tls_cert.or(file.tls_cert),
            tls_key: self.tls_key.or(file.tls_key),
            limits: file.limits.into_iter().chain(self.limits).collect(),
            log_format: self.log_format.or(file.log_format),
            log_level: self.log_level.or(file.log_level),
        }
    }

    /// Every path among them.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let single = [
            &mut self.db,
            &mut self.tls_cert,
            &mut self.tls_key,
            &mut self.levels,
            &mut self.recipes,
        ];
        single.into_iter().flatten().chain(&mut self.sandbox_read)
    }

    fn submission_mode(&self) -> SubmissionMode {
        match (self.submissions_only, self.submissions) {
            (true, _) => SubmissionMode::Only,
            (false, true) => SubmissionMode::Beside,
            (false, false) => SubmissionMode::Off,
        }
    }

    /// The cores of the arbiter's own worker, if it is to have one, and the conditions of its submissions.
    pub fn worker(&self) -> Result<Option<(usize, Conditions)>> {
        let cores = self.cores.map_or_else(hosting::cores, |cores| cores.0.into());
        let sandbox = SandboxArgs {
            reads: self.sandbox_read.clone(),
            recipes: self.recipes.clone(),
            build_timeout: self.build_timeout.map(|span| span.0.0),
        };
        let conditions = sandbox.add_to(Conditions {
            memory: self.memory.map(|size| size.0.0),
            start_timeout: self.start_timeout.map(|span| span.0.0),
            ..Conditions::default()
        })?;
        Ok((self.submission_mode() != SubmissionMode::Off && cores > 0).then_some((cores, conditions)))
    }

    /// The files among them that no sandbox may show, beside the database.
    pub fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        self.tls_key.clone().into_iter().chain(self.levels.clone())
    }

    pub fn config(&self, games: &Catalogue) -> Result<Config> {
        let mut config = Config::new(DbArg { db: self.db.clone() }.path());
        config.listen = self
            .listen
            .map_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), |listen| listen.0.0);
        config.allow_hosts = self.allow_hosts.iter().map(|host| host.0.0.clone()).collect();
        config.arbiter.access = match (self.require_tokens, self.open) {
            (true, true) => return Err(usage("`require_tokens` and `open` are both set; keep one of them")),
            (true, _) => Access::Tokens,
            (_, true) => Access::Open,
            _ => config.access_by_address(),
        };
        config.tls = match (self.tls_cert.clone(), self.tls_key.clone()) {
            (Some(cert), Some(key)) => Some(Tls { cert, key }),
            (None, None) => None,
            _ => {
                return Err(usage(
                    "TLS needs a certificate and its key; give both --tls-cert and --tls-key",
                ));
            }
        };
        config.arbiter.submissions = self.submission_mode();
        config.arbiter.closes_at = self.closes_at.map(|deadline| deadline.0.0);
        config.arbiter.final_sets = self
            .final_pairs
            .map_or(config.arbiter.final_sets, |pairs| pairs.0.into());
        let has_bots = !self.house.is_empty() || config.arbiter.submissions != SubmissionMode::Off;
        if self.read_only && (has_bots || !self.ladders.is_empty() || !self.referees.is_empty()) {
            return Err(usage(
                "a read-only arbiter plays no games; leave out --read-only, or the ladders, referees, house bots and submissions",
            ));
        }
        let fallback = if self.read_only { Admin::Nobody } else { Admin::File };
        config.admin = setting("FAIRPLY_ADMIN_TOKEN").map_or(fallback, Admin::Token);
        config.arbiter.max_games = self.max_games.map_or(usize::MAX, |count| count.0.0);
        config.arbiter.resume = if self.read_only {
            Resume::Nothing
        } else {
            Resume::Served
        };
        config.read_only = self.read_only;
        config.arbiter.max_guests = match self.guests {
            _ if self.read_only => 0,
            Some(guests) => guests.0.into(),
            None => config.usual_guests(),
        };
        config.arbiter.ladders = self
            .ladders
            .iter()
            .map(|ladder| self.ladder(ladder, games))
            .collect::<Result<_>>()?;
        config.arbiter.games = games.clone();
        for limit in &self.limits {
            limit.apply(&mut config.arbiter.limits);
        }
        Ok(config)
    }

    /// Warns of settings that have nothing to act on.
    pub fn warn_of_unused(&self) {
        let spans = [
            ("margin", self.margin),
            ("max_lag", self.max_lag),
            ("absence", self.absence),
        ];
        let time_rules = spans
            .map(|(key, span)| (key, span.is_some()))
            .into_iter()
            .chain([("clock", self.clock.is_some())]);
        for (key, _) in time_rules.filter(|&(_, is_set)| is_set && self.ladders.is_empty()) {
            warn(&format!(
                "`{key}` is not used, as it applies only to the ladders that `ladder` names"
            ));
        }
        let of_submissions = [
            ("cores", self.cores.is_some()),
            ("memory", self.memory.is_some()),
            ("sandbox_read", !self.sandbox_read.is_empty()),
            ("recipes", self.recipes.is_some()),
        ];
        for (key, _) in of_submissions
            .into_iter()
            .filter(|&(_, is_set)| is_set && self.submission_mode() == SubmissionMode::Off)
        {
            warn(&format!("`{key}` is not used, as it applies only with `submissions`"));
        }
        if self.levels.is_some() && self.ladders.iter().all(|ladder| ladder.game.0.name() != "sokoban") {
            warn("`levels` is not used, as `ladder` does not name sokoban");
        }
        if self.house_slots.is_some() && self.house.is_empty() {
            warn("`house_slots` is not used, as `house` names no bot");
        }
    }

    pub fn house_slots(&self) -> usize {
        self.house_slots.map_or(1, |count| count.0.0)
    }

    fn ladder(&self, own: &LadderArg, games: &Catalogue) -> Result<LadderSettings> {
        let span = |own: Option<Text<TimeSpan>>, shared| own.or(shared).map(|span| span.0.0);
        let game = own.game.0.find(games).map_err(usage)?;
        let mut contest = Request::default();
        if game.seats() == 1 {
            contest.count = self.count.map(|count| count.0.0);
        }
        if game.key().is_sokoban() {
            contest.level = self.level.clone().map(|list| list.0);
            contest.levels = self
                .levels
                .as_deref()
                .map(level_file::read_with_text)
                .transpose()?
                .map(|(_, text)| text);
        }
        Ok(LadderSettings {
            game,
            contest,
            clock: own.clock.or(self.clock).map(|clock| clock.0),
            margin: span(own.margin, self.margin),
            max_lag: span(own.max_lag, self.max_lag),
            absence: span(own.absence, self.absence),
        })
    }
}
