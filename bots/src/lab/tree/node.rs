//! The nodes of a tree, and plain alpha-beta on them.

use fairply_protocol::short_excerpt;
use serde::Serialize;
use serde_json::Value;

/// A position in a tree.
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

impl Node {
    pub(super) fn leaf(mv: Option<String>, maximising: bool, value: f64) -> Self {
        Self {
            mv,
            maximising,
            value,
            visit: None,
            children: Vec::new(),
        }
    }

    pub(super) fn parent(mv: Option<String>, maximising: bool, children: Vec<Node>) -> Self {
        let value = best_of(maximising, children.iter().map(|child| child.value));
        Self {
            mv,
            maximising,
            value,
            visit: None,
            children,
        }
    }

    pub(super) fn from_list(list: &Value, mv: Option<String>, maximising: bool) -> Result<Self, String> {
        if let Some(value) = list.as_f64() {
            return Ok(Self::leaf(mv, maximising, value));
        }
        let Some(items) = list.as_array().filter(|items| !items.is_empty()) else {
            return Err(format!(
                "`{}` is neither a number nor a list with something in it",
                short_excerpt(&list.to_string())
            ));
        };
        let children = (1..)
            .zip(items)
            .map(|(place, item)| Self::from_list(item, Some(place.to_string()), !maximising));
        Ok(Self::parent(mv, maximising, children.collect::<Result<_, _>>()?))
    }

    pub(super) fn alpha_beta(&mut self, alpha: f64, beta: f64) -> f64 {
        if self.children.is_empty() {
            self.visit = Some(Visit {
                alpha,
                beta,
                at_least: self.value,
                at_most: self.value,
            });
            return self.value;
        }
        let maximising = self.maximising;
        let mut best = best_of(self.maximising, []);
        for child in &mut self.children {
            let (alpha, beta) = if maximising {
                (alpha.max(best), beta)
            } else {
                (alpha, beta.min(best))
            };
            if alpha >= beta {
                break;
            }
            best = best_of(maximising, [best, child.alpha_beta(alpha, beta)]);
        }
        // The value of a pruned child could be anything.
        let visits = || self.children.iter().map(|child| child.visit);
        let lower_bounds = visits().map(|visit| visit.map_or(f64::NEG_INFINITY, |visit| visit.at_least));
        let upper_bounds = visits().map(|visit| visit.map_or(f64::INFINITY, |visit| visit.at_most));
        let at_least = best_of(maximising, lower_bounds);
        let at_most = best_of(maximising, upper_bounds);
        self.visit = Some(Visit {
            alpha,
            beta,
            at_least,
            at_most,
        });
        best
    }

    pub(super) fn best_child(&self) -> Option<&Node> {
        self.children.iter().find(|child| child.value == self.value)
    }

    pub(super) fn size(&self) -> usize {
        1 + self.children.iter().map(Node::size).sum::<usize>()
    }

    pub(super) fn pruned(&self) -> usize {
        usize::from(self.visit.is_none()) + self.children.iter().map(Node::pruned).sum::<usize>()
    }
}

fn best_of(maximising: bool, values: impl IntoIterator<Item = f64>) -> f64 {
    let values = values.into_iter();
    if maximising {
        values.fold(f64::NEG_INFINITY, f64::max)
    } else {
        values.fold(f64::INFINITY, f64::min)
    }
}
