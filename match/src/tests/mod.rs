//! The rules of a match, with time moved by hand.

mod referee;

use std::time::Duration;

use fairply_protocol::{FromArbiter, Reason, Turn};
use serde_json::value::RawValue;

use crate::{
    Ending, GameKey, GameRules, GameType, LengthLimits, Match, Moment, MoveList, Next, Properties, ResultLabel, SeatId,
    SeatMove, SeatSet, SeatSetup, Setup, Silence, Start, Stats, Step, TimeControl, Timing,
};

const ADA: SeatId = SeatId(0);
const BO: SeatId = SeatId(1);
const CY: SeatId = SeatId(2);
const WAIT: Next = Next::Ask(SeatSet::EMPTY);

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn at(running: u64) -> Moment {
    Moment::at(ms(running))
}

fn ask<const N: usize>(seats: [SeatId; N]) -> Next {
    Next::Ask(seats.into_iter().collect())
}

/// A seat for each of `clocks`.
fn setup(clocks: &[&str]) -> Setup<'static> {
    let seat = |(clock, player): (&&str, &str)| SeatSetup {
        player: player.into(),
        time: TimeControl {
            clock: clock.parse().unwrap(),
            margin: ms(25),
        },
        seed: 0,
    };
    Setup {
        id: "id".into(),
        seats: clocks.iter().zip(["ada", "bo", "cy", "di"]).map(seat).collect(),
        limits: LengthLimits {
            plies: 6,
            solution_moves: 8,
            ..LengthLimits::default()
        },
        ..Setup::default()
    }
}

fn started(mut game: Match) -> Match {
    assert_eq!(game.start(at(0)), Next::Ask(game.waiting()));
    game
}

fn two_seats(spec: &str, clock: &str) -> Match {
    started(spec.parse::<GameType>().unwrap().new_match(setup(&[clock; 2])).unwrap())
}

fn sokoban() -> Match {
    let start = Start {
        number: 1,
        title: "t".into(),
        position: "######\n#@$ .#\n######".into(),
    };
    let setup = Setup {
        start: Some(&start),
        ..setup(&["1s"])
    };
    started("sokoban".parse::<GameType>().unwrap().new_match(setup).unwrap())
}

/// In each of two rounds, every seat names 1, 2 or 3 at the same time. Its score is its sum.
#[derive(Debug)]
struct Bidding {
    sums: Vec<f64>,
    rounds: u32,
}

impl GameRules for Bidding {
    fn properties(&self) -> Properties {
        Properties::default()
    }

    fn begin(&mut self) -> Step {
        Step::Ask(SeatId::all(self.sums.len()).collect())
    }

    fn apply(&mut self, moves: &[SeatMove<'_>], played: &mut MoveList) -> Step {
        if let Some(&SeatMove { seat, .. }) = moves.iter().find(|bid| !["1", "2", "3"].contains(&bid.text)) {
            return Step::Illegal {
                seat,
                reason: Reason::IllegalMove,
                why: "no such bid".into(),
            };
        }
        for SeatMove { seat, text, .. } in moves {
            self.sums[seat.index()] += text.parse::<f64>().unwrap();
            played.push(text);
        }
        self.rounds += 1;
        if self.rounds < 2 {
            return self.begin();
        }
        Step::Over(Ending {
            scores: self.sums.clone(),
            reason: Reason::Normal,
            detail: "Done.".into(),
            stats: Stats::new(),
            states: Vec::new(),
        })
    }

    fn write_view(&self, viewer: Option<SeatId>, out: &mut Vec<u8>) {
        serde_json::to_writer(out, &viewer.map(|seat| self.sums[seat.index()])).unwrap();
    }

    fn legal(&self, _seat: SeatId) -> Option<Vec<String>> {
        Some(["1", "2", "3"].map(String::from).into())
    }

    fn render(&self) -> String {
        format!("round {}", self.rounds)
    }
}

fn bidding(clocks: &[&str]) -> Match {
    let rules = Bidding {
        sums: vec![0.0; clocks.len()],
        rounds: 0,
    };
    started(Match::new(GameKey::new("bidding"), Box::new(rules), setup(clocks)).unwrap())
}

#[track_caller]
fn play(game: &mut Match, now: u64, seat: SeatId, text: &str) -> Next {
    game.on_move(at(now), seat, game.ply_of(seat), text, None).unwrap()
}

fn ending(game: &Match) -> (ResultLabel, Reason) {
    let result = game.result().expect("the game is over");
    (result.label, result.reason)
}

fn places(game: &Match) -> Vec<u8> {
    game.result().unwrap().seats.iter().map(|seat| seat.place).collect()
}

fn turn(game: &Match, now: u64, seat: SeatId) -> Turn {
    let text = game.turn_message(at(now), seat);
    let Some(FromArbiter::Turn(turn)) = FromArbiter::parse(&text).unwrap() else {
        panic!("{text}")
    };
    assert_eq!(FromArbiter::Turn(turn.clone()).to_json(), text);
    turn
}

#[test]
fn a_move_at_the_end_of_the_margin_is_on_time_and_a_later_one_is_not_played() {
    let mut game = two_seats("tictactoe", "150ms");
    assert_eq!(play(&mut game, 175, ADA, " B2 "), ask([BO]));
    assert_eq!(deadline(&game), Some(ms(350)));
    let late = Moment::at(ms(350) + Duration::from_micros(1));
    assert_eq!(game.on_move(late, BO, 1, "a1", None), Ok(Next::Over));
    assert_eq!(ending(&game), (ResultLabel::FirstWins, Reason::Timeout));
    assert_eq!(game.transcript().moves.to_vec(), ["b2"]);
}

#[test]
fn a_late_illegal_move_is_a_timeout() {
    let mut game = two_seats("tictactoe", "150ms");
    assert_eq!(play(&mut game, 176, ADA, "z9"), Next::Over);
    assert_eq!(ending(&game).1, Reason::Timeout);
}

#[test]
fn an_illegal_move_loses_and_is_quoted_but_not_kept() {
    let mut game = two_seats("tictactoe", "150ms");
    assert_eq!(play(&mut game, 1, ADA, "b2"), ask([BO]));
    assert_eq!(play(&mut game, 2, BO, "b2"), Next::Over);
    assert_eq!(ending(&game), (ResultLabel::FirstWins, Reason::IllegalMove));
    assert!(
        game.result()
            .unwrap()
            .detail
            .starts_with("bo made an illegal move at ply 1: `b2`")
    );
    assert_eq!(
        (game.transcript().moves.last(), game.transcript().timings.len()),
        (Some("b2"), 1)
    );
}

#[test]
fn a_bank_loses_what_was_used_and_gains_the_increment() {
    let mut game = two_seats("connect4", "1s+100ms");
    let times = |turn: Turn| (turn.time_ms, turn.opponent_time_ms);
    assert_eq!(play(&mut game, 400, ADA, "4"), ask([BO]));
    assert_eq!(times(turn(&game, 400, BO)), (1000, Some(700)));
    // Inside the margin the bank stops at zero rather than going into debt.
    assert_eq!(play(&mut game, 1420, BO, "4"), ask([ADA]));
    assert_eq!(times(turn(&game, 1420, ADA)), (700, Some(100)));
    assert_eq!(deadline(&game), Some(ms(1420 + 700 + 25)));
}

#[test]
fn stale_moves_leave_the_clock_alone() {
    let mut game = two_seats("connect4", "150ms");
    assert_eq!(play(&mut game, 10, ADA, "4"), ask([BO]));
    for (seat, ply) in [(ADA, 0), (ADA, 1), (BO, 0), (BO, 3)] {
        assert!(game.on_move(at(90), seat, ply, "4", None).is_err());
    }
    assert_eq!((deadline(&game), game.transcript().plies()), (Some(ms(185)), 1));
}

#[test]
fn no_move_is_taken_before_the_start_or_after_the_end() {
    let mut game = "nim".parse::<GameType>().unwrap().new_match(setup(&["1s"; 2])).unwrap();
    assert!(game.on_move(at(0), ADA, 0, "0:1", None).is_err() && deadline(&game).is_none());
    assert_eq!(game.start(at(0)), ask([ADA]));
    assert_eq!(game.on_resign(at(1), BO, false), Next::Over);
    assert!(game.on_move(at(2), ADA, 0, "0:1", None).is_err() && deadline(&game).is_none());
    assert_eq!(game.on_resign(at(3), ADA, true), Next::Over);
    assert_eq!(ending(&game), (ResultLabel::FirstWins, Reason::Resign));
}

#[test]
fn an_opening_is_played_off_the_clock_unless_it_is_illegal_or_ends_the_game() {
    let after = |moves: &[&str]| {
        let opening: Vec<String> = moves.iter().map(|&text| text.into()).collect();
        "nim:heaps=2".parse::<GameType>().unwrap().new_match(Setup {
            opening: &opening,
            ..setup(&["1s"; 2])
        })
    };
    let game = after(&["0:1"]).unwrap();
    assert_eq!(
        (game.waiting(), game.transcript().opening_plies),
        (SeatSet::only(BO), 1)
    );
    assert!(after(&["0:3"]).is_err() && after(&["0:2"]).is_err());
}

#[test]
fn the_round_trip_is_credited() {
    let mut game = two_seats("connect4", "150ms");
    game.set_lag(ADA, ms(80));
    game.set_lag(BO, ms(100));
    assert_eq!(play(&mut game, 220, ADA, "4"), ask([BO]));
    assert_eq!(
        game.transcript().timings,
        [Timing {
            used: ms(140),
            credit: ms(80)
        }]
    );
    assert_eq!(deadline(&game), Some(ms(220 + 100 + 175)));
}

#[test]
fn a_stall_is_credited_and_costs_the_bank_nothing() {
    let mut game = two_seats("connect4", "1s+0");
    let after_stall = Moment {
        running: ms(5),
        stalled: ms(3000),
    };
    assert_eq!(game.on_move(after_stall, ADA, 0, "4", None), Ok(ask([BO])));
    assert_eq!(
        game.transcript().timings,
        [Timing {
            used: ms(5),
            credit: ms(3000)
        }]
    );
    assert_eq!(game.time_left(at(5), ADA), ms(995));
}

#[test]
fn a_turn_sent_again_has_the_time_really_left() {
    let game = two_seats("nim", "2s");
    assert_eq!(turn(&game, 1500, ADA).time_ms, 500);
    assert_eq!(turn(&game, 2010, ADA).time_ms, 0);
}

#[test]
fn silence_is_a_timeout_or_without_a_connection_a_disconnect() {
    let mut game = two_seats("nim", "150ms");
    assert_eq!(game.on_deadline(at(175), |_| Some(Silence::Connected)), WAIT);
    assert_eq!(game.on_deadline(at(176), |_| None), WAIT);
    assert_eq!(game.on_deadline(at(176), |_| Some(Silence::Connected)), Next::Over);
    assert_eq!(ending(&game), (ResultLabel::SecondWins, Reason::Timeout));
    let detail = "ada had not moved after 176 ms at ply 0, with 150 ms allowed and a margin of 25 ms.";
    assert_eq!(game.result().unwrap().detail, detail);

    let mut game = two_seats("nim", "150ms");
    assert_eq!(game.on_deadline(at(176), |_| Some(Silence::Absent)), Next::Over);
    assert_eq!(ending(&game).1, Reason::Disconnect);
}

#[test]
fn the_ply_limit_is_a_reason_of_its_own() {
    let mut game = two_seats("connect4:max_plies=1", "1s");
    assert_eq!(play(&mut game, 1, ADA, "1"), Next::Over);
    assert_eq!(ending(&game), (ResultLabel::Draw, Reason::MaxPlies));
}

#[test]
fn a_solution_is_replayed_and_its_time_and_info_are_kept_however_it_ends() {
    let pending = turn(&sokoban(), 0, ADA);
    assert_eq!((pending.ply, pending.legal, pending.opponent_time_ms), (0, None, None));
    let info = RawValue::from_string(r#"{"nodes":3}"#.into()).unwrap();
    for (text, label, reason, kept) in [
        ("2r", ResultLabel::Solved, Reason::Normal, Some("RR")),
        ("r", ResultLabel::Unsolved, Reason::Incomplete, None),
        ("l", ResultLabel::Unsolved, Reason::IllegalMove, None),
    ] {
        let mut game = sokoban();
        assert_eq!(game.on_move(at(7), ADA, 0, text, Some(&info)), Ok(Next::Over));
        assert_eq!((ending(&game), game.transcript().moves.last()), ((label, reason), kept));
        assert_eq!(
            game.transcript().timings,
            [Timing {
                used: ms(7),
                credit: ms(0)
            }]
        );
        assert_eq!(game.transcript().infos, [Some(info.get().to_owned())]);
    }
    let mut game = sokoban();
    assert_eq!(game.on_resign(at(9), ADA, false), Next::Over);
    assert_eq!(
        (ending(&game).0, game.transcript().timings[0].used),
        (ResultLabel::Unsolved, ms(9))
    );
}

#[test]
fn simultaneous_moves_take_consecutive_plies_and_stay_hidden_until_the_step_is_over() {
    let mut game = bidding(&["1s+0", "2s+0", "3s+0"]);
    assert_eq!([ADA, BO, CY].map(|seat| turn(&game, 0, seat).ply), [0, 1, 2]);
    assert_eq!(play(&mut game, 100, CY, "3"), WAIT);
    assert!(game.on_move(at(110), CY, 2, "1", None).is_err());
    assert_eq!(play(&mut game, 200, ADA, "1"), WAIT);
    assert_eq!(game.public_view(at(200), false).moves, [""; 0]);
    assert_eq!(deadline(&game), Some(ms(2025)));
    assert_eq!(play(&mut game, 300, BO, "2"), ask([ADA, BO, CY]));

    let view = game.public_view(at(300), false);
    assert_eq!(view.moves, ["1", "2", "3"]);
    assert_eq!(view.time_left, [ms(800), ms(1700), ms(2900)]);
    assert_eq!(turn(&game, 300, CY).state.get(), "3.0");
    assert_eq!(
        [(ADA, "3"), (BO, "1"), (CY, "1")].map(|(seat, bid)| play(&mut game, 400, seat, bid)),
        [WAIT, WAIT, Next::Over]
    );
    assert_eq!(
        (ending(&game), places(&game)),
        ((ResultLabel::Ranked, Reason::Normal), vec![1, 3, 1])
    );
    assert_eq!(game.transcript().movers, [ADA, BO, CY, ADA, BO, CY]);
}

#[test]
fn a_game_goes_on_without_the_seats_that_forfeit_and_places_them_last_in_their_order() {
    let mut game = bidding(&["1s"; 4]);
    let di = SeatId(3);
    assert_eq!(
        [(ADA, "9"), (BO, "3"), (CY, "1")].map(|(seat, bid)| play(&mut game, 10, seat, bid)),
        [WAIT; 3]
    );
    assert_eq!(play(&mut game, 10, di, "2"), ask([BO, CY, di]));
    assert!(game.on_move(at(11), ADA, 4, "3", None).is_err());
    assert_eq!([CY, di].map(|seat| play(&mut game, 20, seat, "1")), [WAIT; 2]);
    assert_eq!(game.on_deadline(at(1036), |_| Some(Silence::Connected)), Next::Over);

    assert_eq!(
        game.transcript().moves.to_vec(),
        ["1", "3", "1", "2", "1", "1", "1", "1"]
    );
    assert_eq!(
        (ending(&game).1, places(&game)),
        (Reason::IllegalMove, vec![4, 3, 2, 1])
    );
    assert_eq!(game.fault(BO), Some(Reason::Timeout));
}

#[test]
fn seats_that_are_late_together_tie() {
    let mut game = bidding(&["1s"; 2]);
    assert_eq!(game.on_deadline(at(1026), |_| Some(Silence::Connected)), Next::Over);
    assert_eq!(ending(&game), (ResultLabel::Draw, Reason::Timeout));
}

/// When the first of the seats that are asked is late.
fn deadline(game: &Match) -> Option<Duration> {
    game.seats().filter_map(|seat| game.seat_deadline(seat)).min()
}

#[test]
fn a_loss_on_time_against_a_bare_king_is_a_draw() {
    for (fen, label) in [
        ("4k3/8/8/8/8/8/8/Q3K3 w - - 0 1", ResultLabel::Draw),
        ("4k3/8/8/8/8/8/8/Q3K3 b - - 0 1", ResultLabel::FirstWins),
        ("4k3/p7/8/8/8/8/8/Q3K3 w - - 0 1", ResultLabel::SecondWins),
    ] {
        let start = Start::at(fen.into());
        let setup = Setup {
            start: Some(&start),
            ..setup(&["100ms"; 2])
        };
        let mut game = started("chess".parse::<GameType>().unwrap().new_match(setup).unwrap());
        assert_eq!(game.on_deadline(at(200), |_| Some(Silence::Connected)), Next::Over);
        let result = game.result().unwrap();
        assert_eq!((result.label, result.reason), (label, Reason::Timeout), "{fen}");
        assert_eq!(result.seats[0].score + result.seats[1].score, 1.0);
    }
}
