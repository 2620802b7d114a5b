//! Game-tree search, generic over [`Game`](fairply_games::Game).

mod alphabeta;
mod budget;
mod decision;
mod deepening;
mod mcts;
mod minimax;
mod transposition;

pub use alphabeta::{AlphaBeta, AlphaBetaOptions};
pub use budget::Budget;
pub use decision::Decision;
pub use deepening::{Iteration, MAX_DEPTH, Searcher, deepen};
pub use mcts::mcts;
pub use minimax::Minimax;

pub use crate::score::Score;
