//! `/metrics`, for Prometheus. The core keeps plain numbers, which become metrics only when they are asked for.

use std::sync::atomic::AtomicU64;

use axum::{extract::State, http::header, response::IntoResponse};
use fairply_protocol::Reason;
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
    },
    registry::Registry,
};

use super::state::AppState;

pub(super) async fn scrape(State(app): State<AppState>) -> impl IntoResponse {
    let now = app.arbiter.counters();
    let failing = app.arbiter.check_store().is_err();
    let mut registry = Registry::with_prefix("fairply");
    for (name, help, total) in [
        ("moves", "Moves played", now.moves),
        ("pairs", "Pairs and attempts begun", now.sets),
        ("bot_errors", "Messages that earned `malformed` or `stale`", now.errors),
        ("referee_answers", "Answers of referees", now.referee_answers),
        ("referee_voids", "Games that a referee made void", now.referee_voids),
        ("commits", "Transactions stored", now.store.commits),
        (
            "store_failures",
            "Transactions that failed and were tried again",
            now.store.failures,
        ),
    ] {
        registry.register(name, help, ConstCounter::new(total));
    }
    let stalled = ConstCounter::new(now.stalled.as_secs_f64());
    registry.register(
        "stalled_seconds",
        "Time for which the arbiter was frozen or starved",
        stalled,
    );
    let games = Family::<[(&str, &str); 1], Counter<u64, AtomicU64>>::default();
    for reason in Reason::STORED {
        games
            .get_or_create(&[("reason", reason.as_str())])
            .inc_by(now.store.games.get(&reason).copied().unwrap_or(0));
    }
    registry.register("games", "Games stored", games);
    for (name, help, level) in [
        ("connections", "Bots' connections", now.connections),
        ("workers", "Connected workers", now.workers),
        ("games_in_play", "Games on the clock", now.games_in_play),
        (
            "games_unstored",
            "Finished games that wait for the store",
            now.games_unstored,
        ),
        ("tournaments", "Running tournaments and ladders", now.tournaments),
        (
            "store_failing",
            "1 while results cannot be stored",
            usize::from(failing),
        ),
    ] {
        registry.register(name, help, ConstGauge::new(level as i64));
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("writing to memory cannot fail");
    (
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    )
}
