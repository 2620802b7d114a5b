//! `fairply play sokoban`: a person plays with the arrow keys, or a solver shows its solution.

mod game;
mod screen;

use std::{
    io::{IsTerminal, Read, stdin, stdout},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, bail};
use fairply_games::{
    Metric,
    sokoban::{Direction, Level, generate},
};
use fairply_solvers::SolverSpec;
use game::{Game, Key};

use crate::level_file::{self, label, length};
use crate::output::say;

const SOLVER_CLOCK: Duration = Duration::from_secs(10);

#[derive(Debug, Default, clap::Args)]
#[group(id = "sokoban")]
pub struct Args {
    /// For sokoban, the level file [default: 20 generated levels]
    #[arg(long, value_name = "FILE")]
    pub levels: Option<PathBuf>,
    /// For sokoban, the level to start at [default: 1]
    #[arg(long, value_name = "N")]
    pub level: Option<usize>,
}

/// Shows what `solver` finds under the game's `metric`. Without one, a person plays.
pub fn play(args: Args, solver: Option<&SolverSpec>, metric: Metric) -> Result<()> {
    let levels = match &args.levels {
        Some(path) => level_file::read(path)?,
        None => generate(1, 20).into_iter().map(Ok).collect(),
    };
    let number = args.level.unwrap_or(1);
    let level = level_file::pick(&levels, number)?;
    if let Some(solver) = solver {
        return show_solution(solver, number, level, metric);
    }
    let mut game = Game::new(&levels, number, level);
    if stdin().is_terminal() && stdout().is_terminal() {
        screen::play(&mut game)?;
    } else {
        let mut typed = Vec::new();
        stdin().read_to_end(&mut typed)?;
        for key in Key::from_bytes(&typed).take_while(|&key| key != Key::Quit) {
            game.press(key);
        }
    }
    Ok(say!("{}", game.summary())?)
}

/// Prints the board before and after, and the solution.
fn show_solution(solver: &SolverSpec, number: usize, level: &Level, metric: Metric) -> Result<()> {
    say!("{}\n{level}\n", label(number, level))?;
    let status = solver.solve(level, metric, SOLVER_CLOCK).status;
    let Some(solution) = status.solution() else {
        bail!(
            "{solver} found no solution: {}; `fairply solve` takes a --clock and a --memory",
            status.name()
        );
    };
    let mut position = level.start();
    for direction in solution.lurd.chars().filter_map(Direction::from_letter) {
        position.step(direction)?;
    }
    let length = length(solution.moves as usize, solution.pushes as usize);
    Ok(say!("{position}\n\n{solver} solved it in {length}\n{}", solution.lurd)?)
}
