//! The two-player house bots, apart from any connection.

use std::{
    any::Any,
    time::{Duration, Instant},
};

use fairply_games::{Game, Nim, Rng, Seat};
use fairply_sdk::Clock;

use crate::{
    eval::{Eval, Evaluator},
    nim_perfect,
    search::{AlphaBeta, AlphaBetaOptions, Budget, Decision, Iteration, MAX_DEPTH, Minimax, deepen, mcts},
    time_management,
};

/// The size and the evaluation of a depth-limited search. With neither limit, the clock alone ends it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Lookahead {
    /// The most plies to look ahead.
    pub depth: Option<u32>,
    /// The most positions to visit for a move.
    pub nodes: Option<u64>,
    /// What scores the positions at the depth limit.
    pub eval: Eval,
}

/// How a two-player house bot chooses its moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Any legal move.
    Random,
    /// Search with no pruning.
    Minimax(Lookahead),
    /// Search with pruning.
    AlphaBeta {
        /// Its size and its evaluation.
        lookahead: Lookahead,
        /// Whether it remembers positions.
        table: bool,
        /// Whether it tries likely moves first.
        ordering: bool,
    },
    /// Monte Carlo tree search.
    Mcts {
        /// The most playouts for a move.
        playouts: Option<u64>,
    },
    /// The nim-sum.
    NimPerfect,
}

impl Strategy {
    /// Alpha-beta with every part on.
    pub fn alphabeta(lookahead: Lookahead) -> Self {
        Self::AlphaBeta {
            lookahead,
            table: true,
            ordering: true,
        }
    }

    /// The one game that it can play, or `None` if it plays all.
    pub fn only_game(self) -> Option<&'static str> {
        if self == Self::NimPerfect {
            Some(Nim::NAME)
        } else {
            self.lookahead().eval.only_game()
        }
    }

    /// Whether it has a limit of its own, so that its moves do not depend on the machine's speed.
    pub fn is_fixed(self) -> bool {
        let Lookahead { depth, nodes, .. } = self.lookahead();
        depth.is_some() || nodes.is_some()
    }

    /// A player for `seat` in one game. All of its randomness comes from `seed`.
    pub fn player<G: Game>(self, seat: Seat, seed: u64) -> Player<G> {
        Player {
            strategy: self,
            seat,
            seed,
            alphabeta: None,
        }
    }

    fn lookahead(self) -> Lookahead {
        match self {
            Self::Minimax(lookahead) | Self::AlphaBeta { lookahead, .. } => lookahead,
            Self::Mcts { playouts } => Lookahead {
                nodes: playouts,
                ..Lookahead::default()
            },
            Self::Random | Self::NimPerfect => Lookahead::default(),
        }
    }
}

/// One seat of one game, played by a [`Strategy`].
#[derive(Debug)]
pub struct Player<G: Game> {
    strategy: Strategy,
    seat: Seat,
    seed: u64,
    /// Kept from move to move for its tables. It is made at the first move that needs it.
    alphabeta: Option<Box<AlphaBeta<G>>>,
}

impl<G: Game> Player<G> {
    /// How long it means to think about a move that may take `allowed`.
    pub fn thinking_time(&self, position: &G, clock: Clock, allowed: Duration) -> Duration {
        time_management::thinking_time(clock, allowed, position.plies_left(), self.strategy.is_fixed())
    }

    /// Chooses a move in an unfinished position, and spends no time on one that is forced.
    pub fn play(&mut self, position: &G, deadline: Option<Instant>) -> Decision<G::Move> {
        let mut moves = 0;
        position.for_each_move(|_| moves += 1);
        let is_forced = moves == 1 && !self.strategy.is_fixed();
        self.decide(position, deadline, is_forced, |iteration| iteration.value.is_none())
    }

    /// Like [`play`](Self::play), but it searches for the value of a forced move too.
    pub fn analyse(&mut self, position: &G, deadline: Option<Instant>) -> Decision<G::Move> {
        self.decide(position, deadline, false, |iteration| iteration.value.is_none())
    }

    /// Reports each depth of iterative deepening, and goes on for as long as `on_iteration` returns true.
    pub fn trace(&mut self, position: &G, deadline: Instant, on_iteration: impl FnMut(&Iteration<G::Move>) -> bool) {
        self.decide(position, Some(deadline), false, on_iteration);
    }

    fn decide(
        &mut self,
        position: &G,
        deadline: Option<Instant>,
        is_forced: bool,
        mut on_iteration: impl FnMut(&Iteration<G::Move>) -> bool,
    ) -> Decision<G::Move> {
        // One type of callback means one copy of the search for each game.
        let on_iteration: &mut dyn FnMut(&Iteration<G::Move>) -> bool = &mut on_iteration;
        // A stream for each ply, so that a game resumed after a reconnect goes on as it would have.
        let rng = &mut Rng::new(self.seed ^ u64::from(position.ply()) << 32);
        let Lookahead { depth, nodes, eval } = self.strategy.lookahead();
        // The root and its one child are enough to give a forced move a score.
        let max_nodes = if is_forced { Some(2) } else { nodes };
        let budget = &mut Budget::new(deadline, max_nodes);
        let evaluator = || Evaluator::new(eval, self.seat);
        let max_depth = depth.unwrap_or(MAX_DEPTH);
        let decision = match self.strategy {
            Strategy::Random => random(position, rng),
            Strategy::Minimax(_) => deepen(
                &mut Minimax::new(evaluator()),
                position,
                max_depth,
                budget,
                rng,
                on_iteration,
            ),
            Strategy::AlphaBeta { table, ordering, .. } => {
                let options = AlphaBetaOptions {
                    table,
                    ordering,
                    reuse_deeper_scores: depth.is_none(),
                };
                let search = self
                    .alphabeta
                    .get_or_insert_with(|| Box::new(AlphaBeta::new(evaluator(), options)));
                deepen(&mut **search, position, max_depth, budget, rng, on_iteration)
            }
            Strategy::Mcts { .. } => mcts(position, budget, rng),
            Strategy::NimPerfect => perfect_nim(position, rng).unwrap_or_else(|| random(position, rng)),
        };
        Decision {
            truncated: budget.timed_out() && self.strategy.is_fixed(),
            ..decision
        }
    }
}

fn random<G: Game>(position: &G, rng: &mut Rng) -> Decision<G::Move> {
    let moves = position.legal_moves();
    Decision::unsearched(moves[rng.below(moves.len())])
}

/// `None` unless `G` is Nim.
fn perfect_nim<G: Game>(position: &G, rng: &mut Rng) -> Option<Decision<G::Move>> {
    let nim: &Nim = (position as &dyn Any).downcast_ref()?;
    let decision = nim_perfect::decide(nim, rng);
    // `G::Move` is the move of Nim here, which the compiler cannot know.
    (&decision as &dyn Any).downcast_ref().copied()
}
