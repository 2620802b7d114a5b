//! Proofs that a position is lost. None of them ever condemns a position that can be solved.

mod corral;
mod freeze;
mod matching;
mod pocket;

pub(super) use corral::Corrals;
pub(super) use freeze::Freeze;
pub(super) use matching::Matching;
pub(super) use pocket::Pockets;
