//! Games whose rules are in a referee program.

pub(crate) mod answer;
pub(crate) mod explorer;
pub(crate) mod game;
pub(crate) mod hello;
pub(crate) mod link;
pub(crate) mod rules;
pub(crate) mod spec;
