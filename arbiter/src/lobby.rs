//! Who is connected, and which slots are free.

use std::collections::BTreeSet;

use fairply_match::{GameType, Moment};
use fairply_protocol::{ErrorCode, Player, head};
use fairply_store::{PlayerId, PlayerRow};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::{
    connection::{Connection, ConnectionId, ConnectionState, ERROR_WINDOW, PlayerIndex},
    outbox::{CloseCode, Frame},
    refusal::Refusal,
    worker_messages::{JobId, Program},
    workers::Workers,
};

/// The most of a `game_id` that an error repeats.
const MAX_ECHOED_ID: usize = 256;

/// A player that is present though no process of it runs, since a worker can launch one.
#[derive(Debug, Clone)]
pub(crate) struct Launchable {
    pub program: Program,
    /// The names in its `hello`, if it gave any.
    pub games: Option<Vec<String>>,
    /// When it was handed in, if it is a submission.
    pub handed_in_at: Option<Timestamp>,
}

/// A player that has connected, or become a ready submission, at some time.
#[derive(Debug)]
pub(crate) struct KnownPlayer {
    pub row: PlayerRow,
    pub launchable: Option<Launchable>,
    pub connections: BTreeSet<ConnectionId>,
    /// The tournaments in which it has a game to play against a connected opponent. Ladders and guests wait for those.
    pub tournaments_owed: usize,
    /// The connections that could begin a set, least loaded first, so that work spreads over machines.
    open: BTreeSet<(usize, ConnectionId)>,
    /// The index of its name in the lobby's `names`.
    namesakes: usize,
}

impl KnownPlayer {
    /// Whether it has a free slot for any game, or can be launched.
    pub fn may_be_free(&self) -> bool {
        !self.open.is_empty() || self.launchable.is_some()
    }

    /// Whether it has a connection, or can be launched.
    pub fn is_present(&self) -> bool {
        !self.connections.is_empty() || self.launchable.is_some()
    }
}

/// What may let a game start that could not before.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// It includes those that have asked to leave, fallen silent or been heard again.
    pub came_or_went: HashSet<PlayerIndex>,
    /// Those that have a slot more, or no longer owe a game.
    pub freed: HashSet<PlayerIndex>,
    pub are_cores_freed: bool,
}

/// All versions of one name.
#[derive(Debug, Default)]
struct Namesakes {
    versions: Vec<PlayerIndex>,
    /// Those that are present, in the order in which they last connected or became ready.
    online: Vec<PlayerIndex>,
}

#[derive(Debug, Default)]
pub(crate) struct Lobby {
    players: Vec<KnownPlayer>,
    names: Vec<Namesakes>,
    // Bots choose these keys, so they keep the standard library's collision-proof hash.
    by_player: std::collections::HashMap<Player, PlayerIndex>,
    by_name: std::collections::HashMap<String, usize>,
    connections: HashMap<ConnectionId, Connection>,
    changes: Changes,
    launchable: Vec<PlayerIndex>,
    last_connection: ConnectionId,
    last_player_id: PlayerId,
    last_arrival: i64,
    pub workers: Workers,
    /// How many house bots the arbiter was started with.
    house_bots: usize,
    /// Messages that have earned an `error`.
    pub errors: u64,
    /// Whether the arbiter is stopping, which a close code then says.
    pub is_stopping: bool,
}

impl Lobby {
    pub fn new(players: Vec<PlayerRow>, house_bots: usize) -> Self {
        let mut lobby = Self {
            house_bots,
            ..Self::default()
        };
        for row in players {
            lobby.add_player(row);
        }
        lobby
    }

    fn add_player(&mut self, row: PlayerRow) -> PlayerIndex {
        let id = PlayerIndex(self.players.len());
        let namesakes = *self
            .by_name
            .entry(row.player.name().to_ascii_lowercase())
            .or_insert(self.names.len());
        if namesakes == self.names.len() {
            self.names.push(Namesakes::default());
        }
        self.names[namesakes].versions.push(id);
        self.by_player.insert(row.player.clone(), id);
        self.last_player_id = self.last_player_id.max(row.id);
        self.last_arrival = self.last_arrival.max(row.arrival);
        let connections = BTreeSet::new();
        let open = BTreeSet::new();
        self.players.push(KnownPlayer {
            row,
            launchable: None,
            connections,
            tournaments_owed: 0,
            open,
            namesakes,
        });
        id
    }

    /// Notes that `player` has just said `hello`, and adds it if it is new.
    pub fn arrive(&mut self, player: Player, at: Timestamp, is_house: bool) -> PlayerIndex {
        let id = self.find(&player).unwrap_or_else(|| {
            self.add_player(PlayerRow {
                id: PlayerId(self.last_player_id.0 + 1),
                player,
                first_seen: at,
                connected_at: at,
                arrival: 0,
                is_house,
            })
        });
        self.last_arrival += 1;
        let row = &mut self.players[id.0].row;
        row.connected_at = at;
        row.arrival = self.last_arrival;
        row.is_house = is_house;
        id
    }

    /// Makes `id` present for good, as the latest version of its name.
    pub fn make_launchable(&mut self, id: PlayerIndex, launchable: Launchable) {
        self.players[id.0].launchable = Some(launchable);
        self.launchable.push(id);
        self.changes.came_or_went.insert(id);
        self.mark_latest(id);
    }

    fn mark_latest(&mut self, id: PlayerIndex) {
        let online = &mut self.names[self.players[id.0].namesakes].online;
        online.retain(|&other| other != id);
        online.push(id);
    }

    /// What has happened since the last call.
    pub fn take_changes(&mut self) -> Changes {
        let mut changes = std::mem::take(&mut self.changes);
        changes.are_cores_freed = std::mem::take(&mut self.workers.has_freed_cores);
        if std::mem::take(&mut self.workers.has_changed) {
            changes.came_or_went.extend(&self.launchable);
        }
        changes
    }

    /// Notes that `id` owes a game to one more tournament.
    pub fn add_owed(&mut self, id: PlayerIndex) {
        self.players[id.0].tournaments_owed += 1;
    }

    pub fn remove_owed(&mut self, id: PlayerIndex) {
        self.players[id.0].tournaments_owed -= 1;
        if self.players[id.0].tournaments_owed == 0 {
            self.changes.freed.insert(id);
        }
    }

    /// Whether some of the house bots that the arbiter was started with are not connected.
    pub fn expects_house_bots(&self) -> bool {
        self.online().filter(|(_, known)| known.row.is_house).count() < self.house_bots
    }

    /// Stops a job, if it goes on, and closes the connections of its processes.
    pub fn end_job(&mut self, job: JobId) {
        let seats = self.workers.end(job).into_iter().flat_map(|job| job.seats);
        for connection in seats.filter_map(|seat| seat.connection) {
            self.close(connection, None);
        }
    }

    pub fn find(&self, player: &Player) -> Option<PlayerIndex> {
        self.by_player.get(player).copied()
    }

    pub fn players(&self) -> impl ExactSizeIterator<Item = (PlayerIndex, &KnownPlayer)> {
        self.players
            .iter()
            .enumerate()
            .map(|(index, known)| (PlayerIndex(index), known))
    }

    /// The connection of `player` whose `hello` had this `instance`.
    pub fn find_instance(&self, player: &Player, instance: &str) -> Option<ConnectionId> {
        let mut connections = self.player(self.find(player)?).connections.iter().copied();
        connections.find(|id| self.connections[id].instance.as_deref() == Some(instance))
    }

    /// The players that have a connection.
    pub fn online(&self) -> impl Iterator<Item = (PlayerIndex, &KnownPlayer)> {
        self.players().filter(|(_, known)| !known.connections.is_empty())
    }

    pub fn player(&self, id: PlayerIndex) -> &KnownPlayer {
        &self.players[id.0]
    }

    fn namesakes(&self, name: &str) -> Option<&Namesakes> {
        self.by_name
            .get(&name.to_ascii_lowercase())
            .map(|&namesakes| &self.names[namesakes])
    }

    /// How many versions of `name` were first seen after `since`.
    pub fn versions_since(&self, name: &str, since: Timestamp) -> usize {
        let versions = self
            .namesakes(name)
            .into_iter()
            .flat_map(|namesakes| &namesakes.versions);
        versions
            .filter(|&&id| self.players[id.0].row.first_seen > since)
            .count()
    }

    /// The versions of `name` that would begin a set of `game`, the last to connect first.
    pub fn willing_versions<'a>(
        &'a self,
        name: &str,
        game: &'a GameType,
    ) -> impl Iterator<Item = PlayerIndex> + use<'a> {
        let online = self
            .namesakes(name)
            .into_iter()
            .flat_map(|namesakes| namesakes.online.iter().rev().copied());
        online.filter(move |&id| self.is_willing(id, game))
    }

    /// Whether `id` would begin a set of `game`, and no version of its name that would has connected since.
    pub fn is_latest(&self, id: PlayerIndex, game: &GameType) -> bool {
        let known = &self.players[id.0];
        known.is_present()
            && self.names[known.namesakes]
                .online
                .iter()
                .rev()
                .find(|&&id| self.is_willing(id, game))
                == Some(&id)
    }

    /// Whether `id` is the last version of its name that can be launched for `game`.
    pub fn is_latest_submission(&self, id: PlayerIndex, game: &GameType) -> bool {
        let mut versions = self.willing_versions(self.players[id.0].row.player.name(), game);
        versions.find(|version| self.players[version.0].launchable.is_some()) == Some(id)
    }

    /// Whether `id` is a ready submission that no worker can build any more.
    pub fn is_unbuildable(&self, id: PlayerIndex) -> bool {
        let known = &self.players[id.0];
        known.launchable.is_some() && self.workers.is_unbuildable(&known.row.player)
    }

    /// Whether `id` can be launched for `game`, or has a connection that plays it and has not asked to leave.
    pub fn is_willing(&self, id: PlayerIndex, game: &GameType) -> bool {
        if let Some(launchable) = &self.players[id.0].launchable {
            return game.is_played_by(launchable.games.as_deref());
        }
        self.connections_of(id)
            .any(|connection| !connection.leaving && connection.plays(game))
    }

    /// Whether a version that `filter` selects is present, though none of them plays `game`.
    pub fn plays_only_other_games(&self, filter: &Player, game: &GameType) -> bool {
        let online = self
            .namesakes(filter.name())
            .into_iter()
            .flat_map(|namesakes| &namesakes.online);
        let selected = online.filter(|&&id| filter.selects(&self.players[id.0].row.player));
        let plays = |&id: &PlayerIndex| match self.players[id.0].launchable {
            Some(_) => self.is_willing(id, game),
            None => self.connections_of(id).any(|connection| connection.plays(game)),
        };
        let mut selected = selected.peekable();
        selected.peek().is_some() && !selected.any(plays)
    }

    /// Whether `id` has a connection that plays `game` and has not fallen silent.
    pub fn is_responsive(&self, id: PlayerIndex, game: &GameType) -> bool {
        self.connections_of(id)
            .any(|connection| connection.state == ConnectionState::Ready && connection.plays(game))
    }

    /// The slots of all the connections of `id` that play `game`, taken or free.
    pub fn slots_for(&self, id: PlayerIndex, game: &GameType) -> usize {
        let playing = self.connections_of(id).filter(|connection| connection.plays(game));
        playing.map(|connection| connection.slots).sum()
    }

    pub fn connections_of(&self, id: PlayerIndex) -> impl Iterator<Item = &Connection> {
        self.players[id.0].connections.iter().map(|id| &self.connections[id])
    }

    fn open_connections(&self, id: PlayerIndex, game: &GameType) -> impl Iterator<Item = (ConnectionId, &Connection)> {
        let open = self.players[id.0]
            .open
            .iter()
            .map(|&(_, id)| (id, &self.connections[&id]));
        open.filter(move |(_, connection)| connection.plays(game))
    }

    /// The least loaded connection of `id` that could take a seat in `game`, when the `chosen` ones take others. One of
    /// those is used again only if there is no other.
    pub fn free_connection(
        &self,
        id: PlayerIndex,
        game: &GameType,
        chosen: &[Option<ConnectionId>],
    ) -> Option<ConnectionId> {
        let open = || self.open_connections(id, game).map(|(id, _)| id);
        let unused = open().find(|&id| !chosen.contains(&Some(id)));
        unused.or_else(|| open().find(|&id| self.has_slot_beside(id, chosen)))
    }

    /// Whether a connection has a slot free, once it has taken one for each time that it is among the `chosen`.
    pub fn has_slot_beside(&self, id: ConnectionId, chosen: &[Option<ConnectionId>]) -> bool {
        let taken = chosen.iter().filter(|&&other| other == Some(id)).count();
        self.connection(id)
            .is_some_and(|connection| connection.free_slots() > taken)
    }

    /// Whether `id` has more than `reserved` slots in which to begin a set of `game`.
    pub fn has_spare_slot(&self, id: PlayerIndex, game: &GameType, reserved: usize) -> bool {
        let mut free = 0;
        self.open_connections(id, game).any(|(_, connection)| {
            free += connection.free_slots();
            free > reserved
        })
    }

    pub fn connections(&self) -> impl ExactSizeIterator<Item = (ConnectionId, &Connection)> {
        self.connections.iter().map(|(&id, connection)| (id, connection))
    }

    pub fn connection(&self, id: ConnectionId) -> Option<&Connection> {
        self.connections.get(&id)
    }

    /// For a change that leaves the connection's free slots as they are. Any other goes through [`Self::update`].
    pub fn connection_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.connections.get_mut(&id)
    }

    /// Queues `message` for a connection, if it is still there.
    pub fn send(&self, id: ConnectionId, message: String) {
        if let Some(connection) = self.connections.get(&id) {
            connection.outbox.push(Frame::Text(message));
        }
    }

    /// Sends an error after which the connection carries on, unless it has earned more than `max_errors`.
    pub fn send_error(
        &mut self,
        now: Moment,
        id: ConnectionId,
        code: ErrorCode,
        why: String,
        game_id: Option<&str>,
        max_errors: usize,
    ) -> Result<(), Refusal> {
        let Some(connection) = self.connections.get_mut(&id) else {
            return Ok(());
        };
        self.errors += 1;
        if code == ErrorCode::Stale && connection.errors.excused > 0 {
            connection.errors.excused -= 1;
        } else if connection.errors.add(now.running) > max_errors {
            let seconds = ERROR_WINDOW.as_secs();
            return Err(Refusal::limit(format!(
                "over {max_errors} errors in {seconds} s (limit `errors`); the last was: {why}"
            )));
        } else {
            connection.last_refused = Some((now.running, why.clone()));
        }
        connection.outbox.push(Frame::error(
            code,
            why,
            game_id.map(|id| head(id, MAX_ECHOED_ID).to_owned()),
        ));
        Ok(())
    }

    /// Forgets a connection and closes it, after `refusal` if there is one.
    pub fn close(&mut self, id: ConnectionId, refusal: Option<&Refusal>) -> Option<Connection> {
        let connection = self.remove(id)?;
        let bot = self.player(connection.player).row.player.as_str();
        match refusal {
            Some(refusal) => {
                tracing::warn!(
                    bot,
                    code = refusal.code.as_str(),
                    "closed a connection: {}",
                    refusal.message
                );
                refusal.clone().send(&connection.outbox);
            }
            None => tracing::debug!(bot, "disconnected"),
        }
        connection.outbox.close(if self.is_stopping {
            CloseCode::Away
        } else {
            CloseCode::Normal
        });
        Some(connection)
    }

    /// Closes a connection that is leaving or needs a restart, once no game or set holds it.
    pub fn close_if_done(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get(&id) else {
            return;
        };
        let has_left = connection.leaving && connection.sets == 0;
        if connection.seats().len() == 0 && (has_left || connection.state == ConnectionState::NeedsRestart) {
            self.close(id, None);
        }
    }

    /// A begun set no longer needs this connection.
    pub fn release(&mut self, id: ConnectionId) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.sets -= 1;
        }
        self.close_if_done(id);
    }

    /// Changes a connection, if it is still there, and keeps the index of free slots true.
    pub fn update(&mut self, id: ConnectionId, change: impl FnOnce(&mut Connection)) {
        let Some(connection) = self.connections.get_mut(&id) else {
            return;
        };
        let open = &mut self.players[connection.player.0].open;
        open.remove(&(load(connection), id));
        let (free_slots, leaving, state) = (connection.free_slots(), connection.leaving, connection.state);
        change(connection);
        if (connection.leaving, connection.state) != (leaving, state) {
            self.changes.came_or_went.insert(connection.player);
        } else if connection.free_slots() > free_slots {
            self.changes.freed.insert(connection.player);
        }
        if !connection.leaving && connection.job.is_none() && connection.free_slots() > 0 {
            open.insert((load(connection), id));
        }
    }

    pub fn insert(&mut self, connection: Connection) -> ConnectionId {
        self.last_connection.0 += 1;
        let id = self.last_connection;
        let player = connection.player;
        self.players[player.0].connections.insert(id);
        if connection.job.is_none() {
            self.mark_latest(player);
        }
        self.changes.came_or_went.insert(player);
        self.connections.insert(id, connection);
        self.update(id, |_| {});
        id
    }

    fn remove(&mut self, id: ConnectionId) -> Option<Connection> {
        let connection = self.connections.remove(&id)?;
        let known = &mut self.players[connection.player.0];
        known.open.remove(&(load(&connection), id));
        known.connections.remove(&id);
        self.changes.came_or_went.insert(connection.player);
        if !known.is_present() {
            self.names[known.namesakes]
                .online
                .retain(|&other| other != connection.player);
        }
        Some(connection)
    }
}

/// The share of a connection's slots that is taken, in 1,024ths.
fn load(connection: &Connection) -> usize {
    connection.seats().len() * 1024 / connection.slots
}
