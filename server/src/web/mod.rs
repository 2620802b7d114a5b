//! The web view. The server writes every page, board and chart; the scripts only fetch them again and swap them in.
//!
//! Templates escape all text, and the Content-Security-Policy allows no inline script or style, so sizes and shades
//! are SVG attributes and classes. A bot's name travels in a query, never in a path, where `..` would mean something.

mod assets;
mod attempt;
mod board;
mod boards;
mod chart;
mod front;
mod game;
mod history;
mod move_charts;
mod page;
mod player;
mod rating_chart;
mod replay;
mod report;
mod text;
mod tournament;

use std::time::{Duration, Instant};

use axum::{Router, middleware, routing::get};
use fairply_protocol::Player;

use crate::{Config, api::Site, memo::Memo};

/// What the pages share.
#[derive(Debug)]
pub(crate) struct Web {
    secure: bool,
    needs_tokens: bool,
    reports: Memo<report::Key, report::Report>,
    /// By the sample that they were drawn from, and the tournament.
    boards: Memo<(Instant, Option<String>), String>,
    forms: Memo<Player, player::Figures>,
}

impl Web {
    pub fn new(config: &Config) -> Self {
        // Cheap figures are always fresh, and dear ones take a tenth of a core however many watch them.
        let by_cost = |cost: Duration| (cost * 10).min(Duration::from_secs(20));
        Self {
            secure: config.tls.is_some(),
            needs_tokens: config.needs_tokens(),
            reports: Memo::new(by_cost),
            boards: Memo::new(|_| Duration::from_secs(1)),
            forms: Memo::new(by_cost),
        }
    }
}

/// The scripts and styles.
pub(crate) fn assets() -> Router<Site> {
    Router::new().route("/assets/{name}", get(assets::serve)).layer(middleware::map_response(page::protect))
}

/// The pages.
pub(crate) fn pages() -> Router<Site> {
    Router::new()
        .route("/", get(front::page))
        .route("/tournaments", get(tournament::list))
        .route("/tournaments/{id}", get(tournament::by_id))
        .route("/ladders/{game}", get(tournament::ladder))
        .route("/games", get(history::page))
        .route("/games/{id}", get(replay::page))
        .route("/players", get(player::page))
        .route("/parts/boards", get(boards::part))
        .route("/parts/frames/{id}", get(replay::frames))
        .fallback(page::not_found)
        .layer(middleware::map_response(page::protect))
}
