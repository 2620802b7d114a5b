//! Server-sent events, for watching live.
//!
//! Nothing is queued for a spectator. When its socket can take more, it is told how the present sample differs from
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
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Params, Sample, Site, error::Failure};
use crate::arbiter::{Glance, LiveGame};

/// The pause between two looks at the sample.
const TICK: Duration = Duration::from_millis(250);

pub(super) fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new().routes(routes!(events))
}

/// Server-sent events: `status`, `live`, `game_over` and `thinned`, up to four times a second.
#[utoipa::path(get, path = "/events", responses(
    (status = 200, body = String, content_type = "text/event-stream", description = "A stream without an end"),
    (status = "4XX", body = Failure, description = "Refused"),
    (status = 503, body = Failure, description = "Too many streams are open"),
))]
async fn events(State(site): State<Site>, params: Params) -> Result<impl IntoResponse, Failure> {
    params.finish()?;
    let place = site.sampler.places.clone().try_acquire_owned().map_err(|_| {
        let most = site.arbiter.limits().spectators;
        let message = format!("no more than {most} may watch at once (limit `spectators`); try again later");
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, "limit", message)
    })?;
    let first = site.sample().await?;
    let greeting = vec![event("status", &first.glance.activity), live(&first.glance)];
    let news = stream::unfold((site, first, place), |(site, seen, place)| async move {
        let sample = next_sample(&site).await;
        Some((changes(&seen, &sample), (site, sample, place)))
    });
    let events = stream::iter([greeting]).chain(news).flat_map(stream::iter).map(Ok::<_, Infallible>);
    // nginx would otherwise hold the events back until its buffer is full.
    let unbuffered = [(HeaderName::from_static("x-accel-buffering"), "no")];
    Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())))
}

async fn next_sample(site: &Site) -> Arc<Sample> {
    loop {
        tokio::time::sleep(TICK).await;
        match site.sample().await {
            Ok(sample) => return sample,
            Err(error) => tracing::debug!("the event feed waits for the history: {error}"),
        }
    }
}

fn changes(seen: &Sample, now: &Sample) -> Vec<Event> {
    // Games are numbered without gaps as they are stored.
    let newest = |sample: &Sample| sample.finished.first().map_or(0, |game| game.seq);
    let unseen = now.finished.iter().rev().filter(|game| game.seq > newest(seen));
    let mut events: Vec<_> = unseen.map(|game| event("game_over", game)).collect();
    let skipped = newest(now) - newest(seen) - events.len() as i64;
    if skipped > 0 {
        events.insert(0, event("thinned", &json!({"games_skipped": skipped})));
    }
    if seen.glance.activity != now.glance.activity {
        events.push(event("status", &now.glance.activity));
    }
    if !same_positions(&seen.glance, &now.glance) {
        events.push(live(&now.glance));
    }
    events
}

fn same_positions(a: &Glance, b: &Glance) -> bool {
    fn position(game: &LiveGame) -> (&str, usize) {
        (&game.id, game.moves.len())
    }
    a.games_left_out == b.games_left_out && a.games.iter().map(position).eq(b.games.iter().map(position))
}

fn live(glance: &Glance) -> Event {
    #[derive(Serialize)]
    struct Live<'a> {
        games: &'a [LiveGame],
        games_left_out: usize,
    }
    event("live", &Live { games: &glance.games, games_left_out: glance.games_left_out })
}

fn event(name: &'static str, data: &impl Serialize) -> Event {
    Event::default().event(name).data(serde_json::to_string(data).expect("text and numbers can always be written"))
}
