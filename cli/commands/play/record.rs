//! Reading what has been played.

use fairply_match::{GameResult, Match};
use serde_json::{Value, json};

/// The turn of `ply`, counted from the end of the opening.
fn turn_of(state: &Match, ply: u32) -> Option<usize> {
    ply.checked_sub(state.transcript().opening_plies)
        .map(|turn| turn as usize)
}

/// What the bot said about its move, or null.
pub fn info(state: &Match, ply: u32) -> Value {
    let info = turn_of(state, ply).and_then(|turn| state.transcript().info(turn));
    info.and_then(|info| serde_json::from_str(info).ok())
        .unwrap_or_default()
}

/// The time that a move took, unless it is of the opening.
pub fn time_ms(state: &Match, ply: u32) -> Option<f64> {
    let timing = state.transcript().timings.get(turn_of(state, ply)?)?;
    Some(timing.used.as_micros() as f64 / 1000.0)
}

/// What `--json` prints.
pub fn to_json(state: &Match, result: &GameResult, seed: u64) -> Value {
    let transcript = state.transcript();
    let plies = || 0..transcript.plies();
    let mut game = json!({
        "game": state.game().as_str(),
        "bots": Vec::from_iter(state.seats().map(|seat| state.player(seat))),
        "seed": seed,
        "result": result.label.as_str(),
        "reason": result.reason.as_str(),
        "detail": result.detail,
        "opening_plies": transcript.opening_plies,
        "moves": transcript.moves.to_vec(),
        "times_ms": Vec::from_iter(plies().map(|ply| time_ms(state, ply))),
        "info": Vec::from_iter(plies().map(|ply| info(state, ply))),
        "movers": transcript.movers,
        "places": Vec::from_iter(result.seats.iter().map(|seat| seat.place)),
        "scores": Vec::from_iter(result.seats.iter().map(|seat| seat.score)),
    });
    if let Some(start) = state.rules().start() {
        game["start"] = start.into();
    }
    game
}
