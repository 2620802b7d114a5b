//! Who is connected, and which slots are free.

mod connection;

use std::collections::BTreeSet;

pub(crate) use connection::{Connection, ConnectionId, ERROR_WINDOW, Link, Refusal, Standing};
use fairply_games::Spec;
use fairply_protocol::Player;
use foldhash::HashMap;
use jiff::Timestamp;
use uuid::Uuid;

use crate::store::PlayerRow;

/// An index into the lobby's members.
pub(crate) type MemberId = usize;

/// A player that has connected at some time.
#[derive(Debug)]
pub(crate) struct Member {
    pub row: PlayerRow,
    pub connections: BTreeSet<ConnectionId>,
    /// Its games whose connection has dropped, oldest first, with its seat in each.
    pub orphans: BTreeSet<(Uuid, usize)>,
    /// The connections that could begin a pair, least loaded first, so that work spreads over machines.
    open: BTreeSet<(usize, ConnectionId)>,
    family: usize,
}

/// All versions of one name.
#[derive(Debug, Default)]
struct Family {
    versions: Vec<MemberId>,
    /// Those with a connection, in the order in which they last connected.
    online: Vec<MemberId>,
}

#[derive(Debug, Default)]
pub(crate) struct Lobby {
    members: Vec<Member>,
    families: Vec<Family>,
    // Bots choose these keys, so they keep the standard library's collision-proof hash.
    by_player: std::collections::HashMap<Player, MemberId>,
    by_name: std::collections::HashMap<String, usize>,
    connections: HashMap<ConnectionId, Connection>,
    last_connection: ConnectionId,
    last_player_id: i64,
    last_arrival: i64,
}

impl Lobby {
    pub fn new(players: Vec<PlayerRow>) -> Self {
        let mut lobby = Self::default();
        for row in players {
            lobby.add_member(row);
        }
        lobby
    }

    fn add_member(&mut self, row: PlayerRow) -> MemberId {
        let id = self.members.len();
        let family = *self.by_name.entry(row.player.name().to_ascii_lowercase()).or_insert(self.families.len());
        if family == self.families.len() {
            self.families.push(Family::default());
        }
        self.families[family].versions.push(id);
        self.by_player.insert(row.player.clone(), id);
        self.last_player_id = self.last_player_id.max(row.id);
        self.last_arrival = self.last_arrival.max(row.arrival);
        let (connections, open) = (BTreeSet::new(), BTreeSet::new());
        self.members.push(Member { row, connections, orphans: BTreeSet::new(), open, family });
        id
    }

    /// Notes that `player` has just said `hello`, and makes it a member if it is new.
    pub fn arrive(&mut self, player: Player, at: Timestamp) -> MemberId {
        let id = self.find(&player).unwrap_or_else(|| {
            self.add_member(PlayerRow {
                id: self.last_player_id + 1,
                player,
                first_seen: at,
                connected_at: at,
                arrival: 0,
            })
        });
        self.last_arrival += 1;
        let row = &mut self.members[id].row;
        (row.connected_at, row.arrival) = (at, self.last_arrival);
        id
    }

    pub fn find(&self, player: &Player) -> Option<MemberId> {
        self.by_player.get(player).copied()
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn member(&self, id: MemberId) -> &Member {
        &self.members[id]
    }

    pub fn member_mut(&mut self, id: MemberId) -> &mut Member {
        &mut self.members[id]
    }

    fn family(&self, name: &str) -> Option<&Family> {
        self.by_name.get(&name.to_ascii_lowercase()).map(|&family| &self.families[family])
    }

    /// How many versions of `name` were first seen after `since`.
    pub fn versions_since(&self, name: &str, since: Timestamp) -> usize {
        let versions = self.family(name).into_iter().flat_map(|family| &family.versions);
        versions.filter(|&&id| self.members[id].row.first_seen > since).count()
    }

    /// The versions of `name` that would begin a pair of `game`, the last to connect first.
    pub fn willing_versions<'a>(&'a self, name: &str, game: &'a Spec) -> impl Iterator<Item = MemberId> + use<'a> {
        let online = self.family(name).into_iter().flat_map(|family| family.online.iter().rev().copied());
        online.filter(move |&id| self.is_willing(id, game))
    }

    /// Whether `id` would begin a pair of `game`, and no version of its name that would has connected since.
    pub fn is_latest(&self, id: MemberId, game: &Spec) -> bool {
        let member = &self.members[id];
        !member.connections.is_empty()
            && self.families[member.family].online.iter().rev().find(|&&id| self.is_willing(id, game)) == Some(&id)
    }

    /// Whether `id` has a connection that plays `game` and has not asked to leave.
    pub fn is_willing(&self, id: MemberId, game: &Spec) -> bool {
        self.connections_of(id).any(|connection| !connection.leaving && connection.plays(game))
    }

    /// Whether a version that `filter` selects is connected, though none of their connections plays `game`.
    pub fn plays_only_other_games(&self, filter: &Player, game: &Spec) -> bool {
        let online = self.family(filter.name()).into_iter().flat_map(|family| &family.online);
        let selected = online.filter(|&&id| filter.selects(&self.members[id].row.player));
        let mut connections = selected.flat_map(|&id| self.connections_of(id)).peekable();
        connections.peek().is_some() && !connections.any(|connection| connection.plays(game))
    }

    /// Whether `id` has a connection that plays `game` and has not fallen silent.
    pub fn is_responsive(&self, id: MemberId, game: &Spec) -> bool {
        self.connections_of(id).any(|connection| connection.standing == Standing::Ready && connection.plays(game))
    }

    pub fn connections_of(&self, id: MemberId) -> impl Iterator<Item = &Connection> {
        self.members[id].connections.iter().map(|id| &self.connections[id])
    }

    fn open_connections(&self, id: MemberId, game: &Spec) -> impl Iterator<Item = (ConnectionId, &Connection)> {
        let open = self.members[id].open.iter().map(|&(_, id)| (id, &self.connections[&id]));
        open.filter(move |(_, connection)| connection.plays(game))
    }

    /// The least loaded connection of `id` that could begin a pair of `game`.
    pub fn free_connection(&self, id: MemberId, game: &Spec) -> Option<ConnectionId> {
        self.open_connections(id, game).next().map(|(id, _)| id)
    }

    /// Whether `id` has more than `reserved` slots in which to begin a pair of `game`.
    pub fn has_spare_slot(&self, id: MemberId, game: &Spec, reserved: usize) -> bool {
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

    /// Changes a connection, if it is still there, and keeps the index of free slots true.
    pub fn update(&mut self, id: ConnectionId, change: impl FnOnce(&mut Connection)) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        let open = &mut self.members[connection.member].open;
        open.remove(&(load(connection), id));
        change(connection);
        if !connection.leaving && connection.free_slots() > 0 {
            open.insert((load(connection), id));
        }
    }

    pub fn insert(&mut self, connection: Connection) -> ConnectionId {
        self.last_connection += 1;
        let (id, member) = (self.last_connection, connection.member);
        self.members[member].connections.insert(id);
        let online = &mut self.families[self.members[member].family].online;
        online.retain(|&other| other != member);
        online.push(member);
        self.connections.insert(id, connection);
        self.update(id, |_| {});
        id
    }

    pub fn remove(&mut self, id: ConnectionId) -> Option<Connection> {
        let connection = self.connections.remove(&id)?;
        let member = &mut self.members[connection.member];
        member.open.remove(&(load(&connection), id));
        member.connections.remove(&id);
        if member.connections.is_empty() {
            self.families[member.family].online.retain(|&other| other != connection.member);
        }
        Some(connection)
    }
}

/// The share of a connection's slots that is taken, in 1,024ths.
fn load(connection: &Connection) -> usize {
    connection.games().len() * 1024 / connection.slots
}
