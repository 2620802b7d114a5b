//! What the arbiter can say about the present moment.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use fairply_competition::{Presence, Seats, Status};
use fairply_protocol::{Player, Reason};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Core, running::Reserved};
use crate::time::{Moment, rfc3339};

/// How long bots sit idle before the operator is told how to start something.
const IDLE_PATIENCE: Duration = Duration::from_millis(1500);

/// A player that has connected at some time.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct BotStatus {
    /// `name@version`, or the name alone.
    pub name: String,
    /// Whether it has a connection.
    pub online: bool,
    /// How many it has.
    pub connections: usize,
    /// Their slots, added up.
    pub slots: usize,
    /// The slots that are taken.
    pub playing: usize,
    /// The games that its connections play.
    pub games: Vec<String>,
    /// The lowest round trip measured on any of them.
    pub round_trip_ms: Option<f64>,
    /// When it last said `hello`: RFC 3339, in UTC.
    pub connected_at: String,
}

/// How far a tournament has come.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// It leaves `Running` only once that is stored.
    pub status: Status,
    /// Games with a result.
    pub games_played: u64,
    /// All that it will have, if that is known.
    pub planned_games: Option<u64>,
    /// Games on this arbiter that have begun and are not yet stored.
    pub games_in_play: usize,
    /// Why nothing can be stored just now.
    pub store_fault: Option<String>,
}

/// Whom a tournament needs. Each entry is the players of one pair, or the one solver of an attempt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Demand {
    /// Pairs that are in play, or wait for their second game.
    pub begun: Vec<Vec<Player>>,
    /// The pairs that could start next, those among connected bots first.
    pub upcoming: Vec<Vec<Player>>,
}

/// Which of a tournament's entrants are there.
#[derive(Debug)]
pub(crate) struct Attendance {
    /// By entrant.
    pub presence: Vec<Presence>,
    /// The entrants that it waits for although they are connected.
    pub playing_other_games: Vec<usize>,
}

/// Totals since the arbiter started, and the present load.
#[derive(Debug, Clone, Default)]
pub(crate) struct Counters {
    pub moves: u64,
    pub pairs: u64,
    /// Stored games.
    pub games: HashMap<Reason, u64>,
    pub errors: u64,
    pub commits: u64,
    pub store_failures: u64,
    pub stalled: Duration,
    pub connections: usize,
    pub games_in_play: usize,
    pub games_unstored: usize,
    pub tournaments: usize,
}

#[derive(Debug, Default)]
pub(super) struct IdleHint {
    idle_since: Option<Duration>,
    /// How many bots were idle when it was last given. It is given again once there are enough for a match.
    given_for: usize,
}

impl Core {
    pub fn counters(&mut self, now: Instant) -> Counters {
        Counters {
            stalled: self.clock.read(now).stalled,
            connections: self.lobby.connections().len(),
            games_in_play: self.tables.len(),
            games_unstored: self.unannounced,
            tournaments: self.tournaments.len(),
            ..self.counters.clone()
        }
    }

    pub fn bots(&self) -> Vec<BotStatus> {
        let status = |(id, member): (usize, &crate::lobby::Member)| {
            let connections = || self.lobby.connections_of(id);
            let mut games = BTreeSet::new();
            for connection in connections() {
                match &connection.game_names {
                    Some(names) => games.extend(names.iter().map(String::as_str)),
                    None => games.extend(fairply_games::two_player_games().map(|name| -> &str { name })),
                }
            }
            let round_trip = connections().filter_map(|connection| connection.pulse.round_trip).min();
            BotStatus {
                name: member.row.player.to_string(),
                online: !member.connections.is_empty(),
                connections: member.connections.len(),
                slots: connections().map(|connection| connection.slots).sum(),
                playing: connections().map(|connection| connection.games().len()).sum(),
                games: games.into_iter().map(str::to_owned).collect(),
                round_trip_ms: round_trip.map(|time| time.as_micros() as f64 / 1000.0),
                connected_at: rfc3339(member.row.connected_at),
            }
        };
        self.lobby.members().iter().enumerate().map(status).collect()
    }

    /// Who is there, if this arbiter is playing the tournament.
    pub fn attendance(&mut self, seq: i64) -> Option<Attendance> {
        let running = self.tournaments.get_mut(&seq)?;
        let presence = running.presences(&self.lobby, &Reserved::default());
        let competition = &running.competition;
        let plays_other_games = |&entrant: &usize| {
            self.lobby.plays_only_other_games(&competition.entrants()[entrant].player, &competition.rules().game)
        };
        let playing_other_games = competition.waiting_for(&presence).into_iter().filter(plays_other_games).collect();
        Some(Attendance { presence, playing_other_games })
    }

    pub fn progress(&self, id: &str) -> Option<Progress> {
        let competition = &self.tournaments[&self.find(id)?].competition;
        Some(Progress {
            status: Status::Running,
            games_played: competition.games_played(),
            planned_games: competition.planned_games(),
            games_in_play: self.tables.len() + self.unannounced,
            store_fault: self.store_fault.clone(),
        })
    }

    pub fn demand(&mut self, id: &str, pairs: usize) -> Option<Demand> {
        let seq = self.find(id)?;
        let running = self.tournaments.get_mut(&seq).filter(|running| running.is_on())?;
        let presence = running.presences(&self.lobby, &Reserved::default());
        let entrants = running.competition.entrants();
        let players =
            |seats: &Seats| seats.entrants().iter().map(|&entrant| entrants[entrant].player.clone()).collect();
        Some(Demand {
            begun: running.begun.values().map(players).collect(),
            upcoming: running.competition.upcoming(pairs, &presence).iter().map(players).collect(),
        })
    }

    /// Tells the operator how to start something, when bots are connected and nothing could give them a game.
    pub(super) fn hint_if_idle(&mut self, now: Moment) {
        if self.gate.is_private() || self.lobby.connections().len() == 0 || !self.tables.is_empty() {
            self.idle_hint = IdleHint::default();
            return;
        }
        if now.running < *self.idle_hint.idle_since.get_or_insert(now.running) + IDLE_PATIENCE {
            return;
        }
        self.idle_hint.idle_since = None;
        let online = self.lobby.members().iter().filter(|member| !member.connections.is_empty());
        let names = Vec::from_iter(online.take(2).map(|member| member.row.player.to_string()));
        let expected = self.tournaments.values_mut().any(|running| {
            let presence = running.presences(&self.lobby, &Reserved::default());
            presence.iter().filter(|&&presence| presence != Presence::Absent).count() > usize::from(running.is_ladder())
        });
        if expected || names.len() <= self.idle_hint.given_for {
            return;
        }
        self.idle_hint.given_for = names.len();
        match &names[..] {
            [first, second] => tracing::info!(
                "bots are connected and have nothing to play: start a match with `fairply tournament new --game \
                 connect4 --bot {first:?} --bot {second:?}`, or restart with `fairply serve --ladder connect4`"
            ),
            _ => tracing::info!(
                "one bot is connected and has nothing to play: connect another with `fairply bot random` and start \
                 a match with `fairply tournament new`, or restart with `fairply serve --ladder connect4 --house ab3`"
            ),
        }
    }
}
