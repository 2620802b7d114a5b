//! Shortening, escaping and formatting text for messages and exports.

use std::borrow::Cow;

/// At most the first `bytes` bytes of `text`, cut between characters.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` bytes of `text`, cut between characters.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// `text` with everything that could control a terminal or reorder a line spelled out, as in `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unsafe(c) {
            out.extend(c.escape_default())
        } else {
            out.push(c)
        }
    }
    Cow::Owned(out)
}

/// The [`head`] of `text`, with an ellipsis if that is not all of it.
pub fn shortened(text: &str, bytes: usize) -> String {
    format!("{}{}", head(text, bytes), if text.len() > bytes { "…" } else { "" })
}

/// The printable start of `text`, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    printable(&shortened(text, 80)).into_owned()
}

/// An [`excerpt`] of a move, an option or a name: 40 characters, in which every invisible one is spelled out too. A
/// zero-width space may be all that is wrong with such a word.
pub fn short_excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(at, _)| at);
    let mut out = String::new();
    for c in shortened(text, end).chars() {
        if matches!(c, '"' | '\'' | '\\') {
            out.push(c);
        } else {
            out.extend(c.escape_debug());
        }
    }
    out
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Splits text such as `1.5s` after its digits and dots, into the number and the unit.
pub(crate) fn split_unit(text: &str) -> (&str, &str) {
    let end = text
        .find(|c: char| !c.is_ascii_digit() && c != '.')
        .unwrap_or(text.len());
    (&text[..end], text[end..].trim())
}

/// Where a spreadsheet may begin a new cell, whatever the file's own separator. Many locales split at a semicolon, and
/// there a quote that does not open the line protects nothing.
const CELL_BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

/// `cell` with an apostrophe before each part that a spreadsheet could run as a formula. A number stays a number.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, str> {
    let is_formula = |part: &str| {
        part.trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@'])
    };
    let starts_with_break = cell.starts_with(['\t', '\r']);
    if cell.parse().is_ok_and(f64::is_finite) || !(starts_with_break || cell.split(CELL_BREAKS).any(is_formula)) {
        return Cow::Borrowed(cell);
    }
    let mut text = String::from(if starts_with_break { "'" } else { "" });
    for part in cell.split_inclusive(CELL_BREAKS) {
        if is_formula(part) {
            text.push('\'');
        }
        text.push_str(part);
    }
    Cow::Owned(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(head("a日本", 5), "a日");
        assert_eq!(tail("日本a", 5), "本a");
        assert_eq!(tail("ab", 9), "ab");
    }

    #[test]
    fn formulas_become_text_and_numbers_do_not() {
        for (cell, written) in [
            ("=1+1", "'=1+1"),
            (" @x", "' @x"),
            ("-inf", "'-inf"),
            ("-12.5", "-12.5"),
            ("a=", "a="),
        ] {
            assert_eq!(spreadsheet_text(cell), written);
        }
    }

    #[test]
    fn a_formula_after_another_separator_becomes_text_too() {
        for (cell, written) in [
            ("x;=1+1", "x;'=1+1"),
            ("x\t@y\n-z", "x\t'@y\n'-z"),
            ("x;\"=1\"", "x;'\"=1\""),
            ("a; b", "a; b"),
        ] {
            assert_eq!(spreadsheet_text(cell), written);
        }
    }

    #[test]
    fn a_short_excerpt_counts_characters_and_shows_invisible_ones() {
        assert_eq!(short_excerpt("a1\u{200b}\"\0"), r#"a1\u{200b}"\0"#);
        assert_eq!(short_excerpt(&"é".repeat(40)), "é".repeat(40));
        assert_eq!(short_excerpt(&"é".repeat(41)), format!("{}…", "é".repeat(40)));
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(
            [0, 999, 1000, 1_002_030].map(grouped),
            ["0", "999", "1,000", "1,002,030"]
        );
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
        assert_eq!(excerpt(&"x".repeat(81)), format!("{}…", "x".repeat(80)));
    }
}
