//! The solvers, held against breadth-first search over single moves.

use std::time::Duration;

use fairply_games::{
    Metric, Rng,
    sokoban::{Level, generate},
};
use fairply_solvers::{SolverSpec, Status, heatmap};

use crate::oracle::{optimum, random_level, seed_count};

const LONG_CLOCK: Duration = Duration::from_secs(600);

fn level(rows: &str) -> Level {
    Level::from_rows("", &rows.split('|').collect::<Vec<_>>()).unwrap()
}

fn status(spec: &str, level: &Level) -> Status {
    spec.parse::<SolverSpec>()
        .unwrap()
        .solve(level, Metric::Moves, LONG_CLOCK)
        .status
}

#[test]
fn every_solver_agrees_with_breadth_first_search() {
    let mut solvable = 0;
    let count = seed_count();
    for seed in 0..count {
        let level = random_level(&mut Rng::new(seed));
        let moves = optimum(&level, Metric::Moves);
        let pushes = moves.and_then(|_| optimum(&level, Metric::Pushes));
        let solution_of = |status: Status| match status {
            Status::Solved(solution) => Some(solution),
            Status::Unsolvable => None,
            other => panic!("seed {seed}: {other:?}\n{level}"),
        };
        let solve = |spec| solution_of(status(spec, &level));
        for spec in ["astar", "astar:heuristic=manhattan"] {
            assert_eq!(
                solve(spec).map(|found| found.moves),
                moves,
                "{spec}, seed {seed}\n{level}"
            );
        }
        assert_eq!(
            solve("astar:metric=pushes").map(|found| found.pushes),
            pushes,
            "seed {seed}\n{level}"
        );
        for spec in ["astar:heuristic=steps", "quick", "quick:threads=3"] {
            assert_eq!(solve(spec).is_some(), moves.is_some(), "{spec}, seed {seed}\n{level}");
        }
        solvable += u64::from(moves.is_some_and(|moves| moves > 0));
    }
    assert!(
        (count / 5..count * 4 / 5).contains(&solvable),
        "{solvable} of {count} is too one-sided to test both"
    );
}

#[test]
fn generated_levels_can_be_solved_but_not_in_a_few_pushes() {
    for level in generate(7, 60) {
        let boxes = level.start().boxes().count() as u32;
        let shortest = status("astar:metric=pushes", &level);
        assert!(
            shortest.solution().is_some_and(|found| found.pushes >= 3 * boxes),
            "{shortest:?}\n{level}"
        );
        assert!(status("quick", &level).solution().is_some(), "{level}");
    }
}

const INADMISSIBLE: &str = "######|##@$.#|##$$.#|#. $##|###.##|######";

#[test]
fn the_sum_of_steps_can_miss_the_shortest_solution() {
    let moves = |spec| status(spec, &level(INADMISSIBLE)).solution().unwrap().moves;
    assert_eq!(
        ["astar", "astar:heuristic=manhattan", "astar:heuristic=steps"].map(moves),
        [6, 6, 7]
    );
    let heat = heatmap(&level(INADMISSIBLE))
        .into_iter()
        .find(|heat| (heat.row, heat.col) == (2, 2))
        .unwrap();
    assert_eq!((heat.steps, heat.pushes), (Some(4), Some(2)));
}

#[test]
fn the_pattern_database_is_the_optimum_of_each_lone_box() {
    for seed in 0..40 {
        let full = random_level(&mut Rng::new(seed));
        let playable: Vec<_> = full.start().playable().collect();
        let goals: Vec<_> = full.start().goals().filter(|goal| playable.contains(goal)).collect();
        let lone = |cell: (usize, usize), goal: (usize, usize), player: (usize, usize)| {
            let mut grid: Vec<Vec<_>> = full
                .rows()
                .iter()
                .map(|row| row.chars().map(|c| if c == '#' { c } else { ' ' }).collect())
                .collect();
            grid[goal.0][goal.1] = '.';
            grid[cell.0][cell.1] = if cell == goal { '*' } else { '$' };
            grid[player.0][player.1] = if player == goal { '+' } else { '@' };
            Level::from_rows("", &grid.iter().map(String::from_iter).collect::<Vec<_>>()).unwrap()
        };
        for heat in heatmap(&full) {
            let cell = (heat.row, heat.col);
            let beside = playable
                .iter()
                .filter(|other| other.0.abs_diff(cell.0) + other.1.abs_diff(cell.1) == 1);
            let levels: Vec<_> = beside
                .flat_map(|&player| goals.iter().map(move |&goal| lone(cell, goal, player)))
                .collect();
            let best = |metric| levels.iter().filter_map(|level| optimum(level, metric)).min();
            assert_eq!(
                (heat.steps, heat.pushes),
                (best(Metric::Moves), best(Metric::Pushes)),
                "{cell:?} of\n{full}"
            );
        }
    }
}

const SPECS: [&str; 5] = [
    "quick:",
    "quick:threads=2,",
    "astar:",
    "astar:heuristic=steps,",
    "astar:heuristic=manhattan,",
];

/// A square room with a box on every other cell of its upper half, and their goals below.
fn warehouse(side: usize) -> Level {
    let row = |i: usize| {
        let piece = if i < side / 2 { "$ " } else { ". " };
        let inner = if i % 2 == 1 && i < side / 4 * 4 {
            piece.repeat(side / 2 - 1)
        } else {
            "  ".repeat(side / 2 - 1)
        };
        format!("#{} {inner}#", if i == 0 { '@' } else { ' ' })
    };
    let wall = "#".repeat(side + 2);
    Level::from_rows(
        "",
        &[vec![wall.clone()], (0..=side).map(row).collect(), vec![wall]].concat(),
    )
    .unwrap()
}

#[test]
fn a_solver_says_which_limit_stopped_it() {
    let level = warehouse(200);
    for spec in SPECS {
        assert_eq!(status(&format!("{spec}memory=1m"), &level), Status::Memory, "{spec}");
        let solver: SolverSpec = format!("{spec}memory=1g").parse().unwrap();
        assert_eq!(
            solver.solve(&level, Metric::Moves, Duration::from_millis(20)).status,
            Status::Timeout,
            "{spec}"
        );
    }
    assert_eq!(status("astar:memory=4m", &warehouse(12)), Status::Memory);
}

#[test]
fn more_than_64_boxes_are_no_obstacle() {
    let corridor = level(&format!(
        "{0}|#@{1}#|##{2}#|##{3}#|{0}",
        "#".repeat(143),
        " ".repeat(140),
        "$#".repeat(70),
        ".#".repeat(70)
    ));
    for spec in ["quick", "astar:metric=pushes"] {
        assert_eq!(
            status(spec, &corridor).solution().map(|found| found.pushes),
            Some(70),
            "{spec}"
        );
    }
}

#[test]
fn a_spec_is_canonical_and_a_bad_one_names_the_choices() {
    let parse = |text: &str| {
        text.parse::<SolverSpec>()
            .map(|spec| spec.to_string())
            .map_err(|error| error.to_string())
    };
    assert_eq!(parse("AStar:memory=2G, heuristic=matching").unwrap(), "astar:memory=2g");
    assert_eq!(parse("quick:memory=1 TiB").unwrap(), "quick:memory=1tib");
    assert_eq!(parse("astar:metric=moves").unwrap(), "astar:metric=moves");
    assert_eq!(parse("quick:threads=1").unwrap(), "quick");
    assert_eq!(parse("quick:threads=2").unwrap(), "quick:threads=2");
    for (text, remedy) in [
        ("fast", "astar, quick"),
        ("astar:heuristic=x", "manhattan"),
        ("quick:memory=5", "512M"),
        ("quick:threads=0", "1 to 64"),
        ("quick:threads=many", "1 to 64"),
        ("astar:threads=2", "heuristic"),
    ] {
        assert!(parse(text).unwrap_err().contains(remedy), "{text}");
    }
}
