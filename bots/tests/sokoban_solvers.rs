//! The solvers, held against breadth-first search over single moves.

use std::{
    collections::{HashSet, VecDeque},
    time::Duration,
};

use fairply_bots::sokoban::{SolverSpec, Status, Technique, heatmap};
use fairply_games::{
    Metric, Rng,
    sokoban::{Direction, Level, Step, generate},
};

const AMPLE: Duration = Duration::from_secs(600);

fn level(rows: &str) -> Level {
    Level::from_rows("", &rows.split('|').collect::<Vec<_>>()).unwrap()
}

fn status(spec: &str, level: &Level) -> Status {
    spec.parse::<SolverSpec>().unwrap().solve(level, Metric::Moves, AMPLE).status
}

/// The optimum by the rules alone, and none if the level cannot be solved.
fn optimum(level: &Level, metric: Metric) -> Option<u32> {
    let mut queue = VecDeque::from([(level.start(), 0)]);
    let mut seen = HashSet::new();
    while let Some((position, cost)) = queue.pop_front() {
        if position.is_solved() {
            return Some(cost);
        }
        if !seen.insert(position.clone()) {
            continue;
        }
        for direction in Direction::ALL {
            let mut next = position.clone();
            match (next.step(direction), metric) {
                (Ok(Step::Walk), Metric::Pushes) => queue.push_front((next, cost)),
                (Ok(_), _) => queue.push_back((next, cost + 1)),
                (Err(_), _) => {}
            }
        }
    }
    None
}

/// A small room with walls at random. Boxes start away from its rim, and often on goals, so that many can be solved.
fn random_level(rng: &mut Rng) -> Level {
    let (height, width) = (3 + rng.below(3), 4 + rng.below(2));
    let mut grid = vec![vec![b'#'; width + 2]; height + 2];
    let mut cells: Vec<_> = (1..=height).flat_map(|i| (1..=width).map(move |j| (i, j))).collect();
    rng.shuffle(&mut cells);
    cells.truncate(cells.len() - rng.below(5));
    cells.iter().for_each(|&(i, j)| grid[i][j] = b' ');
    let (i, j) = cells.pop().unwrap();
    grid[i][j] = b'@';
    let boxes = 1 + rng.below(5);
    cells.sort_by_cached_key(|&(i, j)| (i == 1 || j == 1 || i == height || j == width) && rng.below(5) > 0);
    cells[..boxes].iter().for_each(|&(i, j)| grid[i][j] = b'$');
    cells.push((i, j));
    rng.shuffle(&mut cells[boxes / 2..]);
    for &(i, j) in &cells[..boxes] {
        grid[i][j] = match grid[i][j] {
            b'$' => b'*',
            b'@' => b'+',
            _ => b'.',
        };
    }
    let rows: Vec<_> = grid.into_iter().map(|row| String::from_utf8(row).unwrap()).collect();
    Level::from_rows("", &rows).unwrap_or_else(|_| random_level(rng))
}

#[test]
fn every_solver_agrees_with_breadth_first_search() {
    let mut solvable = 0;
    let count = std::env::var("FAIRPLY_SOKOBAN_SEEDS").map_or(600, |count| count.parse().unwrap());
    for seed in 0..count {
        let level = random_level(&mut Rng::new(seed));
        let moves = optimum(&level, Metric::Moves);
        let pushes = moves.and_then(|_| optimum(&level, Metric::Pushes));
        let verdict = |status: Status| match status {
            Status::Solved(solution) => Some(solution),
            Status::Unsolvable => None,
            other => panic!("seed {seed}: {other:?}\n{level}"),
        };
        let solve = |spec| verdict(status(spec, &level));
        for spec in ["astar", "astar:heuristic=manhattan"] {
            assert_eq!(solve(spec).map(|found| found.moves), moves, "{spec}, seed {seed}\n{level}");
        }
        assert_eq!(solve("astar:metric=pushes").map(|found| found.pushes), pushes, "seed {seed}\n{level}");
        for spec in ["astar:heuristic=steps", "quick"] {
            assert_eq!(solve(spec).is_some(), moves.is_some(), "{spec}, seed {seed}\n{level}");
        }
        // On so small a level the other searches would end it before the forward pruning mattered.
        let features = "quick".parse::<SolverSpec>().unwrap().without(Technique::Sweep);
        for (name, solver) in [("forward", features.clone().without(Technique::Backward)), ("no sweep", features)] {
            let found = verdict(solver.solve(&level, Metric::Moves, AMPLE).status);
            assert_eq!(found.is_some(), moves.is_some(), "{name}, seed {seed}\n{level}");
        }
        solvable += u64::from(moves.is_some_and(|moves| moves > 0));
    }
    assert!((count / 5..count * 4 / 5).contains(&solvable), "{solvable} of {count} is too one-sided to test both");
}

#[test]
fn generated_levels_can_be_solved_but_not_in_a_few_pushes() {
    for level in generate(7, 60) {
        let boxes = level.start().boxes().count() as u32;
        let shortest = status("astar:metric=pushes", &level);
        assert!(shortest.solution().is_some_and(|found| found.pushes >= 3 * boxes), "{shortest:?}\n{level}");
        assert!(status("quick", &level).solution().is_some(), "{level}");
    }
}

const INADMISSIBLE: &str = "######|##@$.#|##$$.#|#. $##|###.##|######";

#[test]
fn the_sum_of_steps_can_miss_the_shortest_solution() {
    let moves = |spec| status(spec, &level(INADMISSIBLE)).solution().unwrap().moves;
    assert_eq!(["astar", "astar:heuristic=manhattan", "astar:heuristic=steps"].map(moves), [6, 6, 7]);
    let heat = heatmap(&level(INADMISSIBLE)).into_iter().find(|heat| (heat.row, heat.col) == (2, 2)).unwrap();
    assert_eq!((heat.steps, heat.pushes), (Some(4), Some(2)));
}

#[test]
fn the_pattern_database_is_the_optimum_of_each_lone_box() {
    for seed in 0..40 {
        let full = random_level(&mut Rng::new(seed));
        let playable: Vec<_> = full.start().playable().collect();
        let goals: Vec<_> = full.start().goals().filter(|goal| playable.contains(goal)).collect();
        let lone = |cell: (usize, usize), goal: (usize, usize), player: (usize, usize)| {
            let mut grid: Vec<Vec<_>> =
                full.rows().iter().map(|row| row.chars().map(|c| if c == '#' { c } else { ' ' }).collect()).collect();
            grid[goal.0][goal.1] = '.';
            grid[cell.0][cell.1] = if cell == goal { '*' } else { '$' };
            grid[player.0][player.1] = if player == goal { '+' } else { '@' };
            Level::from_rows("", &grid.iter().map(String::from_iter).collect::<Vec<_>>()).unwrap()
        };
        for heat in heatmap(&full) {
            let cell = (heat.row, heat.col);
            let beside = playable.iter().filter(|other| other.0.abs_diff(cell.0) + other.1.abs_diff(cell.1) == 1);
            let levels: Vec<_> =
                beside.flat_map(|&player| goals.iter().map(move |&goal| lone(cell, goal, player))).collect();
            let best = |metric| levels.iter().filter_map(|level| optimum(level, metric)).min();
            assert_eq!((heat.steps, heat.pushes), (best(Metric::Moves), best(Metric::Pushes)), "{cell:?} of\n{full}");
        }
    }
}

const SPECS: [&str; 4] = ["quick:", "astar:", "astar:heuristic=steps,", "astar:heuristic=manhattan,"];

/// A square room with a box on every other cell of its upper half, and their goals below.
fn warehouse(side: usize) -> Level {
    let row = |i: usize| {
        let piece = if i < side / 2 { "$ " } else { ". " };
        let inner = if i % 2 == 1 && i < side / 4 * 4 { piece.repeat(side / 2 - 1) } else { "  ".repeat(side / 2 - 1) };
        format!("#{} {inner}#", if i == 0 { '@' } else { ' ' })
    };
    let wall = "#".repeat(side + 2);
    Level::from_rows("", &[vec![wall.clone()], (0..=side).map(row).collect(), vec![wall]].concat()).unwrap()
}

#[test]
fn a_solver_says_which_limit_stopped_it() {
    let level = warehouse(200);
    for spec in SPECS {
        assert_eq!(status(&format!("{spec}memory=1m"), &level), Status::Memory, "{spec}");
        let solver: SolverSpec = format!("{spec}memory=1g").parse().unwrap();
        assert_eq!(solver.solve(&level, Metric::Moves, Duration::from_millis(20)).status, Status::Timeout, "{spec}");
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
        assert_eq!(status(spec, &corridor).solution().map(|found| found.pushes), Some(70), "{spec}");
    }
}

#[test]
fn a_spec_is_canonical_and_a_bad_one_names_the_choices() {
    let parse = |text: &str| text.parse::<SolverSpec>().map(|spec| spec.to_string()).map_err(|error| error.to_string());
    assert_eq!(parse("AStar:memory=2G, heuristic=matching").unwrap(), "astar:memory=2g");
    assert_eq!(parse("quick:memory=1 TiB").unwrap(), "quick:memory=1tib");
    assert_eq!(parse("astar:metric=moves").unwrap(), "astar:metric=moves");
    for (text, remedy) in [("fast", "astar, quick"), ("astar:heuristic=x", "manhattan"), ("quick:memory=5", "512M")] {
        assert!(parse(text).unwrap_err().contains(remedy), "{text}");
    }
}
