//! Cells, as a message quotes them.

use fairply_protocol::excerpt;

/// How many cells or lines one message names.
pub const MAX_NAMED: usize = 12;

/// The cells that hold something, for a message.
pub fn quoted_list(cells: &[impl AsRef<str>]) -> String {
    let mut quoted = cells
        .iter()
        .map(AsRef::as_ref)
        .filter(|cell| !cell.is_empty())
        .map(excerpt);
    let named: Vec<_> = quoted
        .by_ref()
        .take(MAX_NAMED)
        .map(|cell| format!("`{cell}`"))
        .collect();
    match quoted.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
