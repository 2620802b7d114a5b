//! Where a command finds the history: in a database file, or on an arbiter.

mod db;
mod filters;
mod http;
mod remote;

use std::path::Path;

use anyhow::Result;
use db::DEFAULT_DB;
pub use db::{DbArg, build_runtime, db_flag, runtime, setting};
use fairply_competition::{Anchor, RatingList, Tournament};
use fairply_protocol::Address;
use fairply_store::{
    Filter, Game, GamePage, Grades, History, ListedTournament, Record, ReportOptions, Submission, TournamentEntry,
    Viewer,
};
pub use filters::{FilterArgs, note_no_match};
use remote::Query;
pub use remote::{POLL_INTERVAL, Remote, admin_token, segment, server_flag};
use serde::Deserialize;
use tokio::runtime::Runtime;

use crate::{failure::usage, notes::note};

/// The flags of a command that reads either a file or an arbiter.
#[derive(Debug, clap::Args)]
pub struct SourceArgs {
    #[command(flatten)]
    db: DbArg,
    /// Ask this arbiter instead of a file [default: FAIRPLY_SERVER, if there is no database here]
    #[arg(long, value_name = "URL")]
    server: Option<Address>,
    /// With an arbiter: your bot's token, which shows its logs
    #[arg(long, env = "FAIRPLY_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

impl SourceArgs {
    /// What a suggested command needs at its end to read from the same place.
    pub fn as_flags(&self) -> String {
        match (&self.server, &self.db.db) {
            (Some(server), _) => format!(" --server {server}"),
            (None, Some(db)) => db_flag(db),
            (None, None) => String::new(),
        }
    }

    pub fn open(self) -> Result<Source> {
        let has_file = self.db.db.is_some() || setting("FAIRPLY_DB").is_some() || Path::new(DEFAULT_DB).exists();
        let server = match (self.server, setting("FAIRPLY_SERVER")) {
            (Some(server), _) => server,
            (None, Some(text)) if !has_file => text.parse().map_err(|why| usage(format!("FAIRPLY_SERVER: {why}")))?,
            (None, server) => {
                if server.is_some() && self.db.db.is_none() {
                    note(&format!(
                        "reading {}, not FAIRPLY_SERVER; --server asks the arbiter",
                        self.db.path().display()
                    ));
                }
                return self
                    .db
                    .open()
                    .map(|(runtime, history)| Source::File { history, runtime });
            }
        };
        let token = self.token.or_else(|| admin_token(&server, &self.db));
        Ok(Source::Arbiter(Remote::new(server, token)?))
    }
}

/// The same questions, for a file and for an arbiter.
pub enum Source {
    File { history: History, runtime: Runtime },
    Arbiter(Remote),
}

fn report_query(options: &ReportOptions) -> Query {
    let anchor = options.anchor.iter().map(|anchor| ("anchor", anchor.to_string()));
    anchor
        .chain(options.all_versions.then(|| ("all_versions", "true".to_owned())))
        .chain(options.until.clone().map(|until| ("until", until)))
        .collect()
}

impl Source {
    /// The tournament that `id` names, or else the latest.
    pub fn tournament(&self, id: Option<&str>, options: &ReportOptions) -> Result<Tournament> {
        match (self, id) {
            (Self::File { history, runtime }, _) => Ok(runtime.block_on(history.tournament(id, options))?),
            (Self::Arbiter(remote), Some(id)) => {
                remote.get(&format!("/tournaments/{}", segment(id)), report_query(options))
            }
            (Self::Arbiter(remote), None) => self.tournament(Some(&latest_id(remote)?), options),
        }
    }

    /// Every tournament, newest first.
    pub fn tournaments(&self) -> Result<Vec<ListedTournament>> {
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.listing())?),
            Self::Arbiter(remote) => {
                let tournaments = remote.tournaments::<Tournament>(usize::MAX)?;
                Ok(tournaments.into_iter().map(ListedTournament::from).collect())
            }
        }
    }

    pub fn ladder(&self, game: &str, options: &ReportOptions) -> Result<Tournament> {
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.ladder(game, options))?),
            Self::Arbiter(remote) => remote.get(&format!("/ladders/{}", segment(game)), report_query(options)),
        }
    }

    pub fn ratings(&self, filter: &Filter, anchor: Option<Anchor>) -> Result<RatingList> {
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.ratings(filter, anchor))?),
            Self::Arbiter(remote) => {
                let anchor = anchor.map(|anchor| ("anchor", anchor.to_string()));
                remote.get("/ratings", filter.pairs().into_iter().chain(anchor).collect())
            }
        }
    }

    pub fn record(&self, filter: &Filter) -> Result<Vec<Record>> {
        #[derive(Deserialize)]
        struct Answer {
            records: Vec<Record>,
        }
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.record(filter))?),
            Self::Arbiter(remote) => Ok(remote.get::<Answer>("/records", filter.pairs())?.records),
        }
    }

    pub fn games(&self, filter: &Filter, cursor: Option<String>, limit: usize) -> Result<GamePage> {
        match self {
            Self::File { history, runtime } => {
                Ok(runtime.block_on(history.games(filter, cursor.as_deref(), limit, &Viewer::FileOwner))?)
            }
            Self::Arbiter(remote) => {
                let page = [("limit", limit.to_string())]
                    .into_iter()
                    .chain(cursor.map(|cursor| ("cursor", cursor)));
                remote.get("/games", filter.pairs().into_iter().chain(page).collect())
            }
        }
    }

    pub fn game(&self, id: &str) -> Result<Game> {
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.game(id, &Viewer::FileOwner))?),
            Self::Arbiter(remote) => remote.get(
                &format!("/games/{}", segment(id)),
                vec![("seats", Filter::ANY_SEATS.to_owned())],
            ),
        }
    }

    /// The grades of the tournament that `id` names, or else of the latest.
    pub fn grades(&self, id: Option<&str>, options: &ReportOptions) -> Result<Grades> {
        match (self, id) {
            (Self::File { history, runtime }, _) => {
                Ok(runtime.block_on(async { history.grades(history.find_or_latest(id).await?, options).await })?)
            }
            (Self::Arbiter(remote), Some(id)) => {
                remote.get(&format!("/tournaments/{}/grades", segment(id)), report_query(options))
            }
            (Self::Arbiter(remote), None) => self.grades(Some(&latest_id(remote)?), options),
        }
    }

    /// The submissions that this reader may see, newest first.
    pub fn submissions(&self) -> Result<Vec<Submission>> {
        #[derive(Deserialize)]
        struct Answer {
            submissions: Vec<Submission>,
        }
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.submissions(&Viewer::FileOwner))?),
            Self::Arbiter(remote) => Ok(remote.get::<Answer>("/submissions", Vec::new())?.submissions),
        }
    }

    pub fn submission(&self, id: &str) -> Result<Submission> {
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.submission(id, &Viewer::FileOwner))?),
            Self::Arbiter(remote) => remote.get(&format!("/submissions/{}", segment(id)), Vec::new()),
        }
    }

    pub fn archive(&self, submission: &Submission) -> Result<Vec<u8>> {
        match self {
            Self::File { history, runtime } => Ok(runtime.block_on(history.archive(submission))?),
            Self::Arbiter(remote) => remote.download(&format!("/submissions/{}/archive", segment(&submission.id))),
        }
    }
}

fn latest_id(remote: &Remote) -> Result<String> {
    match remote.tournaments::<TournamentEntry>(1)?.pop() {
        Some(latest) => Ok(latest.id),
        None => anyhow::bail!("there is no tournament yet; start one with `fairply tournament new`"),
    }
}
