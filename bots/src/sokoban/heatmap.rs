//! The single-box pattern database: steps(i,j) and pushes(i,j).

use std::{cmp::Reverse, collections::BinaryHeap};

use fairply_games::sokoban::Level;

use super::{
    board::{Board, Way},
    budget::{Budget, Exhausted},
    cells::{CellMap, WALL, sides},
    cuts::Cuts,
    distances::{DEAD, Distances},
    walk::Walks,
};

/// What it takes to bring a lone box from one playable cell to any goal, with the player starting wherever is best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Heat {
    /// The cell's row, from 0.
    pub row: usize,
    /// The cell's column, from 0.
    pub col: usize,
    /// The fewest moves, walking included; none on a dead cell.
    pub steps: Option<u32>,
    /// The fewest pushes; none on a dead cell.
    pub pushes: Option<u32>,
}

/// The pattern database of `level`: every playable cell, in reading order.
pub fn heatmap(level: &Level) -> Vec<Heat> {
    let board = Board::new(level);
    let steps = steps(&board, &Budget::new(None, usize::MAX)).expect("there is no limit to reach");
    let pushes = Distances::on_empty(&board, Way::Push);
    let heat = |cell| {
        let (row, col) = board.places[cell];
        let pushes = if board.goals.contains(cell) { 0 } else { pushes.best(cell) };
        Heat { row, col, steps: steps[cell], pushes: (pushes != DEAD).then_some(pushes.into()) }
    };
    board.cells().map(heat).collect()
}

/// steps(i,j), by Dijkstra's search back from the goals over the box's cell and the side where the player stands.
pub(super) fn steps(board: &Board, budget: &Budget) -> Result<CellMap<Option<u32>>, Exhausted> {
    let mut lone_box = board.empty_set();
    let mut cuts = Cuts::new(board);
    cuts.analyse(board, &lone_box, board.player);
    let mut walks = Walks::new(board);
    let mut settled = board.map([false; 4]);
    let mut steps = board.map(None);
    let mut queue: BinaryHeap<_> =
        board.goals.iter().flat_map(|goal| (0..4).map(move |side| (Reverse(0), goal, side))).collect();
    while let Some((Reverse(moves), cell, side)) = queue.pop() {
        steps[cell].get_or_insert(moves);
        if std::mem::replace(&mut settled[cell][side], true) {
            continue;
        }
        let (before, player) = board.haul(Way::Pull, cell, side);
        if before == WALL {
            continue;
        }
        if player != WALL {
            queue.push((Reverse(moves + 1), before, side));
        }
        budget.check_clock()?;
        let others = || sides(cuts.joined(board, cell, side)).filter(|&other| !settled[cell][other]);
        let mut unreached: Vec<_> = others().map(|other| board.next(cell, other)).collect();
        lone_box.insert(cell);
        walks.measure(board, &lone_box, before, |reached| {
            unreached.retain(|&other| other != reached);
            unreached.is_empty()
        });
        lone_box.remove(cell);
        queue.extend(
            others().filter_map(|other| Some((Reverse(moves + walks.length(board.next(cell, other))?), cell, other))),
        );
    }
    Ok(steps)
}
