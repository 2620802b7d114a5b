//! What a search returns.

use serde_json::Value;

/// A move, and what the search that chose it found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decision<M> {
    /// The move to play.
    pub mv: M,
    /// 1, 0 or -1 for the seat to move under perfect play, once that is proven.
    pub value: Option<i32>,
    /// How good the position looks for the seat to move, on the bot's own scale.
    pub score: Option<f64>,
    /// The plies looked ahead.
    pub depth: u32,
    /// The positions visited, or for MCTS the playouts.
    pub nodes: u64,
    /// The clock stopped a search of a fixed size, so the move may differ from one run to the next.
    pub truncated: bool,
}

impl<M> Decision<M> {
    /// A move chosen without search.
    pub fn unsearched(mv: M) -> Self {
        Self {
            mv,
            value: None,
            score: None,
            depth: 0,
            nodes: 0,
            truncated: false,
        }
    }

    /// The same decision, with its move as text.
    pub fn into_text(self) -> Decision<String>
    where
        M: ToString,
    {
        let Self {
            mv,
            value,
            score,
            depth,
            nodes,
            truncated,
        } = self;
        Decision {
            mv: mv.to_string(),
            value,
            score,
            depth,
            nodes,
            truncated,
        }
    }

    /// The fields of the move's `info`.
    pub fn info(&self) -> impl Iterator<Item = (&'static str, Value)> + use<M> {
        let searched = self.nodes > 0;
        let fields = [
            ("depth", searched.then(|| self.depth.into())),
            ("score", self.score.map(Value::from)),
            ("nodes", searched.then(|| self.nodes.into())),
            ("value", self.value.map(Value::from)),
            ("truncated", self.truncated.then(|| true.into())),
        ];
        fields.into_iter().filter_map(|(key, value)| Some((key, value?)))
    }
}
