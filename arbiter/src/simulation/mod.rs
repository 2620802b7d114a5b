//! Seeded random messages, drops, delays and store failures against the core, without sockets or sleeping.

mod referees;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
    task::Waker,
    time::{Duration, Instant},
};

use fairply_competition::{Request, SetKey, Status};
use fairply_games::Rng;
use fairply_match::{Catalogue, match_id};
use fairply_protocol::{FromBot, Hello, Reason};
use fairply_store::{Tokens, TournamentSeq};
use serde_json::{Value, json};

use crate::{
    connection::{ConnectionId, Link, PlayerIndex},
    core::{Core, Inbound},
    journal::Commit,
    outbox::{Frame, Outbox},
    settings::Settings,
    status::bot_status,
};

const NAMES: [&str; 4] = ["ada", "bo", "cy", "di"];
const PAIRS: usize = 4;
const LEVELS: usize = 3;
const ROUND_ROBIN: TournamentSeq = TournamentSeq(1);
const SWISS: TournamentSeq = TournamentSeq(2);
const CONTEST: TournamentSeq = TournamentSeq(3);

/// One connection, as its bot sees it.
struct SimulatedBot {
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

struct Simulation {
    rng: Rng,
    now: Instant,
    core: Core,
    bots: Vec<SimulatedBot>,
    /// The batch that the writer holds.
    writing: Option<Commit>,
    /// The result and reason of each durable game, by id.
    stored: HashMap<String, (&'static str, Reason)>,
    legs: HashSet<(TournamentSeq, SetKey, u8)>,
    started: HashSet<String>,
    voided: HashSet<String>,
    statuses: HashMap<TournamentSeq, Status>,
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let requests = [
            json!({"game": "nim", "format": "round-robin", "pairs": PAIRS, "clock": "150ms"}),
            json!({"game": "tictactoe", "format": "swiss", "pairs": PAIRS, "clock": "300ms+20ms"}),
            json!({"game": "sokoban", "levels": "#####\n#@$.#\n#####\n\n".repeat(LEVELS), "clock": "150ms"}),
        ];
        Self::of(seed, &Catalogue::default(), requests)
    }

    /// With a tournament for each of `requests`, of all the bots unless it names some.
    fn of(seed: u64, games: &Catalogue, requests: impl IntoIterator<Item = Value>) -> Self {
        let mut rng = Rng::new(seed);
        let now = Instant::now();
        let settings = Settings {
            max_games: [2, 5, usize::MAX][rng.below(3)],
            ..Settings::default()
        };
        let mut core = Core::new(now, settings, Tokens::default(), Vec::new(), TournamentSeq(0));
        for mut request in requests {
            if request["bots"].is_null() {
                request["bots"] = json!(NAMES);
            }
            request["absence"] = json!("1s");
            let new = serde_json::from_value::<Request>(request)
                .unwrap()
                .settle(games, seed)
                .unwrap();
            core.tournaments.create(new.into(), None, &mut core.journal);
        }
        Self {
            rng,
            now,
            core,
            bots: Vec::new(),
            writing: None,
            stored: HashMap::new(),
            legs: HashSet::new(),
            started: HashSet::new(),
            voided: HashSet::new(),
            statuses: HashMap::new(),
        }
    }

    fn connect(&mut self, name: &'static str, plain: bool) {
        let slots = 1 + self.rng.below(3);
        let outbox = Arc::new(Outbox::new(1 << 20));
        let instance = (!plain).then(|| self.rng.below(3).to_string());
        let launched = Some(!plain && self.rng.below(4) == 0);
        let hello = Hello {
            protocol: 1,
            name: name.into(),
            slots: Some(slots as u64),
            instance,
            launched,
            games: Some(["nim", "tictactoe", "sokoban", "sums"].map(String::from).into()),
            ..Hello::default()
        };
        let id = self
            .core
            .connect(
                self.now,
                hello,
                Link {
                    outbox: outbox.clone(),
                    is_local: false,
                },
            )
            .unwrap()
            .unwrap();

        self.bots.push(SimulatedBot {
            id,
            name,
            slots,
            outbox,
            playing: HashSet::new(),
            over: HashSet::new(),
            unanswered: Vec::new(),
            sent: Vec::new(),
            ping: None,
        });
    }

    fn send(&mut self, bot: usize, text: String) {
        self.core
            .receive(self.now, self.bots[bot].id, Inbound::Message(FromBot::parse(&text)));
        self.bots[bot].sent.push(text);
    }

    fn answer(&mut self, bot: usize, legal: bool) {
        if let Some(number) = self.bots[bot].ping.take() {
            self.core
                .receive(self.now, self.bots[bot].id, Inbound::Pong(Some(number)));
        }
        let Some(turn) = self.bots[bot].unanswered.pop() else {
            return;
        };
        let moves = turn["legal"].as_array().cloned().unwrap_or_else(|| vec![json!("r")]);
        let text = if legal {
            moves[self.rng.below(moves.len())].clone()
        } else {
            json!("nonsense")
        };
        self.send(
            bot,
            json!({"type": "move", "game_id": turn["game_id"], "ply": turn["ply"], "move": text}).to_string(),
        );
    }

    fn pass(&mut self, millis: u64) {
        for _ in 0..millis.div_ceil(5) {
            self.now += Duration::from_millis(5);
            self.core.step(self.now);
            self.assert_nobody_is_wrongly_unavailable();
        }
    }

    fn assert_nobody_is_wrongly_unavailable(&mut self) {
        let Core {
            tournaments,
            lobby,
            journal,
            ..
        } = &mut self.core;
        for running in tournaments.active().filter(|_| journal.store_error().is_none()) {
            let truth = running.presences(lobby, &Default::default());
            let mut known = running.unavailable.iter().zip(&truth);
            assert!(
                known.all(|(known, truth)| known.is_none_or(|it| it == *truth)),
                "{:?} {truth:?}",
                running.unavailable
            );
        }
    }

    fn write(&mut self, works: bool) {
        let Some(mut commit) = self.writing.take().or_else(|| self.core.journal.take_commit()) else {
            return;
        };
        if !works {
            self.core.journal.commit_failed(&mut commit, "the disk is full".into());
            self.writing = Some(commit);
            return;
        }
        for game in &commit.batch.games {
            let earlier = self
                .stored
                .insert(game.id.to_string(), (game.result.label.as_str(), game.result.reason));
            assert_eq!(earlier, None, "a game ended twice");
            assert!(
                self.legs.insert((game.tournament, game.key, game.leg)),
                "a game of a pair counted twice"
            );
            assert!(
                self.legs.contains(&(game.tournament, game.key, 0)),
                "a second game came first"
            );
        }
        self.statuses
            .extend(commit.batch.statuses.iter().map(|(&seq, &(status, _))| (seq, status)));
        self.core.committed(&mut commit);
    }

    /// Has every bot read its outbox, and checks what it finds.
    fn deliver(&mut self) {
        self.bots.retain_mut(|bot| {
            let mut frames = VecDeque::new();
            let open = bot.outbox.collect(&mut frames, Waker::noop());
            for frame in frames {
                let message: Value = match frame {
                    Frame::Text(text) => serde_json::from_str(&text).unwrap(),
                    Frame::Ping(number) => {
                        bot.ping = Some(number);
                        continue;
                    }
                };
                let id = message["game_id"].as_str().unwrap_or_default().to_owned();
                match message["type"].as_str().unwrap() {
                    "game_start" => {
                        assert!(
                            !bot.over.contains(&id) && bot.playing.insert(id.clone()),
                            "started twice"
                        );
                        assert!(bot.playing.len() <= bot.slots, "more games than slots");
                        self.started.insert(id);
                    }
                    "turn" => {
                        assert!(bot.playing.contains(&id), "a turn outside its game");
                        bot.unanswered.push(message);
                    }
                    "game_over" => {
                        assert!(
                            bot.playing.remove(&id) && bot.over.insert(id.clone()),
                            "announced twice"
                        );
                        let announced = message["result"]
                            .as_str()
                            .map(|result| (result, message["reason"].clone()));
                        let stored = self
                            .stored
                            .get(match_id(&id))
                            .map(|&(result, reason)| (result, json!(reason.as_str())));
                        assert_eq!(announced, stored, "the announcement is not what is stored");
                    }
                    _ => {}
                }
            }
            open
        });
    }

    fn random_step(&mut self) {
        let bot = self.rng.below(self.bots.len().max(1));
        let name = NAMES[self.rng.below(NAMES.len())];
        match self.rng.below(100) {
            0..8 if self.bots.len() < 8 => self.connect(name, false),
            8..24 => self.write(true),
            24 => self.write(false),
            25..40 => self.pass(5),
            40 => self.pass(400),
            41 => self.now += Duration::from_secs(3),
            53 => {
                let oldest = self.core.matches.iter().map(|live| live.id).min();
                self.voided.extend(oldest.map(|id| id.to_string()));
                self.core
                    .void_games(self.now, Vec::from_iter(oldest), "A test voided it.");
            }
            _ if self.bots.is_empty() => {}
            42 | 43 => self.core.disconnect(self.bots.swap_remove(bot).id, None),
            44 => self.send(bot, r#"{"type":"leave"}"#.into()),
            45 => self.answer(bot, false),
            46 => self.send(bot, "{".into()),
            47 => {
                let game = self.bots[bot].playing.iter().min().cloned().unwrap_or_default();
                let crashed = self.rng.below(2) == 0;
                self.send(
                    bot,
                    json!({"type": "resign", "game_id": game, "crashed": crashed}).to_string(),
                );
            }
            // Something said before, by this bot or by another.
            48..53 => {
                let speaker = self.rng.below(self.bots.len());
                let echo = self.bots[speaker].sent.last().cloned().unwrap_or_default();
                self.send(bot, echo);
            }
            _ => self.answer(bot, true),
        }
        self.deliver();
    }

    /// Everyone comes back and plays properly, until nothing is left.
    fn play_out(&mut self) {
        for _ in 0..5000 {
            let absent = NAMES
                .into_iter()
                .filter(|&name| self.bots.iter().all(|bot| bot.name != name));
            for name in Vec::from_iter(absent) {
                self.connect(name, true);
            }
            for bot in 0..self.bots.len() {
                self.answer(bot, true);
            }
            self.write(true);
            self.pass(5);
            self.deliver();
            if self.core.tournaments.iter().len() == 0 {
                return;
            }
        }
        panic!("the tournaments never ended");
    }

    fn assert_nothing_is_left(&self) {
        let core = &self.core;
        assert!(core.matches.is_clear() && core.tournaments.is_clear());
        assert_eq!(core.journal.unannounced(), 0);

        assert!(
            core.lobby
                .connections()
                .all(|(_, connection)| connection.seats().len() == 0 && connection.sets == 0)
        );
        assert!(
            self.bots.iter().all(|bot| bot.playing.is_empty()),
            "a game was never announced"
        );
    }
}

fn assert_has_every_fault(reasons: &HashSet<Reason>) {
    let faults = [
        Reason::Timeout,
        Reason::IllegalMove,
        Reason::Resign,
        Reason::Crash,
        Reason::Disconnect,
    ];
    assert!(
        faults.iter().all(|fault| reasons.contains(fault)),
        "the traffic was too tame: {reasons:?}"
    );
}

/// Runs `scenario` for many seeds, and names the one that fails.
fn for_seeds(scenario: impl Fn(u64)) {
    for seed in 0..40 {
        let run = std::panic::AssertUnwindSafe(|| scenario(seed));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed}");
    }
}

#[test]
fn whatever_bots_and_the_store_do_every_game_ends_exactly_once() {
    let reasons = std::sync::Mutex::new(HashSet::new());
    let voids = std::sync::atomic::AtomicUsize::new(0);
    for_seeds(|seed| {
        let mut simulation = Simulation::new(seed);
        for _ in 0..1500 {
            simulation.random_step();
        }
        simulation.play_out();
        simulation.assert_nothing_is_left();
        voids.fetch_add(simulation.voided.len(), std::sync::atomic::Ordering::Relaxed);
        // Six pairings of the round robin, two Swiss rounds of two, and the attempts. A void game was played again.
        assert_eq!(simulation.stored.len(), (6 + 4) * PAIRS * 2 + NAMES.len() * LEVELS);
        assert!(
            simulation
                .started
                .iter()
                .all(|id| simulation.stored.contains_key(id) != simulation.voided.contains(id))
        );
        assert_eq!(
            simulation.statuses,
            HashMap::from([ROUND_ROBIN, SWISS, CONTEST].map(|seq| (seq, Status::Finished)))
        );
        reasons
            .lock()
            .unwrap()
            .extend(simulation.stored.values().map(|&(_, reason)| reason));
    });
    assert!(voids.into_inner() > 40, "too few games were voided");
    assert_has_every_fault(&reasons.into_inner().unwrap());
}

#[test]
fn a_slow_first_round_trip_is_measured_again_although_the_bot_is_never_quiet() {
    let mut simulation = Simulation::new(0);
    simulation.connect("stranger", true);
    let mut play = |round_trip, rounds| {
        for _ in 0..rounds {
            simulation.deliver();
            simulation.pass(round_trip);
            simulation.answer(0, true);
            simulation
                .core
                .receive(simulation.now, simulation.bots[0].id, Inbound::Pong(None));
        }
        bot_status(&simulation.core.lobby, PlayerIndex(0)).round_trip_ms
    };
    assert_eq!(play(80, 5), Some(80.0));
    assert!(play(5, 2100) <= Some(10.0));
}

#[test]
fn a_withdrawal_and_a_cancellation_at_any_moment_leave_no_game_open() {
    for_seeds(|seed| {
        let mut simulation = Simulation::new(seed);
        for _ in 0..simulation.rng.below(300) {
            simulation.random_step();
        }
        simulation
            .core
            .withdraw(simulation.now, ROUND_ROBIN, &["bo".parse().unwrap()], "a test")
            .unwrap();
        for _ in 0..simulation.rng.below(100) {
            simulation.random_step();
        }
        simulation
            .core
            .end_tournament(simulation.now, SWISS, Status::Cancelled, None)
            .unwrap();
        for _ in 0..300 {
            simulation.random_step();
        }
        simulation.play_out();
        simulation.assert_nothing_is_left();
        let complete =
            |&(tournament, key, _): &(TournamentSeq, SetKey, u8)| simulation.legs.contains(&(tournament, key, 1));
        assert!(
            simulation.legs.iter().filter(|leg| leg.0 == ROUND_ROBIN).all(complete),
            "a begun pair was left half played"
        );
        assert_eq!(
            simulation.statuses,
            HashMap::from([
                (ROUND_ROBIN, Status::Finished),
                (SWISS, Status::Cancelled),
                (CONTEST, Status::Finished)
            ])
        );
    });
}

#[test]
fn a_tournament_that_waits_for_an_absent_bot_is_not_looked_at_while_others_play() {
    let requests = [["ada", "bo"], ["ada", "cy"]].map(|bots| json!({"game": "nim", "bots": bots, "pairs": 100}));
    let mut simulation = Simulation::of(0, &Catalogue::default(), requests);
    simulation.connect("ada", true);
    simulation.connect("bo", true);
    simulation.pass(5);
    while simulation.stored.is_empty() {
        simulation.deliver();
        (0..2).for_each(|bot| simulation.answer(bot, true));
        simulation.write(true);
    }
    let due = |core: &mut Core| {
        core.tournaments.mark_changed_due(&mut core.lobby);
        Vec::from_iter(core.tournaments.take_due().iter().map(|waiter| waiter.tournament))
    };
    assert_eq!(due(&mut simulation.core), [TournamentSeq(1)]);
    simulation.connect("cy", true);
    assert_eq!(due(&mut simulation.core), [TournamentSeq(2)]);
}

#[test]
fn tournaments_that_need_the_same_bots_take_turns() {
    let request = json!({"game": "nim", "bots": ["ada", "bo"], "pairs": 100, "clock": "100s"});
    let mut simulation = Simulation::of(0, &Catalogue::default(), vec![request; 5]);
    simulation.connect("ada", true);
    simulation.connect("bo", true);
    while simulation.stored.len() < 200 {
        simulation.pass(5);
        simulation.deliver();
        (0..2).for_each(|bot| simulation.answer(bot, true));
        simulation.write(true);
    }
    for seq in (1..=5).map(TournamentSeq) {
        let games = simulation.legs.iter().filter(|leg| leg.0 == seq).count();
        assert!((30..=50).contains(&games), "{seq:?} has played {games}");
    }
}
