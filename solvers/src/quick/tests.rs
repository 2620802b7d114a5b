//! Each search on its own. Together, the first to end would hide a fault in the pruning of the others.

#[path = "../../tests/all/oracle.rs"]
mod oracle;

use std::time::Duration;

use fairply_games::{
    Metric, Rng,
    sokoban::{Level, generate},
};

use self::oracle::{optimum, random_level, seed_count};
use super::{portfolio, scheduler, shared::SharedState, tables::tables_for};
use crate::{board::Board, budget::Budget, spec::SolverSpec};

const SEARCH_NAMES: [&str; 5] = [
    "by pushes with a plan",
    "by pulls without a plan",
    "by pushes without a plan",
    "by pulls with a plan",
    "on bitboards",
];

/// Whether the search with this `index` finds a solution that the judge accepts, or none if the level needs no search.
fn solves_alone(level: &Level, index: usize) -> Option<bool> {
    let board = Board::new(level);
    if board.has_unreachable_pieces || board.boxes == board.goals {
        return None;
    }
    let mut budget = Budget::new(None, usize::MAX);
    let tables = tables_for(&board, &mut budget).unwrap()?;
    let mut shared = SharedState::new(&board, &tables, &mut budget);
    let search = portfolio::searches_for(&shared, 0, 1).swap_remove(index);
    let solution = scheduler::run(vec![search], &mut shared, &mut budget).unwrap();
    if let Some(lurd) = &solution {
        assert!(level.judge(lurd).is_ok(), "{lurd}\n{level}");
    }
    Some(solution.is_some())
}

/// Checks every search against `is_solvable`, on levels of which enough must have each answer.
fn assert_each_search_agrees(levels: impl Iterator<Item = Level>, is_solvable: impl Fn(&Level) -> bool) {
    let mut solvable = 0;
    let mut unsolvable = 0;
    for level in levels {
        let answers: Option<Vec<_>> = (0..SEARCH_NAMES.len())
            .map(|index| solves_alone(&level, index))
            .collect();
        let Some(answers) = answers else { continue };
        let expected = is_solvable(&level);
        for (name, answer) in SEARCH_NAMES.into_iter().zip(answers) {
            assert_eq!(answer, expected, "the search {name}\n{level}");
        }
        if expected {
            solvable += 1;
        } else {
            unsolvable += 1;
        }
    }
    assert!(
        solvable >= 20 && unsolvable >= 20,
        "{solvable} solvable and {unsolvable} unsolvable levels"
    );
}

#[test]
fn each_search_alone_agrees_with_breadth_first_search() {
    let levels = (0..seed_count()).map(|seed| random_level(&mut Rng::new(seed)));
    assert_each_search_agrees(levels, |level| optimum(level, Metric::Moves).is_some());
}

#[test]
fn on_larger_boards_each_search_alone_agrees_with_a_search_that_prunes_nothing() {
    let astar: SolverSpec = "astar:heuristic=manhattan,metric=pushes".parse().unwrap();
    let mut rng = Rng::new(1);
    let generated: Vec<_> = (0..8).flat_map(|seed| generate(seed, 5)).collect();
    let levels = generated
        .iter()
        .cycle()
        .take(400)
        .filter_map(|level| disturbed(level, &mut rng));
    assert_each_search_agrees(levels, |level| {
        let attempt = astar.solve(level, Metric::Pushes, Duration::MAX);
        attempt.status.solution().is_some()
    });
}

/// `level` with one box moved at random, so that it may have no solution, and a shaft that lengthens its bitboards.
fn disturbed(level: &Level, rng: &mut Rng) -> Option<Level> {
    let mut grid: Vec<Vec<_>> = level.rows().iter().map(|row| row.chars().collect()).collect();
    let boxes: Vec<_> = level.start().boxes().collect();
    let (i, j) = boxes[rng.below(boxes.len())];
    grid[i][j] = ' ';
    let playable: Vec<_> = level.start().playable().collect();
    let (i, j) = playable[rng.below(playable.len())];
    grid[i][j] = '$';

    let last_row = grid.len() - 1;
    let column = grid[last_row - 1].iter().position(|&symbol| symbol != '#')?;
    let mut shaft = vec!['#'; grid[0].len()];
    shaft[column] = ' ';
    grid.splice(last_row..last_row, vec![shaft; rng.below(30)]);
    Level::from_rows("", &grid.iter().map(String::from_iter).collect::<Vec<_>>()).ok()
}
