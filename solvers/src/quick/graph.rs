//! The positions that the feature-space searches have reached, and the move that first led to each.

use crate::{
    board::{Board, MoveKind},
    cells::{Cell, CellSet, WALL},
    hash_index::NodeId,
    lurd_writer::LurdWriter,
    macro_push::MacroPushSearch,
    position_set::PositionSet,
    walk::Regions,
};

/// The start position.
pub(super) const ROOT: NodeId = 0;

/// A macro push: taking one box from `from` to `to` in the position `parent`, by any number of pushes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub parent: NodeId,
    pub from: Cell,
    pub to: Cell,
    /// Where it leaves the player.
    pub player: Cell,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    parent: NodeId,
    from: Cell,
    to: Cell,
    /// A bit for each search that has been here. A lost position has them all.
    pub visitors: u8,
}

pub(super) struct Graph {
    pub positions: PositionSet<Node>,
}

impl Graph {
    /// A graph of the start position alone.
    pub fn new(board: &Board) -> Self {
        let mut graph = Self {
            positions: PositionSet::new(&board.boxes),
        };
        let player = Regions::new(board).find_own(board, &board.boxes, board.player);
        let no_move = Move {
            parent: ROOT,
            from: WALL,
            to: WALL,
            player,
        };
        graph.intern(no_move, &board.boxes, player);
        graph
    }

    /// Finds or adds the position that `mv` leads to. `player` is the first cell of the player's region.
    pub fn intern(&mut self, mv: Move, boxes: &CellSet, player: Cell) -> NodeId {
        let new_node = || Node {
            parent: mv.parent,
            from: mv.from,
            to: mv.to,
            visitors: 0,
        };
        let (node, _) = self.positions.intern(boxes, boxes.zobrist(), player, new_node);
        node
    }

    /// The solution that ends with the move `last`, in LURD text.
    pub fn solution(&self, board: &Board, last: Move) -> String {
        let mut writer = LurdWriter::new(board);
        let mut macro_pushes = MacroPushSearch::new(board);
        let mut regions = Regions::new(board);
        for mv in self.path_to(last) {
            // A move holds only its two ends, so the pushes between them are searched for again.
            let mut boxes = writer.boxes.clone();
            boxes.remove(mv.from);
            macro_pushes.search(board, MoveKind::Push, &boxes, mv.from, writer.player);
            boxes.insert(mv.to);
            regions.find_own(board, &boxes, mv.player);
            let end = macro_pushes
                .placements()
                .iter()
                .find(|placement| placement.cell == mv.to && regions.reaches(placement.player(board)))
                .expect("a move is a series of pushes");
            for placement in macro_pushes.route(*end) {
                writer.push(placement.player(board), placement.side.into());
            }
        }
        writer.lurd
    }

    /// The moves from the start up to and including `last`.
    fn path_to(&self, last: Move) -> Vec<Move> {
        let mut path = vec![last];
        let mut node = last.parent;
        while node != ROOT {
            let Node { parent, from, to, .. } = self.positions[node];
            path.push(Move {
                parent,
                from,
                to,
                player: self.positions.player(node),
            });
            node = parent;
        }
        path.reverse();
        path
    }
}
