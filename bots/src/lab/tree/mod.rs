//! A small game tree, with what minimax and alpha-beta make of it.

mod draw;
mod node;
mod outline;

use fairply_games::{Game, Seat, Visitor};
use fairply_protocol::short_excerpt;
pub use node::{Node, Visit};
use serde::Serialize;

use super::{error::LabError, position::Position};
use crate::{
    eval::{Eval, Evaluator},
    score::Score,
};

/// More than anyone can read.
const MAX_NODES: usize = 5000;

/// A tree on which minimax and plain left-to-right alpha-beta have been run. Every value is the maximiser's.
#[derive(Debug, Clone, Serialize)]
pub struct Tree {
    /// The root's minimax value.
    pub value: f64,
    /// The first move that achieves it.
    pub best_move: String,
    /// The number of positions.
    pub nodes: usize,
    /// The number of those that alpha-beta never visits.
    pub pruned: usize,
    /// The root.
    pub root: Node,
    /// Whether the values are a game's scores, of which the largest stand for forced results.
    #[serde(skip)]
    has_game_scores: bool,
}

impl Tree {
    /// Reads nested lists of numbers, such as `[[3,12,8],[2,4,6]]`.
    pub fn from_lists(text: &str, maximiser_first: bool) -> Result<Self, LabError> {
        let invalid = |why: String| {
            LabError(format!(
                "{why}; write a tree as nested lists, such as [[3,12,8],[2,4,6]]"
            ))
        };
        // Text copied from a book or a slide often has a typographic minus.
        let lists = serde_json::from_str(&text.replace(['\u{2212}', '\u{2013}'], "-"))
            .map_err(|error| invalid(format!("cannot read `{}`: {error}", short_excerpt(text))))?;
        let root = Node::from_list(&lists, None, maximiser_first).map_err(invalid)?;
        match root.size() {
            1 => Err(invalid("a number alone has no move".to_owned())),
            2..=MAX_NODES => Ok(Self::search(root, false)),
            _ => Err(LabError(format!(
                "the tree has more than {MAX_NODES} nodes; give a smaller one"
            ))),
        }
    }

    /// The next `depth` plies, at least 1, of an unfinished position. The seat to move is the maximiser.
    pub fn from_position(position: &Position, depth: u32, eval: Eval) -> Result<Self, LabError> {
        let Some(root) = position.visit(BuildTree { eval, depth }) else {
            return Err(LabError(format!(
                "the tree has more than {MAX_NODES} positions; lower --depth, or start later with --moves"
            )));
        };
        Ok(Self::search(root, true))
    }

    fn search(mut root: Node, has_game_scores: bool) -> Self {
        root.alpha_beta(f64::NEG_INFINITY, f64::INFINITY);
        let best_move = root.best_child().and_then(|child| child.mv.clone()).unwrap_or_default();
        Self {
            value: root.value,
            best_move,
            nodes: root.size(),
            pruned: root.pruned(),
            root,
            has_game_scores,
        }
    }

    fn format_value(&self, value: f64) -> String {
        if value.is_infinite() {
            return if value > 0.0 { "+∞" } else { "-∞" }.to_owned();
        }
        if self.has_game_scores
            && let Some(plies) = Score::plies_in_points(value)
        {
            let result = if value > 0.0 { "win" } else { "loss" };
            return format!("{result} in {plies}");
        }
        // Adding zero turns -0 into 0.
        (value + 0.0).to_string()
    }

    /// What alpha-beta learnt of a value.
    fn format_bounds(&self, visit: Visit) -> String {
        match (self.format_value(visit.at_least), self.format_value(visit.at_most)) {
            (low, high) if low == high => format!("= {low}"),
            (_, high) if visit.at_least.is_infinite() => format!("≤ {high}"),
            (low, _) if visit.at_most.is_infinite() => format!("≥ {low}"),
            (low, high) => format!("{low} to {high}"),
        }
    }

    fn format_window(&self, visit: Visit) -> String {
        format!(
            "α={} β={}",
            self.format_value(visit.alpha),
            self.format_value(visit.beta)
        )
    }

    fn summary(&self) -> String {
        let Self {
            best_move,
            nodes,
            pruned,
            ..
        } = self;
        let value = self.format_value(self.value);
        format!("best move: {best_move}, value: {value}; alpha-beta prunes {pruned} of {nodes} nodes")
    }
}

/// Builds the next `depth` plies of a game's tree. It gives `None` if they have too many positions.
struct BuildTree {
    eval: Eval,
    depth: u32,
}

impl Visitor for BuildTree {
    type Output = Option<Node>;

    fn visit<G: Game>(self, position: G) -> Option<Node> {
        let maximiser = position.to_move();
        let mut builder = TreeBuilder {
            maximiser,
            evaluator: Evaluator::new(self.eval, maximiser),
            depth: self.depth,
            nodes_left: MAX_NODES,
        };
        builder.build(&position, None, 0)
    }
}

struct TreeBuilder<G> {
    maximiser: Seat,
    evaluator: Evaluator<G>,
    depth: u32,
    nodes_left: usize,
}

impl<G: Game> TreeBuilder<G> {
    /// The node of `position`, which `mv` leads to and which is `height` plies from the root.
    fn build(&mut self, position: &G, mv: Option<String>, height: u32) -> Option<Node> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let maximising = position.to_move() == self.maximiser;
        if position.is_over() || height == self.depth {
            let score = Score::of_finished(position, height).unwrap_or_else(|| self.evaluator.score(position));
            let for_maximiser = if maximising { score } else { -score };
            return Some(Node::leaf(mv, maximising, for_maximiser.points()));
        }
        let mut children = Vec::new();
        for next in position.legal_moves() {
            children.push(self.build(&position.after(next), Some(next.to_string()), height + 1)?);
        }
        Some(Node::parent(mv, maximising, children))
    }
}
