//! The positions that the feature-space searches have reached from either end, and the move that first led to each.

use foldhash::HashSet;

use crate::{
    board::{Board, MoveKind},
    cells::{Cell, CellSet, WALL},
    hash_index::NodeId,
    lurd_writer::LurdWriter,
    macro_push::MacroPushSearch,
    position_set::PositionSet,
    walk::{Regions, start_cells},
};

/// A macro move: taking one box from `from` to `to` in the position `parent`, by any number of pushes or of pulls.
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
    /// A root is its own parent.
    parent: NodeId,
    from: Cell,
    to: Cell,
    /// The kind of move that led here.
    pub kind: MoveKind,
    /// Whether it is known to be a deadlock.
    pub is_lost: bool,
}

pub(super) struct Graph {
    pub positions: PositionSet<Node>,
    /// By kind of move, the positions to begin from.
    roots: [Vec<NodeId>; 2],
    /// By kind of move, the hashes of the boxes of the positions reached.
    reached: [HashSet<u64>; 2],
}

impl Graph {
    /// A graph of the start position and the solved ones, which must differ from it.
    pub fn new(board: &Board) -> Self {
        let mut graph = Self {
            positions: PositionSet::new(&board.boxes),
            roots: Default::default(),
            reached: Default::default(),
        };
        let mut regions = Regions::new(board);
        for kind in [MoveKind::Push, MoveKind::Pull] {
            for cell in start_cells(board, kind) {
                let player = regions.find_own(board, board.sources(kind), cell);
                let no_move = Move {
                    parent: graph.roots.iter().map(Vec::len).sum::<usize>() as NodeId,
                    from: WALL,
                    to: WALL,
                    player,
                };
                let root = graph.intern(kind, no_move, board.sources(kind), player);
                graph.roots[kind as usize].push(root);
            }
        }
        graph
    }

    pub fn roots(&self, kind: MoveKind) -> &[NodeId] {
        &self.roots[kind as usize]
    }

    pub fn bytes(&self) -> usize {
        // A hash set has a byte of its own for each entry, and two copies while it grows.
        self.positions.bytes() + self.reached.iter().map(|hashes| 16 * hashes.capacity()).sum::<usize>()
    }

    /// Finds or adds the position that `mv` leads to. `player` is the first cell of the player's region.
    pub fn intern(&mut self, kind: MoveKind, mv: Move, boxes: &CellSet, player: Cell) -> NodeId {
        let new_node = || Node {
            parent: mv.parent,
            from: mv.from,
            to: mv.to,
            kind,
            is_lost: false,
        };
        let zobrist = boxes.zobrist();
        let (node, is_new) = self.positions.intern(boxes, zobrist, player, new_node);
        if is_new {
            self.reached[kind as usize].insert(zobrist);
        }
        node
    }

    /// Whether moves of this `kind` have reached a position whose boxes have this hash.
    #[inline]
    pub fn has_reached(&self, kind: MoveKind, zobrist: u64) -> bool {
        self.reached[kind as usize].contains(&zobrist)
    }

    /// The solution in LURD text, given that `mv` leads to `met`, which was reached from the other end.
    pub fn solution(&self, board: &Board, mv: Move, met: NodeId) -> String {
        let (last_pushed, link, last_pulled) = match self.positions[met].kind {
            MoveKind::Pull => (mv.parent, mv, met),
            MoveKind::Push => (met, self.undoing(mv), mv.parent),
        };
        let mut path: Vec<_> = self.moves_back_from(last_pushed).collect();
        path.reverse();
        path.push(link);
        path.extend(self.moves_back_from(last_pulled).map(|pull| self.undoing(pull)));

        let mut writer = LurdWriter::new(board);
        let mut macro_pushes = MacroPushSearch::new(board);
        let mut regions = Regions::new(board);
        for mv in path {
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

    /// The macro push that undoes `pull`.
    fn undoing(&self, pull: Move) -> Move {
        Move {
            from: pull.to,
            to: pull.from,
            player: self.positions.player(pull.parent),
            ..pull
        }
    }

    /// The moves that led from a root to `node`, last first.
    fn moves_back_from(&self, mut node: NodeId) -> impl Iterator<Item = Move> {
        std::iter::from_fn(move || {
            let Node { parent, from, to, .. } = self.positions[node];
            let player = self.positions.player(node);
            (std::mem::replace(&mut node, parent) != parent).then_some(Move {
                parent,
                from,
                to,
                player,
            })
        })
    }
}
