//! What holds for a whole game.

/// What holds for a whole game.
#[derive(Debug, Clone, Copy, Default)]
pub struct Properties {
    /// Whether play could go on for ever.
    pub can_be_endless: bool,
    /// The plies after which the match ends the game with all seats level. With 0 it leaves that to the rules.
    pub max_plies: u32,
    /// Whether a seat may know nothing but its own view.
    pub is_hidden: bool,
    /// The score of a seat that forfeits, if the size of the scores counts.
    pub worst_score: Option<f64>,
    /// Whether its one seat either solves it or does not.
    pub is_puzzle: bool,
}

impl Properties {
    /// What each of `seats` gets from a game that the rules did not finish. A seat that plays alone gains nothing by
    /// stalling.
    pub(crate) fn level_score(&self, seats: usize) -> f64 {
        match (self.worst_score, seats) {
            (Some(worst), 1) => worst,
            (Some(worst), _) => worst.max(0.0),
            (None, 1) => 0.0,
            (None, _) => 0.5,
        }
    }

    /// How many of `seats` must not have forfeited for the game to go on.
    pub fn fewest_remaining(&self, seats: usize) -> usize {
        match seats {
            _ if self.is_puzzle || self.worst_score.is_some() => 1,
            // Its score is needed, and only the rules can give one.
            1 => 0,
            _ => 2,
        }
    }
}
