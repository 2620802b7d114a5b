//! The order in which a factorisation takes the rows of a pool.

use std::collections::BinaryHeap;

use super::sparse_matrix::SparseMatrix;

/// The bots in the reverse of a maximum adjacency search, and then the seats.
///
/// The search always goes on to the bot that is most firmly tied to those that it has visited. So a tree is
/// eliminated from its leaves, a band from one end, and a cluster before the next is begun, which adds few cells.
pub(super) fn elimination_order(matrix: &SparseMatrix) -> Vec<usize> {
    let bots = matrix.bots();
    let mut opponents = vec![Vec::new(); bots];
    for &(a, b, cell) in &matrix.between_bots {
        opponents[a].push((b as u32, cell.abs() as f32));
        opponents[b].push((a as u32, cell.abs() as f32));
    }
    // By bot, its ties to the visited, until it is one of them. Floats that are not negative sort as their bits do.
    let mut ties = vec![Some(0.0_f32); bots];
    let mut queue = BinaryHeap::from_iter((0..bots as u32).map(|bot| (0, bot)));
    let mut order = Vec::with_capacity(matrix.size());
    while order.len() < bots
        && let Some((_, bot)) = queue.pop()
    {
        if ties[bot as usize].take().is_none() {
            continue;
        }
        order.push(bot as usize);
        for &(opponent, weight) in &opponents[bot as usize] {
            if let Some(tie) = &mut ties[opponent as usize] {
                *tie += weight;
                queue.push((tie.to_bits(), opponent));
            }
        }
    }
    order.reverse();
    order.extend(bots..matrix.size());
    order
}
