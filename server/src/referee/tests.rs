//! The clock rules, with time moved by hand.

use fairply_games::{Seat::*, Spec};
use fairply_protocol::FromArbiter;

use super::*;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn at(running: u64) -> Moment {
    Moment { running: ms(running), stalled: Duration::ZERO }
}

fn referee_of(position: Position, clock: &str) -> Referee {
    let control = TimeControl { clock: clock.parse().unwrap(), margin: ms(25) };
    let players = ["ada".parse().unwrap(), "bo".parse().unwrap()];
    let mut referee = Referee::new(position, &[], players, control, LengthLimits { plies: 6, solution_moves: 8 });
    referee.issue_turn(at(0));
    referee
}

fn referee(spec: &str, clock: &str) -> Referee {
    referee_of(Position::Game(spec.parse::<Spec>().unwrap().start().unwrap()), clock)
}

fn puzzle() -> Referee {
    referee_of(Position::Puzzle(Level::from_rows("t", &["######", "#@$ .#", "######"]).unwrap().into()), "1s")
}

fn verdict(ruling: Ruling) -> (Score, Reason) {
    match ruling {
        Ruling::Over(verdict) => (verdict.score, verdict.reason),
        other => panic!("the game went on: {other:?}"),
    }
}

fn turn(referee: &Referee, now: Moment) -> fairply_protocol::Turn {
    let text = referee.turn(now, "id", "spec").to_json();
    let Some(FromArbiter::Turn(turn)) = FromArbiter::parse(&text).unwrap() else { panic!("{text}") };
    assert_eq!(FromArbiter::Turn(turn.clone()).to_json(), text);
    turn
}

#[test]
fn a_move_at_the_end_of_the_margin_is_on_time_and_a_later_one_is_not_played() {
    let mut game = referee("tictactoe", "150ms");
    assert_eq!(game.on_move(at(175), First, 0, " B2 ", None), Ruling::Played);
    assert_eq!(game.deadline(), ms(350));
    let late = Moment { running: ms(350) + Duration::from_micros(1), ..at(0) };
    assert_eq!(verdict(game.on_move(late, Second, 1, "a1", None)), (Score::Game(Outcome::Win(First)), Reason::Timeout));
    assert_eq!(game.transcript().moves(), "b2");
}

#[test]
fn a_late_illegal_move_is_a_timeout() {
    assert_eq!(verdict(referee("tictactoe", "150ms").on_move(at(176), First, 0, "z9", None)).1, Reason::Timeout);
}

#[test]
fn an_illegal_move_loses_and_is_quoted_but_not_kept() {
    let mut game = referee("tictactoe", "150ms");
    game.on_move(at(1), First, 0, "b2", None);
    let Ruling::Over(verdict) = game.on_move(at(2), Second, 1, "b2", None) else { panic!() };
    assert_eq!((verdict.score, verdict.reason), (Score::Game(Outcome::Win(First)), Reason::IllegalMove));
    assert!(verdict.detail.contains("bo") && verdict.detail.contains("b2"), "{}", verdict.detail);
    assert_eq!((game.transcript().moves(), game.transcript().plies()), ("b2", 1));
}

#[test]
fn a_bank_loses_what_was_used_and_gains_the_increment() {
    let mut game = referee("connect4", "1s+100ms");
    game.on_move(at(400), First, 0, "4", None);
    assert_eq!((turn(&game, at(400)).time_ms, turn(&game, at(400)).opponent_time_ms), (1000, Some(700)));
    // Inside the margin the bank stops at zero rather than going into debt.
    assert_eq!(game.on_move(at(1420), Second, 1, "4", None), Ruling::Played);
    assert_eq!((turn(&game, at(1420)).time_ms, turn(&game, at(1420)).opponent_time_ms), (700, Some(100)));
    assert_eq!(game.deadline(), ms(1420 + 700 + 25));
}

#[test]
fn stale_moves_leave_the_clock_alone() {
    let mut game = referee("connect4", "150ms");
    game.on_move(at(10), First, 0, "4", None);
    for (seat, ply) in [(First, 0), (First, 1), (Second, 0), (Second, 3)] {
        assert!(matches!(game.on_move(at(90), seat, ply, "4", None), Ruling::Stale(_)));
    }
    assert_eq!((game.deadline(), game.transcript().moves()), (ms(185), "4"));
}

#[test]
fn the_round_trip_is_credited_up_to_the_cap() {
    let mut game = referee("connect4", "150ms");
    game.set_lag(First, ms(80));
    game.set_lag(Second, ms(100));
    assert_eq!(game.on_move(at(220), First, 0, "4", None), Ruling::Played);
    assert_eq!(game.transcript().timings(), [Timing { used: ms(140), credit: ms(80) }]);
    assert_eq!(game.deadline(), ms(220 + 100 + 175));
}

#[test]
fn a_stall_is_credited_and_costs_the_bank_nothing() {
    let mut game = referee("connect4", "1s+0");
    assert_eq!(game.on_move(Moment { running: ms(5), stalled: ms(3000) }, First, 0, "4", None), Ruling::Played);
    assert_eq!(game.transcript().timings(), [Timing { used: ms(5), credit: ms(3000) }]);
    assert_eq!(game.time_left(at(5), First), ms(995));
}

#[test]
fn a_turn_sent_again_has_the_time_really_left() {
    let game = referee("nim", "2s");
    assert_eq!(turn(&game, at(1500)).time_ms, 500);
    assert_eq!(turn(&game, at(2010)).time_ms, 0);
}

#[test]
fn silence_is_a_timeout_or_without_a_connection_a_disconnect() {
    let verdict = referee("nim", "150ms").on_deadline(at(176), Silence::Connected);
    assert_eq!((verdict.score, verdict.reason), (Score::Game(Outcome::Win(Second)), Reason::Timeout));
    assert_eq!(verdict.detail, "ada had not moved after 176 ms at ply 0, with 150 ms allowed and a margin of 25 ms.");
    assert_eq!(referee("nim", "150ms").on_deadline(at(176), Silence::Absent).reason, Reason::Disconnect);
}

#[test]
fn the_ply_limit_is_a_reason_of_its_own() {
    let ruling = referee("connect4:max_plies=1", "1s").on_move(at(1), First, 0, "1", None);
    assert_eq!(verdict(ruling), (Score::Game(Outcome::Draw), Reason::MaxPlies));
}

#[test]
fn a_solution_is_replayed_and_its_time_kept_however_it_ends() {
    let pending = turn(&puzzle(), at(0));
    assert_eq!((pending.ply, pending.legal, pending.opponent_time_ms), (0, None, None));
    for (text, reason) in [("2r", Reason::Normal), ("r", Reason::Incomplete), ("l", Reason::IllegalMove)] {
        let mut attempt = puzzle();
        let (score, given) = verdict(attempt.on_move(at(7), First, 0, text, None));
        assert_eq!((given, score != Score::Puzzle(None)), (reason, reason == Reason::Normal));
        assert_eq!(attempt.transcript().timings(), [Timing { used: ms(7), credit: ms(0) }]);
    }
    let mut attempt = puzzle();
    assert_eq!(attempt.on_resign(at(9), First, false).score, Score::Puzzle(None));
    assert_eq!(attempt.transcript().timings()[0].used, ms(9));
}
