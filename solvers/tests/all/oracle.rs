//! Small random levels, and breadth-first search over single moves to say what the solvers must find in them.

use std::collections::{HashSet, VecDeque};

use fairply_games::{
    Metric, Rng,
    sokoban::{Direction, Level, Step},
};

/// How many random levels a test tries.
pub fn seed_count() -> u64 {
    std::env::var("FAIRPLY_SOKOBAN_SEEDS").map_or(600, |count| count.parse().unwrap())
}

/// The optimum by the rules alone, and none if the level cannot be solved.
pub fn optimum(level: &Level, metric: Metric) -> Option<u32> {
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
pub fn random_level(rng: &mut Rng) -> Level {
    let height = 3 + rng.below(3);
    let width = 4 + rng.below(2);
    let mut grid = vec![vec![b'#'; width + 2]; height + 2];
    let mut cells: Vec<_> = (1..=height).flat_map(|i| (1..=width).map(move |j| (i, j))).collect();
    rng.shuffle(&mut cells);
    cells.truncate(cells.len() - rng.below(5));
    for &(i, j) in cells.iter() {
        grid[i][j] = b' ';
    }
    let (i, j) = cells.pop().unwrap();
    grid[i][j] = b'@';
    let boxes = 1 + rng.below(5);
    cells.sort_by_cached_key(|&(i, j)| (i == 1 || j == 1 || i == height || j == width) && rng.below(5) > 0);
    for &(i, j) in cells[..boxes].iter() {
        grid[i][j] = b'$';
    }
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
