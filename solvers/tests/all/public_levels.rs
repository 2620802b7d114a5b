//! The solvers on public levels, held against proven optima. The files are in the folder that `FAIRPLY_CORPUS` names.

use std::time::Duration;

use fairply_games::{
    Metric,
    sokoban::{Level, read_levels},
};
use fairply_solvers::{SolverSpec, Status, heatmap};

use crate::corpus::public_file;

/// There are none if the file is missing.
fn levels(name: &str) -> Vec<Level> {
    let Some(file) = public_file(&format!("sokoban/{name}")) else {
        return Vec::new();
    };
    let levels = read_levels(&std::fs::read(file).unwrap()).unwrap();
    levels.into_iter().map(Result::unwrap).collect()
}

/// The first four columns of a table. A cell that is not a number is none.
fn numbers(table: &str) -> Vec<[Option<u32>; 4]> {
    let row = |line: &str| std::array::from_fn(|column| line.split('\t').nth(column)?.parse().ok());
    table.lines().skip(1).map(row).collect()
}

/// A memory cap ends a search at the same point on any machine, which a clock does not.
fn status(solver: &SolverSpec, level: &Level, metric: Metric) -> Status {
    solver.solve(level, metric, Duration::from_secs(600)).status
}

#[test]
#[ignore = "needs the public collections"]
fn astar_gives_the_proven_optima_of_microban() {
    let astar = "astar:memory=12m".parse().unwrap();
    let mut matched = [0, 0];
    let levels = levels("microban.xsb");
    if levels.is_empty() {
        return;
    }
    for (level, [_, moves, pushes, _]) in levels.iter().zip(numbers(include_str!("../vectors/optimal.tsv"))) {
        for (index, metric, optimum) in [(0, Metric::Moves, moves), (1, Metric::Pushes, pushes)] {
            let Some(optimum) = optimum else { continue };
            match status(&astar, level, metric) {
                Status::Solved(found) => assert_eq!([found.moves, found.pushes][index], optimum, "{}", level.title()),
                Status::Memory => continue,
                other => panic!("level {}: {other:?}", level.title()),
            }
            matched[index] += 1;
        }
    }
    assert!(matched.iter().all(|&count| count >= 140), "{matched:?}");
}

#[test]
#[ignore = "needs the public collections"]
fn the_letter_sample_has_its_optima_and_its_pattern_database() {
    for level in &["letters.txt", "letters_ellipsis.txt"].map(levels).concat() {
        let best = |metric| {
            status(&"astar".parse().unwrap(), level, metric)
                .solution()
                .cloned()
                .unwrap()
        };
        assert_eq!((best(Metric::Moves).moves, best(Metric::Pushes).pushes), (23, 8));
        let cells = heatmap(level)
            .into_iter()
            .map(|heat| [Some(heat.row as u32), Some(heat.col as u32), heat.steps, heat.pushes]);
        assert_eq!(
            cells.collect::<Vec<_>>(),
            numbers(include_str!("../vectors/letters_steps.tsv"))
        );
    }
}

#[test]
#[ignore = "needs the public collections"]
fn quick_solves_the_small_collections() {
    let quick: SolverSpec = "quick:memory=256m".parse().unwrap();
    for level in ["boxoban_hard_000.txt", "sokevo.sok", "microban.xsb"]
        .into_iter()
        .flat_map(levels)
    {
        assert_eq!(status(&quick, &level, Metric::Moves).name(), "solved", "{level}");
    }
}
