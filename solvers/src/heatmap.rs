//! The single-box pattern database: steps(i,j) and pushes(i,j).

use std::{cmp::Reverse, collections::BinaryHeap};

use fairply_games::sokoban::Level;

use super::{
    blocks::Blocks,
    board::{Board, MoveKind},
    budget::{Budget, LimitReached},
    cells::{CellMap, WALL, sides},
    distances::{DEAD, Distances},
    walk::WalkLengths,
};

/// What it takes to bring a lone box from one playable cell to any goal, with the player starting wherever is best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct CellCost {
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
pub fn heatmap(level: &Level) -> Vec<CellCost> {
    let board = Board::new(level);
    let steps = steps(&board, &Budget::new(None, usize::MAX)).expect("there is no limit to reach");
    let pushes = Distances::new(&board, MoveKind::Push);
    let heat = |cell| {
        let (row, col) = board.coordinates[cell];
        let pushes = if board.goals.contains(cell) {
            0
        } else {
            pushes.best(cell)
        };
        CellCost {
            row,
            col,
            steps: steps[cell],
            pushes: (pushes != DEAD).then_some(pushes.into()),
        }
    };
    board.cells().map(heat).collect()
}

/// steps(i,j), by Dijkstra's search back from the goals over the box's cell and the side where the player stands.
pub(super) fn steps(board: &Board, budget: &Budget) -> Result<CellMap<Option<u32>>, LimitReached> {
    let mut lone_box = board.empty_set();
    let mut blocks = Blocks::new(board);
    blocks.analyse(board, &lone_box, board.player);
    let mut walks = WalkLengths::new(board);
    let mut settled = board.map([false; 4]);
    let mut steps = board.map(None);
    let mut queue: BinaryHeap<_> = board
        .goals
        .iter()
        .flat_map(|goal| (0..4).map(move |side| (Reverse(0), goal, side)))
        .collect();
    while let Some((Reverse(moves), cell, side)) = queue.pop() {
        steps[cell].get_or_insert(moves);
        if settled[cell][side] {
            continue;
        }
        settled[cell][side] = true;
        let (before, player) = board.after_move(MoveKind::Pull, cell, side);
        if before == WALL {
            continue;
        }
        if player != WALL {
            queue.push((Reverse(moves + 1), before, side));
        }
        budget.check_clock()?;
        // The player may also have walked round the box from another side.
        let others = || sides(blocks.connected_sides(board, cell, side)).filter(|&other| !settled[cell][other]);
        let mut unreached: Vec<_> = others().map(|other| board.next(cell, other)).collect();
        lone_box.insert(cell);
        walks.measure(board, &lone_box, before, |reached| {
            unreached.retain(|&other| other != reached);
            unreached.is_empty()
        });
        lone_box.remove(cell);
        for other in others() {
            if let Some(walk) = walks.length(board.next(cell, other)) {
                queue.push((Reverse(moves + walk), cell, other));
            }
        }
    }
    Ok(steps)
}
