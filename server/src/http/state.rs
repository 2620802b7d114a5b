//! What every handler shares.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
};
use fairply_arbiter::Arbiter;
use fairply_competition::Tournament;
use fairply_store::{History, ReportOptions, Result, TokenHash, TournamentSeq, Viewer};
use tokio::{runtime, sync::Semaphore};
use tokio_util::task::TaskTracker;

use super::{
    feed::{Feed, FeedSnapshot},
    hosts::Hosts,
    readers::Readers,
};
use crate::config::Config;

/// The release, as `/health` and the pages give it.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

const MAX_UPLOADS: usize = 16;

#[derive(Debug, Clone)]
pub(crate) struct AppState(Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    pub arbiter: Arbiter,
    /// With the time limit on queries, and connections that the arbiter never waits for.
    pub history: History,
    pub read_only: bool,
    /// The bots' sessions, so that stopping can wait for them.
    pub sessions: TaskTracker,
    pub readers: Arc<Readers>,
    /// Whether a connection from this machine may stand for a client anywhere.
    pub(super) is_proxied: bool,
    pub(super) feed: Feed,
    /// A permit for each archive that may be in memory at once.
    pub(super) uploads: Semaphore,
    /// The thread that sessions run on.
    pub(super) sockets: runtime::Handle,
    pub(super) hosts: Hosts,
    pub(super) admin: Option<TokenHash>,
}

impl std::ops::Deref for AppState {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl AppState {
    /// Must be called on the sockets' thread.
    pub fn new(
        config: &Config,
        arbiter: Arbiter,
        history: &History,
        admin: Option<TokenHash>,
        background: runtime::Handle,
    ) -> Self {
        Self(Arc::new(Shared {
            arbiter,
            history: history
                .with_own_connections()
                .with_time_limit(config.arbiter.limits.query_timeout),
            read_only: config.read_only,
            sessions: TaskTracker::new(),

            readers: Arc::new(Readers::new(&config.arbiter.limits, background)),
            is_proxied: config.is_proxied(),
            uploads: Semaphore::new(MAX_UPLOADS),
            feed: Feed::new(&config.arbiter.limits),
            sockets: runtime::Handle::current(),
            hosts: Hosts::new(config),
            admin,
        }))
    }

    /// Who holds `token`. One that is nobody's reads what anyone may.
    pub async fn viewer(&self, token: Option<TokenHash>) -> Viewer {
        let Some(token) = token else {
            return Viewer::Public;
        };
        if self.admin.is_some_and(|admin| admin.matches(&token)) {
            return Viewer::Admin;
        }
        let owner = self.arbiter.token_owner(&token, &self.history).await;
        owner.map_or(Viewer::Public, Viewer::Owner)
    }

    /// What spectators are shown.
    pub async fn snapshot(&self) -> Result<Arc<FeedSnapshot>> {
        self.feed.snapshot(&self.arbiter, &self.history).await
    }

    /// The stored standings of a tournament, and whom the arbiter waits for.
    pub async fn tournament(&self, seq: TournamentSeq, options: &ReportOptions, viewer: &Viewer) -> Result<Tournament> {
        let stored = self.history.stored_for(seq, options).await?;
        let attendance = self.arbiter.attendance(seq).filter(|_| options.until.is_none());
        stored.report(options, viewer, attendance).await
    }

    /// The same, when its turn among the fits comes. The admin does not wait behind the public.
    pub async fn tournament_in_turn(
        &self,
        seq: TournamentSeq,
        options: ReportOptions,
        viewer: Viewer,
    ) -> Result<Tournament> {
        if viewer.is_admin() {
            return self.tournament(seq, &options, &viewer).await;
        }
        let app = self.clone();
        self.readers
            .fit(async move { app.tournament(seq, &options, &viewer).await })
            .await
    }
}

/// The token in a request's `Authorization` header.
pub(super) fn bearer_token(headers: &HeaderMap) -> Option<TokenHash> {
    let (scheme, token) = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes())
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| TokenHash::of(token))
}

impl FromRequestParts<AppState> for Viewer {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &AppState) -> Result<Self, Self::Rejection> {
        Ok(app.viewer(bearer_token(&parts.headers)).await)
    }
}
