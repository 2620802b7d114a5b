//! A tournament that this arbiter is playing, and how its entrants map to the lobby.

use std::collections::HashSet;

use fairply_competition::{Competition, Format, PairKey, Presence, Rules, Seats, Status};
use fairply_protocol::Player;
use foldhash::HashMap;

use crate::lobby::{Lobby, MemberId};

/// For each member, the slots kept for second games that it owes.
pub(super) type Reserved = HashMap<MemberId, usize>;

pub(super) struct Running {
    pub id: String,
    pub competition: Competition,
    /// Once it is not `Running`, the tournament stays only until that is stored.
    pub status: Status,
    pub begun: HashMap<PairKey, Seats>,
    /// When it last began a pair, by the count of all pairs begun. The one that has waited longest goes first.
    pub last_began: u64,
    /// On a ladder, each entrant's pairs at its last stored rating.
    pub plotted: HashMap<usize, u64>,
    /// About the size of one of its `turn` messages.
    pub turn_bytes: usize,
    /// The players that entrants are pinned to. No other entrant can become one of them.
    pinned: HashSet<Player>,
    /// By entrant, once it is pinned and has connected.
    members: Vec<Option<MemberId>>,
}

impl Running {
    pub fn new(id: String, competition: Competition) -> Self {
        let entrants = competition.entrants();
        Self {
            id,
            status: Status::Running,
            begun: HashMap::default(),
            last_began: 0,
            plotted: HashMap::default(),
            turn_bytes: turn_bytes(competition.rules()),
            pinned: entrants.iter().filter(|entrant| entrant.pinned).map(|entrant| entrant.player.clone()).collect(),
            members: vec![None; entrants.len()],
            competition,
        }
    }

    pub fn is_on(&self) -> bool {
        self.status == Status::Running
    }

    pub fn is_ladder(&self) -> bool {
        self.competition.rules().format == Format::Ladder
    }

    pub fn has(&self, player: &Player) -> bool {
        self.pinned.contains(player)
    }

    /// Who would play for `entrant` now. Until it is pinned, that is the version that connected last.
    pub fn member(&mut self, lobby: &Lobby, entrant: usize) -> Option<MemberId> {
        if self.members[entrant].is_none() {
            let entry = &self.competition.entrants()[entrant];
            if !entry.pinned {
                let mut versions = lobby.willing_versions(entry.player.name(), &self.competition.rules().game);
                return versions.find(|&member| !self.has(&lobby.member(member).row.player));
            }
            self.members[entrant] = lobby.find(&entry.player);
        }
        self.members[entrant]
    }

    /// Ties `entrant` to `member`, spelled as the history spells it. Returns whether that changed the entrant.
    pub fn pin(&mut self, lobby: &Lobby, entrant: usize, member: MemberId) -> bool {
        let (entry, player) = (&self.competition.entrants()[entrant], &lobby.member(member).row.player);
        let changed = !entry.pinned || entry.player.as_str() != player.as_str();
        if changed {
            self.pinned.insert(player.clone());
            self.competition.pin(entrant, player.clone());
        }
        changed
    }

    /// Adds `player` to a ladder, and gives its place among the entrants.
    pub fn join(&mut self, player: Player) -> usize {
        self.pinned.insert(player.clone());
        self.members.push(None);
        self.competition.join(player)
    }

    pub fn presence(&mut self, lobby: &Lobby, entrant: usize, reserved: &Reserved) -> Presence {
        let Some(member) = self.member(lobby, entrant) else { return Presence::Absent };
        let game = &self.competition.rules().game;
        if !(if self.is_ladder() { lobby.is_latest(member, game) } else { lobby.is_willing(member, game) }) {
            Presence::Absent
        } else if lobby.has_spare_slot(member, game, reserved.get(&member).copied().unwrap_or(0)) {
            Presence::Free
        } else {
            Presence::Busy
        }
    }

    pub fn presences(&mut self, lobby: &Lobby, reserved: &Reserved) -> Vec<Presence> {
        (0..self.members.len()).map(|entrant| self.presence(lobby, entrant, reserved)).collect()
    }
}

/// The size of a `turn` at the start of a game, or for the largest level.
fn turn_bytes(rules: &Rules) -> usize {
    const OTHER_FIELDS: usize = 200;
    let mut position = Vec::new();
    if let Some(start) = rules.game.start() {
        start.write_state(&mut position);
        start.write_legal(&mut position);
    }
    let levels = rules.levels.iter().map(|entry| entry.level.rows().iter().map(String::len).sum());
    OTHER_FIELDS + rules.game.as_str().len() + levels.max().unwrap_or(position.len())
}
