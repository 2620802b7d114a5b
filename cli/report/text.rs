//! The small pieces of text that the parts of a report share.

use fairply_protocol::printable;

use crate::output::terminal_width;

/// One line for each of `texts`, with nothing in them that could steer the terminal. Only a terminal wraps them.
pub(super) fn lines(texts: impl IntoIterator<Item = String>) -> String {
    let width = terminal_width().map_or(usize::MAX, usize::from);
    texts
        .into_iter()
        .map(|text| wrapped(&printable(&text), width))
        .collect::<Vec<_>>()
        .join("\n")
}

/// `text` broken between words, with its later lines indented.
fn wrapped(text: &str, width: usize) -> String {
    let mut out = String::new();
    let mut column = 0;
    for word in text.split(' ') {
        let length = word.chars().count();
        let (gap, start) = match column {
            0 => ("", 0),
            _ if column + 1 + length > width => ("\n  ", 2),
            _ => (" ", column + 1),
        };
        out.extend([gap, word]);
        column = start + length;
    }
    out
}

/// A rating without decimals, and never `-0`.
pub(super) fn whole(elo: f64) -> String {
    (elo.round() as i64).to_string()
}

/// What the columns of ratings mean. Only an `anchor` has an interval without width.
pub(super) fn legend(anchor: Option<&str>) -> String {
    format!(
        "Elo is measured from {}, and ± is its 95% interval.",
        anchor.unwrap_or("the average bot")
    )
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn lines_break_between_words_and_never_within_one() {
        assert_eq!(
            wrapped("one two three seventeenth x", 7),
            "one two\n  three\n  seventeenth\n  x"
        );
        assert_eq!(wrapped("one  two", usize::MAX), "one  two");
    }
}
