//! The web view. The server writes every page, board and chart; the scripts only fetch them again and swap them in.
//!
//! Templates escape all text, and the Content-Security-Policy allows no inline script or style, so sizes and shades
//! are SVG attributes and classes. A bot's name travels in a query, never in a path, where `..` would mean something.

mod assets;
mod board;
mod chart;
mod cookie;
mod form;
mod frames;
mod front;
mod game;
mod guests;
mod history;
mod live_boards;
mod me;
mod move_charts;
mod page;
mod play;
mod player;
mod player_figures;
mod prose;
mod rating_chart;
mod report;
mod sessions;
mod solution_frames;
mod state;
mod text;
mod tournament;
mod versions;

use axum::{
    Router, middleware,
    routing::{get, post},
};
use state::WebState;

use super::state::AppState;
use crate::config::Config;

/// The scripts and styles.
pub(crate) fn assets() -> Router {
    Router::new()
        .route("/assets/{name}", get(assets::serve))
        .layer(middleware::map_response(page::protect))
}

/// The pages.
pub(crate) fn pages(app: &AppState, config: &Config) -> Router {
    Router::new()
        .route("/", get(front::page))
        .route("/tournaments", get(tournament::list))
        .route("/tournaments/{id}", get(tournament::by_id))
        .route("/ladders/{game}", get(tournament::ladder))
        .route("/games", get(history::page))
        .route("/games/{id}", get(game::page))
        .route("/players", get(player::page))
        .route("/play", get(play::choose).post(play::start))
        .route("/play/{key}", get(play::show).post(play::act))
        .route("/me", get(me::page))
        .route("/me/sign-in", post(me::sign_in))
        .route("/me/sign-out", post(me::sign_out))
        .route("/me/submissions", post(me::student::upload))
        .route("/me/tournaments", post(me::admin::start))
        .route("/me/tournaments/{id}", post(me::admin::change))
        .route("/me/tournaments/{id}/grades.csv", get(me::admin::grades))
        .route("/parts/boards", get(live_boards::part))
        .route("/parts/frames/{id}", get(game::frames))
        .fallback(page::not_found)
        .layer(middleware::map_response(page::protect))
        .with_state(WebState::new(app, config))
}
