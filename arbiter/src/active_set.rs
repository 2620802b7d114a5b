//! A set that has begun, from its first game to its last.

use std::{sync::Arc, time::Duration};

use fairply_competition::{GameSet, Rules};
use fairply_match::{GameType, SeatId, TimeControl};
use fairply_store::TournamentSeq;
use uuid::Uuid;

use crate::{
    connection::{Connection, ConnectionId, PlayerIndex},
    lobby::Lobby,
    worker_messages::JobId,
};

/// A game that its referee has made void this often is not played again.
pub(crate) const MAX_VOIDS: u8 = 3;

/// What all the games of one tournament share.
#[derive(Debug)]
pub(crate) struct MatchSettings {
    pub game: GameType,
    pub rules: Rules,
}

impl MatchSettings {
    /// What each move of `connection` is credited for network delay.
    pub fn lag(&self, connection: &Connection) -> Duration {
        connection
            .pings
            .round_trip
            .unwrap_or_default()
            .min(self.rules.lag_credit(connection.is_local))
    }
}

#[derive(Debug)]
pub(crate) struct ActiveSet {
    pub tournament: TournamentSeq,
    pub settings: Arc<MatchSettings>,
    pub id: Uuid,
    pub plan: GameSet,
    /// The game that is in play, or is the next to be played.
    pub leg: u8,
    pub sides: Vec<Side>,
    /// How often the referee, or a worker that stalled, has made the present leg void.
    pub voids: u8,
    /// The job in which a worker launches its submissions. That may have ended.
    pub job: Option<JobId>,
    /// Whether its next game lacks a player, and not just a slot or a core.
    pub lacks_a_player: bool,
}

/// One entrant of a set. An entrant that fills several seats is several sides.
#[derive(Debug)]
pub(crate) struct Side {
    pub player: PlayerIndex,
    /// The connection that last played for it. It is offered the next game, even if it is leaving.
    pub last_connection: Option<ConnectionId>,
    /// Since when it has been absent while another side is there.
    pub absent_since: Option<Duration>,
}

impl ActiveSet {
    /// The side that has `seat` in the present leg.
    pub fn side_in(&self, seat: SeatId) -> usize {
        self.plan.side_in(self.leg, seat)
    }

    /// The seat that `side` has in the present leg.
    pub fn seat_of(&self, side: usize) -> SeatId {
        self.plan.seat_of(self.leg, side)
    }

    pub fn player_in(&self, seat: SeatId) -> PlayerIndex {
        self.sides[self.side_in(seat)].player
    }

    pub fn time_control(&self, seat: SeatId) -> TimeControl {
        self.settings.rules.time_control(self.plan.sides[self.side_in(seat)])
    }

    /// Whether one more fault of the referee's or the worker's would be the last that the present leg is allowed.
    pub fn is_on_last_try(&self) -> bool {
        self.voids + 1 >= MAX_VOIDS
    }

    /// Lets go of its connections and its job, as it needs no more games.
    pub fn release(self, lobby: &mut Lobby) {
        if let Some(job) = self.job {
            lobby.end_job(job);
        }
        for connection in self.sides.iter().filter_map(|side| side.last_connection) {
            lobby.release(connection);
        }
    }
}
