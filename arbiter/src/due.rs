//! Which tournaments are *due*: something has happened that may let them start a game.
//!
//! Only those are looked at, so a tournament that waits for an absent bot costs the others nothing. Those that wait for
//! a busy bot are woken one at a time, and only while it has a slot left. A freed core wakes all that wait for a submission.

use std::{collections::BTreeSet, ops::Bound};

use fairply_protocol::Player;
use fairply_store::TournamentSeq;
use foldhash::{HashMap, HashSet};

use crate::{connection::PlayerIndex, lobby::Lobby};

/// A tournament, and an entrant's rank in it.
pub(crate) type Entry = (TournamentSeq, usize);

/// A tournament's place in the queue for slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Waiter {
    /// The lowest goes first.
    pub priority: u64,
    pub tournament: TournamentSeq,
    /// The rank and the player of the busy entrant that it waits for, if that is why it is in the queue.
    pub busy: Option<(usize, PlayerIndex)>,
}

#[derive(Debug, Default)]
pub(crate) struct Due {
    pub tournaments: BTreeSet<TournamentSeq>,
    /// By name in lower case. Bots choose these keys, so they keep the standard library's collision-proof hash.
    entries: std::collections::HashMap<String, Vec<Entry>>,
    waiting_for_player: HashMap<PlayerIndex, BTreeSet<Waiter>>,
    /// The players that may have become free, and whose waiters are yet to be woken.
    pub freed: HashSet<PlayerIndex>,
    waiting_for_cores: HashSet<Entry>,
}

fn key(player: &Player) -> String {
    player.name().to_ascii_lowercase()
}

impl Due {
    /// From now on, the tournament of `entry` is due whenever a version of `player` comes or goes.
    pub fn add_entry(&mut self, player: &Player, entry: Entry) {
        self.entries.entry(key(player)).or_default().push(entry);
    }

    pub fn remove_entries(&mut self, player: &Player, tournament: TournamentSeq) {
        let name = key(player);
        if let Some(mut entries) = self.entries.remove(&name) {
            entries.retain(|&(other, _)| other != tournament);
            self.entries.extend((!entries.is_empty()).then_some((name, entries)));
        }
    }

    /// The tournament of `entry` is woken, once, when `player` may have become free.
    pub fn wait_for(&mut self, player: PlayerIndex, entry: Entry, priority: u64, lobby: &Lobby) {
        let (tournament, entrant) = entry;
        let busy = Some((entrant, player));
        self.waiting_for_player.entry(player).or_default().insert(Waiter {
            priority,
            tournament,
            busy,
        });
        if lobby.player(player).launchable.is_some() {
            self.waiting_for_cores.insert(entry);
        }
    }

    /// Takes the first waiter for `player` that comes `after` another.
    pub fn take_waiter(&mut self, player: PlayerIndex, after: Option<Waiter>) -> Option<Waiter> {
        let waiters = self.waiting_for_player.get_mut(&player)?;
        let start = after.map_or(Bound::Unbounded, Bound::Excluded);
        let next = *waiters.range((start, Bound::Unbounded)).next()?;
        waiters.take(&next)
    }

    /// Takes in what has changed in the `lobby`, and gives the entries that it concerns.
    pub fn take_changes(&mut self, lobby: &mut Lobby) -> Vec<Entry> {
        let changes = lobby.take_changes();
        let mut entries = Vec::new();
        let came_or_went = changes.came_or_went.iter();
        let names: std::collections::HashSet<_> = came_or_went.map(|&id| key(&lobby.player(id).row.player)).collect();
        for name in &names {
            entries.extend(self.entries.get(name).into_iter().flatten());
        }
        for player in &changes.came_or_went {
            self.waiting_for_player.remove(player);
        }
        self.freed.extend(changes.freed);
        if changes.are_cores_freed {
            entries.extend(std::mem::take(&mut self.waiting_for_cores));
        }
        self.tournaments
            .extend(entries.iter().map(|&(tournament, _)| tournament));
        entries
    }

    /// Whether it has no entry.
    #[cfg(test)]
    pub fn is_clear(&self) -> bool {
        self.entries.is_empty()
    }
}
