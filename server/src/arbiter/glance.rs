//! What spectators are shown of the games in play. They ask for it; no move ever tells them.

use std::{
    collections::{BTreeMap, BinaryHeap},
    time::Instant,
};

use fairply_games::Seat;
use fairply_protocol::Player;
use serde::Serialize;
use uuid::Uuid;

use super::{Core, Table};
use crate::time::{Moment, rfc3339};

/// The most games of one tournament in a glance.
const MOST_OF_A_TOURNAMENT: usize = 12;
/// The most games in a glance. Each is copied under the lock that moves need.
const MOST_GAMES: usize = 96;

/// A two-player game in play.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct LiveGame {
    /// The game's id.
    pub id: String,
    /// Its tournament or ladder.
    pub tournament_id: String,
    /// Shared with the other game on the same opening.
    pub pair_id: String,
    /// The canonical spec.
    pub game: String,
    /// The players, by seat.
    pub bots: Vec<String>,
    /// The time control.
    pub clock: String,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// The moves so far.
    pub moves: Vec<String>,
    /// The most that each seat's next move may take from now.
    pub time_left_ms: [u64; 2],
    /// RFC 3339, in UTC.
    pub started_at: String,
}

/// How busy the arbiter is.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Activity {
    pub bots_online: usize,
    /// Two-player games and attempts.
    pub games_in_play: usize,
    /// The tournaments and ladders that it is playing.
    pub tournaments: Vec<TournamentActivity>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct TournamentActivity {
    pub id: String,
    pub games_played: u64,
    pub games_in_play: usize,
}

/// The arbiter at one moment.
#[derive(Debug)]
pub(crate) struct Glance {
    pub activity: Activity,
    /// The oldest game of each tournament, then the second oldest of each, and so on.
    pub games: Vec<LiveGame>,
    /// The two-player games in play that are not among `games`.
    pub games_left_out: usize,
}

impl Core {
    pub fn glance(&mut self, now: Instant) -> Glance {
        let now = self.clock.read(now);
        let mut by_tournament: BTreeMap<i64, (usize, BinaryHeap<Uuid>)> = BTreeMap::new();
        let mut two_player_games = 0;
        for (&id, table) in &self.tables {
            let (count, oldest) = by_tournament.entry(table.pair.tournament).or_default();
            *count += 1;
            if table.referee.seats().len() == 2 {
                two_player_games += 1;
                // Ids rise with time, and the heap's top is the youngest game kept.
                if oldest.len() < MOST_OF_A_TOURNAMENT {
                    oldest.push(id);
                } else if let Some(mut youngest) = oldest.peek_mut().filter(|youngest| id < **youngest) {
                    *youngest = id;
                }
            }
        }
        let tournaments = self.tournaments.iter().map(|(seq, running)| TournamentActivity {
            id: running.id.clone(),
            games_played: running.competition.games_played(),
            games_in_play: by_tournament.get(seq).map_or(0, |&(count, _)| count),
        });
        let activity = Activity {
            bots_online: self.lobby.members().iter().filter(|member| !member.connections.is_empty()).count(),
            games_in_play: self.tables.len(),
            tournaments: tournaments.collect(),
        };
        let ranked = by_tournament.into_values().flat_map(|(_, ids)| ids.into_sorted_vec().into_iter().enumerate());
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_unstable();
        let games = Vec::from_iter(ranked.iter().take(MOST_GAMES).map(|(_, id)| self.describe(&self.tables[id], now)));
        Glance { activity, games_left_out: two_player_games - games.len(), games }
    }

    /// The two-player game with this id, while it is in play.
    pub fn live_game(&mut self, now: Instant, id: Uuid) -> Option<LiveGame> {
        let now = self.clock.read(now);
        let table = self.tables.get(&id).filter(|table| table.referee.seats().len() == 2)?;
        Some(self.describe(table, now))
    }

    fn describe(&self, table: &Table, now: Moment) -> LiveGame {
        LiveGame {
            id: table.id_text.clone(),
            tournament_id: self.tournaments[&table.pair.tournament].id.clone(),
            pair_id: table.pair.id.to_string(),
            game: table.game.to_string(),
            bots: table.referee.players().iter().map(Player::to_string).collect(),
            clock: table.referee.clock().to_string(),
            opening_plies: table.referee.transcript().opening_plies(),
            moves: table.referee.transcript().move_list(),
            time_left_ms: Seat::BOTH.map(|seat| table.referee.time_left(now, seat).as_millis() as u64),
            started_at: rfc3339(table.started_at),
        }
    }
}
