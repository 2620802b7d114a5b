//! The front page.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, header},
};
use futures::future::try_join_all;

use super::{
    boards,
    page::{Page, render},
    report::Report,
    tournament::Standings,
};
use crate::{BotStatus, Result, TournamentEntry, Viewer, api::Site};

const MOST_RUNNING: u32 = 12;
const MOST_ENDED: u32 = 6;
const MOST_LADDERS: usize = 12;
const TOP_OF_A_LADDER: usize = 5;
const MOST_ONLINE: usize = 60;

#[derive(Template)]
#[template(path = "front.html")]
struct Front {
    wall: String,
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
    address: String,
}

impl Front {
    const SECTION: &str = "live";
}

/// The address under which the reader has reached this arbiter, to put into a command.
fn address(site: &Site, headers: &HeaderMap) -> String {
    let is_plain = |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]".contains(c));
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).filter(is_plain);
    let secure = site.web.secure || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    format!("{}://{}", if secure { "https" } else { "http" }, host.unwrap_or("HOST:PORT"))
}

async fn reports(site: &Site, entries: &[TournamentEntry], most: usize) -> Result<Vec<Arc<Report>>> {
    try_join_all(entries.iter().take(most).map(|entry| Report::of(site, entry, false, &Viewer::Public))).await
}

pub(super) async fn page(State(site): State<Site>, headers: HeaderMap) -> Page {
    let mut ladders = site.history.ladders().await?;
    ladders.retain(|ladder| ladder.status == "running");
    let running = site.history.latest_tournaments(true, MOST_RUNNING + 1).await?;
    let ended = site.history.latest_tournaments(false, MOST_ENDED).await?;
    let mut online = site.arbiter.bots();
    online.retain(|bot| bot.online);
    let online_count = online.len();
    online.truncate(MOST_ONLINE);
    let sample = site.sample().await?;
    let with_top = |report: Arc<Report>| {
        let top = Standings::new(&report.tournament, TOP_OF_A_LADDER);
        (report, top)
    };
    render(&Front {
        has_more: ladders.len() > MOST_LADDERS || running.len() > MOST_RUNNING as usize,
        is_empty: sample.finished.is_empty() && sample.glance.activity.games_in_play == 0 && ended.is_empty(),
        running: reports(&site, &running, MOST_RUNNING as usize).await?,
        ladders: reports(&site, &ladders, MOST_LADDERS).await?.into_iter().map(with_top).collect(),
        wall: boards::wall(&site, None).await?,
        ended,
        online,
        online_count,
        read_only: site.read_only,
        needs_tokens: site.web.needs_tokens,
        address: address(&site, &headers),
    })
}
