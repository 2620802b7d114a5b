//! The small pieces of text that the parts of a report share.

use fairply_competition::{Interval, Scoring};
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
    for (index, word) in text.split(' ').enumerate() {
        let length = word.chars().count();
        let (gap, start) = match index {
            0 => ("", 0),
            _ if column + 1 + length > width => ("\n  ", 2),
            _ => (" ", column + 1),
        };
        out.extend([gap, word]);
        column = start + length;
    }
    out
}

/// What the columns of ratings mean. Only an `anchor` has an interval without width.
pub(super) fn legend(scoring: Scoring, anchor: Option<&str>) -> String {
    let origin = anchor.unwrap_or("the average bot");
    match (scoring.seats, scoring.is_by_score()) {
        (1, _) => "± is the 95% interval of the mean score.".to_owned(),
        (_, true) => format!("A rating is a score in one game, measured from {origin}, and ± is its 95% interval."),
        (_, false) => format!("Elo is measured from {origin}, and ± is its 95% interval."),
    }
}

/// The margin by which a column of `ratings` is rounded, so that all have the same decimals: the smallest there is.
pub(super) fn finest_margin(ratings: impl Iterator<Item = Interval>) -> f64 {
    let margins = ratings.map(Interval::margin).filter(|&margin| margin > 0.0);
    margins.reduce(f64::min).unwrap_or(0.0)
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
        assert_eq!(wrapped("  one  two", usize::MAX), "  one  two");
    }
}
