//! Seeded random messages, drops, delays and store failures against the core, without sockets or sleeping.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
    task::Waker,
    time::{Duration, Instant},
};

use fairply_competition::{PairKey, Request, Status};
use fairply_games::Rng;
use fairply_protocol::{FromBot, Hello, Reason};
use serde_json::{Value, json};

use super::{Core, Heard, journal::Journal};
use crate::{
    Config,
    access::{Gate, Tokens},
    lobby::{ConnectionId, Link},
    outbox::{Frame, Outbox},
    referee::Score,
};

const NAMES: [&str; 4] = ["ada", "bo", "cy", "di"];
const PAIRS: usize = 4;

/// One connection, as its bot sees it.
struct Peer {
    id: ConnectionId,
    name: &'static str,
    slots: usize,
    outbox: Arc<Outbox>,
    playing: HashSet<String>,
    over: HashSet<String>,
    unanswered: Vec<Value>,
    sent: Vec<String>,
    ping: Option<u64>,
}

struct World {
    rng: Rng,
    now: Instant,
    core: Core,
    peers: Vec<Peer>,
    /// The batch that the writer holds.
    writing: Option<Journal>,
    /// The result and reason of each durable game, by id.
    stored: HashMap<String, (&'static str, Reason)>,
    legs: HashSet<(i64, PairKey, u8)>,
    started: HashSet<String>,
    statuses: HashMap<i64, Status>,
}

impl World {
    fn new(seed: u64) -> Self {
        let (mut rng, now) = (Rng::new(seed), Instant::now());
        let config = Config { max_games: [2, 5, usize::MAX][rng.below(3)], ..Config::new("unused") };
        let mut core = Core::new(now, &config, Gate::new(&config, Tokens::default()), Vec::new(), 0);
        for (game, format, clock) in [("nim", "round-robin", "150ms"), ("tictactoe", "swiss", "300ms+20ms")] {
            let request =
                json!({"game": game, "format": format, "bots": NAMES, "pairs": PAIRS, "clock": clock, "absence": "1s"});
            let (rules, entrants) = serde_json::from_value::<Request>(request).unwrap().settle(seed).unwrap();
            core.create(rules, entrants, None);
        }
        let (peers, stored, legs, started, statuses) = Default::default();
        Self { rng, now, core, peers, writing: None, stored, legs, started, statuses }
    }

    fn connect(&mut self, name: &'static str, plain: bool) {
        let (slots, outbox) = (1 + self.rng.below(3), Arc::new(Outbox::new(1 << 20)));
        let instance = (!plain).then(|| self.rng.below(3).to_string());
        let launched = Some(!plain && self.rng.below(4) == 0);
        let hello =
            Hello { protocol: 1, name: name.into(), slots: Some(slots as u64), instance, launched, ..Hello::default() };
        let id = self.core.connect(self.now, hello, Link { outbox: outbox.clone(), is_local: false }).unwrap().unwrap();
        let (playing, over, unanswered, sent) = Default::default();
        self.peers.push(Peer { id, name, slots, outbox, playing, over, unanswered, sent, ping: None });
    }

    fn send(&mut self, peer: usize, text: String) {
        self.core.hear(self.now, self.peers[peer].id, Heard::Message(FromBot::parse(&text)));
        self.peers[peer].sent.push(text);
    }

    fn answer(&mut self, peer: usize, legal: bool) {
        if let Some(number) = self.peers[peer].ping.take() {
            self.core.hear(self.now, self.peers[peer].id, Heard::Pong(Some(number)));
        }
        let Some(turn) = self.peers[peer].unanswered.pop() else { return };
        let moves = turn["legal"].as_array().unwrap();
        let text = if legal { moves[self.rng.below(moves.len())].clone() } else { json!("nonsense") };
        self.send(
            peer,
            json!({"type": "move", "game_id": turn["game_id"], "ply": turn["ply"], "move": text}).to_string(),
        );
    }

    fn pass(&mut self, millis: u64) {
        for _ in 0..millis.div_ceil(5) {
            self.now += Duration::from_millis(5);
            self.core.step(self.now);
        }
    }

    fn write(&mut self, works: bool) {
        let Some(mut journal) = self.writing.take().or_else(|| self.core.take_journal()) else { return };
        if !works {
            self.core.store_failed(&mut journal, "the disk is full".into());
            self.writing = Some(journal);
            return;
        }
        for game in &journal.batch.games {
            let Score::Game(outcome) = game.verdict.score else { panic!("no contest was started") };
            let earlier = self.stored.insert(game.id.to_string(), (outcome.as_str(), game.verdict.reason));
            assert_eq!(earlier, None, "a game ended twice");
            assert!(self.legs.insert((game.tournament, game.key, game.leg)), "a game of a pair counted twice");
            assert!(self.legs.contains(&(game.tournament, game.key, 0)), "a second game came first");
        }
        self.statuses.extend(journal.batch.statuses.iter().map(|(&seq, &(status, _))| (seq, status)));
        self.core.stored(journal);
    }

    /// Has every bot read its outbox, and checks what it finds.
    fn deliver(&mut self) {
        self.peers.retain_mut(|peer| {
            let mut frames = VecDeque::new();
            let open = peer.outbox.collect(&mut frames, Waker::noop());
            for frame in frames {
                let message: Value = match frame {
                    Frame::Text(text) => serde_json::from_str(&text).unwrap(),
                    Frame::Ping(number) => {
                        peer.ping = Some(number);
                        continue;
                    }
                };
                let id = message["game_id"].as_str().unwrap_or_default().to_owned();
                match message["type"].as_str().unwrap() {
                    "game_start" => {
                        assert!(!peer.over.contains(&id) && peer.playing.insert(id.clone()), "started twice");
                        assert!(peer.playing.len() <= peer.slots, "more games than slots");
                        self.started.insert(id);
                    }
                    "turn" => {
                        assert!(peer.playing.contains(&id), "a turn outside its game");
                        peer.unanswered.push(message);
                    }
                    "game_over" => {
                        assert!(peer.playing.remove(&id) && peer.over.insert(id.clone()), "announced twice");
                        let announced = message["result"].as_str().map(|result| (result, message["reason"].clone()));
                        let stored = self.stored.get(&id).map(|&(result, reason)| (result, json!(reason.as_str())));
                        assert_eq!(announced, stored, "the announcement is not what is stored");
                    }
                    _ => {}
                }
            }
            open
        });
    }

    fn misbehave(&mut self) {
        let (peer, name) = (self.rng.below(self.peers.len().max(1)), NAMES[self.rng.below(NAMES.len())]);
        match self.rng.below(100) {
            0..8 if self.peers.len() < 8 => self.connect(name, false),
            8..24 => self.write(true),
            24 => self.write(false),
            25..40 => self.pass(5),
            40 => self.pass(400),
            41 => self.now += Duration::from_secs(3),
            _ if self.peers.is_empty() => {}
            42 | 43 => self.core.disconnect(self.peers.swap_remove(peer).id, None),
            44 => self.send(peer, r#"{"type":"leave"}"#.into()),
            45 => self.answer(peer, false),
            46 => self.send(peer, "{".into()),
            47 => {
                let game = self.peers[peer].playing.iter().min().cloned().unwrap_or_default();
                let crashed = self.rng.below(2) == 0;
                self.send(peer, json!({"type": "resign", "game_id": game, "crashed": crashed}).to_string());
            }
            // Something said before, by this bot or by another.
            48..53 => {
                let speaker = self.rng.below(self.peers.len());
                let echo = self.peers[speaker].sent.last().cloned().unwrap_or_default();
                self.send(peer, echo);
            }
            _ => self.answer(peer, true),
        }
        self.deliver();
    }

    /// Everyone comes back and plays properly, until nothing is left.
    fn behave(&mut self) {
        for _ in 0..5000 {
            let absent = NAMES.into_iter().filter(|&name| self.peers.iter().all(|peer| peer.name != name));
            Vec::from_iter(absent).into_iter().for_each(|name| self.connect(name, true));
            (0..self.peers.len()).for_each(|peer| self.answer(peer, true));
            self.write(true);
            self.pass(5);
            self.deliver();
            if self.core.tournaments.is_empty() {
                return;
            }
        }
        panic!("the tournaments never ended");
    }

    fn assert_nothing_is_left(&self) {
        let core = &self.core;
        assert!(core.tables.is_empty() && core.alarms.is_empty() && core.owed.is_empty());
        assert_eq!(core.unannounced, 0);
        assert!(core.lobby.members().iter().all(|member| member.orphans.is_empty()));
        assert!(core.lobby.connections().all(|(_, connection)| connection.games().len() == 0 && connection.pairs == 0));
        assert!(self.peers.iter().all(|peer| peer.playing.is_empty()), "a game was never announced");
    }
}

/// Runs `scenario` for many seeds, and names the one that fails.
fn for_seeds(scenario: impl Fn(&mut World)) {
    for seed in 0..40 {
        let run = std::panic::AssertUnwindSafe(|| scenario(&mut World::new(seed)));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed}");
    }
}

#[test]
fn whatever_bots_and_the_store_do_every_game_ends_exactly_once() {
    let reasons = std::sync::Mutex::new(HashSet::new());
    for_seeds(|world| {
        (0..1500).for_each(|_| world.misbehave());
        world.behave();
        world.assert_nothing_is_left();
        // Six pairings of the round robin, and two Swiss rounds of two.
        assert_eq!(world.stored.len(), (6 + 4) * PAIRS * 2);
        assert!(world.started.iter().all(|id| world.stored.contains_key(id)));
        assert_eq!(world.statuses, HashMap::from([(1, Status::Finished), (2, Status::Finished)]));
        reasons.lock().unwrap().extend(world.stored.values().map(|&(_, reason)| reason));
    });
    let faults = [Reason::Timeout, Reason::IllegalMove, Reason::Resign, Reason::Crash, Reason::Disconnect];
    assert!(faults.iter().all(|fault| reasons.lock().unwrap().contains(fault)), "the traffic was too tame");
}

#[test]
fn a_slow_first_round_trip_is_measured_again_although_the_bot_is_never_quiet() {
    let mut world = World::new(0);
    world.connect("stranger", true);
    let mut play = |round_trip, rounds| {
        for _ in 0..rounds {
            world.deliver();
            world.pass(round_trip);
            world.answer(0, true);
            world.core.hear(world.now, world.peers[0].id, Heard::Pong(None));
        }
        world.core.bots()[0].round_trip_ms
    };
    assert_eq!(play(80, 5), Some(80.0));
    assert!(play(5, 2100) <= Some(10.0));
}

#[test]
fn a_withdrawal_and_a_cancellation_at_any_moment_leave_no_game_open() {
    for_seeds(|world| {
        (0..world.rng.below(300)).for_each(|_| world.misbehave());
        world.core.withdraw(world.now, 1, &"bo".parse().unwrap(), "a test").unwrap();
        (0..world.rng.below(100)).for_each(|_| world.misbehave());
        world.core.end(2, Status::Cancelled, None).unwrap();
        (0..300).for_each(|_| world.misbehave());
        world.behave();
        world.assert_nothing_is_left();
        let complete = |&(tournament, key, _): &(i64, PairKey, u8)| world.legs.contains(&(tournament, key, 1));
        assert!(world.legs.iter().filter(|leg| leg.0 == 1).all(complete), "a begun pair was left half played");
        assert_eq!(world.statuses, HashMap::from([(1, Status::Finished), (2, Status::Cancelled)]));
    });
}
