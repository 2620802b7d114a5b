//! Referee programs: installing them, and running their processes for an arbiter or for blocking code.

pub(crate) mod bridge;
pub(crate) mod installed;
pub(crate) mod processes;
pub(crate) mod program;
