//! How a search ends.

/// What a search that has run to its end has found.
pub(super) enum Conclusion {
    /// A solution, in LURD text.
    Solved(String),
    /// Every position that could lead to a solution has been tried.
    Unsolvable,
}
