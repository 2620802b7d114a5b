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
use serde_json::json;

use fairply_arbiter::{LiveGame, Snapshot};
use fairply_match::GameKey;
use fairply_store::{Error, Filter, Game};

use crate::http::{
    error::ApiError,
    feed::{FeedSnapshot, Part},
    params::Params,
    state::AppState,
};

/// The pause between two looks at the snapshot.
const TICK: Duration = Duration::from_millis(250);

/// The games that a spectator has asked for.
struct Wanted {
    /// Released clients read `bots` as two names, so others come only when they are asked for.
    any_seats: bool,
    game: Option<GameKey>,
    tournament_id: Option<String>,
}

struct Live<'a> {
    /// With the place of each in its snapshot.
    games: Vec<(usize, &'a LiveGame)>,
    games_left_out: usize,
}

impl Wanted {
    async fn read(app: &AppState, mut params: Params) -> Result<Self, Error> {
        let seats: Option<String> = params.take("seats")?;
        let game: Option<String> = params.take("game")?;
        let tournament: Option<String> = params.take("tournament")?;
        params.finish()?;
        if seats.as_ref().is_some_and(|seats| seats != Filter::ANY_SEATS) {
            return Err(Error::Invalid("for the feed, `seats` can only be `any`".into()));
        }
        let mut wanted = Self {
            any_seats: seats.is_some() || game.is_some() || tournament.is_some(),
            game: None,
            tournament_id: None,
        };
        if let Some(game) = game {
            wanted.game = Some(app.history.game_key(&game).await?);
        }
        if let Some(tournament) = tournament {
            wanted.tournament_id = Some(app.history.entry(app.history.find(&tournament).await?).await?.id);
        }
        Ok(wanted)
    }

    fn includes(&self, tournament_id: &str, game: &GameKey, seats: usize) -> bool {
        (self.any_seats || seats == 2)
            && self.game.as_ref().is_none_or(|wanted| wanted == game)
            && self.tournament_id.as_ref().is_none_or(|wanted| wanted == tournament_id)
    }

    fn live<'a>(&self, snapshot: &'a Snapshot) -> Live<'a> {
        let is_wanted =
            |(_, game): &(usize, &LiveGame)| self.includes(&game.tournament_id, &game.game, game.bots.len());
        let games: Vec<_> = snapshot.games.iter().enumerate().filter(is_wanted).collect();
        let in_play =
            snapshot.count_shown(|tournament| self.includes(&tournament.id, &tournament.game, tournament.seats));
        Live {
            games_left_out: in_play.saturating_sub(games.len()),
            games,
        }
    }
}

/// Server-sent events: `status`, `live`, `game_over` and `thinned`, up to four times a second.
#[cfg_attr(test, utoipa::path(get, path = "/events", params(
    ("seats" = Option<String>, Query, description = "With `any`, games with other than two seats come too"),
    ("game" = Option<String>, Query, description = "Only this game, whatever its seats"),
    ("tournament" = Option<String>, Query, description = "Only this tournament, whatever its seats"),
), responses(
    (status = 200, body = String, content_type = "text/event-stream", description = "A stream without an end"),
    (status = "4XX", body = ApiError, description = "Refused"),
    (status = 503, body = ApiError, description = "Too many streams are open"),
)))]
pub(super) async fn events(State(app): State<AppState>, params: Params) -> Result<impl IntoResponse, ApiError> {
    let wanted = Wanted::read(&app, params).await?;
    let permit = app.feed.streams.clone().try_acquire_owned().map_err(|_| {
        let max = app.arbiter.limits().spectators;
        let message = format!("no more than {max} may watch at once (limit `spectators`); try again later");
        ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "limit", message)
    })?;
    let first = app.snapshot().await?;
    let greeting = vec![status(&first), live_event(&first, &wanted.live(&first.live))];
    let news = stream::unfold((app, wanted, first, permit), |(app, wanted, seen, permit)| async move {
        let snapshot = next_snapshot(&app).await;
        Some((changes(&wanted, &seen, &snapshot), (app, wanted, snapshot, permit)))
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

fn changes(wanted: &Wanted, seen: &FeedSnapshot, now: &FeedSnapshot) -> Vec<Event> {
    let mut kinds = vec![(&seen.two_seats, &now.two_seats)];
    kinds.extend(wanted.any_seats.then_some((&seen.others, &now.others)));
    let mut unseen = Vec::new();
    let mut added = 0;
    for (seen, now) in kinds {
        unseen.extend(now.games.iter().filter(|game| game.seq > seen.count.seq));
        added += now.count.games - seen.count.games;
    }
    let skipped = added - unseen.len() as i64;
    unseen.retain(|game| wanted.includes(&game.tournament_id, &game.game, game.bots.len()));
    unseen.sort_by_key(|game| game.seq);

    let mut events = Vec::new();
    if skipped > 0 {
        events.push(event("thinned", &json!({"games_skipped": skipped}).to_string()));
    }
    let game_over = |game: &Game| event("game_over", &now.json_of(Part::Finished(game.seq), || game_over(game)));
    events.extend(unseen.into_iter().map(game_over));
    if seen.live.activity != now.live.activity {
        events.push(status(now));
    }
    let live = wanted.live(&now.live);
    if !same_positions(&wanted.live(&seen.live), &live) {
        events.push(live_event(now, &live));
    }
    events
}

fn status(snapshot: &FeedSnapshot) -> Event {
    event("status", &snapshot.json_of(Part::Status, || &snapshot.live.activity))
}

fn live_event(snapshot: &FeedSnapshot, live: &Live) -> Event {
    let json = |&(place, game): &(usize, &LiveGame)| snapshot.json_of(Part::Live(place), || game);
    let games = Vec::from_iter(live.games.iter().map(json)).join(",");
    event(
        "live",
        &format!(r#"{{"games":[{games}],"games_left_out":{}}}"#, live.games_left_out),
    )
}

fn game_over(game: &Game) -> serde_json::Value {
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
        movers,
        places,
        scores,
        ..
    } = game;
    json!({
        "id": id, "tournament_id": tournament_id, "pair_id": pair_id, "game": game, "bots": bots, "result": result,
        "reason": reason, "moves": moves, "started_at": started_at, "finished_at": finished_at, "movers": movers,
        "places": places, "scores": scores,
    })
}

fn same_positions(a: &Live, b: &Live) -> bool {
    fn position<'a>(&(_, game): &(usize, &'a LiveGame)) -> (&'a str, usize, bool) {
        (&game.id, game.moves.len(), game.frame.is_some())
    }
    a.games_left_out == b.games_left_out && a.games.iter().map(position).eq(b.games.iter().map(position))
}

fn event(name: &'static str, json: &str) -> Event {
    Event::default().event(name).data(json)
}
