//! Monte Carlo tree search of a referee's game, for any number of seats.
//!
//! A node is a whole step. Each seat that is asked in it chooses by its own figures alone (decoupled UCT), so no seat
//! is assumed to see another's simultaneous move.

use std::collections::HashMap;

use fairply_games::Rng;
use fairply_match::{Explorer, PlayError, Position, SeatId};

use super::reward::{is_ranked_by_place, share_beaten};
use crate::search::{Budget, Decision};

/// UCT's weight on exploring, for rewards that span 1.
const EXPLORATION: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// A full tree stops growing, and playouts go on from its leaves.
const MAX_NODES: usize = 1 << 16;
/// A playout of a game with no ply limit ends level after this many plies.
const MAX_PLAYOUT_PLIES: u32 = 10_000;
/// One choice in this many is random in a simultaneous step, or seats with like figures would move in lockstep.
const RANDOM_CHOICE_ODDS: usize = 8;
/// The reward for beating every other seat, in a game that is ranked by place. The worst is its negative.
const WIN: f64 = 1.0;

/// By seat.
type Rewards = Vec<f64>;

/// What one seat has got from one of its moves.
#[derive(Debug, Clone)]
struct Arm {
    /// The move's place in `legal`.
    index: usize,
    visits: u32,
    total: f64,
    /// The rewards under perfect play, once the tree proves them. It never does in a simultaneous step.
    proven: Option<Rewards>,
}

impl Arm {
    fn mean(&self, seat: SeatId) -> f64 {
        match &self.proven {
            Some(rewards) => rewards[seat.index()],
            None => self.total / f64::from(self.visits.max(1)),
        }
    }
}

struct Node {
    position: Position,
    /// The arms of each seat that is asked, in a random order. They are made when the node is first left.
    arms: Vec<(SeatId, Vec<Arm>)>,
    /// By the arm that each of those seats chose.
    children: HashMap<Vec<usize>, usize>,
    visits: u32,
    proven: Option<Rewards>,
}

/// A search from one unfinished position.
pub(super) struct Tree<'a> {
    explorer: &'a mut Explorer,
    rng: Rng,
    by_place: bool,
    nodes: Vec<Node>,
    /// The lowest and the highest reward so far, which give scores their scale.
    range: (f64, f64),
    depth: usize,
}

impl<'a> Tree<'a> {
    pub fn new(explorer: &'a mut Explorer, root: Position, rng: Rng) -> Self {
        let by_place = is_ranked_by_place(explorer.game());
        let mut tree = Self {
            explorer,
            rng,
            by_place,
            nodes: Vec::new(),
            range: if by_place { (-WIN, WIN) } else { (f64::MAX, f64::MIN) },
            depth: 0,
        };
        tree.add_node(root);
        tree
    }

    /// Makes one playout, and tells whether it did. It does not once the budget is spent or the result is proven.
    pub fn iterate(&mut self, budget: &mut Budget) -> Result<bool, PlayError> {
        let root = &self.nodes[0];
        if root.proven.is_some() || root.visits == u32::MAX || budget.count_node().is_err() {
            return Ok(false);
        }
        let mut path = Vec::new();
        let mut node = 0;
        let rewards = loop {
            if budget.read_clock().is_err() {
                return Ok(false);
            }
            if let Some(rewards) = &self.nodes[node].proven {
                break Some(rewards.clone());
            }
            let choice = self.select(node);
            path.push((node, choice.clone()));
            if let Some(&child) = self.nodes[node].children.get(&choice) {
                node = child;
                continue;
            }
            let position = self.play_step(node, &choice)?;
            if self.nodes.len() < MAX_NODES {
                let child = self.add_node(position.clone());
                self.nodes[node].children.insert(choice, child);
            }
            break self.play_out(position, budget)?;
        };
        Ok(rewards.map(|rewards| self.backpropagate(&path, &rewards)).is_some())
    }

    /// The best move of `seat` so far, if it is asked at the root and a playout has ended.
    pub fn decision(&self, seat: SeatId) -> Option<Decision<String>> {
        let root = &self.nodes[0];
        let (_, arms) = root.arms.iter().find(|(asked, _)| *asked == seat)?;
        let (_, legal) = root.position.turns().find(|(asked, _)| *asked == seat)?;
        let tried = || arms.iter().filter(|arm| arm.visits > 0);
        let by_mean = |a: &&Arm, b: &&Arm| a.mean(seat).total_cmp(&b.mean(seat));
        let best_proven = tried().filter(|arm| arm.proven.is_some()).max_by(by_mean);
        let open = tried().filter(|arm| arm.proven.is_none() && root.proven.is_none());
        let most_visited = open.max_by(|a, b| a.visits.cmp(&b.visits).then(by_mean(a, b)));
        let best = best_proven.into_iter().chain(most_visited).max_by(by_mean)?;
        let is_duel = |rewards: &&Rewards| self.by_place && rewards.len() == 2;
        Some(Decision {
            value: root
                .proven
                .as_ref()
                .filter(is_duel)
                .map(|rewards| rewards[seat.index()] as i32),
            score: Some((best.mean(seat) * 1000.0).round() / 1000.0),
            depth: self.depth as u32,
            nodes: root.visits.into(),
            ..Decision::unsearched(legal[best.index].clone())
        })
    }

    fn add_node(&mut self, position: Position) -> usize {
        self.nodes.push(Node {
            proven: position.scores().map(|scores| self.rewards(scores)),
            position,
            arms: Vec::new(),
            children: HashMap::new(),
            visits: 0,
        });
        self.nodes.len() - 1
    }

    fn rewards(&self, scores: &[f64]) -> Rewards {
        if self.by_place {
            share_beaten(scores)
                .iter()
                .map(|share| WIN * (2.0 * share - 1.0))
                .collect()
        } else {
            scores.to_vec()
        }
    }

    /// An arm for each seat that is asked.
    fn select(&mut self, node: usize) -> Vec<usize> {
        let Self { nodes, rng, range, .. } = self;
        let node = &mut nodes[node];
        if node.arms.is_empty() {
            let turns = node.position.turns();
            node.arms = turns.map(|(seat, legal)| (seat, new_arms(legal.len(), rng))).collect();
        }
        let span = if range.1 > range.0 { range.1 - range.0 } else { 1.0 };
        // `libm` gives the same logarithm on every platform, and so the same game for the same seed.
        let exploration = EXPLORATION * span * libm::log(node.visits.max(1).into()).sqrt();
        let choose = |(seat, arms): &(SeatId, Vec<Arm>)| {
            if node.arms.len() > 1 && rng.below(RANDOM_CHOICE_ODDS) == 0 {
                return rng.below(arms.len());
            }
            let upper_bound = |index: &usize| match &arms[*index] {
                Arm { visits: 0, .. } => f64::INFINITY,
                arm @ Arm { proven: Some(_), .. } => arm.mean(*seat) + exploration / f64::from(node.visits).sqrt(),
                arm => arm.mean(*seat) + exploration / f64::from(arm.visits).sqrt(),
            };
            let best = (0..arms.len()).max_by(|a, b| upper_bound(a).total_cmp(&upper_bound(b)));
            best.expect("a seat that is asked has a legal move")
        };
        node.arms.iter().map(choose).collect()
    }

    fn play_step(&mut self, node: usize, choice: &[usize]) -> Result<Position, PlayError> {
        let node = &self.nodes[node];
        let mut position = node.position.clone();
        for ((_, arms), &arm) in node.arms.iter().zip(choice) {
            position = self.explorer.play(&position, &position.legal()[arms[arm].index])?;
        }
        Ok(position)
    }

    /// The rewards of random play from `position`, unless the time runs out first.
    fn play_out(&mut self, mut position: Position, budget: &mut Budget) -> Result<Option<Rewards>, PlayError> {
        for _ in 0..MAX_PLAYOUT_PLIES {
            if let Some(scores) = position.scores() {
                return Ok(Some(self.rewards(scores)));
            }
            if budget.read_clock().is_err() {
                return Ok(None);
            }
            let legal = position.legal();
            position = self.explorer.play(&position, &legal[self.rng.below(legal.len())])?;
        }
        Ok(Some(self.rewards(&self.explorer.level_scores())))
    }

    fn backpropagate(&mut self, path: &[(usize, Vec<usize>)], rewards: &[f64]) {
        self.depth = self.depth.max(path.len());
        for &reward in rewards {
            self.range = (self.range.0.min(reward), self.range.1.max(reward));
        }
        for (index, choice) in path.iter().rev() {
            let child = self.nodes[*index].children.get(choice);
            let proven = child.and_then(|&child| self.nodes[child].proven.clone());
            let node = &mut self.nodes[*index];
            node.visits += 1;
            for ((seat, arms), &arm) in node.arms.iter_mut().zip(choice) {
                arms[arm].visits += 1;
                arms[arm].total += rewards[seat.index()];
            }
            if let ([(seat, arms)], Some(proven)) = (&mut node.arms[..], proven) {
                arms[choice[0]].proven = Some(proven);
                node.proven = proof(*seat, arms, self.by_place);
            }
        }
    }
}

fn new_arms(count: usize, rng: &mut Rng) -> Vec<Arm> {
    let new_arm = |index| Arm {
        index,
        visits: 0,
        total: 0.0,
        proven: None,
    };
    let mut arms: Vec<_> = (0..count).map(new_arm).collect();
    rng.shuffle(&mut arms);
    arms
}

/// A position in which only `seat` moves is proven by one move that wins outright, or by all of its moves.
fn proof(seat: SeatId, arms: &[Arm], by_place: bool) -> Option<Rewards> {
    let proven = arms.iter().filter_map(|arm| arm.proven.as_ref());
    let best = proven.max_by(|a, b| a[seat.index()].total_cmp(&b[seat.index()]))?;
    let wins = by_place && best[seat.index()] == WIN;
    (wins || arms.iter().all(|arm| arm.proven.is_some())).then(|| best.clone())
}
