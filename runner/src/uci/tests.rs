use fairply_games::Rng;
use fairply_protocol::FromBot;
use serde_json::{Value, json};

use super::UciDialect;
use crate::engine::EngineSettings;

const DECLARATION: &str = "Banner 1.0 by someone

id name Test Engine 2 
option name Hash type spin default 16 min 1 max 1024
option name Threads type spin default 2 min 1 max 8
option name Clear Hash type button
option name Play type of game type combo default Solid var Solid var Very Risky
option name UCI_Chess960 type check default false
option name Debug Log File type string default
uciok";

struct Engine(UciDialect);

impl Engine {
    fn declared(settings: Value) -> Result<Self, String> {
        let mut engine = Self(UciDialect::new(serde_json::from_value(settings).unwrap()));
        assert_eq!(engine.heard(), "uci");
        for line in DECLARATION.lines() {
            assert_eq!(engine.0.on_line(line)?, None);
        }
        Ok(engine)
    }

    /// In a game that starts with these changes to a plain `game_start`.
    fn playing(settings: Value, changes: Value) -> Self {
        let mut engine = Self::declared(settings).unwrap();
        engine.says("readyok");
        engine.heard();
        engine.start(changes);
        engine
    }

    fn start(&mut self, changes: Value) {
        let start = json!({"type": "game_start", "game_id": "g", "game": "chess", "seat": 0, "opponent": "x",
            "clock": {"move_ms": 150}, "moves": [], "seed": 1});
        self.tell(start, changes);
    }

    fn turn(&mut self, changes: Value) {
        let turn = json!({"type": "turn", "ply": 0, "time_ms": 150, "opponent_time_ms": 150, "new_moves": []});
        self.tell(turn, changes);
    }

    fn tell(&mut self, mut message: Value, changes: Value) {
        message
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        self.0.on_message(&message.to_string());
    }

    fn heard(&mut self) -> String {
        Vec::from_iter(self.0.take_commands()).join("\n")
    }

    /// The message that the last of `lines` stands for.
    fn says(&mut self, lines: &str) -> Value {
        let messages = Vec::from_iter(lines.lines().map(|line| self.0.on_line(line).unwrap()));
        messages
            .last()
            .unwrap()
            .as_ref()
            .map_or(Value::Null, |text| text.parse().unwrap())
    }
}

#[test]
fn options_are_set_under_their_declared_names_before_the_hello() {
    let options = json!([
        ["hash", "32"],
        ["Clear Hash", "true"],
        ["play type of game", "very risky"],
        ["threads", "1"]
    ]);
    let mut engine = Engine::declared(json!({"options": options})).unwrap();
    assert_eq!(
        engine.heard(),
        "setoption name Threads value 1\nsetoption name Hash value 32\nsetoption name Clear Hash\n\
         setoption name Play type of game value Very Risky\nisready"
    );
    assert_eq!(engine.says("readyok \r")["name"], "Test Engine 2");
    assert_eq!(engine.0.take_warning(), None);
    assert!(
        Engine::declared(json!({}))
            .unwrap()
            .0
            .take_warning()
            .unwrap()
            .contains("2 threads")
    );
}

#[test]
fn chess960_is_switched_off_for_plain_chess_even_if_the_user_set_it() {
    let mut engine = Engine::playing(json!({"options": [["uci_chess960", "True"]]}), json!({}));
    assert_eq!(
        engine.heard(),
        "setoption name UCI_Chess960 value false\nucinewgame\nisready"
    );
}

#[test]
fn a_game_in_which_nothing_would_end_a_search_is_resigned_with_a_warning() {
    let no_clock = || json!({"clock": fairply_protocol::Clock::UNLIMITED});
    let mut engine = Engine::playing(json!({}), no_clock());
    assert_eq!(engine.says("readyok")["type"], "resign");
    assert!(engine.0.take_warning().unwrap().contains("give it a depth="));
    assert_eq!(
        Engine::playing(json!({"depth": 1}), no_clock()).says("readyok")["type"],
        "ready"
    );
}

#[test]
fn a_wrong_option_is_refused_with_the_nearest() {
    for (name, value, remedy) in [
        ("Hsah", "1", "is `Hash`"),
        ("Hash", "2000", "1024 is the nearest"),
        ("Hash", "1.5", "a whole number from 1 to 1024"),
        ("UCI_Chess960", "yes", "true or false"),
        ("Play type of game", "Soild", "`Solid` is the nearest"),
        ("Debug Log File", "a\nquit", "one line"),
    ] {
        let why = Engine::declared(json!({"options": [[name, value]]})).err().unwrap();
        assert!(why.contains(remedy), "{why}");
    }
}

#[test]
fn a_game_is_readied_off_the_clock_and_each_side_gets_its_own_time() {
    let clocks = json!([{"initial_ms": 9000, "increment_ms": 90}, {"initial_ms": 500, "increment_ms": 5, "moves": 40}]);
    let fen = "4k3/8/8/8/8/8/8/4K2R w K - 0 1";
    let start = json!({"game": "chess:variant=960", "seat": 1, "clock": clocks[1], "clocks": clocks, "start": fen,
        "moves": ["e1h1"], "options": {"Hash": 3, "Debug Log File": "owned"}});
    let mut engine = Engine::playing(json!({"tuned": [["Hash", [1, 9]]]}), start);
    assert_eq!(
        engine.heard(),
        "setoption name UCI_Chess960 value true\nsetoption name Hash value 3\nucinewgame\nisready"
    );
    assert_eq!(engine.says("readyok"), json!({"type": "ready", "game_id": "g"}));
    let new_moves = json!([{"seat": 1, "move": "e8d8"}, {"seat": 0, "move": "g1g2\nquit"}]);
    engine.turn(json!({"time_ms": 0, "opponent_time_ms": 8000, "moves_to_go": 39, "new_moves": new_moves}));
    assert_eq!(
        engine.heard(),
        format!("position fen {fen} moves e1h1 e8d8 g1g2quit\ngo wtime 8000 btime 1 winc 90 binc 5 movestogo 39")
    );
}

#[test]
fn a_limit_for_hangs_is_not_passed_on() {
    for (settings, move_ms, go) in [
        (json!({}), 60_000, "go movetime 60000"),
        (json!({"depth": 3}), 60_000, "go depth 3"),
        (json!({"nodes": 9}), 150, "go movetime 150 nodes 9"),
    ] {
        let mut engine = Engine::playing(settings, json!({"clock": {"move_ms": move_ms}}));
        engine.heard();
        engine.turn(json!({"time_ms": move_ms}));
        assert_eq!(engine.heard(), format!("position startpos\n{go}"));
    }
}

#[test]
fn the_info_is_the_last_exact_score_of_the_first_line() {
    let mut engine = Engine::playing(json!({}), json!({}));
    engine.turn(json!({}));
    let reply = engine.says(
        "info depth 4 multipv 1 score cp 31 nodes 100 pv e2e4 e7e5 time 3
         info depth 4 multipv 2 score cp 5 nodes 120 pv d2d4
         info depth 5 score cp 90 lowerbound nodes 200 pv g1f3
         info string score cp 7 nodes 1
         info depth 6 currmove a2a3
         bestmove e2e4 ponder e7e5 ",
    );
    assert_eq!(
        reply["info"],
        json!({"depth": 4, "score": 31, "nodes": 200, "pv": "e2e4 e7e5"})
    );
    engine.turn(json!({"ply": 2}));
    let reply = engine.says("info depth 9 score cp 1\ninfo score mate -2\nbestmove (none)");
    assert_eq!(
        reply,
        json!({"type": "move", "game_id": "g", "ply": 2, "move": "(none)", "info": {"depth": 9, "mate": -2}})
    );
    assert_eq!(engine.says("bestmove a1a1"), Value::Null);
}

#[test]
fn the_answer_to_a_game_that_is_over_is_never_played_in_the_next() {
    let mut engine = Engine::playing(json!({}), json!({}));
    engine.says("readyok");
    engine.turn(json!({}));
    engine.heard();
    engine.start(json!({"game_id": "next"}));
    engine.turn(json!({}));
    assert_eq!(engine.heard(), "stop");
    assert_eq!(engine.says("info depth 30 score cp 5\nbestmove e2e4"), Value::Null);
    assert_eq!(
        engine.heard(),
        "ucinewgame\nisready\nposition startpos\ngo movetime 150"
    );
    assert_eq!(
        engine.says("readyok\nbestmove d2d4"),
        json!({"type": "move", "game_id": "next", "ply": 0, "move": "d2d4"})
    );
}

#[test]
fn an_engine_that_ignores_its_nodes_is_stopped_with_a_warning() {
    let mut engine = Engine::playing(json!({"nodes": 100, "options": [["Threads", "1"]]}), json!({}));
    engine.turn(json!({}));
    engine.heard();
    engine.says("info nodes 2048");
    assert_eq!((engine.heard(), engine.0.take_warning()), (String::new(), None));
    engine.says("info nodes 50000\ninfo nodes 60000");
    assert_eq!(engine.heard(), "stop");
    assert!(engine.0.take_warning().unwrap().contains("ignores `go nodes 100`"));
}

#[test]
fn an_engine_that_always_stops_far_short_of_its_nodes_gets_one_warning() {
    let mut engine = Engine::playing(json!({"nodes": 4000, "options": [["Threads", "1"]]}), json!({}));
    let warned_at = (1..20).filter(|&search| {
        let depth = if search == 3 { 2 } else { 1 };
        engine.turn(json!({}));
        engine.says(&format!("info depth {depth} score cp 83 nodes 6\nbestmove g1f3"));
        engine.0.take_warning().is_some()
    });
    assert_eq!(Vec::from_iter(warned_at), [11]);
}

/// `FAIRPLY_FUZZ_ROUNDS` makes it a fuzzing run.
#[test]
fn any_lines_give_well_formed_messages_and_at_most_one_move_for_a_turn() {
    let words: Vec<_> = "option name type spin combo check button string default min max var id uciok readyok info \
        depth score cp mate nodes multipv pv lowerbound bestmove e2e4 a7a8q (none) Hash Threads 0 1 -5 NaN inf 1e999 \
        99999999999999999999 é \" \\ \u{1b} \u{0}"
        .split(' ')
        .collect();
    let rounds = std::env::var("FAIRPLY_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut rng = Rng::new(seed);
        let mut engine = Engine(UciDialect::new(EngineSettings {
            options: vec![("Hash".into(), words[rng.below(words.len())].into()); rng.below(2)],
            nodes: Some(rng.next_u64() >> rng.below(64)),
            ..EngineSettings::uci()
        }));
        let mut is_asked = false;
        for _ in 0..100 {
            match rng.below(20) {
                0 => engine.start(json!({})),
                1 | 2 => {
                    engine.turn(json!({}));
                    is_asked = true;
                }
                _ => {}
            }
            let starts = [
                "option name Hash type",
                "id name",
                "info",
                "info",
                "bestmove",
                "readyok",
                "uciok",
                "",
            ];
            let mut line = vec![starts[rng.below(starts.len())]];
            line.extend((0..rng.below(12)).map(|_| words[rng.below(words.len())]));
            if let Ok(Some(message)) = engine.0.on_line(&line.join(" ")) {
                let message = FromBot::parse(&message).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
                if matches!(message, FromBot::Move(_)) {
                    assert!(std::mem::take(&mut is_asked), "seed {seed}: {line:?}");
                }
            }
        }
    }
}
