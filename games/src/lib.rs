//! Rules and notation of fairply's games (internal: use fairply-sdk).

pub mod sokoban;
