//! Each seat's advantage, from independent games between equal players.

use fairply_competition::critical_value;
use fairply_match::{GameResult, GameType};
use serde::Serialize;

use crate::referee::{is_ranked_by_place, share_beaten};

/// What a seat's `score` is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The share of the other seats that it placed above, with a tie as half.
    Share,
    /// The game's own score.
    Score,
}

/// How one seat did. The intervals hold 95%.
#[derive(Debug, Clone, Serialize)]
pub struct SeatFigures {
    /// The seat.
    pub seat: usize,
    /// Its mean.
    pub score: f64,
    /// The lower end of that mean's interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// Its mean, less that of all the seats.
    pub advantage: f64,
    /// The lower end of the advantage's interval.
    pub advantage_low: f64,
    /// The upper end.
    pub advantage_high: f64,
    /// 1 is the best.
    pub mean_place: f64,
}

/// How each seat of a game did.
#[derive(Debug, Clone, Serialize)]
pub struct SeatBalance {
    /// What the scores are.
    pub measure: Measure,
    /// By seat.
    pub seats: Vec<SeatFigures>,
    /// The seats whose advantage has its whole interval above 0.
    pub favoured_seats: Vec<usize>,
    /// The games in which a seat forfeited.
    pub forfeited_games: usize,
}

impl SeatBalance {
    /// The figures of two or more games.
    pub fn of(game: &GameType, results: &[GameResult]) -> Self {
        let (measure, lowest, highest) = if game.referee().is_none_or(is_ranked_by_place) {
            (Measure::Share, 0.0, 1.0)
        } else {
            (Measure::Score, f64::MIN, f64::MAX)
        };
        let scores_of = |result: &GameResult| match measure {
            Measure::Share => share_beaten(&Vec::from_iter(result.seats.iter().map(|seat| -f64::from(seat.place)))),
            Measure::Score => result.seats.iter().map(|seat| seat.score).collect(),
        };
        let games: Vec<Vec<f64>> = results.iter().map(scores_of).collect();
        let figures = |seat: usize| {
            let (score, error) = mean_and_margin(games.iter().map(|scores| scores[seat]));
            let leads = games.iter().map(|scores| scores[seat] - mean(scores.iter().copied()));
            let (advantage, advantage_error) = mean_and_margin(leads);
            SeatFigures {
                seat,
                score,
                low: (score - error).max(lowest),
                high: (score + error).min(highest),
                advantage,
                advantage_low: advantage - advantage_error,
                advantage_high: advantage + advantage_error,
                mean_place: mean(results.iter().map(|result| result.seats[seat].place.into())),
            }
        };
        let seats: Vec<_> = (0..game.seats()).map(figures).collect();
        let favoured = seats.iter().filter(|figures| figures.advantage_low > 0.0);
        let has_forfeit = |result: &&GameResult| result.seats.iter().any(|seat| seat.fault.is_some());
        Self {
            measure,
            favoured_seats: favoured.map(|figures| figures.seat).collect(),
            forfeited_games: results.iter().filter(has_forfeit).count(),
            seats,
        }
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The mean of `values`, and half the width of its 95% interval by Student's t.
fn mean_and_margin(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let degrees = values.len() as u64 - 1;
    let centre = mean(values.clone());
    let mean_square = mean(values.map(|value| (value - centre).powi(2)));
    (centre, critical_value(degrees) * (mean_square / degrees as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_that_of_the_t_tables() {
        // The standard error is √(2.5 / 5), and t for 4 degrees of freedom is 2.776.
        let (mean, margin) = mean_and_margin([1.0, 2.0, 3.0, 4.0, 5.0].into_iter());
        assert_eq!(mean, 3.0);
        assert!((margin - 1.963).abs() < 0.001, "{margin}");
    }
}
