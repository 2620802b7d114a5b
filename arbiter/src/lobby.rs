//! Who is connected, and which slots are free.

use std::collections::BTreeSet;

use fairply_match::{GameType, Moment};
use fairply_protocol::{ErrorCode, Player, head};
use fairply_store::{PlayerId, PlayerRow};
use foldhash::HashMap;
use jiff::Timestamp;

use crate::{
    connection::{Connection, ConnectionId, ConnectionState, ERROR_WINDOW, PlayerIndex},
    outbox::{CloseCode, Frame},
    refusal::Refusal,
};

/// The most of a `game_id` that an error repeats.
const MAX_ECHOED_ID: usize = 256;

/// A player that has connected at some time.
#[derive(Debug)]
pub(crate) struct KnownPlayer {
    pub row: PlayerRow,
    pub connections: BTreeSet<ConnectionId>,

    /// The connections that could begin a set, least loaded first, so that work spreads over machines.
    open: BTreeSet<(usize, ConnectionId)>,
    /// The index of its name in the lobby's `names`.
    namesakes: usize,
}

/// All versions of one name.
#[derive(Debug, Default)]
struct Namesakes {
    versions: Vec<PlayerIndex>,
    /// Those with a connection, in the order in which they last connected.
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
    last_connection: ConnectionId,
    last_player_id: PlayerId,
    last_arrival: i64,
    /// Messages that have earned an `error`.
    pub errors: u64,
    /// Whether the arbiter is stopping, which a close code then says.
    pub is_stopping: bool,
}

impl Lobby {
    pub fn new(players: Vec<PlayerRow>) -> Self {
        let mut lobby = Self::default();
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
            connections,

            open,
            namesakes,
        });
        id
    }

    /// Notes that `player` has just said `hello`, and adds it if it is new.
    pub fn arrive(&mut self, player: Player, at: Timestamp) -> PlayerIndex {
        let id = self.find(&player).unwrap_or_else(|| {
            self.add_player(PlayerRow {
                id: PlayerId(self.last_player_id.0 + 1),
                player,
                first_seen: at,
                connected_at: at,
                arrival: 0,
            })
        });
        self.last_arrival += 1;
        let row = &mut self.players[id.0].row;
        row.connected_at = at;
        row.arrival = self.last_arrival;
        id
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
        !known.connections.is_empty()
            && self.names[known.namesakes]
                .online
                .iter()
                .rev()
                .find(|&&id| self.is_willing(id, game))
                == Some(&id)
    }

    /// Whether `id` has a connection that plays `game` and has not asked to leave.
    pub fn is_willing(&self, id: PlayerIndex, game: &GameType) -> bool {
        self.connections_of(id)
            .any(|connection| !connection.leaving && connection.plays(game))
    }

    /// Whether a version that `filter` selects is connected, though none of their connections plays `game`.
    pub fn plays_only_other_games(&self, filter: &Player, game: &GameType) -> bool {
        let online = self
            .namesakes(filter.name())
            .into_iter()
            .flat_map(|namesakes| &namesakes.online);
        let selected = online.filter(|&&id| filter.selects(&self.players[id.0].row.player));
        let mut connections = selected.flat_map(|&id| self.connections_of(id)).peekable();
        connections.peek().is_some() && !connections.any(|connection| connection.plays(game))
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
        change(connection);
        if !connection.leaving && connection.free_slots() > 0 {
            open.insert((load(connection), id));
        }
    }

    pub fn insert(&mut self, connection: Connection) -> ConnectionId {
        self.last_connection.0 += 1;
        let id = self.last_connection;
        let player = connection.player;
        self.players[player.0].connections.insert(id);
        let online = &mut self.names[self.players[player.0].namesakes].online;
        online.retain(|&other| other != player);
        online.push(player);
        self.connections.insert(id, connection);
        self.update(id, |_| {});
        id
    }

    fn remove(&mut self, id: ConnectionId) -> Option<Connection> {
        let connection = self.connections.remove(&id)?;
        let known = &mut self.players[connection.player.0];
        known.open.remove(&(load(&connection), id));
        known.connections.remove(&id);
        if known.connections.is_empty() {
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
