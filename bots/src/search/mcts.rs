//! Monte Carlo tree search with UCT. It needs no evaluation, so it plays any game.

use std::ops::Range;

use fairply_games::{Game, Outcome, Rng};

use super::{
    budget::{Budget, LimitReached},
    decision::Decision,
};

/// UCT's weight on exploring, for rewards from -1 to 1.
const EXPLORATION: f32 = std::f32::consts::SQRT_2;
/// A full tree, of about 24 MiB, stops growing, and playouts go on from its leaves.
const MAX_NODES: usize = 1 << 20;
/// A playout of a game with no ply limit counts as a draw after this many plies.
const MAX_PLAYOUT_PLIES: u32 = 10_000;

/// A position in the tree. Its figures are for the seat that moved into it.
#[derive(Debug, Clone)]
struct Node<M> {
    mv: M,
    children: Range<u32>,
    visits: u32,
    reward: i32,
    /// 1, 0 or -1 under perfect play, once the tree below proves it.
    proven: Option<i8>,
}

impl<M> Node<M> {
    fn new(mv: M) -> Self {
        Self {
            mv,
            children: 0..0,
            visits: 0,
            reward: 0,
            proven: None,
        }
    }

    fn children(&self) -> Range<usize> {
        self.children.start as usize..self.children.end as usize
    }

    fn mean(&self) -> f32 {
        self.proven
            .map_or(self.reward as f32 / self.visits.max(1) as f32, f32::from)
    }
}

struct Tree<'a, G: Game> {
    nodes: Vec<Node<G::Move>>,
    path: Vec<usize>,
    moves: Vec<G::Move>,
    depth: usize,
    budget: &'a mut Budget,
    rng: &'a mut Rng,
}

/// Runs playouts from the unfinished `root` until the budget stops them or the result is proven.
pub fn mcts<G: Game>(root: &G, budget: &mut Budget, rng: &mut Rng) -> Decision<G::Move> {
    let moves = root.legal_moves();
    // The root's own move is never read.
    let mut tree = Tree {
        nodes: vec![Node::new(moves[0])],
        path: Vec::new(),
        moves,
        depth: 0,
        budget,
        rng,
    };
    tree.expand(0, root);
    // Rewards add up in an `i32`.
    while tree.nodes[0].proven.is_none() && tree.nodes[0].visits < i32::MAX as u32 {
        if tree.iterate(root).is_err() {
            break;
        }
    }
    let children = &tree.nodes[tree.nodes[0].children()];
    let best = children
        .iter()
        .max_by_key(|child| (child.proven.unwrap_or(0), child.visits, child.reward));
    let best = best.expect("an unfinished game has a legal move");
    Decision {
        value: tree.nodes[0].proven.map(|value| -i32::from(value)),
        score: Some((f64::from(best.mean()) * 1000.0).round() / 1000.0),
        depth: tree.depth as u32,
        nodes: tree.nodes[0].visits.into(),
        ..Decision::unsearched(best.mv)
    }
}

impl<G: Game> Tree<'_, G> {
    /// Walks down to a leaf, plays on at random, and adds the result to each node on the way.
    fn iterate(&mut self, root: &G) -> Result<(), LimitReached> {
        self.budget.count_node()?;
        let mut position = root.clone();
        let mut node = 0;
        self.path.clear();
        self.path.push(node);
        while self.nodes[node].proven.is_none() {
            if self.nodes[node].children.is_empty() {
                if self.nodes[node].visits == 0 || self.nodes.len() >= MAX_NODES {
                    break;
                }
                self.expand(node, &position);
            }
            self.budget.count_work(self.nodes[node].children.len())?;
            node = self.select(node);
            position.play_unchecked(self.nodes[node].mv);
            if let Some(outcome) = position.outcome() {
                self.nodes[node].proven = Some(for_mover(outcome, &position));
            }
            self.path.push(node);
        }
        let reward = match self.nodes[node].proven {
            Some(value) => value,
            None => for_mover(self.play_out(position.clone())?, &position),
        };
        self.backpropagate(reward.into());
        Ok(())
    }

    fn expand(&mut self, node: usize, position: &G) {
        let first = self.nodes.len();
        position.for_each_move(|mv| self.nodes.push(Node::new(mv)));
        self.rng.shuffle(&mut self.nodes[first..]);
        self.nodes[node].children = first as u32..self.nodes.len() as u32;
    }

    fn select(&self, parent: usize) -> usize {
        // `libm` gives the same logarithm on every platform, and so the same game for the same seed.
        let exploration = EXPLORATION * libm::logf(self.nodes[parent].visits.max(1) as f32).sqrt();
        let children = self.nodes[parent].children();
        let mut best = children.start;
        let mut best_bound = f32::NEG_INFINITY;
        for (index, child) in children.clone().zip(&self.nodes[children]) {
            if child.visits == 0 {
                return index;
            }
            let upper_bound = child.mean() + exploration / (child.visits as f32).sqrt();
            if upper_bound > best_bound && child.proven != Some(-1) {
                best = index;
                best_bound = upper_bound;
            }
        }
        best
    }

    fn play_out(&mut self, mut position: G) -> Result<Outcome, LimitReached> {
        for _ in 0..MAX_PLAYOUT_PLIES {
            self.moves.clear();
            position.append_legal_moves(&mut self.moves);
            self.budget.count_work(self.moves.len())?;
            position.play_unchecked(self.moves[self.rng.below(self.moves.len())]);
            if let Some(outcome) = position.outcome() {
                return Ok(outcome);
            }
        }
        Ok(Outcome::Draw)
    }

    fn backpropagate(&mut self, mut reward: i32) {
        self.depth = self.depth.max(self.path.len() - 1);
        let mut child_is_proven = false;
        for &index in self.path.iter().rev() {
            if child_is_proven {
                self.nodes[index].proven = self.proof(index);
            }
            let node = &mut self.nodes[index];
            node.visits += 1;
            node.reward += reward;
            child_is_proven = node.proven.is_some();
            reward = -reward;
        }
    }

    /// A position is proven by one winning move, or by all of its moves.
    fn proof(&self, parent: usize) -> Option<i8> {
        let values = self.nodes[self.nodes[parent].children()]
            .iter()
            .map(|child| child.proven);
        let best = values.clone().flatten().max()?;
        (best == 1 || values.clone().all(|value| value.is_some())).then_some(-best)
    }
}

/// What `outcome` is worth to the seat that moved into `position`.
fn for_mover<G: Game>(outcome: Outcome, position: &G) -> i8 {
    outcome.value_for(position.to_move().other()) as i8
}
