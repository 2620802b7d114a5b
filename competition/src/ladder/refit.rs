//! Fitting a ladder's ratings, away from the thread that referees.

use fairply_protocol::Player;

use super::forecast::Forecast;
use crate::{
    pairing::PairingId,
    stats::{fit::Fit, scale::Interval, table::PairTable},
};

/// A pairing's two entrants and their counted pairs.
pub(super) type PairCounts = (usize, usize, PairTable);

/// The counts and ratings of the last fit. They travel to each refit and back, so only changes are ever copied.
#[derive(Debug, Default)]
pub(super) struct RatingModel {
    /// By pairing id.
    pub counts: Vec<PairCounts>,
    /// By entrant, in log-odds: where the next fit starts.
    strengths: Vec<f64>,
}

/// A fit that is due. It shares nothing with its ladder.
#[derive(Debug)]
pub struct Refit {
    pub(super) model: RatingModel,
    pub(super) changes: Vec<(PairingId, PairCounts)>,
    pub(super) players: Vec<Player>,
    pub(super) active: Vec<bool>,
    pub(super) connected: Vec<usize>,
}

/// The result of a [`Refit`].
#[derive(Debug)]
pub struct Refitted {
    pub(super) model: RatingModel,
    pub(super) forecast: Forecast,
    pub(super) ratings: Vec<LadderRating>,
}

/// A rated entrant of a ladder.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LadderRating {
    /// Its index.
    pub entrant: usize,
    /// Its rating.
    pub elo: f64,
    /// The lower end of the 95% interval.
    pub low: f64,
    /// The upper end of the 95% interval.
    pub high: f64,
    /// Its counted pairs.
    pub pairs: u64,
}

impl Refit {
    /// Does the fit. Its cost depends on the number of players and pairings, not of games.
    pub fn run(self) -> Refitted {
        let Self {
            mut model,
            changes,
            players,
            active,
            connected,
        } = self;
        for (id, counts) in changes {
            model
                .counts
                .resize(model.counts.len().max(id.index() + 1), PairCounts::default());
            model.counts[id.index()] = counts;
        }
        let counts = model.counts.iter().copied().filter(|&(a, b, _)| active[a] && active[b]);
        let fit = Fit::new(&players, counts, |entrant| {
            model.strengths.get(entrant).copied().unwrap_or(0.0)
        });
        model.strengths = (0..players.len()).map(|entrant| fit.strength(entrant)).collect();
        let ratings = fit
            .ratings(None)
            .into_iter()
            .enumerate()
            .filter_map(|(entrant, interval)| {
                interval.map(|Interval { elo, low, high }| LadderRating {
                    entrant,
                    elo,
                    low,
                    high,
                    pairs: fit.pairs(entrant),
                })
            });
        Refitted {
            ratings: ratings.collect(),
            forecast: Forecast::new(&fit, &connected),
            model,
        }
    }
}

impl Refitted {
    /// Every rated entrant, in the order of their indices.
    pub fn ratings(&self) -> &[LadderRating] {
        &self.ratings
    }
}
