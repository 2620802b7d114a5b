//! What a reader of a sheet asks for.

/// A column that the caller wants. The first is always that of the names.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    /// What one cell of it holds.
    pub what: &'static str,
    /// The headers that name it, best first. Case, spaces, punctuation and a plural `s` do not matter.
    pub headers: &'static [&'static str],
    /// Whether a header must have it.
    pub required: bool,
}

/// What the user has said about a list's header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeaderChoice<'a> {
    Unstated,
    /// `--column`: the header of the column of names.
    Names(&'a str),
    /// `--no-header`.
    Absent,
}

impl<'a> HeaderChoice<'a> {
    pub fn from_flags(column: Option<&'a str>, no_header: bool) -> Self {
        column.map_or(if no_header { Self::Absent } else { Self::Unstated }, Self::Names)
    }
}
