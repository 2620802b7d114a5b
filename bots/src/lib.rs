//! House bots, Sokoban solvers and the search lab of fairply (internal).

pub mod sokoban;
