//! Counting some of a ladder's stored games again, to see it as it once stood.

use crate::{
    pairing::{PairingCounts, PairingStats},
    set::RecordedGame,
    state::{SavedState, TournamentState},
};

/// A ladder whose counts start from nothing.
pub struct Recount(TournamentState);

impl Recount {
    /// `saved`, before its first game.
    pub fn new(mut saved: SavedState) -> Self {
        for PairingStats { counts, .. } in &mut saved.pairings {
            let distinct_openings = counts.distinct_openings;
            *counts = PairingCounts::starting_at(0);
            counts.distinct_openings = distinct_openings;
        }
        saved.unsettled_games.clear();
        Self(TournamentState::restore(saved))
    }

    /// Counts one game, just as the ladder did.
    pub fn add(&mut self, game: &RecordedGame) {
        self.0.recount(game);
    }

    /// The ladder after those games. It is fit for a report, and not for playing on.
    pub fn finish(self) -> SavedState {
        let played = self.0.all_stats().filter(|stats| stats.counts.games() > 0);
        SavedState {
            pairings: played.cloned().collect(),
            unsettled_games: Vec::new(),
            rules: self.0.rules,
            entrants: self.0.entrants,
        }
    }
}
