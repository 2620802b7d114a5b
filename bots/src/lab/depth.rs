//! How deep each kind of search gets in a given time.

use std::time::{Duration, Instant};

use fairply_games::{Game, Visitor};

use super::position::Position;
use crate::{
    eval::Eval,
    score::Score,
    strategy::{Lookahead, Strategy},
};

/// One depth that a search finished.
#[derive(Debug, Clone, Copy)]
pub struct DepthRow {
    /// The plies looked ahead.
    pub depth: u32,
    /// From the start of the search, so the shallower depths are included.
    pub time: Duration,
    /// The positions visited at this depth alone, the root included.
    pub nodes: u64,
    /// The minimax score at this depth.
    pub score: Score,
    /// 1, 0 or -1, if this depth proves it.
    pub value: Option<i32>,
}

/// Minimax, alpha-beta, and alpha-beta with its table, each with its name.
pub fn textbook_searches(eval: Eval) -> [(&'static str, Strategy); 3] {
    let lookahead = Lookahead {
        eval,
        ..Lookahead::default()
    };
    let without_table = Strategy::AlphaBeta {
        lookahead,
        table: false,
        ordering: true,
    };
    [
        ("minimax", Strategy::Minimax(lookahead)),
        ("alpha-beta", without_table),
        ("alpha-beta+table", Strategy::alphabeta(lookahead)),
    ]
}

/// Every depth, from 1 on, that `strategy` finishes in `time` from the unfinished `position`. They end early with a
/// proven value.
pub fn depth_against_time(
    position: &Position,
    mut strategy: Strategy,
    max_depth: u32,
    time: Duration,
) -> Vec<DepthRow> {
    if let Strategy::Minimax(lookahead) | Strategy::AlphaBeta { lookahead, .. } = &mut strategy {
        lookahead.depth = Some(lookahead.depth.map_or(max_depth, |own| own.min(max_depth)));
    }
    position.visit(Trace { strategy, time })
}

struct Trace {
    strategy: Strategy,
    time: Duration,
}

impl Visitor for Trace {
    type Output = Vec<DepthRow>;

    fn visit<G: Game>(self, position: G) -> Vec<DepthRow> {
        let mut rows = Vec::new();
        let started = Instant::now();
        self.strategy
            .player(position.to_move(), 0)
            .trace(&position, started + self.time, |iteration| {
                let time = started.elapsed();
                if time <= self.time {
                    rows.push(DepthRow {
                        depth: iteration.depth,
                        time,
                        nodes: iteration.nodes,
                        score: iteration.score,
                        value: iteration.value,
                    });
                }
                iteration.value.is_none()
            });
        rows
    }
}
