//! Who is still in a tournament, and whether that is enough to go on.

use std::collections::HashSet;

use fairply_competition::{EntrantStatus, Format, Tournament};
use fairply_protocol::Player;

/// The entrants that have not been withdrawn.
pub(super) struct ActiveEntrants {
    active: HashSet<Player>,
    /// In a gauntlet, those who meet all the others.
    challengers: HashSet<Player>,
    min_entrants: usize,
}

impl ActiveEntrants {
    pub fn of(tournament: &Tournament) -> Self {
        let active = tournament
            .standings
            .iter()
            .filter(|row| row.status == EntrantStatus::Active);
        Self {
            active: active.filter_map(|row| row.bot.parse().ok()).collect(),
            challengers: tournament
                .challengers
                .iter()
                .filter_map(|name| name.parse().ok())
                .collect(),
            min_entrants: if tournament.format == Format::Contest { 1 } else { 2 },
        }
    }

    pub fn contains(&self, player: &Player) -> bool {
        self.active.contains(player)
    }

    /// Takes `player` out, and tells whether it was in.
    pub fn remove(&mut self, player: &Player) -> bool {
        self.active.remove(player)
    }

    /// Whether anyone is left who has someone to play.
    pub fn is_enough(&self) -> bool {
        let challengers = self.active.intersection(&self.challengers).count();
        self.active.len() >= self.min_entrants
            && (self.challengers.is_empty() || (1..self.active.len()).contains(&challengers))
    }
}
