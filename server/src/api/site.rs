//! What every handler shares.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{header::AUTHORIZATION, request::Parts},
};
use fairply_competition::Tournament;
use tokio::runtime;
use tokio_util::task::TaskTracker;

use super::{guard::Hosts, readers::Readers, sample::Sampler};
use crate::{Arbiter, Config, History, ReportOptions, Result, Viewer, access::TokenHash, web::Web};

#[derive(Debug, Clone)]
pub(crate) struct Site(Arc<SiteState>);

#[derive(Debug)]
pub(crate) struct SiteState {
    pub arbiter: Arbiter,
    /// With the time limit on queries, and connections that the arbiter never waits for.
    pub history: History,
    pub read_only: bool,
    /// The bots' sessions, so that stopping can wait for them.
    pub sessions: TaskTracker,
    pub web: Web,
    pub readers: Readers,
    /// Whether a connection from this machine may stand for a client anywhere.
    pub(super) is_proxied: bool,
    pub(super) sampler: Sampler,
    /// The thread that sessions run on.
    pub(super) sockets: runtime::Handle,
    pub(super) hosts: Hosts,
    pub(super) admin: Option<TokenHash>,
}

impl std::ops::Deref for Site {
    type Target = SiteState;

    fn deref(&self) -> &SiteState {
        &self.0
    }
}

impl Site {
    /// Must be called on the sockets' thread.
    pub fn new(
        config: &Config,
        arbiter: Arbiter,
        history: &History,
        admin: Option<TokenHash>,
        background: runtime::Handle,
    ) -> Self {
        Self(Arc::new(SiteState {
            arbiter,
            history: history.apart().with_time_limit(config.limits.query_timeout),
            read_only: config.read_only,
            sessions: TaskTracker::new(),
            web: Web::new(config),
            readers: Readers::new(&config.limits, background),
            is_proxied: config.is_proxied(),
            sampler: Sampler::new(&config.limits),
            sockets: runtime::Handle::current(),
            hosts: Hosts::new(config),
            admin,
        }))
    }

    /// The stored standings of the tournament with this row id, and whom the arbiter waits for.
    pub async fn tournament(&self, seq: i64, options: &ReportOptions, viewer: &Viewer) -> Result<Tournament> {
        let stored = self.history.stored(seq).await?;
        let attendance = self.arbiter.core().attendance(seq);
        stored.report(options, viewer, attendance).await
    }

    /// The same, when its turn among the fits comes. The admin does not wait behind the public.
    pub async fn tournament_in_turn(&self, seq: i64, options: ReportOptions, viewer: Viewer) -> Result<Tournament> {
        if viewer.is_admin() {
            return self.tournament(seq, &options, &viewer).await;
        }
        let site = self.clone();
        self.readers.fit(async move { site.tournament(seq, &options, &viewer).await }).await
    }
}

impl FromRequestParts<Site> for Viewer {
    type Rejection = std::convert::Infallible;

    /// A token that is nobody's reads what anyone may.
    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Self::Rejection> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|value| str::from_utf8(value.as_bytes()).ok());
        let Some((_, token)) =
            header.and_then(|text| text.split_once(' ')).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(Self::Public);
        };
        let token = TokenHash::of(token);
        if site.admin.is_some_and(|admin| admin.matches(&token)) {
            return Ok(Self::Admin);
        }
        site.arbiter.refresh_tokens_from(&site.history).await;
        Ok(site.arbiter.core().gate.owner(&token).map_or(Self::Public, |name| Self::Owner(name.to_owned())))
    }
}
