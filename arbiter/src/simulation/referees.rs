//! The simulation with a referee that is slow, crashes and lies.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use fairply_competition::Status;
use fairply_games::Rng;
use fairply_match::{Answer, Catalogue, Referee, RefereeFault, RefereeLink, RefereeProgram, read_referee_hello};
use fairply_protocol::{Reason, RefereeHello};
use serde_json::{Value, json};

use super::{NAMES, Simulation, assert_has_every_fault, for_seeds};
use crate::referees::{RefereeId, RefereeProcess};

const ROUNDS: usize = 4;
const MAX_PROCESSES: usize = 3;

/// The games of one process. All seats name a number at once, and then one of them alone, and so on in turn.
#[derive(Debug, Default)]
struct Sums {
    /// By game, the sums of its seats and the rounds played.
    games: HashMap<String, (Vec<i64>, usize)>,
}

impl Sums {
    fn answer(&mut self, message: &str) -> Option<Value> {
        let message: Value = serde_json::from_str(message).unwrap();
        let id = message["game_id"].as_str().unwrap();
        match message["type"].as_str().unwrap() {
            "stop" => return self.games.remove(id).and(None),
            "start" => {
                let seats = message["seats"].as_u64().unwrap() as usize;
                self.games.insert(id.to_owned(), (vec![0; seats], 0));
            }
            _ => {}
        }
        let Some((sums, round)) = self.games.get_mut(id) else {
            return Some(json!({"type": "error", "game_id": id, "message": "no such game"}));
        };
        if let Some(moves) = message["moves"].as_array() {
            for one in moves {
                sums[one["seat"].as_u64().unwrap() as usize] += one["move"].as_str().unwrap().len() as i64;
            }
            *round += 1;
        }
        if *round == ROUNDS {
            let (scores, _) = self.games.remove(id)?;
            return Some(json!({"type": "over", "game_id": id, "scores": scores}));
        }
        let asked = (0..sums.len()).filter(|seat| *round % 2 == 0 || *seat == *round % sums.len());
        let turn = |seat| json!({"seat": seat, "state": sums, "legal": ["i", "ii", "iii"]});
        Some(json!({"type": "ask", "game_id": id, "turns": Vec::from_iter(asked.map(turn)), "frame": {"text": "x"}}))
    }
}

/// The referee as it is tried when a tournament is created. There it works.
#[derive(Debug, Default)]
struct WorkingReferee {
    rules: Sums,
    answers: VecDeque<String>,
}

impl RefereeProgram for WorkingReferee {
    fn launch(&self) -> Result<Box<dyn RefereeLink>, RefereeFault> {
        Ok(Box::new(Self::default()))
    }
}

impl RefereeLink for WorkingReferee {
    fn send(&mut self, message: String) {
        self.answers
            .extend(self.rules.answer(&message).map(|answer| answer.to_string()));
    }

    fn begin_wait(&mut self) {}

    fn receive(&mut self) -> Result<String, RefereeFault> {
        Ok(self.answers.pop_front().unwrap())
    }

    fn log(&mut self) -> String {
        String::new()
    }
}

/// What the arbiter has sent a process. The arbiter has let go of the process once only one reference is left.
#[derive(Debug, Clone, Default)]
struct Inbox(Arc<Mutex<VecDeque<String>>>);

impl RefereeProcess for Inbox {
    fn send(&self, message: String) {
        self.0.lock().unwrap().push_back(message);
    }

    fn log(&self) -> String {
        "its log".into()
    }
}

struct SimulatedProcess {
    id: RefereeId,
    inbox: Inbox,
    rules: Sums,
    is_hung: bool,
}

struct RefereeSimulation {
    base: Simulation,
    hello: RefereeHello,
    processes: Vec<SimulatedProcess>,
    /// How many in 1,000 of its answers go wrong.
    fault_rate: usize,
    /// The answers that it has got wrong.
    faults: usize,
}

impl RefereeSimulation {
    fn new(seed: u64, fault_rate: usize) -> Self {
        let hello = json!({
            "type": "hello", "protocol": 1, "role": "referee", "name": "sums", "seats": [2, 1, 3, 4], "chance": true,
            "rank_by": if seed.is_multiple_of(2) { "score" } else { "place" }, "worst_score": 0, "slots": 1 + seed % 3,
        });
        let hello = read_referee_hello(&hello.to_string()).unwrap();
        let mut games = Catalogue::default();
        let program = Box::new(WorkingReferee::default());
        games
            .install(Referee {
                hello: hello.clone(),
                program,
            })
            .unwrap();
        let requests = [
            json!({"game": "sums", "pairs": 2, "opening_plies": 2, "clock": "150ms"}),
            json!({"game": "sums:seats=1", "count": 2, "clock": "150ms"}),
            json!({"game": "sums:seats=3", "pairs": 2, "bots": ["ada", "bo"], "clock": "150ms"}),
            json!({"game": "sums:seats=4", "pairs": 2, "clock": "150ms"}),
        ];
        let mut base = Simulation::of(seed, &games, requests);
        base.core.settings.limits.referee_timeout = Duration::from_millis(500);
        Self {
            base,
            hello,
            processes: Vec::new(),
            fault_rate,
            faults: 0,
        }
    }

    /// The games of the four tournaments, if they all finish.
    const GAMES: usize = 6 * 2 * 2 + 4 * 2 + 2 * 6 + 2 * 4;

    /// What a launcher does: it ends the processes that are let go, and starts one if more are wanted.
    fn supervise(&mut self) {
        self.processes.retain(|process| Arc::strong_count(&process.inbox.0) > 1);
        let referees = &mut self.base.core.matches.referees;
        if self.processes.len() < referees.processes_wanted(&self.hello).min(MAX_PROCESSES) {
            let inbox = Inbox::default();
            self.processes.push(SimulatedProcess {
                id: referees.attach(&self.hello, Box::new(inbox.clone())),
                inbox,
                rules: Sums::default(),
                is_hung: false,
            });
        }
    }

    /// Has each process read one message, or none.
    fn work(&mut self) {
        self.supervise();
        for index in 0..self.processes.len() {
            let process = &mut self.processes[index];
            let message = process.inbox.0.lock().unwrap().pop_front();
            let Some(answer) = message.and_then(|message| process.rules.answer(&message)) else {
                continue;
            };
            let id = process.id;
            if process.is_hung {
                continue;
            }
            if self.base.rng.below(1000) >= self.fault_rate {
                self.say(id, &answer);
            } else {
                self.go_wrong(index, answer);
            }
        }
    }

    fn go_wrong(&mut self, index: usize, mut answer: Value) {
        self.faults += 1;
        let id = self.processes[index].id;
        let game_id = answer["game_id"].clone();
        match self.base.rng.below(10) {
            0 => self.processes[index].is_hung = true,
            1 => {
                let failure = self
                    .base
                    .core
                    .matches
                    .referees
                    .detach(id, RefereeFault("it crashed".into()));
                self.base.core.on_referee_failure(self.base.now, failure);
            }
            // Far longer than a bot may take, and yet within the referee's limit.
            2 => {
                self.flawless_pause(400);
                self.say(id, &answer);
            }
            3 => self.say(id, &json!({"type": "error", "game_id": game_id, "message": "oops"})),
            4 => {
                let seat = self.base.rng.below(20);
                self.say(
                    id,
                    &json!({"type": "illegal", "game_id": game_id, "seat": seat, "detail": "no"}),
                );
            }
            5 => {
                self.say(id, &answer);
                self.say(id, &answer);
            }
            _ => {
                corrupt(&mut answer, &mut self.base.rng);
                self.say(id, &answer);
            }
        }
    }

    fn say(&mut self, id: RefereeId, answer: &Value) {
        if let Some(answer) = Answer::read(answer.to_string()) {
            self.base.core.on_referee_answer(self.base.now, id, answer);
        }
    }

    /// Time passes, in which every bot answers each turn at once with a legal move.
    fn flawless_pause(&mut self, millis: u64) {
        let base = &mut self.base;
        for _ in 0..millis.div_ceil(5) {
            base.deliver();
            for bot in 0..base.bots.len() {
                for _ in 0..=base.bots[bot].unanswered.len() {
                    base.answer(bot, true);
                }
            }
            base.write(true);
            base.pass(5);
        }
    }

    /// Every bot connects twice and plays properly, until nothing is left.
    fn play_out(&mut self) {
        for _ in 0..20_000 {
            for name in NAMES {
                if self.base.bots.iter().filter(|bot| bot.name == name).count() < 2 {
                    self.base.connect(name, true);
                }
            }
            self.work();
            self.flawless_pause(5);
            if self.base.core.tournaments.iter().len() == 0 {
                self.base.deliver();
                return self.base.assert_nothing_is_left();
            }
        }
        panic!("the tournaments never ended");
    }
}

/// Replaces or removes one part of `value`, at any depth.
fn corrupt(value: &mut Value, rng: &mut Rng) {
    let part = match value {
        Value::Array(items) if !items.is_empty() && rng.below(5) > 0 => {
            let index = rng.below(items.len());
            if rng.below(4) == 0 {
                return drop(items.remove(index));
            }
            &mut items[index]
        }
        Value::Object(members) if !members.is_empty() => {
            let key = members.keys().nth(rng.below(members.len())).cloned().unwrap();
            if rng.below(5) == 0 {
                return drop(members.remove(&key));
            }
            &mut members[&key]
        }
        _ => {
            let others = json!([
                null,
                -1,
                0,
                1,
                3,
                16,
                255,
                70_000,
                1e300,
                0.5,
                "",
                "a b",
                "a\nb",
                "NaN",
                "over",
                [],
                {},
                [[]]
            ]);
            let others = others.as_array().unwrap();
            return *value = others[rng.below(others.len())].clone();
        }
    };
    corrupt(part, rng);
}

#[test]
fn whatever_a_referee_does_no_bot_is_blamed_and_every_game_counts_once() {
    let statuses = Mutex::new(HashSet::new());
    for_seeds(|seed| {
        let mut simulation = RefereeSimulation::new(seed, [20, 60, 300][seed as usize % 3]);
        simulation.play_out();
        let Simulation {
            stored,
            statuses: ended,
            ..
        } = &simulation.base;
        assert!(simulation.faults > 0, "the referee was too tame");
        assert!(
            stored.values().all(|&(_, reason)| reason == Reason::Normal),
            "{stored:?}"
        );
        let all_finished = ended.values().all(|&status| status == Status::Finished);
        assert_eq!(stored.len() == RefereeSimulation::GAMES, all_finished);
        statuses.lock().unwrap().insert(all_finished);
    });
    assert_eq!(
        statuses.into_inner().unwrap().len(),
        2,
        "some seeds should fail a tournament, and some none"
    );
}

#[test]
fn whatever_bots_do_in_a_referees_games_every_one_ends_exactly_once() {
    let reasons = Mutex::new(HashSet::new());
    for_seeds(|seed| {
        let mut simulation = RefereeSimulation::new(seed, 0);
        for _ in 0..1500 {
            simulation.base.random_step();
            simulation.work();
        }
        simulation.play_out();
        assert_eq!(simulation.base.stored.len(), RefereeSimulation::GAMES);
        reasons
            .lock()
            .unwrap()
            .extend(simulation.base.stored.values().map(|&(_, reason)| reason));
    });
    assert_has_every_fault(&reasons.into_inner().unwrap());
}
