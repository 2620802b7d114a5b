//! The figures of one moment of a tournament, under the names that `--progress json` gives them.

use std::time::Duration;

use fairply_competition::{Comparison, Interval, Pentanomial, SprtReport, Standing, Status, Tournament};
use serde::Serialize;

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename = "progress")]
pub(super) struct Figures<'a> {
    id: &'a str,
    status: Status,
    games_played: u64,
    games_planned: Option<u64>,
    pub forfeits: u64,
    pub elapsed_s: f64,
    pub games_per_s: Option<f64>,
    pub time_left_s: Option<f64>,
    /// If there are just two.
    pub bots: Option<[&'a str; 2]>,
    pub pentanomial: Option<Pentanomial>,
    elo: Option<f64>,
    elo_low: Option<f64>,
    elo_high: Option<f64>,
    nelo: Option<f64>,
    nelo_low: Option<f64>,
    nelo_high: Option<f64>,
    sprt: Option<SprtReport>,
    standings: &'a [Standing],
    warnings: &'a [String],
    summary: &'a str,
}

impl<'a> Figures<'a> {
    /// `tournament` has been watched for `elapsed`, and had `games_before` then.
    pub fn of(tournament: &'a Tournament, elapsed: Duration, games_before: u64) -> Self {
        let games = tournament.games_played.saturating_sub(games_before);
        let games_per_s = (games > 0).then(|| games as f64 / elapsed.as_secs_f64());
        let games_left = tournament.likely_games_left();
        let bots = tournament.two_bots().map(|bots| bots.map(|row| row.bot.as_str()));
        let record = bots.and(tournament.duel());
        let pentanomial = record.map(|record| record.pentanomial).filter(|it| it.pairs() > 0);
        let normalized = |it: Comparison| Interval {
            value: it.nelo,
            low: it.nelo_low,
            high: it.nelo_high,
        };
        let [nelo, nelo_low, nelo_high] = Interval::parts(pentanomial.and_then(Pentanomial::compare).map(normalized));
        Self {
            id: &tournament.id,
            status: tournament.status,
            games_played: tournament.games_played,
            games_planned: tournament.games_planned,
            forfeits: tournament.forfeits(),
            elapsed_s: elapsed.as_secs_f64(),
            games_per_s,
            time_left_s: games_left.zip(games_per_s).map(|(games, rate)| games as f64 / rate),
            bots,
            pentanomial,
            elo: record.and_then(|record| record.elo),
            elo_low: record.and_then(|record| record.elo_low),
            elo_high: record.and_then(|record| record.elo_high),
            nelo,
            nelo_low,
            nelo_high,
            sprt: tournament.sprt,
            standings: &tournament.standings,
            warnings: &tournament.warnings,
            summary: &tournament.summary,
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it has no map with other keys than text")
    }
}
