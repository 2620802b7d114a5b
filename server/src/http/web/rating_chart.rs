//! Ratings over time.

use fairply_competition::{
    Interval,
    wording::{score, signed},
};
use jiff::Timestamp;

use fairply_store::RatingPoint;

use super::chart::{Axis, Chart, extent};

/// As many lines as have a colour and a pattern of their own.
pub(super) const MAX_LINES: usize = 6;

/// A line for each of `bots` that has points, and the interval too if there is only one.
pub(super) fn ratings_over_time(bots: &[&str], points: &[RatingPoint]) -> Option<Chart> {
    let seconds = |point: &RatingPoint| Some(point.at.parse::<Timestamp>().ok()?.as_millisecond() as f64 / 1000.0);
    let of = |bot: &str| -> Vec<(f64, Interval)> {
        let own = points.iter().filter(|point| point.bot.eq_ignore_ascii_case(bot));
        own.filter_map(|point| Some((seconds(point)?, point.interval()?)))
            .collect()
    };
    let lines = bots
        .iter()
        .map(|&bot| (bot, of(bot)))
        .filter(|(_, line)| !line.is_empty());
    let lines = Vec::from_iter(lines.take(MAX_LINES));
    let all = || lines.iter().flat_map(|(_, line)| line);
    let alone = lines.len() == 1;
    let (start, end) = extent(all().map(|&(at, _)| at))?;
    let (low, high) = extent(all().flat_map(|(_, it)| if alone { [it.low, it.high] } else { [it.value; 2] }))?;
    let is_by_score = points.iter().any(|point| point.rating.is_some());
    let margin = ((high - low) * 0.08).max(if is_by_score { 1e-3 } else { 10.0 });
    let y = rating_axis(is_by_score, low - margin, high + margin);
    let title = if is_by_score {
        "Ratings over time, as scores in one game"
    } else {
        "Elo ratings over time"
    };
    let mut chart = Chart::new(title, time_axis(start, end), "time, in UTC", y);
    for (series, (bot, line)) in lines.iter().enumerate() {
        if alone {
            chart.band(
                series,
                &Vec::from_iter(line.iter().map(|&(at, it)| (at, it.low, it.high))),
            );
        }
        chart.line(series, &Vec::from_iter(line.iter().map(|&(at, it)| (at, it.value))));
        chart.legend.push((
            series,
            if alone {
                format!("{bot}, with its 95% interval")
            } else {
                (*bot).to_owned()
            },
        ));
    }
    Some(chart)
}

/// An axis of ratings: in whole Elo, or in a game's own units.
pub(super) fn rating_axis(is_by_score: bool, low: f64, high: f64) -> Axis {
    if is_by_score {
        Axis::round(low, high, 1e-3, score)
    } else {
        Axis::round(low, high, 1.0, signed)
    }
}

fn time_axis(start: f64, end: f64) -> Axis {
    const DAY: f64 = 86_400.0;
    const STEPS: [f64; 14] = [
        1.0, 2.0, 5.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0, 1800.0, 3600.0, 7200.0, 21_600.0, 43_200.0,
    ];
    let (start, end) = if end - start < 1.0 {
        (start - 60.0, end + 60.0)
    } else {
        (start, end)
    };
    let least = (end - start) / 4.0;
    let step = STEPS
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or((least / DAY).ceil() * DAY);
    let label = |at: f64| {
        let format = match step {
            ..60.0 => "%H:%M:%S",
            _ if at % DAY == 0.0 => "%-d %b",
            _ => "%H:%M",
        };
        Timestamp::from_second(at as i64)
            .map(|time| time.strftime(format).to_string())
            .unwrap_or_default()
    };
    Axis::stepped(start, end, step, label)
}
