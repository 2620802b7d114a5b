//! Runs a solver on a level file, and counts what it solves.
//!
//! ```text
//! cargo run --release -p fairply-solvers --example sokoban_bench -- FILE SOLVER MILLISECONDS [LEVELS]
//! ```
//!
//! LEVELS is a list such as `1-20,25`. A line for each level goes to standard error, and the totals to standard output.

use std::{error::Error, time::Duration};

use fairply_games::{
    Metric,
    sokoban::{LevelList, read_levels},
};
use fairply_solvers::SolverSpec;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [file, solver, milliseconds, rest @ ..] = args.as_slice() else {
        return Err("usage: sokoban_bench FILE SOLVER MILLISECONDS [LEVELS]".into());
    };
    let levels = read_levels(&std::fs::read(file)?)?;
    let clock = Duration::from_millis(milliseconds.parse()?);
    let numbers = match rest.first() {
        Some(list) => list.parse::<LevelList>()?.select(levels.len())?,
        None => (1..=levels.len()).collect(),
    };
    let solver: SolverSpec = solver.parse()?;

    let mut solved = 0;
    let mut expanded = 0;
    let mut time = Duration::ZERO;
    let mut longest = Duration::ZERO;
    for &number in &numbers {
        let attempt = solver.solve(&levels[number - 1].clone()?, Metric::Moves, clock);
        let (moves, pushes) = attempt
            .status
            .solution()
            .map_or((0, 0), |solution| (solution.moves, solution.pushes));
        let status = attempt.status.name();
        let milliseconds = attempt.time.as_millis();
        eprintln!(
            "{number}\t{status}\t{moves} moves\t{pushes} pushes\t{} nodes\t{milliseconds} ms",
            attempt.expanded
        );
        solved += usize::from(attempt.status.solution().is_some());
        expanded += attempt.expanded;
        time += attempt.time;
        longest = longest.max(attempt.time);
    }
    println!(
        "solved {solved} of {} in {time:.1?}; {expanded} nodes; longest attempt {longest:.1?}",
        numbers.len()
    );
    Ok(())
}
