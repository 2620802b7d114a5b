//! What the games of one pairing add up to, whether or not their sets count as evidence.

use serde::{Deserialize, Serialize};

use crate::stats::{
    scoring::{bounded, every_two, index_of_two},
    set_sums::{SeatedGame, splits_of},
};

/// The places and scores of a pairing's games. The stored names are short, as a large ladder loads very many.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    #[serde(rename = "s")]
    pub sides: Vec<SideTotals>,
    /// For every two sides, the splits in which the first was placed below, level with and above the second.
    #[serde(rename = "m")]
    pub meetings: Vec<[u64; 3]>,
}

/// One side's sums over its games. In each game, a side with several seats has the mean of their places and scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SideTotals {
    /// Games in which no other side was first.
    #[serde(rename = "w")]
    pub wins: u64,
    /// Games in which it shared the first place with another side.
    #[serde(rename = "d")]
    pub draws: u64,
    /// Its share of each game's splits, with ½ for a level one.
    #[serde(rename = "t")]
    pub points: f64,
    #[serde(rename = "p")]
    pub places: f64,
    #[serde(rename = "s")]
    pub scores: f64,
}

impl std::ops::AddAssign for SideTotals {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.points += other.points;
        self.places += other.places;
        self.scores += other.scores;
    }
}

impl Totals {
    /// The totals of a built-in game of two seats, in which the first side lost, drew and won so often.
    pub fn of_results(results @ [losses, draws, wins]: [u64; 3]) -> Self {
        let side = |wins: u64, losses: u64| {
            let points = wins as f64 + draws as f64 / 2.0;
            SideTotals {
                wins,
                draws,
                points,
                places: (wins + draws + 2 * losses) as f64,
                scores: points,
            }
        };
        Self {
            sides: vec![side(wins, losses), side(losses, wins)],
            meetings: vec![results],
        }
    }

    /// Counts a game of a table of `sides`.
    pub fn add(&mut self, sides: usize, game: &SeatedGame) {
        self.sides.resize(sides, SideTotals::default());
        self.meetings.resize(every_two(sides).count(), [0; 3]);
        let mut half_points = vec![0; sides];
        for (i, j, _) in splits_of(std::slice::from_ref(game)) {
            let ((a, of_a), (b, of_b)) = (game[i], game[j]);
            let taken = (1 + of_b.place.cmp(&of_a.place) as i8) as usize;
            self.meetings[index_of_two(a, b)][taken] += 1;
            half_points[a] += taken;
            half_points[b] += 2 - taken;
        }
        for (side, totals) in self.sides.iter_mut().enumerate() {
            let own = || game.iter().filter(|seat| seat.0 == side).map(|seat| seat.1);
            let seats = own().count();
            totals.places += own().map(|result| f64::from(result.place)).sum::<f64>() / seats as f64;
            totals.scores += own().map(|result| bounded(result.score)).sum::<f64>() / seats as f64;
            totals.points += half_points[side] as f64 / (2 * seats * (game.len() - seats)).max(1) as f64;
            if sides > 1 && own().any(|result| result.place == 1) {
                let is_shared = game.iter().any(|(other, result)| *other != side && result.place == 1);
                totals.draws += u64::from(is_shared);
                totals.wins += u64::from(!is_shared);
            }
        }
    }
}
