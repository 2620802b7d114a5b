//! Server-sent events, for watching live.
//!
//! Nothing is queued for a spectator. When its socket can take more, it is told how the present snapshot differs from
//! the last one that it saw, so a slow one misses more and costs less.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    extract::State,
    http::{HeaderName, StatusCode},
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;

use fairply_arbiter::{LiveGame, Snapshot};
use fairply_store::Game;

use crate::http::{error::ApiError, feed::FeedSnapshot, params::Params, state::AppState};

/// The pause between two looks at the snapshot.
const TICK: Duration = Duration::from_millis(250);

/// Server-sent events: `status`, `live`, `game_over` and `thinned`, up to four times a second.
#[cfg_attr(test, utoipa::path(get, path = "/events", responses(
    (status = 200, body = String, content_type = "text/event-stream", description = "A stream without an end"),
    (status = "4XX", body = ApiError, description = "Refused"),
    (status = 503, body = ApiError, description = "Too many streams are open"),
)))]
pub(super) async fn events(State(app): State<AppState>, params: Params) -> Result<impl IntoResponse, ApiError> {
    params.finish()?;
    let permit = app.feed.streams.clone().try_acquire_owned().map_err(|_| {
        let max = app.arbiter.limits().spectators;
        let message = format!("no more than {max} may watch at once (limit `spectators`); try again later");
        ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "limit", message)
    })?;
    let first = app.snapshot().await?;
    let greeting = vec![event("status", &first.live.activity), live_event(&first.live)];
    let news = stream::unfold((app, first, permit), |(app, seen, permit)| async move {
        let snapshot = next_snapshot(&app).await;
        Some((changes(&seen, &snapshot), (app, snapshot, permit)))
    });
    let events = stream::iter([greeting])
        .chain(news)
        .flat_map(stream::iter)
        .map(Ok::<_, Infallible>);
    // nginx would otherwise hold the events back until its buffer is full.
    let unbuffered = [(HeaderName::from_static("x-accel-buffering"), "no")];
    Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())))
}

async fn next_snapshot(app: &AppState) -> Arc<FeedSnapshot> {
    loop {
        tokio::time::sleep(TICK).await;
        match app.snapshot().await {
            Ok(snapshot) => return snapshot,
            Err(error) => tracing::debug!("the event feed waits for the history: {error}"),
        }
    }
}

fn changes(seen: &FeedSnapshot, now: &FeedSnapshot) -> Vec<Event> {
    let unseen = now.finished.iter().rev().filter(|game| game.seq > seen.count.seq);
    let mut events: Vec<_> = unseen.map(game_over).collect();
    let skipped = now.count.games - seen.count.games - events.len() as i64;
    if skipped > 0 {
        events.insert(0, event("thinned", &json!({"games_skipped": skipped})));
    }
    if seen.live.activity != now.live.activity {
        events.push(event("status", &now.live.activity));
    }
    if !same_positions(&seen.live, &now.live) {
        events.push(live_event(&now.live));
    }
    events
}

fn game_over(game: &Game) -> Event {
    let Game {
        id,
        tournament_id,
        pair_id,
        game,
        bots,
        result,
        reason,
        moves,
        started_at,
        finished_at,
        ..
    } = game;
    let data = json!({
        "id": id, "tournament_id": tournament_id, "pair_id": pair_id, "game": game, "bots": bots, "result": result,
        "reason": reason, "moves": moves, "started_at": started_at, "finished_at": finished_at,
    });
    event("game_over", &data)
}

fn same_positions(a: &Snapshot, b: &Snapshot) -> bool {
    fn position(game: &LiveGame) -> (&str, usize) {
        (&game.id, game.moves.len())
    }
    a.games_left_out == b.games_left_out && a.games.iter().map(position).eq(b.games.iter().map(position))
}

fn live_event(live: &Snapshot) -> Event {
    #[derive(Serialize)]
    struct Live<'a> {
        games: &'a [LiveGame],
        games_left_out: usize,
    }
    event(
        "live",
        &Live {
            games: &live.games,
            games_left_out: live.games_left_out,
        },
    )
}

fn event(name: &'static str, data: &impl Serialize) -> Event {
    Event::default()
        .event(name)
        .data(serde_json::to_string(data).expect("text and numbers can always be written"))
}
