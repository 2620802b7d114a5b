//! A match whose referee is played by the test.

use fairply_protocol::Reason;
use serde_json::{Value, json};

use super::{ADA, BO, CY, WAIT, ask, at, ending, ms, places, play, setup, turn};
use crate::{
    Answer, Catalogue, Deal, GameType, LengthLimits, Match, Next, RandomOpening, Referee, RefereeFault, RefereeLink,
    RefereeProgram, ResultLabel, SeatId, Setup, Silence, read_referee_hello,
};

#[derive(Debug)]
struct NeverLaunched;

impl RefereeProgram for NeverLaunched {
    fn launch(&self) -> Result<Box<dyn RefereeLink>, RefereeFault> {
        Err(RefereeFault("the test answers for it".into()))
    }
}

fn hello_line(fields: &Value) -> String {
    let mut hello = json!({"type": "hello", "protocol": 1, "role": "referee", "name": "own"});
    for (key, value) in fields.as_object().unwrap() {
        hello[key] = value.clone();
    }
    hello.to_string()
}

fn game_type(hello: &Value, spec: &str) -> Result<GameType, String> {
    let mut games = Catalogue::default();
    let hello = read_referee_hello(&hello_line(hello)).unwrap();
    games
        .install(Referee {
            hello,
            program: Box::new(NeverLaunched),
        })
        .unwrap();
    games.parse(spec).map_err(|error| error.to_string())
}

fn new_match(hello: &Value, spec: &str, change: impl FnOnce(&mut Setup)) -> Match {
    let game = game_type(hello, spec).unwrap();
    let mut setup = Setup {
        limits: LengthLimits::default(),
        ..setup(&vec!["1s+0"; game.seats()])
    };
    change(&mut setup);
    game.new_match(setup).unwrap()
}

fn request(game: &mut Match) -> Value {
    serde_json::from_str(&game.take_request().expect("the referee is asked")).unwrap()
}

fn try_answer(game: &mut Match, now: u64, mut answer: Value) -> Result<Next, RefereeFault> {
    game.take_request();
    answer["game_id"] = json!("id");
    game.on_answer(at(now), Answer::read(answer.to_string()).unwrap())
}

#[track_caller]
fn answer(game: &mut Match, now: u64, answer: Value) -> Next {
    try_answer(game, now, answer).unwrap()
}

fn asking(seats: &[u8]) -> Value {
    let turn = |seat| json!({"seat": seat, "state": {"for": seat}, "legal": ["up", "Ab", "aB"]});
    json!({"type": "ask", "turns": Vec::from_iter(seats.iter().map(turn))})
}

/// A started match, in which the referee has made its `first` answer.
fn started(hello: &Value, first: Value) -> Match {
    let mut game = new_match(hello, "own", |_| {});
    assert_eq!(answer(&mut game, 0, first), WAIT);
    assert_eq!(game.start(at(0)), Next::Ask(game.waiting()));
    game
}

fn scores(game: &Match) -> Vec<f64> {
    game.result().unwrap().seats.iter().map(|seat| seat.score).collect()
}

fn game_over(game: &Match, seat: SeatId) -> Value {
    serde_json::from_str(&game.over_message(&game.result().unwrap(), seat)).unwrap()
}

#[test]
fn a_wrong_hello_is_quoted_and_its_field_is_named() {
    for (fields, named) in [
        (json!({"role": "bot"}), "`role`"),
        (json!({"protocol": 2}), "`protocol`"),
        (json!({"name": "Nim"}), "built-in"),
        (json!({"name": "my game"}), "`name`"),
        (json!({"version": 2}), "version: invalid type"),
        (json!({"seats": 4}), "seats: invalid type"),
        (json!({"seats": []}), "`seats`"),
        (json!({"seats": [2, 17]}), "`seats`"),
        (json!({"rank_by": "points"}), "rank_by: unknown variant"),
        (json!({"rank_by": "score"}), "`worst_score`"),
        (json!({"options": {"size": [1]}}), "`options.size`"),
        (json!({"options": {"seats": 2}}), "`options.seats`"),
        (json!({"slots": 0}), "`slots`"),
    ] {
        let line = hello_line(&fields);
        let error = read_referee_hello(&line).unwrap_err().0;
        assert!(error.contains(named) && error.contains(&line), "{error}");
    }
}

#[test]
fn a_spec_is_made_canonical_and_the_referee_gets_every_option() {
    let hello = json!({"seats": [4, 2], "options": {"size": 11, "rate": 0.5, "Wrap": false, "map": "plain"}});
    let key = |spec| game_type(&hello, spec).map(|game| game.to_string());
    assert_eq!(key(" OWN:seats=4,size=11.0,max_plies=10000,map=plain").unwrap(), "own");
    let spec = "own:WRAP=True,size=07,map=Hills,rate=2,seats=2";
    assert_eq!(key(spec).unwrap(), "own:map=Hills,rate=2.0,seats=2,size=7,wrap=true");
    for (spec, remedy) in [
        ("own:seats=3", "one of: 4, 2"),
        ("own:size=big", "a number"),
        ("own:size=inf", "a number"),
        ("own:map=a\"b", "without commas, quotes"),
        ("own:sise=3", "map, max_plies, rate, seats, size, wrap"),
        ("owm", "sokoban, own"),
    ] {
        assert!(key(spec).unwrap_err().contains(remedy), "{:?}", key(spec));
    }

    let mut game = new_match(&hello, spec, |setup| setup.deal = Deal { seed: 81, secret: 4407 });
    let options = json!({"size": 7, "rate": 2.0, "Wrap": true, "map": "Hills"});
    assert_eq!(
        request(&mut game),
        json!({"type": "start", "game_id": "id", "seats": 2, "options": options, "seed": 81, "secret": 4407})
    );
}

#[test]
fn a_wrong_answer_is_quoted_and_its_field_is_named() {
    let one_turn = |turn| json!({"type": "ask", "turns": [turn]});
    for (wrong, named) in [
        (
            json!({"type": "over", "scores": [1]}),
            "`scores` has a length of 1, not 2",
        ),
        (json!({"type": "over", "scores": [1, "NaN"]}), "scores[1]: invalid type"),
        (json!({"type": "over", "scores": [1, 1e300]}), "`scores[1]`"),
        (json!({"type": "over", "scores": [1, 0], "states": [1]}), "`states`"),
        (json!({"type": "ask", "turns": []}), "`turns` is empty"),
        (asking(&[0, 2]), "`turns[1].seat` is 2"),
        (asking(&[200]), "`turns[0].seat` is 200"),
        (asking(&[1, 1]), "`turns[1].seat` is 1 again"),
        (one_turn(json!({"seat": 0, "legal": ["a"]})), "missing field `state`"),
        (one_turn(json!({"seat": 0, "state": 0})), "`turns[0].legal` is missing"),
        (
            one_turn(json!({"seat": 0, "state": 0, "legal": []})),
            "`turns[0].legal` is empty",
        ),
        (
            one_turn(json!({"seat": 0, "state": 0, "legal": ["a b"]})),
            "`turns[0].legal` has `a b`",
        ),
        (
            one_turn(json!({"seat": 0, "state": 0, "legal": [1]})),
            "turns[0].legal[0]: invalid type",
        ),
        (
            json!({"type": "illegal", "seat": 0, "detail": "but it was listed"}),
            "`seat` is 0",
        ),
        (json!({"type": "illegal", "seat": 99}), "`seat` is 99"),
    ] {
        let mut game = started(&json!({}), asking(&[0]));
        assert_eq!(play(&mut game, 1, ADA, "up"), WAIT);
        let error = try_answer(&mut game, 2, wrong).unwrap_err().0;
        assert!(error.contains(named) && error.contains("It sent: {\"type\""), "{error}");
        assert_eq!((game.fault(ADA), game.result()), (None, None));
    }
}

#[test]
fn the_referees_time_is_on_no_clock() {
    let mut game = started(&json!({}), asking(&[0]));
    assert_eq!(play(&mut game, 100, ADA, "up"), WAIT);
    assert_eq!(game.on_deadline(at(9000), |_| Some(Silence::Connected)), WAIT);
    assert_eq!(answer(&mut game, 9000, asking(&[1, 0])), ask([ADA, BO]));
    assert_eq!(game.public_view(at(9000), false).time_left, [ms(900), ms(1000)]);
}

#[test]
fn a_move_is_matched_exactly_or_else_by_case_if_that_leaves_one() {
    for (sent, played) in [("aB", Some("aB")), (" UP", Some("up")), ("AB", None), ("down", None)] {
        let mut game = started(&json!({}), asking(&[0]));
        let _ = play(&mut game, 1, ADA, sent);
        match played {
            Some(text) => assert_eq!(request(&mut game)["moves"], json!([{"seat": 0, "move": text}])),
            None => {
                assert_eq!(ending(&game), (ResultLabel::SecondWins, Reason::IllegalMove));
                assert_eq!(
                    game.rules().stop_message().unwrap(),
                    r#"{"type":"stop","game_id":"id"}"#
                );
            }
        }
    }
}

#[test]
fn each_seat_is_told_every_ply_once() {
    let new_moves = |game: &Match, seat| json!(turn(game, 0, seat).new_moves);
    let mut game = started(&json!({"seats": [3]}), asking(&[0, 2]));
    assert_eq!(
        [(CY, "Ab"), (ADA, "up")].map(|(seat, text)| play(&mut game, 0, seat, text)),
        [WAIT; 2]
    );
    assert_eq!(answer(&mut game, 0, asking(&[2])), ask([CY]));
    let first_step = [json!({"seat": 0, "move": "up"}), json!({"seat": 2, "move": "Ab"})];
    assert_eq!(new_moves(&game, CY), json!(first_step));
    assert_eq!(play(&mut game, 0, CY, "aB"), WAIT);
    assert_eq!(answer(&mut game, 0, asking(&[1, 2])), ask([BO, CY]));
    let second_step = json!({"seat": 2, "move": "aB"});
    assert_eq!(new_moves(&game, CY), json!([second_step]));
    assert_eq!(new_moves(&game, BO), json!([first_step[0], first_step[1], second_step]));
    assert!(game.start_message(BO).contains(r#""moves":["up","Ab","aB"]"#));
    assert_eq!(new_moves(&game, BO), json!([]));
}

#[test]
fn a_hidden_game_tells_no_seat_and_no_spectator_a_move() {
    let mut first = asking(&[0]);
    first["frame"] = json!({"text": "the cards"});
    let mut game = started(&json!({"hidden": true}), first);
    assert_eq!(play(&mut game, 0, ADA, "up"), WAIT);
    assert_eq!(answer(&mut game, 0, asking(&[1])), ask([BO]));
    let seen = format!("{} {}", game.turn_message(at(0), BO), game.start_message(BO));
    assert!(
        seen.contains(r#""last_move":null"#) && seen.contains(r#""new_moves":[]"#),
        "{seen}"
    );
    assert!(
        seen.contains(r#""moves":[]"#) && seen.contains(r#""state":{"for":1}"#),
        "{seen}"
    );
    let view = game.public_view(at(0), false);
    assert!(view.moves.is_empty() && view.frame.is_none() && view.to_move.is_empty());

    assert_eq!(play(&mut game, 0, BO, "my-ace"), Next::Over);
    assert!(game_over(&game, BO)["detail"].as_str().unwrap().contains("my-ace"));
    let other = game_over(&game, ADA);
    assert_eq!(
        (&other["detail"], &other["last_move"]),
        (&json!("bo forfeited."), &Value::Null)
    );
}

#[test]
fn a_game_ranked_by_score_goes_on_after_a_forfeit_which_gets_the_worst_score() {
    let mut game = started(&json!({"rank_by": "score", "worst_score": -2}), asking(&[0]));
    assert_eq!(game.on_resign(at(1), ADA, true), WAIT);
    assert_eq!(
        request(&mut game)["moves"],
        json!([{"seat": 0, "move": "up", "fault": "crash"}])
    );
    let mut both = asking(&[0, 1]);
    both["turns"][0]["default"] = json!("fold");
    assert_eq!(answer(&mut game, 2, both), ask([BO]));
    assert_eq!(play(&mut game, 3, BO, "Ab"), WAIT);
    assert_eq!(
        request(&mut game)["moves"],
        json!([{"seat": 0, "move": "fold", "fault": "crash"}, {"seat": 1, "move": "Ab"}])
    );
    let over = json!({"type": "over", "scores": [5, -5], "states": ["for ada", "for bo"]});
    assert_eq!(answer(&mut game, 4, over), Next::Over);
    assert_eq!(
        (ending(&game), scores(&game)),
        ((ResultLabel::SecondWins, Reason::Crash), vec![-2.0, -5.0])
    );
    let told = game_over(&game, BO);
    assert_eq!((&told["state"], &told["places"]), (&json!("for bo"), &json!([2, 1])));
    assert_eq!(
        (&told["faults"], game.rules().stop_message()),
        (&json!(["crash", null]), None)
    );
}

#[test]
fn free_text_that_is_refused_is_sent_again_as_a_fault() {
    let turns = Vec::from_iter((0..3).map(|seat| json!({"seat": seat, "state": null})));
    let mut game = started(
        &json!({"seats": [3], "lists_moves": false}),
        json!({"type": "ask", "turns": turns}),
    );
    assert_eq!(turn(&game, 0, ADA).legal, None);
    for (seat, text) in [(ADA, "go north"), (BO, "fly"), (CY, " wait ")] {
        assert_eq!(play(&mut game, 1, seat, text), WAIT);
    }
    let refusal = json!({"type": "illegal", "seat": 1, "detail": "no wings"});
    assert_eq!(answer(&mut game, 2, refusal.clone()), WAIT);
    assert_eq!(
        request(&mut game)["moves"],
        json!([
            {"seat": 0, "move": "go north"}, {"seat": 1, "move": "", "fault": "illegal_move"}, {"seat": 2, "move": " wait "},
        ])
    );
    // A referee that refuses the default too cannot go on, and the seats that are left tie.
    assert_eq!(answer(&mut game, 3, refusal), Next::Over);
    assert_eq!(places(&game), [1, 3, 1]);
    assert!(game.result().unwrap().detail.contains("`fly`: no wings"));
}

#[test]
fn a_move_of_two_lines_is_illegal() {
    let first = json!({"type": "ask", "turns": [{"seat": 0, "state": null}]});
    let mut game = started(&json!({"lists_moves": false}), first);
    assert_eq!(play(&mut game, 1, ADA, "one\ntwo"), Next::Over);
    assert_eq!(game.fault(ADA), Some(Reason::IllegalMove));
}

#[test]
fn two_seats_that_fail_in_one_simultaneous_step_draw_whichever_is_first() {
    let mut game = started(&json!({}), asking(&[0, 1]));
    assert_eq!(play(&mut game, 1, ADA, "nonsense"), WAIT);
    assert_eq!(game.on_deadline(at(2000), |_| Some(Silence::Connected)), Next::Over);
    assert_eq!(ending(&game), (ResultLabel::Draw, Reason::IllegalMove));
}

#[test]
fn max_plies_ends_a_game_level_and_a_seat_alone_gains_nothing_by_it() {
    for (seats, expected) in [(3, vec![0.0; 3]), (1, vec![-9.0])] {
        let hello = json!({"seats": [seats], "rank_by": "score", "worst_score": -9});
        let mut game = new_match(&hello, "own:max_plies=1", |_| {});
        assert_eq!(answer(&mut game, 0, asking(&[0])), WAIT);
        assert_eq!(game.start(at(0)), ask([ADA]));
        assert_eq!(play(&mut game, 1, ADA, "up"), WAIT);
        assert_eq!(answer(&mut game, 2, asking(&[0])), Next::Over);
        assert_eq!(
            (ending(&game), scores(&game)),
            ((ResultLabel::Ranked, Reason::MaxPlies), expected)
        );
    }
}

#[test]
fn a_random_opening_finishes_its_step_and_is_shortened_if_it_ends_the_game() {
    let random = |setup: &mut Setup| setup.random_opening = Some(RandomOpening { plies: 3, seed: 1 });
    let mut game = new_match(&json!({"chance": true}), "own", random);
    for _ in 0..2 {
        assert_eq!(answer(&mut game, 0, asking(&[0, 1])), WAIT);
        assert_eq!(request(&mut game)["moves"].as_array().unwrap().len(), 2);
    }
    assert_eq!(answer(&mut game, 0, json!({"type": "over", "scores": [0, 1]})), WAIT);
    assert_eq!(request(&mut game)["type"], "start");
    for _ in 0..2 {
        assert!(game.is_opening());
        assert_eq!(answer(&mut game, 0, asking(&[0, 1])), WAIT);
    }
    assert_eq!(
        (game.start(at(0)), game.transcript().opening_plies),
        (ask([ADA, BO]), 2)
    );
    assert_eq!(
        Vec::from_iter(game.rules().frames().iter().map(|frame| frame.ply)),
        [0, 2]
    );
}

#[test]
fn past_the_limit_on_frames_only_the_last_is_added() {
    let mut game = new_match(&json!({"seats": [1]}), "own", |setup| setup.limits.frames_size = 2500);
    for ply in 0..6 {
        let mut next = asking(&[0]);
        next["frame"] = json!({"text": "x".repeat(1000)});
        let _ = answer(&mut game, ply, next);
        let _ = game.start(at(ply));
        assert_eq!(play(&mut game, ply, ADA, "up"), WAIT);
    }
    assert_eq!(
        Vec::from_iter(game.rules().frames().iter().map(|frame| frame.ply)),
        [0, 1, 5]
    );
}
