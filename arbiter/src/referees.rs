//! The processes of referees, and which games each one keeps.
//!
//! A game waits here until a process has a slot for it. After a fault every process of that referee is retired: it
//! finishes its games and gets no more, so a game that is played again has a fresh one.

use std::{
    collections::{BTreeMap, VecDeque},
    fmt::Debug,
    time::Duration,
};

use fairply_match::{Answer, RefereeFault};
use fairply_protocol::{RefereeHello, excerpt, format_duration};
use foldhash::{HashMap, HashSet};
use uuid::Uuid;

/// The most games that one process is given at once, whatever its `hello` says.
const MAX_SLOTS: u64 = 4096;

/// A running referee that has said `hello`, as its launcher hands it over. Dropping it tells the launcher to end it.
pub trait RefereeProcess: Debug + Send {
    /// Queues one message. This must not wait.
    fn send(&self, message: String);

    /// The end of its other output.
    fn log(&self) -> String;
}

/// A process that has been handed to an arbiter. It is never reused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RefereeId(u64);

/// Whether a game shares its process. Those that do not are served first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sharing {
    /// It has a fresh process to itself, so that a fault there can only come from this game.
    Alone,
    Shared,
}

/// The games that one fault makes void.
#[derive(Debug)]
pub(crate) struct Failure {
    pub games: Vec<Uuid>,
    pub fault: RefereeFault,
}

#[derive(Debug)]
struct Process {
    link: Box<dyn RefereeProcess>,
    games: HashSet<Uuid>,
    is_retired: bool,
    /// The games that wait for its answers, oldest request first, each with the number of its request.
    unanswered: VecDeque<(Uuid, u64)>,
    requests: u64,
    /// The number of the oldest request, and since when it has been seen to be the oldest.
    oldest: Option<(u64, Duration)>,
    /// The start of its last answer about a game that it does not keep.
    ignored: Option<String>,
}

impl Process {
    fn request(&mut self, game: Uuid, message: String) {
        self.requests += 1;
        self.unanswered.push_back((game, self.requests));
        self.link.send(message);
    }

    /// Whether `game` was waiting for an answer.
    fn take_unanswered(&mut self, game: Uuid) -> bool {
        let index = self.unanswered.iter().position(|&(waiting, _)| waiting == game);
        index.and_then(|index| self.unanswered.remove(index)).is_some()
    }

    /// A request is timed only once it is the oldest, so that a queue at a busy referee is no fault.
    fn is_silent(&mut self, now: Duration, timeout: Duration) -> bool {
        self.oldest = self.unanswered.front().map(|&(_, number)| match self.oldest {
            Some((watched, since)) if watched == number => (number, since),
            _ => (number, now),
        });
        self.oldest.is_some_and(|(_, since)| now > since + timeout)
    }
}

/// All the processes of one referee.
#[derive(Debug)]
struct Pool {
    name: String,
    slots: usize,
    processes: BTreeMap<RefereeId, Process>,
    /// The games without a process, each with its `start`. Ids rise with time, so the oldest comes first.
    waiting: BTreeMap<(Sharing, Uuid), String>,
}

/// Where a game is: the index of its pool, and its process once it has one.
#[derive(Debug, Clone, Copy)]
struct Place {
    pool: usize,
    process: Option<RefereeId>,
}

#[derive(Debug, Default)]
pub(crate) struct Referees {
    pools: Vec<Pool>,
    places: HashMap<Uuid, Place>,
    last_id: RefereeId,
    /// The answers that have reached their games since the arbiter started.
    pub answers: u64,
    /// The games that referees have made void since then.
    pub voids: u64,
}

impl Referees {
    fn pool_index(&mut self, referee: &RefereeHello) -> usize {
        let known = self.pools.iter().position(|pool| pool.name == referee.name);
        known.unwrap_or_else(|| {
            self.pools.push(Pool {
                name: referee.name.clone(),
                slots: referee.slots.min(MAX_SLOTS) as usize,
                processes: BTreeMap::new(),
                waiting: BTreeMap::new(),
            });
            self.pools.len() - 1
        })
    }

    fn process_mut(&mut self, id: RefereeId) -> Option<&mut Process> {
        self.pools.iter_mut().find_map(|pool| pool.processes.get_mut(&id))
    }

    /// How many processes of `referee` should run. One is always kept, so that a first game need not wait.
    pub fn processes_wanted(&mut self, referee: &RefereeHello) -> usize {
        let index = self.pool_index(referee);
        let Pool {
            slots,
            processes,
            waiting,
            ..
        } = &self.pools[index];
        let alone = waiting
            .keys()
            .take_while(|(sharing, _)| *sharing == Sharing::Alone)
            .count();
        (processes.len() + alone + (waiting.len() - alone).div_ceil(*slots)).max(1)
    }

    /// Takes in a new process.
    pub fn attach(&mut self, referee: &RefereeHello, link: Box<dyn RefereeProcess>) -> RefereeId {
        self.last_id.0 += 1;
        let process = Process {
            link,
            games: HashSet::default(),
            is_retired: false,
            unanswered: VecDeque::new(),
            requests: 0,
            oldest: None,
            ignored: None,
        };
        let pool = self.pool_index(referee);
        self.pools[pool].processes.insert(self.last_id, process);
        self.assign(pool);
        self.last_id
    }

    /// Sends a request of `game`. Its first one waits for a process.
    pub fn request(&mut self, game: Uuid, referee: &RefereeHello, sharing: Sharing, message: String) {
        if let Some(&Place {
            pool,
            process: Some(id),
        }) = self.places.get(&game)
        {
            if let Some(process) = self.pools[pool].processes.get_mut(&id) {
                process.request(game, message);
            }
            return;
        }
        let pool = self.pool_index(referee);
        self.places.insert(game, Place { pool, process: None });
        self.pools[pool].waiting.insert((sharing, game), message);
        if sharing == Sharing::Alone {
            // Were the limit on processes reached, no fresh one would be started otherwise.
            self.retire_used(pool);
        }
        self.assign(pool);
    }

    /// Gives waiting games to processes, in their order, for as long as there is room.
    fn assign(&mut self, index: usize) {
        let pool = &mut self.pools[index];
        while let Some(first) = pool.waiting.first_entry() {
            let (sharing, game) = *first.key();
            let has_room = |process: &Process| match sharing {
                Sharing::Alone => process.requests == 0,
                Sharing::Shared => !process.is_retired && process.games.len() < pool.slots,
            };
            let Some((&id, process)) = pool.processes.iter_mut().find(|(_, process)| has_room(process)) else {
                return;
            };
            process.is_retired = sharing == Sharing::Alone;
            process.games.insert(game);
            process.request(game, first.remove());
            self.places.insert(
                game,
                Place {
                    pool: index,
                    process: Some(id),
                },
            );
        }
    }

    fn retire_used(&mut self, pool: usize) {
        self.pools[pool].processes.retain(|_, process| {
            process.is_retired |= process.requests > 0;
            !(process.is_retired && process.games.is_empty())
        });
    }

    /// `game` needs its referee no more. `stop` tells a process that still keeps it.
    pub fn release(&mut self, game: Uuid, stop: Option<String>) {
        let Some(place) = self.places.remove(&game) else { return };
        let pool = &mut self.pools[place.pool];
        pool.waiting.remove(&(Sharing::Alone, game));
        pool.waiting.remove(&(Sharing::Shared, game));
        if let Some(id) = place.process
            && let Some(process) = pool.processes.get_mut(&id)
        {
            process.games.remove(&game);
            process.take_unanswered(game);
            if let Some(stop) = stop {
                process.link.send(stop);
            }
            if process.is_retired && process.games.is_empty() {
                pool.processes.remove(&id);
            }
        }
        self.assign(place.pool);
    }

    /// The game that `answer` is for. An answer about a game that the process does not keep is passed over, as it may
    /// have crossed a `stop`.
    pub fn route(&mut self, id: RefereeId, answer: &Answer) -> Result<Option<Uuid>, Failure> {
        let Some(process) = self.process_mut(id) else {
            return Ok(None);
        };
        let Some(game_id) = answer.game_id() else {
            let fault = answer.unasked().with_log(&process.link.log());
            return Err(self.detach(id, fault));
        };
        let Some(game) = Uuid::try_parse(game_id)
            .ok()
            .filter(|game| process.games.contains(game))
        else {
            process.ignored = Some(excerpt(answer.line()));
            return Ok(None);
        };
        if process.take_unanswered(game) {
            self.answers += 1;
            Ok(Some(game))
        } else {
            Err(self.fail_game(game, answer.unasked()))
        }
    }

    /// The referee has failed in `game` alone.
    pub fn fail_game(&mut self, game: Uuid, fault: RefereeFault) -> Failure {
        let place = self.places.get(&game).copied();
        let process = place.and_then(|place| self.process_mut(place.process?));
        let fault = fault.with_log(&process.map(|process| process.link.log()).unwrap_or_default());
        if let Some(place) = place {
            self.retire_used(place.pool);
        }
        Failure {
            games: vec![game],
            fault,
        }
    }

    /// Lets go of a process that is of no more use, and fails its games.
    pub fn detach(&mut self, id: RefereeId, fault: RefereeFault) -> Failure {
        let mut games = Vec::new();
        for pool in 0..self.pools.len() {
            if let Some(process) = self.pools[pool].processes.remove(&id) {
                games.extend(process.games);
                self.retire_used(pool);
            }
        }
        games.sort_unstable();
        Failure { games, fault }
    }

    /// No process of `referee` can be started, which fails the games that wait for one.
    pub fn fail_waiting(&mut self, referee: &RefereeHello, fault: RefereeFault) -> Failure {
        let pool = self.pool_index(referee);
        let games = self.pools[pool].waiting.keys().map(|&(_, game)| game).collect();
        Failure { games, fault }
    }

    /// Detaches the processes that have owed one answer for longer than `timeout`.
    pub fn detach_silent(&mut self, now: Duration, timeout: Duration) -> Vec<Failure> {
        let mut silent = Vec::new();
        for (&id, process) in self.pools.iter_mut().flat_map(|pool| &mut pool.processes) {
            if process.is_silent(now, timeout) {
                let limit = format!("{} (limit `referee_timeout`)", format_duration(timeout));
                let ignored = process
                    .ignored
                    .as_ref()
                    .map(|line| format!("It did answer for another game: {line}"));
                let fault = RefereeFault::silence(&limit).with_log(&ignored.unwrap_or_default());
                silent.push((id, fault.with_log(&process.link.log())));
            }
        }
        silent.into_iter().map(|(id, fault)| self.detach(id, fault)).collect()
    }

    /// Whether nothing is left of any game.
    #[cfg(test)]
    pub fn is_clear(&self) -> bool {
        let is_idle = |process: &Process| process.games.is_empty() && process.unanswered.is_empty();
        let is_clear = |pool: &Pool| pool.waiting.is_empty() && pool.processes.values().all(is_idle);
        self.places.is_empty() && self.pools.iter().all(is_clear)
    }
}
