//! The front page.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, header},
};
use futures::future::try_join_all;

use fairply_arbiter::BotStatus;
use fairply_competition::Status;
use fairply_store::{Result, TournamentEntry, Viewer};

use super::{
    live_boards,
    page::{Page, render},
    report::Report,
    state::WebState,
    tournament::Standings,
};

const MAX_RUNNING: u32 = 12;
const MAX_ENDED: u32 = 6;
const MAX_LADDERS: usize = 12;
const TOP_OF_A_LADDER: usize = 5;
const MAX_ONLINE: usize = 60;

#[derive(Template)]
#[template(path = "front.html")]
struct Front {
    boards: String,
    running: Vec<Arc<Report>>,
    ladders: Vec<(Arc<Report>, Standings)>,
    ended: Vec<TournamentEntry>,
    /// Whether there are ladders or running tournaments that have no card here.
    has_more: bool,
    online: Vec<BotStatus>,
    online_count: usize,
    /// Whether no game has been played, and none is in play.
    is_empty: bool,
    read_only: bool,
    needs_tokens: bool,
    takes_submissions: bool,
    takes_only_submissions: bool,
    address: String,
}

impl Front {
    const SECTION: &str = "live";
}

/// The address under which the reader has reached this arbiter, to put into a command.
fn address(app: &WebState, headers: &HeaderMap) -> String {
    let is_plain = |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]".contains(c));
    let host = headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .filter(is_plain);
    format!(
        "{}://{}",
        if app.is_secure(headers) { "https" } else { "http" },
        host.unwrap_or("HOST:PORT")
    )
}

async fn reports(app: &WebState, entries: &[TournamentEntry], max: usize) -> Result<Vec<Arc<Report>>> {
    try_join_all(
        entries
            .iter()
            .take(max)
            .map(|entry| app.reports.get(entry, false, &Viewer::Public)),
    )
    .await
}

pub(super) async fn page(State(app): State<WebState>, headers: HeaderMap) -> Page {
    let mut ladders = app.history.ladders().await?;
    ladders.retain(|ladder| ladder.status == Status::Running);
    let running = app.history.latest_tournaments(true, MAX_RUNNING + 1).await?;
    let ended = app.history.latest_tournaments(false, MAX_ENDED).await?;
    let mut online = app.arbiter.bots();
    online.retain(|bot| bot.online);
    let online_count = online.len();
    online.truncate(MAX_ONLINE);
    let snapshot = app.snapshot().await?;
    let with_top = |report: Arc<Report>| {
        let top = Standings::new(&report.tournament, "", TOP_OF_A_LADDER);
        (report, top)
    };
    render(&Front {
        has_more: ladders.len() > MAX_LADDERS || running.len() > MAX_RUNNING as usize,
        is_empty: snapshot.finished().is_empty() && snapshot.live.activity.games_in_play == 0 && ended.is_empty(),
        running: reports(&app, &running, MAX_RUNNING as usize).await?,
        ladders: reports(&app, &ladders, MAX_LADDERS)
            .await?
            .into_iter()
            .map(with_top)
            .collect(),
        boards: live_boards::markup_for(&app, None).await?,
        ended,
        online,
        online_count,
        read_only: app.read_only,
        needs_tokens: app.needs_tokens,
        takes_submissions: app.arbiter.takes_submissions(),
        takes_only_submissions: app.arbiter.takes_only_submissions(),
        address: address(&app, &headers),
    })
}
