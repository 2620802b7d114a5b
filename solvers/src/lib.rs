//! The house Sokoban solvers: A* with three heuristics, and `quick`.
//!
//! Both work on a `Board`, keep their positions in a `PositionSet`, and stay within a `Budget` of time and memory.

mod assignment;
mod astar;
mod blocks;
mod board;
mod box_moves;
mod budget;
mod cells;
mod deadlock;
mod distances;
mod hash_index;
mod heatmap;
mod islands;
mod lurd_writer;
mod macro_push;
mod position_set;
mod quick;
mod solver;
mod spec;
mod walk;

pub use heatmap::{CellCost, heatmap};
pub use solver::{Attempt, Status};
pub use spec::{SolverHelp, SolverSpec};
