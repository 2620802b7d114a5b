//! What the pages share.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, request::Parts},
};
use fairply_protocol::Player;
use fairply_store::Viewer;

use super::{guests::Guests, player_figures::Figures, report::Reports, sessions::Sessions};
use crate::{
    config::Config,
    http::{
        cache::Cache,
        state::{AppState, bearer_token},
    },
};

#[derive(Debug, Clone)]
pub(super) struct WebState {
    app: AppState,
    secure: bool,
    pub needs_tokens: bool,
    pub reports: Arc<Reports>,
    /// The markup of the live boards, by the snapshot that they were drawn from, and the tournament.
    pub boards: Arc<Cache<(Instant, Option<String>), String>>,
    pub players: Arc<Cache<Player, Figures>>,
    pub sessions: Arc<Sessions>,
    pub guests: Arc<Guests>,
}

impl WebState {
    pub fn new(app: &AppState, config: &Config) -> Self {
        Self {
            app: app.clone(),
            secure: config.tls.is_some(),
            needs_tokens: config.needs_tokens(),
            reports: Arc::new(Reports::new(app.clone(), in_proportion_to_cost)),
            boards: Arc::new(Cache::new(|_| Duration::from_secs(1))),
            players: Arc::new(Cache::new(in_proportion_to_cost)),
            sessions: Arc::default(),
            guests: Arc::default(),
        }
    }

    /// Whether the request with these `headers` came over TLS, to this arbiter or to its proxy.
    pub fn is_secure(&self, headers: &HeaderMap) -> bool {
        self.secure || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https")
    }
}

/// How long to keep figures that took `cost` to work out. Cheap figures stay fresh, and working out expensive ones
/// takes at most a tenth of a core, however many people watch them.
fn in_proportion_to_cost(cost: Duration) -> Duration {
    (cost * 10).min(Duration::from_secs(20))
}

impl std::ops::Deref for WebState {
    type Target = AppState;

    fn deref(&self) -> &AppState {
        &self.app
    }
}

impl FromRequestParts<WebState> for Viewer {
    type Rejection = std::convert::Infallible;

    /// Only pages take a cookie for a token. The API never does.
    async fn from_request_parts(parts: &mut Parts, web: &WebState) -> Result<Self, Self::Rejection> {
        let token = bearer_token(&parts.headers).or_else(|| web.sessions.token(&parts.headers));
        Ok(web.viewer(token).await)
    }
}
