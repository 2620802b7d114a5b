//! A client with every kind of player. A failed assertion loses the game as a crash, which the test sees.

use std::time::{Duration, Instant};

use fairply_sdk::{
    Bot, Client, Clock, Game, Rng, Solver, Turn, Untyped, Value,
    games::{Column, Connect4, Isolation, Nim, Square, TicTacToe},
    sokoban::{Level, Metric},
};

/// `sith-vs-rebels` is left to the untyped bot.
pub fn client() -> Client {
    Client::new("veteran")
        .version("1")
        .bot(|position: &TicTacToe, turn: &mut Turn| -> Square { choose(position, turn) })
        .bot::<Nim>(choose::<Nim>)
        .bot::<Connect4>(Counter { last_ply: None })
        .bot_factory::<Isolation, _>(|_first: &Turn| choose::<Isolation>)
        .untyped_bot(choose_untyped)
        .solver(|_: &Level, _: Metric, _: &mut Turn| -> Option<String> { panic!("a later solver replaces this one") })
        .solver(WalkRight)
        .games(["tictactoe", "connect4", "nim", "isolation", "sith-vs-rebels", "sokoban"])
        .slots(2_usize)
        .pace(Duration::ZERO)
        .give_up_after(Duration::from_secs(60))
        .exit_when_idle(Duration::from_secs(600))
}

fn choose<G: Game>(position: &G, turn: &mut Turn) -> G::Move {
    assert_eq!(position.ply(), turn.ply());
    assert_eq!(position.to_move().index(), turn.seat());
    let moves = position.legal_moves();
    moves[pick(moves.len(), turn)]
}

fn choose_untyped(position: &Untyped, turn: &mut Turn) -> String {
    let Untyped { state, legal, last_move, .. } = position.clone();
    let state: Value = state;
    let last_move: Option<String> = last_move;
    assert!(state["board"].is_array() && last_move.is_some());
    legal[pick(legal.len(), turn)].clone()
}

/// Checks the facts of the turn, reports them, and draws one of `count` moves.
fn pick(count: usize, turn: &mut Turn) -> usize {
    let has_bank = ["connect4", "isolation"].contains(&turn.game());
    let bank = Clock::Bank { initial_ms: 600_000, increment_ms: 1000 };
    assert_eq!(turn.clock(), if has_bank { bank } else { Clock::PerMove { move_ms: 600_000 } });
    assert_eq!(turn.opponent(), Some("random"));
    assert!(turn.opponent_time() > Some(Duration::ZERO));
    assert!(turn.time_left() <= turn.time() && turn.deadline() > Instant::now());

    let ply: u32 = turn.ply();
    let seat: usize = turn.seat();
    turn.info("ply", ply).info("seat", Value::from(seat));
    Rng::new(turn.seed() + u64::from(ply)).below(count)
}

/// It fails unless each game has a value of its own, which is kept from move to move.
#[derive(Clone)]
struct Counter {
    last_ply: Option<u32>,
}

impl Bot<Connect4> for Counter {
    fn choose(&mut self, position: &Connect4, turn: &mut Turn) -> Column {
        assert!(self.last_ply.is_none_or(|last| turn.ply() == last + 2));
        self.last_ply = Some(turn.ply());
        choose(position, turn)
    }
}

#[derive(Clone)]
struct WalkRight;

impl Solver for WalkRight {
    fn solve(&mut self, level: &Level, metric: Metric, turn: &mut Turn) -> Option<String> {
        assert_eq!(metric, Metric::Moves);
        assert_eq!(turn.opponent(), None);
        assert_eq!(turn.opponent_time(), None);
        level.judge("rrr").ok().map(|solution| solution.lurd)
    }
}
