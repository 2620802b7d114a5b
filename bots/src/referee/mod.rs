//! Playing and searching the games of referee programs.

mod bot;
mod mcts;
mod reward;
mod searchable;
mod searcher;

pub(crate) use bot::{install_mcts, install_random};
pub(crate) use reward::{is_ranked_by_place, share_beaten};
pub(crate) use searchable::search_obstacle;
