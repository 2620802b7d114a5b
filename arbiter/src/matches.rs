//! All the games in play, with their timers, and the seats that have lost their connections.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use fairply_match::{Answer, LengthLimits, Moment, RefereeFault, SeatId};
use foldhash::HashMap;
use uuid::{Uuid, fmt::Hyphenated};

use crate::{
    active_set::ActiveSet,
    clock::FairClock,
    connection::{Connection, ConnectionId, PlayerIndex},
    live_match::LiveMatch,
    lobby::Lobby,
    referees::{Failure, RefereeId, Referees, Sharing},
    refusal::Refusal,
    worker_messages::JobId,
};

/// A game that has left play, and has yet to go into the journal.
#[derive(Debug)]
pub(crate) struct EndedMatch {
    pub live: Box<LiveMatch>,
    /// Why it counts nowhere, if it is void.
    pub void: Option<VoidCause>,
}

#[derive(Debug, Clone)]
pub(crate) enum VoidCause {
    /// With a sentence for the bots.
    Host(String),
    Referee(RefereeFault),
}

#[derive(Debug)]
struct TimedMatch {
    live: Box<LiveMatch>,
    /// Its entry among the timers.
    timer: Duration,
}

#[derive(Debug, Default)]
pub(crate) struct Matches {
    by_id: HashMap<Uuid, TimedMatch>,
    /// For each game, a time no later than its `wake_at`. A move seldom changes this, as it only puts the deadline off.
    timers: BTreeSet<(Duration, Uuid)>,
    /// By player, its seats whose connection has dropped, oldest game first.
    orphans: BTreeMap<PlayerIndex, BTreeSet<(Uuid, SeatId)>>,
    /// The games that wait to hear from their workers, with their jobs.
    unconfirmed: BTreeMap<Uuid, JobId>,
    ended: Vec<EndedMatch>,
    pub referees: Referees,
    /// The moves that have been played since the arbiter started.
    pub moves: u64,
}

impl Matches {
    /// The games in play, and those that have ended since [`Self::take_ended`].
    pub fn count(&self) -> usize {
        self.by_id.len() + self.ended.len()
    }

    pub fn get(&self, id: Uuid) -> Option<&LiveMatch> {
        self.by_id.get(&id).map(|timed| &*timed.live)
    }

    pub fn iter(&self) -> impl Iterator<Item = &LiveMatch> {
        self.by_id.values().map(|timed| &*timed.live)
    }

    /// The game in play that `game_id` names, and the seat that a connection has in it.
    pub fn find_seat(&self, game_id: &str, connection: ConnectionId) -> Option<(&LiveMatch, SeatId)> {
        let (uuid, seat_suffix) = game_id.split_at_checked(Hyphenated::LENGTH)?;
        let live = self.get(Uuid::try_parse(uuid).ok()?)?;
        let mut seats = live.seats_of(connection);
        let seat = seats.find(|&seat| live.state.id_of(seat)[uuid.len()..] == *seat_suffix)?;
        Some((live, seat))
    }

    /// The games in which a seat has fallen silent since their workers were last heard from, with their jobs.
    pub fn unconfirmed(&self) -> Vec<(Uuid, JobId)> {
        self.unconfirmed.iter().map(|(&game, &job)| (game, job)).collect()
    }

    /// Whether a game waits for a move from this connection.
    pub fn is_thinking(&self, connection: &Connection) -> bool {
        let is_asked = |(game, seat)| self.get(game).is_some_and(|live| live.state.waiting().contains(seat));
        connection.seats().any(is_asked)
    }

    /// Sets up the present leg of `set`, and gives its seats to `connections`, which are by side. Nothing is sent yet.
    pub fn add(
        &mut self,
        set: ActiveSet,
        connections: &[Option<ConnectionId>],
        limits: LengthLimits,
        lobby: &mut Lobby,
    ) -> Uuid {
        let mut live = Box::new(LiveMatch::new(set, lobby, limits));
        for seat in live.state.seats() {
            match connections[live.set.side_in(seat)] {
                Some(connection) => live.assign_seat(seat, connection, lobby),
                None => {
                    let orphans = self.orphans.entry(live.set.player_in(seat)).or_default();
                    orphans.insert((live.id, seat));
                }
            }
        }
        let id = live.id;
        self.by_id.insert(
            id,
            TimedMatch {
                live,
                timer: Duration::MAX,
            },
        );
        id
    }

    /// Changes a game, if it is in play. Then it is either taken out of play, or its timer is brought up to date.
    pub fn update<T>(
        &mut self,
        id: Uuid,
        lobby: &mut Lobby,
        change: impl FnOnce(&mut LiveMatch, &mut Lobby) -> T,
    ) -> Option<T> {
        let TimedMatch { live, timer } = self.by_id.get_mut(&id)?;
        let plies = live.state.transcript().plies();
        let value = change(live, lobby);
        self.moves += u64::from(live.state.transcript().plies().saturating_sub(plies));
        if let Some(game) = live.set.settings.game.referee() {
            if live.state.is_over() {
                self.referees.release(id, live.state.rules().stop_message());
            } else if let Some(request) = live.state.take_request() {
                let sharing = if live.set.is_on_last_try() {
                    Sharing::Alone
                } else {
                    Sharing::Shared
                };
                self.referees.request(id, game.hello(), sharing, request);
            }
        }
        if let Some(job) = live.set.job {
            match live.awaits_worker {
                true => self.unconfirmed.insert(id, job),
                false => self.unconfirmed.remove(&id),
            };
        }
        if live.is_finished() {
            self.end(id, None, lobby);
        } else if live.wake_at() < *timer {
            self.timers.remove(&(*timer, id));
            *timer = live.wake_at();
            self.timers.insert((*timer, id));
        }
        Some(value)
    }

    /// Cuts a game off, so that it counts nowhere. If its tournament goes on, it is played again.
    pub fn void(&mut self, id: Uuid, why: &str, lobby: &mut Lobby) {
        self.end(id, Some(VoidCause::Host(why.to_owned())), lobby);
    }

    /// Gives an answer of the process `referee` to its game.
    pub fn on_answer(
        &mut self,
        now: Moment,
        referee: RefereeId,
        answer: Answer,
        lobby: &mut Lobby,
    ) -> Result<(), Failure> {
        let Some(game) = self.referees.route(referee, &answer)? else {
            return Ok(());
        };
        let taken = self.update(game, lobby, |live, lobby| live.on_answer(now, answer, lobby));
        taken
            .unwrap_or(Ok(()))
            .map_err(|fault| self.referees.fail_game(game, fault))
    }

    /// Cuts off the games of a referee that has failed.
    pub fn void_for_referee(&mut self, Failure { games, fault }: Failure, lobby: &mut Lobby) {
        self.referees.voids += games.len() as u64;
        for game in games {
            self.end(game, Some(VoidCause::Referee(fault.clone())), lobby);
        }
    }

    /// Takes a game out of play. Its slots stay taken until it is announced.
    fn end(&mut self, id: Uuid, void: Option<VoidCause>, lobby: &mut Lobby) {
        let Some(TimedMatch { live, timer }) = self.by_id.remove(&id) else {
            return;
        };
        self.timers.remove(&(timer, id));
        self.unconfirmed.remove(&id);
        if live.deal.is_some() {
            self.referees.release(id, live.state.rules().stop_message());
        }
        for seat in live.state.seats() {
            match live.seats[seat.index()]
                .connection
                .and_then(|id| lobby.connection_mut(id))
            {
                Some(connection) if live.state.waiting().contains(seat) => {
                    connection.errors.excused += 1;
                    connection.pings.restart_wait();
                }
                Some(_) => {}
                None => self.forget_orphan(live.set.player_in(seat), id, seat),
            }
        }
        self.ended.push(EndedMatch { live, void });
    }

    /// The games that have ended since the last call, in that order.
    pub fn take_ended(&mut self) -> Vec<EndedMatch> {
        std::mem::take(&mut self.ended)
    }

    /// Acts on every game whose time has come. A timer that was early is just set again.
    pub fn run_timers(&mut self, now: Moment, clock: &FairClock, lobby: &mut Lobby) {
        while let Some(&(due, id)) = self.timers.first()
            && due < now.running
        {
            self.timers.pop_first();
            if let Some(timed) = self.by_id.get_mut(&id) {
                timed.timer = Duration::MAX;
            }
            self.update(id, lobby, |live, lobby| {
                if live.wake_at() < now.running {
                    live.on_timer(now, clock, lobby);
                }
            });
        }
    }

    /// Leaves the seats of a closed connection empty.
    pub fn orphan_seats(&mut self, closed: &Connection, refusal: Option<&Refusal>) {
        for (game, seat) in closed.seats() {
            if let Some(TimedMatch { live, .. }) = self.by_id.get_mut(&game) {
                live.orphan_seat(seat, closed, refusal);
                self.orphans.entry(closed.player).or_default().insert((game, seat));
            }
        }
    }

    fn forget_orphan(&mut self, player: PlayerIndex, game: Uuid, seat: SeatId) {
        if let Some(seats) = self.orphans.get_mut(&player) {
            seats.remove(&(game, seat));
            if seats.is_empty() {
                self.orphans.remove(&player);
            }
        }
    }

    /// The players that have a seat without a connection.
    pub fn orphaned_players(&self) -> impl Iterator<Item = PlayerIndex> {
        self.orphans.keys().copied()
    }

    /// Gives a connection as many of its player's orphaned seats as it can play, oldest first. It is sent nothing yet.
    pub fn adopt_orphans(&mut self, id: ConnectionId, lobby: &mut Lobby) -> Vec<(Uuid, SeatId)> {
        let Some(connection) = lobby.connection(id).filter(|connection| connection.job.is_none()) else {
            return Vec::new();
        };
        let player = connection.player;
        let orphans = self.orphans.get(&player).into_iter().flatten().copied();
        let playable = orphans.filter(|&(game, seat)| {
            let live = &self.by_id[&game].live;
            let goes_on_without_it = live.state.fault(seat).is_some() && !live.state.is_over();
            connection.plays(&live.set.settings.game) && !goes_on_without_it
        });
        let candidates: Vec<_> = playable.take(connection.free_slots()).collect();
        let mut adopted = Vec::new();
        for (game, seat) in candidates {
            // Games with large turns use up more than one slot.
            if lobby
                .connection(id)
                .is_none_or(|connection| connection.free_slots() == 0)
            {
                break;
            }
            self.forget_orphan(player, game, seat);
            self.update(game, lobby, |live, lobby| live.assign_seat(seat, id, lobby));
            adopted.push((game, seat));
        }
        adopted
    }

    /// Whether nothing is left of any game.
    #[cfg(test)]
    pub fn is_clear(&self) -> bool {
        self.count() == 0 && self.timers.is_empty() && self.orphans.is_empty() && self.referees.is_clear()
    }
}
