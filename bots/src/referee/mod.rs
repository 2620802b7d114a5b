//! Playing and searching the games of referee programs.

mod bot;
mod mcts;
mod reward;
mod searchable;
mod searcher;

pub(crate) use bot::{install_mcts, install_random};
pub(crate) use searchable::search_obstacle;
