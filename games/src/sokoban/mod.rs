//! Sokoban: levels, the files they come in, the judge of solutions and a generator.
//!
//! Cell (i, j) is row i and column j, from 0 at the top left.

mod file;
mod generate;
mod level;
mod level_error;
mod list;
mod position;
mod run_length;
mod solution;

pub use file::{FileError, LevelText, MAX_FILE_BYTES, MAX_LEVELS, decode_levels, read_levels};
pub use generate::generate;
pub use level::Level;
pub use level_error::{LevelError, MAX_SIDE};
pub use list::{LevelList, LevelListError};
pub use position::{Blocked, Direction, Position, Step};
pub use solution::{MAX_MOVES, Solution, SolutionError};
