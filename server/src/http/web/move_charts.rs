//! What each move of a game cost, and the score that its bot reported. The x axis is the plies played.

use fairply_competition::wording::grouped;
use serde_json::Value;

use fairply_store::Game;

use super::chart::{Axis, Chart, extent};

/// How many colours the style sheet has for series.
const SERIES: usize = 6;

/// By seat, the values that are known, each between the positions before and after its ply.
fn by_seat(game: &Game, values: impl Iterator<Item = Option<f64>>) -> Vec<Vec<(f64, f64)>> {
    let mut seats = vec![Vec::new(); game.bots.len()];
    for (index, (mover, value)) in game.movers.iter().zip(values).enumerate() {
        seats[mover.index()].extend(value.map(|value| (index as f64 + 0.5, value)));
    }
    seats
}

fn chart(description: &str, game: &Game, ply: usize, y: Axis) -> Chart {
    let x = Axis::round(0.0, game.moves.len() as f64 + 0.5, 1.0, |ply| grouped(ply as u64));
    let mut chart = Chart::new(description, x, "ply", y);
    chart.follow_replay(ply as f64);
    chart
}

/// With two seats, seat 0's times go up and seat 1's down. With any other number they all go up.
pub(super) fn times(game: &Game, ply: usize) -> Option<Chart> {
    let longest = extent(game.times_ms.iter().flatten().copied())?.1.max(0.01) * 1.05;
    let label = |ms: f64| match ms.abs() {
        0.0 => "0".to_owned(),
        ms @ ..1000.0 => format!("{} ms", (ms * 1000.0).round() / 1000.0),
        ms => format!("{} s", ms.round() / 1000.0),
    };
    let is_mirrored = game.bots.len() == 2;
    let lowest = if is_mirrored { -longest } else { 0.0 };
    let mut chart = chart(
        "The time of each move",
        game,
        ply,
        Axis::round(lowest, longest, 0.001, label),
    );
    for (seat, times) in by_seat(game, game.times_ms.iter().copied()).into_iter().enumerate() {
        let (sign, side) = match seat {
            0 if is_mirrored => (1.0, "above".to_owned()),
            1 if is_mirrored => (-1.0, "below".to_owned()),
            _ => (1.0, format!("seat {seat}")),
        };
        chart.bars(
            seat % SERIES,
            &Vec::from_iter(times.into_iter().map(|(ply, ms)| (ply, sign * ms))),
        );
        chart
            .legend
            .push((seat % SERIES, format!("{} ({side})", game.bots[seat])));
    }
    Some(chart)
}

/// Each bot has a scale of its own, and a forced win dwarfs any evaluation, so the axis is logarithmic both ways.
pub(super) fn scores(game: &Game, ply: usize) -> Option<Chart> {
    let squash = |score: f64| score.signum() * score.abs().ln_1p();
    let score = |info: &str| {
        serde_json::from_str::<Value>(info)
            .ok()?
            .get("score")?
            .as_f64()
            .map(squash)
    };
    let seats = by_seat(game, game.info.iter().map(|info| score(info.as_ref()?.get())));
    let largest = extent(seats.iter().flatten().map(|(_, score)| score.abs()))?
        .1
        .max(squash(1.0))
        * 1.08;
    let power = (largest / std::f64::consts::LN_10).floor().min(308.0) as i32;
    let powers = if power == 0 { vec![0] } else { vec![power / 2, power] };
    let ticks = powers.into_iter().flat_map(|power| {
        let size = if power > 4 {
            format!("1e{power}")
        } else {
            grouped(10u64.pow(power as u32))
        };
        let at = squash(10f64.powi(power));
        [(at, format!("+{size}")), (-at, format!("-{size}"))]
    });
    let y = Axis::new(-largest, largest, ticks.chain([(0.0, "0".to_owned())]));
    let mut chart = chart("The score that each bot reported with its moves", game, ply, y);
    for (seat, scores) in seats.iter().enumerate().filter(|(_, scores)| !scores.is_empty()) {
        chart.line(seat % SERIES, scores);
        chart.legend.push((seat % SERIES, game.bots[seat].clone()));
    }
    Some(chart)
}
