//! A small game tree, with what minimax and alpha-beta make of it.

mod draw;
mod outline;

use fairply_games::{Game, Visitor, notation::excerpt};
use serde::Serialize;
use serde_json::Value;

use super::{LabError, Position};
use crate::{
    eval::{Eval, Judge},
    search::Score,
};

/// More than anyone can read.
const MOST_NODES: usize = 5000;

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
    of_game: bool,
}

/// A position in a [`Tree`].
#[derive(Debug, Clone, Serialize)]
pub struct Node {
    /// The move that leads here. In a typed tree it is the place in its list, from 1.
    #[serde(rename = "move")]
    pub mv: Option<String>,
    /// Whether the maximiser moves here.
    pub maximising: bool,
    /// The minimax value.
    pub value: f64,
    /// What alpha-beta did here, or `None` if it pruned this position.
    pub visit: Option<Visit>,
    /// The positions one move on.
    pub children: Vec<Node>,
}

/// Alpha-beta's visit to a [`Node`]. In JSON an infinite bound is null.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Visit {
    /// What the maximiser was already sure of on arrival.
    pub alpha: f64,
    /// What the minimiser was already sure of on arrival.
    pub beta: f64,
    /// The least that the value can be, by the leaves that were visited.
    pub at_least: f64,
    /// The most that it can be.
    pub at_most: f64,
}

impl Tree {
    /// Reads nested lists of numbers, such as `[[3,12,8],[2,4,6]]`.
    pub fn from_lists(text: &str, maximiser_first: bool) -> Result<Self, LabError> {
        let refuse = |why: String| LabError(format!("{why}; write a tree as nested lists, such as [[3,12,8],[2,4,6]]"));
        // Text copied from a book or a slide often has a typographic minus.
        let lists = serde_json::from_str(&text.replace(['\u{2212}', '\u{2013}'], "-"))
            .map_err(|error| refuse(format!("cannot read `{}`: {error}", excerpt(text))))?;
        let root = Node::from_list(&lists, None, maximiser_first).map_err(refuse)?;
        match root.size() {
            1 => Err(refuse("a number alone has no move".to_owned())),
            2..=MOST_NODES => Ok(Self::search(root, false)),
            _ => Err(LabError(format!("the tree has more than {MOST_NODES} nodes; give a smaller one"))),
        }
    }

    /// The next `depth` plies, at least 1, of an unfinished position. The seat to move is the maximiser.
    pub fn from_position(position: &Position, depth: u32, eval: Eval) -> Result<Self, LabError> {
        let judge = Judge { eval, seat: position.game().to_move() };
        let root = position.visit(Growth { judge, depth, room: MOST_NODES }).ok_or_else(|| {
            LabError(format!(
                "the tree has more than {MOST_NODES} positions; lower --depth, or start later with --moves"
            ))
        })?;
        Ok(Self::search(root, true))
    }

    fn search(mut root: Node, of_game: bool) -> Self {
        root.alpha_beta(f64::NEG_INFINITY, f64::INFINITY);
        let best_move = root.best_child().and_then(|child| child.mv.clone()).unwrap_or_default();
        Self { value: root.value, best_move, nodes: root.size(), pruned: root.pruned(), root, of_game }
    }

    fn number(&self, value: f64) -> String {
        match Score::plies_in_points(value).filter(|_| self.of_game) {
            _ if value.is_infinite() => if value > 0.0 { "+∞" } else { "-∞" }.to_owned(),
            Some(plies) => format!("{} in {plies}", if value > 0.0 { "win" } else { "loss" }),
            // Adding zero turns -0 into 0.
            None => (value + 0.0).to_string(),
        }
    }

    /// What alpha-beta learnt of a value.
    fn bounds(&self, visit: Visit) -> String {
        match (self.number(visit.at_least), self.number(visit.at_most)) {
            (low, high) if low == high => format!("= {low}"),
            (_, high) if visit.at_least.is_infinite() => format!("≤ {high}"),
            (low, _) if visit.at_most.is_infinite() => format!("≥ {low}"),
            (low, high) => format!("{low} to {high}"),
        }
    }

    fn window(&self, visit: Visit) -> String {
        format!("α={} β={}", self.number(visit.alpha), self.number(visit.beta))
    }

    fn summary(&self) -> String {
        let Self { best_move, nodes, pruned, .. } = self;
        let value = self.number(self.value);
        format!("best move: {best_move}, value: {value}; alpha-beta prunes {pruned} of {nodes} nodes")
    }
}

impl Node {
    fn leaf(mv: Option<String>, maximising: bool, value: f64) -> Self {
        Self { mv, maximising, value, visit: None, children: Vec::new() }
    }

    fn parent(mv: Option<String>, maximising: bool, children: Vec<Node>) -> Self {
        let value = best_of(maximising, children.iter().map(|child| child.value));
        Self { mv, maximising, value, visit: None, children }
    }

    fn from_list(list: &Value, mv: Option<String>, maximising: bool) -> Result<Self, String> {
        if let Some(value) = list.as_f64() {
            return Ok(Self::leaf(mv, maximising, value));
        }
        let Some(items) = list.as_array().filter(|items| !items.is_empty()) else {
            return Err(format!(
                "`{}` is neither a number nor a list with something in it",
                excerpt(&list.to_string())
            ));
        };
        let children =
            (1..).zip(items).map(|(place, item)| Self::from_list(item, Some(place.to_string()), !maximising));
        Ok(Self::parent(mv, maximising, children.collect::<Result<_, _>>()?))
    }

    fn alpha_beta(&mut self, alpha: f64, beta: f64) -> f64 {
        if self.children.is_empty() {
            self.visit = Some(Visit { alpha, beta, at_least: self.value, at_most: self.value });
            return self.value;
        }
        let (maximising, mut best) = (self.maximising, best_of(self.maximising, []));
        for child in &mut self.children {
            let (alpha, beta) = if maximising { (alpha.max(best), beta) } else { (alpha, beta.min(best)) };
            if alpha >= beta {
                break;
            }
            best = best_of(maximising, [best, child.alpha_beta(alpha, beta)]);
        }
        let visits = self.children.iter().map(|child| child.visit);
        let at_least = best_of(maximising, visits.clone().map(|seen| seen.map_or(f64::NEG_INFINITY, |it| it.at_least)));
        let at_most = best_of(maximising, visits.map(|seen| seen.map_or(f64::INFINITY, |it| it.at_most)));
        self.visit = Some(Visit { alpha, beta, at_least, at_most });
        best
    }

    fn best_child(&self) -> Option<&Node> {
        self.children.iter().find(|child| child.value == self.value)
    }

    fn size(&self) -> usize {
        1 + self.children.iter().map(Node::size).sum::<usize>()
    }

    fn pruned(&self) -> usize {
        usize::from(self.visit.is_none()) + self.children.iter().map(Node::pruned).sum::<usize>()
    }
}

fn best_of(maximising: bool, values: impl IntoIterator<Item = f64>) -> f64 {
    let values = values.into_iter();
    if maximising { values.fold(f64::NEG_INFINITY, f64::max) } else { values.fold(f64::INFINITY, f64::min) }
}

/// Grows a game's tree until it has `depth` plies, or gives up once it has no `room` left.
struct Growth {
    judge: Judge,
    depth: u32,
    room: usize,
}

impl Growth {
    fn grow<G: Game>(&mut self, position: &G, mv: Option<String>, height: u32) -> Option<Node> {
        self.room = self.room.checked_sub(1)?;
        let maximising = position.to_move() == self.judge.seat;
        let horizon = || (height == self.depth).then(|| self.judge.score(position));
        if let Some(score) = Score::of_finished(position, height).or_else(horizon) {
            return Some(Node::leaf(mv, maximising, if maximising { score } else { -score }.points()));
        }
        let grow = |mv: G::Move| self.grow(&position.after(mv), Some(mv.to_string()), height + 1);
        let children = position.legal_moves().into_iter().map(grow).collect::<Option<_>>()?;
        Some(Node::parent(mv, maximising, children))
    }
}

impl Visitor for Growth {
    type Output = Option<Node>;

    fn visit<G: Game>(mut self, position: G) -> Option<Node> {
        self.grow(&position, None, 0)
    }
}
