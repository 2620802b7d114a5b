//! The house Sokoban solvers: A* with three heuristics, and `quick`.
//!
//! Both work on a `Board`, keep their positions in a `Store`, and answer to a `Budget` of time and memory.

mod astar;
mod board;
mod budget;
mod cells;
mod cuts;
mod deadlock;
mod distances;
mod haul;
mod heatmap;
mod index;
mod islands;
mod quick;
mod solver;
mod spec;
mod store;
mod walk;

pub use heatmap::{Heat, heatmap};
pub use quick::Technique;
pub use solver::{Attempt, Status};
pub use spec::{SolverHelp, SolverSpec};
