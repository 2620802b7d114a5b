//! A tournament that this arbiter is playing: how its entrants map to the lobby, and storing what changes in it.

use std::{collections::HashSet, sync::Arc, time::Instant};

use fairply_competition::{
    Competition, Entrant, Format, GameSet, Presence, RecordedGame, Refitted, SetKey, Sides, Status, wording::counted,
};
use fairply_match::GameType;
use fairply_protocol::Player;
use fairply_store::{Error, RatingRow, Result, TournamentRow, TournamentSeq, rfc3339};
use foldhash::HashMap;
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    absentees::Absentees,
    active_set::{ActiveSet, MatchSettings, Side},
    connection::PlayerIndex,
    journal::Journal,
    lobby::Lobby,
};

/// For each player, the slots that are kept for games that it owes.
pub(crate) type ReservedSlots = HashMap<PlayerIndex, usize>;

/// The programs that `run` launches for a tournament. It is stored, and never served.
#[derive(Debug, Clone)]
pub struct LaunchRecord {
    /// How to launch them again.
    pub commands: serde_json::Value,
    /// A hash of each player's program.
    pub builds: Vec<(Player, String)>,
}

pub(crate) struct RunningTournament {
    pub seq: TournamentSeq,
    pub id: String,
    pub settings: Arc<MatchSettings>,
    pub competition: Competition,
    /// Once it is not `Running`, the tournament stays only until that is stored.
    status: Status,
    closes_at: Option<Timestamp>,
    /// The sets that are in play, or wait for a game.
    pub begun: HashMap<SetKey, Sides>,
    /// When it last began a set, by the count of all sets begun. The one that has waited longest goes first.
    pub last_began: u64,
    /// The account of the first game that its referee made void, for the operator.
    pub first_void: Option<String>,
    /// The sets that its referee has cost a ladder since the arbiter started.
    pub dropped_sets: u64,
    pub absentees: Absentees,
    /// On a ladder, each entrant's pairs at its last stored rating.
    plotted: HashMap<usize, u64>,
    /// The players that entrants are pinned to. No other entrant can become one of them.
    pinned: HashSet<Player>,
    /// By entrant, once it is pinned and has connected.
    players: Vec<Option<PlayerIndex>>,
    /// By entrant, `Absent` or `Busy` for as long as nothing happens in the lobby that could change that.
    pub unavailable: Vec<Option<Presence>>,
}

impl RunningTournament {
    pub fn new(seq: TournamentSeq, id: String, game: GameType, competition: Competition) -> Self {
        let entrants = competition.entrants();
        Self {
            seq,
            id,
            settings: Arc::new(MatchSettings {
                game,
                rules: competition.rules().clone(),
            }),
            status: Status::Running,
            closes_at: competition
                .rules()
                .closes_at
                .as_ref()
                .and_then(|time| time.parse().ok()),
            begun: HashMap::default(),
            last_began: 0,
            first_void: None,
            dropped_sets: 0,
            absentees: Absentees::default(),
            plotted: HashMap::default(),
            pinned: entrants
                .iter()
                .filter(|entrant| entrant.pinned)
                .map(|entrant| entrant.player.clone())
                .collect(),
            players: vec![None; entrants.len()],
            unavailable: vec![None; entrants.len()],
            competition,
        }
    }

    pub fn is_on(&self) -> bool {
        self.status == Status::Running
    }

    pub fn is_ladder(&self) -> bool {
        self.competition.rules().format == Format::Ladder
    }

    /// Its place among those that want a slot, the lowest first. A ladder comes after all that have an end.
    pub fn priority(&self) -> u64 {
        if self.is_ladder() { u64::MAX } else { self.last_began }
    }

    pub fn is_friendly(&self) -> bool {
        self.settings.rules.is_friendly
    }

    /// A ladder's deadline.
    pub fn closes_at(&self) -> Option<Timestamp> {
        self.closes_at
    }

    /// The same, if it has passed.
    pub fn passed_deadline(&self) -> Option<Timestamp> {
        self.closes_at.filter(|&deadline| Timestamp::now() > deadline)
    }

    pub fn has(&self, player: &Player) -> bool {
        self.pinned.contains(player)
    }

    /// Who would play for `entrant` now. Until it is pinned, that is the version that connected last.
    pub fn player(&mut self, lobby: &Lobby, entrant: usize) -> Option<PlayerIndex> {
        if self.players[entrant].is_none() {
            let entry = &self.competition.entrants()[entrant];
            if !entry.pinned {
                let mut versions = lobby.willing_versions(entry.player.name(), &self.settings.game);
                return versions.find(|&version| !self.has(&lobby.player(version).row.player));
            }
            self.players[entrant] = lobby.find(&entry.player);
        }
        self.players[entrant]
    }

    pub fn presence(&mut self, lobby: &Lobby, entrant: usize, reserved: &ReservedSlots) -> Presence {
        let Some(player) = self.player(lobby, entrant) else {
            return Presence::Absent;
        };
        let game = &self.settings.game;
        let known = lobby.player(player);
        // On the ladder of a contest, a version goes on until it has attempted every level.
        let is_there = if !self.is_ladder() || self.settings.rules.is_contest() {
            lobby.is_willing(player, game) && self.has_enough_slots(lobby, entrant, player)
        } else if known.launchable.is_some() && self.passed_deadline().is_some() {
            // What its owner connects now takes no final games from it.
            lobby.is_latest_submission(player, game)
        } else {
            lobby.is_latest(player, game)
        };
        if !is_there || lobby.is_unbuildable(player) {
            return Presence::Absent;
        }
        if self.is_ladder() && known.tournaments_owed > 0 {
            return Presence::Busy;
        }
        let kept_back = reserved.get(&player).copied().unwrap_or(0);
        let further_seats = self.competition.seats_of(entrant) - 1;
        let is_free = match known.launchable {
            Some(_) => kept_back == 0 && lobby.workers.has_room(game.seats(), &known.row.player),
            None => lobby.has_spare_slot(player, game, kept_back.saturating_add(further_seats)),
        };
        if is_free { Presence::Free } else { Presence::Busy }
    }

    /// An entrant that fills several seats needs a slot for each.
    fn has_enough_slots(&self, lobby: &Lobby, entrant: usize, player: PlayerIndex) -> bool {
        let seats = self.competition.seats_of(entrant);
        seats == 1 || lobby.player(player).launchable.is_some() || lobby.slots_for(player, &self.settings.game) >= seats
    }

    /// A warning, if the entrant that fills the seats is connected but cannot take them all.
    pub fn lack_of_slots(&mut self, lobby: &Lobby) -> Option<String> {
        let last = self.players.len().checked_sub(1)?;
        let player = self
            .player(lobby, last)
            .filter(|&player| lobby.player(player).launchable.is_none())?;
        let slots = lobby.slots_for(player, &self.settings.game);
        let seats = self.competition.seats_of(last);
        (1..seats).contains(&slots).then(|| {
            format!(
                "{} fills {seats} seats, but has {}: connect it with --slots {seats}, or --house-slots {seats} for a \
                 bot of --house",
                lobby.player(player).row.player,
                counted(slots as u64, "slot")
            )
        })
    }

    /// A warning, if it has submissions and no worker can run them.
    pub fn lack_of_workers(&mut self, lobby: &Lobby) -> Option<String> {
        let players = Vec::from_iter((0..self.players.len()).filter_map(|entrant| self.player(lobby, entrant)));
        let mut launchable = players
            .iter()
            .filter_map(|&player| lobby.player(player).launchable.as_ref());
        if lobby.workers.iter().len() == 0 {
            let warning = "no worker is connected, so submissions wait; start one with `fairply worker`";
            return launchable.next().map(|_| warning.to_owned());
        }
        let bot = launchable
            .map(|it| &it.program.bot)
            .find(|bot| lobby.workers.have_all_declined(bot))?;
        Some(format!("no worker can run {bot} just now; the arbiter's log says why"))
    }

    pub fn presences(&mut self, lobby: &Lobby, reserved: &ReservedSlots) -> Vec<Presence> {
        (0..self.players.len())
            .map(|entrant| self.presence(lobby, entrant, reserved))
            .collect()
    }

    /// Like [`Self::presences`], but it does not look again at those that are known to be absent or busy.
    pub fn presences_for_dispatch(&mut self, lobby: &Lobby, reserved: &ReservedSlots) -> Vec<Presence> {
        if self.passed_deadline().is_some() {
            self.unavailable.fill(None);
        }
        let entrants = self.players.len();
        let presence = |entrant: usize| {
            self.unavailable[entrant].unwrap_or_else(|| {
                let presence = self.presence(lobby, entrant, reserved);
                self.unavailable[entrant] = Some(presence).filter(|&it| it == Presence::Absent);
                presence
            })
        };
        (0..entrants).map(presence).collect()
    }

    /// The busy entrants that keep a set from starting, and are not yet known to be busy, with their players.
    pub fn newly_busy(&mut self, lobby: &Lobby, presence: &[Presence]) -> Vec<(usize, PlayerIndex)> {
        self.entrants_with_players(lobby, |this, entrant| {
            presence[entrant] == Presence::Busy
                && this.unavailable[entrant].is_none()
                && (this.is_ladder() || this.competition.owes_connected(entrant, presence))
        })
    }

    /// The entrants that owe a game against a connected opponent, with their players.
    pub fn owing(&mut self, lobby: &Lobby, presence: &[Presence]) -> Vec<(usize, PlayerIndex)> {
        self.entrants_with_players(lobby, |this, entrant| {
            presence[entrant] != Presence::Absent && this.competition.owes_connected(entrant, presence)
        })
    }

    fn entrants_with_players(
        &mut self,
        lobby: &Lobby,
        is_wanted: impl Fn(&Self, usize) -> bool,
    ) -> Vec<(usize, PlayerIndex)> {
        let mut found = Vec::new();
        for entrant in 0..self.players.len() {
            if is_wanted(self, entrant) {
                found.extend(self.player(lobby, entrant).map(|player| (entrant, player)));
            }
        }
        found
    }

    /// Takes up a set from `leg` on, and pins its entrants to the players that they now stand for.
    /// `None` if one of them has never connected.
    pub fn begin_set(
        &mut self,
        plan: GameSet,
        id: Uuid,
        leg: u8,
        lobby: &Lobby,
        journal: &mut Journal,
    ) -> Option<ActiveSet> {
        let mut sides = Vec::new();
        for &entrant in &plan.sides {
            let player = self.player(lobby, entrant)?;
            self.pin(entrant, &lobby.player(player).row.player, journal);
            sides.push(Side {
                player,
                last_connection: None,
                absent_since: None,
            });
        }
        self.begun.insert(plan.key, plan.sides.clone());
        Some(ActiveSet {
            tournament: self.seq,
            settings: self.settings.clone(),
            id,
            plan,
            leg,
            sides,
            voids: 0,
            job: None,
            lacks_a_player: false,
        })
    }

    /// Ties `entrant` to `player`, spelled as the history spells it.
    fn pin(&mut self, entrant: usize, player: &Player, journal: &mut Journal) {
        let entry = &self.competition.entrants()[entrant];
        if !entry.pinned || entry.player.as_str() != player.as_str() {
            self.pinned.insert(player.clone());
            self.competition.pin(entrant, player.clone());
            // Another entrant of its name now stands for another version.
            self.unavailable.fill(None);
            self.save_entrant(entrant, journal);
        }
    }

    /// Adds `player` to a ladder, and gives its rank.
    pub fn join(&mut self, player: Player, journal: &mut Journal) -> usize {
        self.pinned.insert(player.clone());
        self.players.push(None);
        self.unavailable.push(None);
        let entrant = self.competition.join(player);
        self.save_entrant(entrant, journal);
        entrant
    }

    /// Counts a finished game, and stores the new counts along with it.
    pub fn record(&mut self, now: Instant, game: &RecordedGame, journal: &mut Journal) {
        self.competition.record(now, game);
        self.save_pairing(game.key, journal);
        if self.is_friendly() && self.is_on() {
            self.set_status(Status::Finished, None, journal);
        }
        self.review(journal);
    }

    /// Gives up a begun set of a ladder.
    pub fn drop_set(&mut self, now: Instant, key: SetKey, journal: &mut Journal) {
        self.competition.drop_set(now, key);
        self.save_pairing(key, journal);
    }

    fn save_pairing(&self, set: SetKey, journal: &mut Journal) {
        for stats in self.competition.changed_by(set) {
            journal.batch().pairings.insert((self.seq, stats.id), stats.clone());
        }
    }

    /// Logs its new warnings, and ends it if nothing is left to play.
    pub fn review(&mut self, journal: &mut Journal) {
        for warning in self.competition.take_warnings() {
            tracing::warn!(tournament = self.id, "{warning}");
        }
        if self.is_on() && self.competition.is_finished() {
            self.set_status(Status::Finished, None, journal);
        }
    }

    pub fn set_status(&mut self, status: Status, failure: Option<String>, journal: &mut Journal) {
        self.status = status;
        journal.batch().statuses.insert(self.seq, (status, failure));
    }

    /// Stores its rules as they are now, and `launch` in place of what was stored, if there is one.
    pub fn save_rules(&mut self, launch: Option<LaunchRecord>, journal: &mut Journal) {
        let mut row = TournamentRow {
            seq: self.seq,
            id: self.id.clone(),
            rules: self.competition.rules().clone(),
            launch: None,
            created_at: Timestamp::now(),
        };
        if let Some(LaunchRecord { commands, builds }) = launch {
            row.launch = Some(commands);
            for (player, build) in builds {
                if let Some(entrant) = self
                    .competition
                    .entrants()
                    .iter()
                    .position(|entrant| entrant.player == player)
                {
                    self.competition.add_build(entrant, build);
                    self.save_entrant(entrant, journal);
                }
            }
        }
        journal.batch().tournaments.push(row);
    }

    pub fn save_entrant(&self, rank: usize, journal: &mut Journal) {
        journal
            .batch()
            .entrants
            .insert((self.seq, rank), self.competition.entrants()[rank].clone());
    }

    /// The entrants that `name` stands for: the one of that very name, or else all versions of a bare name.
    pub fn entrants_named(&self, name: &Player) -> Result<Vec<usize>> {
        let entrants = self.competition.entrants();
        if let Some(exact) = entrants.iter().position(|entrant| entrant.player == *name)
            && !self.is_ladder()
        {
            return Ok(vec![exact]);
        }
        let versions: Vec<_> = (0..entrants.len())
            .filter(|&rank| name.selects(&entrants[rank].player))
            .collect();
        if versions.is_empty() {
            return Err(Error::NotFound(format!(
                "{name} is not in that tournament; `tournament show` lists who is"
            )));
        }
        Ok(versions)
    }

    /// The entrants that `names` stand for. On a ladder, a bare name is also banned, so that a new version is no way back.
    pub fn entrants_to_withdraw(&mut self, names: &[Player]) -> Result<Vec<usize>> {
        let named = names
            .iter()
            .map(|name| self.entrants_named(name))
            .collect::<Result<Vec<_>>>()?;
        for (name, entrants) in names.iter().zip(&named) {
            if self.is_ladder() && name.version().is_none() {
                entrants.iter().for_each(|&entrant| self.competition.ban(entrant));
            }
        }
        Ok(named.concat())
    }

    /// Starts no more sets for `entrants`. Their begun sets are left to forfeit.
    pub fn withdraw(&mut self, entrants: &[usize], cause: &str, journal: &mut Journal) {
        self.competition
            .withdraw(entrants, cause, Some(&rfc3339(Timestamp::now())));
        for &entrant in entrants {
            self.save_entrant(entrant, journal);
        }
        self.review(journal);
    }

    pub fn is_withdrawn(&self, entrant: usize) -> bool {
        self.competition.entrants()[entrant].withdrawn.is_some()
    }

    /// Whether `name` is withdrawn, and the forfeits of its begun sets are still to come.
    pub fn is_forfeiting(&self, name: &Player) -> bool {
        let entrants = self.entrants_named(name).unwrap_or_default();
        entrants
            .into_iter()
            .any(|entrant| self.is_withdrawn(entrant) && self.competition.has_begun_set(entrant))
    }

    /// Takes back the withdrawal of all that `name` stands for. Versions that are active already are passed over.
    pub fn reinstate(&mut self, name: &Player, journal: &mut Journal) -> Result<()> {
        let mut entrants = self.entrants_named(name)?;
        if entrants.iter().any(|&entrant| self.is_withdrawn(entrant)) {
            entrants.retain(|&entrant| self.is_withdrawn(entrant));
        }
        for entrant in entrants {
            self.competition
                .reinstate(entrant)
                .map_err(|error| Error::Conflict(error.to_string()))?;
            self.save_entrant(entrant, journal);
        }
        Ok(())
    }

    /// Schedules a ladder by its new ratings from here on, and keeps those that have moved on for the plots.
    pub fn apply_refit(&mut self, refitted: Refitted, lobby: &Lobby, journal: &mut Journal) {
        let at = Timestamp::now();
        for rating in refitted.ratings() {
            // A point for every 5% more pairs, so that the history grows with the logarithm of the games.
            let plotted = self.plotted.entry(rating.entrant).or_insert(0);
            // SQLite holds NaN as null, which the table would refuse, and with it every game in the same batch.
            if rating.pairs <= *plotted + *plotted / 20 || !(rating.high - rating.low).is_finite() {
                continue;
            }
            *plotted = rating.pairs;
            if let Some(player) = self.player(lobby, rating.entrant) {
                let point = RatingRow {
                    pairs: rating.pairs,
                    at,
                    elo: rating.elo,
                    low: rating.low,
                    high: rating.high,
                };
                journal
                    .batch()
                    .ratings
                    .insert((self.seq, lobby.player(player).row.id), point);
            }
        }
        self.competition.apply_refit(refitted);
    }
}

/// Stores which version of each name connected last, so that later connections do not change an ended ladder.
pub(crate) fn freeze_versions(ladder: TournamentSeq, entrants: &[Entrant], lobby: &Lobby, journal: &mut Journal) {
    for (rank, entrant) in entrants.iter().enumerate() {
        let last_connected = lobby
            .find(&entrant.player)
            .map(|player| lobby.player(player).row.arrival);
        journal.batch().entrants.insert(
            (ladder, rank),
            Entrant {
                last_connected,
                ..entrant.clone()
            },
        );
    }
}
