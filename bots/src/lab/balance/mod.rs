//! Whether a game favours a seat, and whether skill outweighs that. The players are search depths, or any bot against
//! itself.

mod plot;
mod results;
mod seats;
mod study;
mod verdict;

pub use plot::plot;
pub use results::{Balance, EqualSkill, Share, UnequalSkill};
pub use seats::{Measure, SeatBalance, SeatFigures};
pub use study::Study;
pub use verdict::{seat_verdict, skill_verdict};
