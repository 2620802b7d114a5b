//! What the arbiter can say about its bots and tournaments at the present moment.

use std::{collections::BTreeSet, time::Duration};

use fairply_competition::{Sides, Status, wording::counted};
use fairply_match::GameKey;
use fairply_protocol::Player;
use fairply_store::{Attendance, rfc3339};
use serde::{Deserialize, Serialize};

use crate::{
    connection::PlayerIndex,
    journal::StoreCounters,
    lobby::Lobby,
    running::{ReservedSlots, RunningTournament},
};

/// The name under which every person plays in the web view.
pub const GUEST: &str = "(guest)";

/// A player that has connected at some time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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
    /// The games that its connections play, or its submission.
    pub games: Vec<String>,
    /// The lowest round trip measured on any of them.
    pub round_trip_ms: Option<f64>,
    /// When it last said `hello`: RFC 3339, in UTC.
    pub connected_at: String,
    /// Whether it is a ready submission, which a worker launches when it is wanted.
    #[serde(default)]
    pub submitted: bool,
    /// Whether it named no games, and so also plays any referee's game that lists its moves.
    #[serde(default)]
    pub any_listed_game: bool,
}

impl BotStatus {
    /// Whether it is online or a ready submission, and plays `game`.
    pub fn can_play(&self, game: &GameKey) -> bool {
        let names_it = self
            .games
            .iter()
            .any(|name| name.trim().eq_ignore_ascii_case(game.name()));
        (self.online || self.submitted) && (names_it || self.any_listed_game && !game.is_built_in())
    }
}

/// How far a tournament has come.
#[derive(Debug, Clone, PartialEq)]
pub struct TournamentProgress {
    /// It leaves `Running` only once that is stored.
    pub status: Status,
    /// Games with a result.
    pub games_played: u64,
    /// All that it will have, if that is known.
    pub planned_games: Option<u64>,
    /// Games on this arbiter that have begun and are not yet stored.
    pub games_in_play: usize,
    /// Why nothing can be stored just now.
    pub store_error: Option<String>,
    /// The account of the first game that its referee made void.
    pub first_void: Option<String>,
}

/// Whom a tournament needs. Each entry is the players of one set.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Demand {
    /// Sets that are in play, or wait for their next game.
    pub begun: Vec<Vec<Player>>,
    /// The sets that could start next, those among connected bots first.
    pub upcoming: Vec<Vec<Player>>,
}

/// Totals since the arbiter started, and the present load.
#[derive(Debug, Clone)]
pub struct Counters {
    /// Moves that were played.
    pub moves: u64,
    /// Sets that were begun.
    pub sets: u64,
    /// Messages that earned `malformed` or `stale`.
    pub errors: u64,
    /// Answers of referees.
    pub referee_answers: u64,
    /// Games that a referee made void.
    pub referee_voids: u64,
    /// What was stored.
    pub store: StoreCounters,
    /// The time for which the arbiter was frozen or starved.
    pub stalled: Duration,
    /// Bots' connections.
    pub connections: usize,
    /// Games on the clock.
    pub games_in_play: usize,
    /// Finished games that wait for the store.
    pub games_unstored: usize,
    /// Connected workers.
    pub workers: usize,
    /// Running tournaments and ladders.
    pub tournaments: usize,
}

pub(crate) fn bot_status(lobby: &Lobby, player: PlayerIndex) -> BotStatus {
    let known = lobby.player(player);
    let connections = || lobby.connections_of(player);
    let mut games = BTreeSet::new();
    let of_submission = known.launchable.iter().map(|launchable| &launchable.games);
    let of_connections = connections().filter(|it| it.job.is_none()).map(|it| &it.game_names);
    let claims = Vec::from_iter(of_submission.chain(of_connections));
    for names in &claims {
        match names {
            Some(names) => games.extend(names.iter().cloned()),
            None => games.extend(fairply_match::two_player_games().map(str::to_owned)),
        }
    }
    let round_trip = connections().filter_map(|connection| connection.pings.round_trip).min();
    BotStatus {
        name: known.row.player.to_string(),
        online: !known.connections.is_empty(),
        connections: known.connections.len(),
        slots: connections().map(|connection| connection.slots).sum(),
        playing: connections().map(|connection| connection.seats().len()).sum(),
        games: games.into_iter().collect(),
        round_trip_ms: round_trip.map(|time| time.as_micros() as f64 / 1000.0),
        connected_at: rfc3339(known.row.connected_at),
        submitted: known.launchable.is_some(),
        any_listed_game: claims.contains(&&None),
    }
}

pub(crate) fn attendance(running: &mut RunningTournament, lobby: &Lobby) -> Attendance {
    let presence = running.presences(lobby, &ReservedSlots::default());
    let entrants = running.competition.entrants();
    let mut playing_other_games = running.competition.waiting_for(&presence);
    playing_other_games
        .retain(|&entrant| lobby.plays_only_other_games(&entrants[entrant].player, &running.settings.game));
    let dropped = (running.dropped_sets > 0).then(|| {
        let sets = counted(running.dropped_sets, "set");
        format!("the referee keeps failing, which has cost {sets} since the arbiter started; its log says why")
    });
    Attendance {
        presence,
        playing_other_games,
        warnings: [running.lack_of_slots(lobby), running.lack_of_workers(lobby), dropped]
            .into_iter()
            .flatten()
            .collect(),
    }
}

/// The begun sets of `running`, and its next `sets`.
pub(crate) fn demand(running: &mut RunningTournament, lobby: &Lobby, sets: usize) -> Demand {
    let presence = running.presences(lobby, &ReservedSlots::default());
    let entrants = running.competition.entrants();
    let players = |sides: &Sides| sides.iter().map(|&entrant| entrants[entrant].player.clone()).collect();
    Demand {
        begun: running.begun.values().map(players).collect(),
        upcoming: running
            .competition
            .upcoming(sets, &presence)
            .iter()
            .map(players)
            .collect(),
    }
}
