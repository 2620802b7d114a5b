//! How one more box would split the floor, for every cell at once.
//!
//! The player can walk round a box from one side to another exactly if the two edges lie in the same biconnected
//! block of the floor's graph. One depth-first search finds all the blocks (Hopcroft and Tarjan's method).

use super::{
    board::Board,
    cells::{Cell, CellMap, CellSet, Side, WALL, sides},
};

#[derive(Debug, Clone, Copy, Default)]
struct Vertex {
    /// When the search found the cell, from 1; 0 for a cell that it did not.
    found: u16,
    /// The earliest cell that the subtree has an edge to.
    low: u16,
    subtree: u16,
    parent: Cell,
    /// The block of the edge to the parent, named after its first cell below the top.
    block: Cell,
}

/// The blocks of one region of free cells.
#[derive(Debug, Clone)]
pub(super) struct Blocks {
    vertices: CellMap<Vertex>,
    order: Vec<Cell>,
}

impl Blocks {
    pub fn new(board: &Board) -> Self {
        Self {
            vertices: board.map(Vertex::default()),
            order: Vec::new(),
        }
    }

    /// Analyses the region of `root`.
    pub fn analyse(&mut self, board: &Board, obstacles: &CellSet, root: Cell) {
        let Self { vertices, order } = self;
        for cell in order.drain(..) {
            vertices[cell] = Vertex::default();
        }
        order.push(root);
        vertices[root] = Vertex {
            found: 1,
            low: 1,
            subtree: 1,
            parent: WALL,
            block: root,
        };
        let mut cell = root;
        while cell != WALL {
            let around = board.neighbours[cell];
            if let Some(next) = around
                .into_iter()
                .find(|&next| vertices[next].found == 0 && obstacles.leaves_free(next))
            {
                order.push(next);
                let found = order.len() as u16;
                // Every neighbour found before a cell is its ancestor. The subtraction makes 0 the largest.
                let earliest = board.neighbours[next]
                    .iter()
                    .map(|&other| vertices[other].found.wrapping_sub(1));
                let low = earliest.fold(found, u16::min) + 1;
                vertices[next] = Vertex {
                    found,
                    low,
                    subtree: 1,
                    parent: cell,
                    block: next,
                };
                cell = next;
                continue;
            }
            let Vertex {
                low, subtree, parent, ..
            } = vertices[cell];
            if parent != WALL {
                vertices[parent].low = vertices[parent].low.min(low);
                vertices[parent].subtree += subtree;
            }
            cell = parent;
        }
        for &cell in &order[1..] {
            let parent = vertices[vertices[cell].parent];
            if vertices[cell].low < parent.found {
                vertices[cell].block = parent.block;
            }
        }
    }

    /// Whether `cell` is in the region.
    pub fn covers(&self, cell: Cell) -> bool {
        self.vertices[cell].found != 0
    }

    /// The block of the edge on each side of `cell`, and `WALL` where there is none.
    fn edge_blocks(&self, board: &Board, cell: Cell) -> [Cell; 4] {
        let own = self.vertices[cell];
        let block = |side| {
            let next = self.vertices[board.next(cell, side)];
            if next.found == 0 || next.found > own.found {
                next.block
            } else {
                own.block
            }
        };
        [block(0), block(1), block(2), block(3)]
    }

    /// The sides of a box on `cell` that the player can walk to from `side`, as a mask.
    pub fn connected_sides(&self, board: &Board, cell: Cell, side: Side) -> u8 {
        let blocks = self.edge_blocks(board, cell);
        let mut mask = 0;
        for (other, &block) in blocks.iter().enumerate() {
            mask |= u8::from(block == blocks[side]) << other;
        }
        mask
    }

    /// A side of a box on `cell` that a player elsewhere in the region can walk to.
    pub fn side_towards(&self, board: &Board, cell: Cell, player: Cell) -> Side {
        let blocks = self.edge_blocks(board, cell);
        let above = self.vertices[cell].block;
        let holds_player = |block: Cell| {
            let head = self.vertices[block];
            self.vertices[player].found.wrapping_sub(head.found) < head.subtree
        };
        let below = sides(0b1111).find(|&side| blocks[side] != above && holds_player(blocks[side]));
        below
            .or_else(|| blocks.iter().position(|&block| block == above))
            .expect("the region is connected")
    }
}
