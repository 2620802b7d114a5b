//! Fitting a ladder's ratings, away from the thread that referees.

use fairply_protocol::Player;

use super::forecast::Forecast;
use crate::{
    pairing::{PairingId, PairingStats, Sides, fit},
    stats::{scale::Interval, scoring::Scoring, set_sums::SetSums, table::PairTable},
};

/// What a fit needs of a pairing.
#[derive(Debug, Clone)]
pub(super) struct Evidence {
    id: PairingId,
    sides: Sides,
    table: PairTable,
    sums: Option<Box<SetSums>>,
}

impl Evidence {
    pub fn of(stats: &PairingStats) -> Self {
        Self {
            id: stats.id,
            sides: stats.sides.clone(),
            table: stats.counts.table,
            sums: stats.counts.sums.clone(),
        }
    }
}

/// The counts and ratings of the last fit. They travel to each refit and back, so only changes are ever copied.
#[derive(Debug, Default)]
pub(super) struct RatingModel {
    /// By pairing id.
    pub counts: Vec<Option<Evidence>>,
    /// By entrant, in log-odds: where the next fit starts.
    strengths: Vec<f64>,
}

impl RatingModel {
    pub fn update(&mut self, evidence: Evidence) {
        let index = evidence.id.index();
        self.counts.resize(self.counts.len().max(index + 1), None);
        self.counts[index] = Some(evidence);
    }
}

/// A fit that is due. It shares nothing with its ladder.
#[derive(Debug)]
pub struct Refit {
    pub(super) model: RatingModel,
    pub(super) scoring: Scoring,
    pub(super) changes: Vec<Evidence>,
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
    /// Its rating: in Elo, or in the game's units if that is ranked by score.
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
            scoring,
            changes,
            players,
            active,
            connected,
        } = self;
        changes.into_iter().for_each(|evidence| model.update(evidence));
        let counts = model.counts.iter().flatten();
        let counts = counts.filter(|it| it.sides.iter().all(|&entrant| active[entrant]));
        let counts = counts.map(|it| (&it.sides[..], it.table, it.sums.as_deref()));
        let fit = fit(scoring, &players, counts, |entrant| {
            model.strengths.get(entrant).copied().unwrap_or(0.0)
        });
        model.strengths = (0..players.len()).map(|entrant| fit.strength(entrant)).collect();
        let ratings = fit
            .ratings(None)
            .into_iter()
            .enumerate()
            .filter_map(|(entrant, interval)| {
                interval.map(|Interval { value: elo, low, high }| LadderRating {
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
