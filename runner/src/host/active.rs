//! Who is still in a tournament, and whether that is enough to go on.

use std::collections::HashSet;

use fairply_competition::{EntrantStatus, Format, Tournament};
use fairply_protocol::Player;

/// The entrants that have not been withdrawn.
pub(super) struct ActiveEntrants {
    active: HashSet<Player>,
    /// In a gauntlet, those who meet all the others.
    challengers: HashSet<Player>,
    /// How many different bots sit at one table.
    table_size: usize,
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
            table_size: match tournament.format {
                Format::Contest => 1,
                Format::Gauntlet => tournament
                    .seats
                    .min(tournament.standings.len() - tournament.challengers.len() + 1),
                _ => tournament.seats.min(tournament.standings.len()),
            },
        }
    }

    pub fn contains(&self, player: &Player) -> bool {
        self.active.contains(player)
    }

    /// Takes `player` out, and tells whether it was in.
    pub fn remove(&mut self, player: &Player) -> bool {
        self.active.remove(player)
    }

    /// Whether those who are left can fill a table.
    pub fn is_enough(&self) -> bool {
        let challengers = self.active.intersection(&self.challengers).count();
        // A gauntlet's table has one challenger, however many there are.
        let seated = self.active.len() - challengers + challengers.min(1);
        seated >= self.table_size && (self.challengers.is_empty() || challengers > 0)
    }
}
