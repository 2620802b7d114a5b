//! What an id leads to, and the stepping that games and attempts share.
//!
//! A page shows the frame that `?ply=` asks for, so it works without a script. The script fetches runs of frames.

use std::time::{Duration, Instant};

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::{Path, State},
    response::{Html, IntoResponse},
};
use uuid::Uuid;

use super::{attempt, game, page::Page};
use crate::{
    Error, Played, Result, Viewer,
    api::{Params, Site},
};

/// A run of frames ends after this many, or once it is this long.
const RUN: (usize, usize) = (64, 256 << 10);
/// How often, and how far apart, a game is looked for in the moment between its end and its commit.
const LOOKS: (usize, Duration) = (5, Duration::from_millis(100));

/// The buttons and the slider.
#[derive(Debug, Template)]
#[template(path = "controls.html")]
pub(super) struct Controls {
    pub id: String,
    pub ply: usize,
    pub last: usize,
    /// The pause between two frames, in milliseconds.
    pub pace: u32,
    pub autoplay: bool,
}

impl HtmlSafe for Controls {}

pub(super) async fn page(State(site): State<Site>, viewer: Viewer, Path(id): Path<String>, mut params: Params) -> Page {
    let (ply, whole_id) = (params.take("ply")?, id.parse::<Uuid>().ok());
    let live = whole_id.and_then(|id| site.arbiter.core().live_game(Instant::now(), id));
    if let Some(live) = live {
        return game::in_play(&site, live).await;
    }
    let mut played = site.history.played(&id, &viewer).await;
    for _ in 0..LOOKS.0 {
        if whole_id.is_some() && matches!(played, Err(Error::NotFound(_))) {
            tokio::time::sleep(LOOKS.1).await;
            played = site.history.played(&id, &viewer).await;
        }
    }
    match played? {
        Played::Game(game) => game::finished(&site, game, ply).await,
        Played::Attempt(attempt) => attempt::page(&site, attempt, ply).await,
    }
}

pub(super) async fn frames(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<String>,
    mut params: Params,
) -> Page {
    let (from, played) = (params.take("from")?.unwrap_or(0), site.history.played(&id, &viewer).await?);
    let run = off_thread(move || match &played {
        Played::Game(game) => run(game::frames(game, from)),
        Played::Attempt(attempt) => run(attempt::frames(attempt, from)?),
    });
    Ok(Html(run.await?).into_response())
}

fn run(frames: impl Iterator<Item = Result<String>>) -> Result<String> {
    let mut run = String::new();
    for frame in frames.take(RUN.0) {
        run += &frame?;
        if run.len() > RUN.1 {
            break;
        }
    }
    Ok(run)
}

/// A solution can have ten million moves, which would hold up other requests.
pub(super) async fn off_thread<T: Send + 'static>(draw: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let drawn = tokio::task::spawn_blocking(draw).await;
    drawn.map_err(|error| Error::Unavailable(format!("the board could not be drawn: {error}")))?
}
