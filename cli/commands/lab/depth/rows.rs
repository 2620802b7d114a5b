//! What is measured of one search.

use std::time::Duration;

/// The depths that one search finished in time, in rising order.
pub(super) struct Run {
    pub search: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub depth: u32,
    pub time: Duration,
    pub nodes: Option<u64>,
    pub score: Option<f64>,
    /// 1, 0 or -1, if a house bot has proven it.
    pub value: Option<i32>,
    pub plies_to_end: Option<u32>,
}
