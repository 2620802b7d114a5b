//! Proofs that a position is lost. None of them ever rejects a position that can be solved.

mod corral;
mod freeze;
mod learner;
mod matching;
mod patterns;
mod pocket;

pub(super) use corral::CorralFinder;
pub(super) use freeze::FreezeTest;
pub(super) use learner::Learner;
pub(super) use matching::MatchingTest;
pub(super) use pocket::PocketTest;
