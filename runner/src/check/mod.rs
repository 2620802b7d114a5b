//! Testing a program against the protocol, step by step.

mod bot;
mod checker;
mod exercise;
mod referee;
mod steps;
mod trial;

pub use bot::Check;
pub use referee::RefereeCheck;
pub use steps::CheckStep;
pub(crate) use trial::try_out;
