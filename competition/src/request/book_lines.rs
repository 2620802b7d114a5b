//! The moves on the lines of an opening book, as an editor, a spreadsheet or a paste from a page may have left them.

use fairply_protocol::excerpt;

use crate::error::{RulesError, refuse};

/// What separates the cells of a spreadsheet's row.
const DELIMITERS: [char; 3] = [',', ';', '\t'];

/// A line that holds moves.
pub(super) struct BookLine<'a> {
    /// Its place in the file, from 1.
    pub number: usize,
    /// The line without its comment, and without its own number if it has one.
    text: &'a str,
    /// The moves of a line that is a JSON array, which then has no `text`. They may hold what separates others.
    listed: Vec<String>,
}

/// `moves` as a line of a book.
pub(crate) fn book_line(moves: &[String]) -> String {
    let is_plain = |text: &String| !text.contains(|c| is_separator(c) || "#[`=".contains(c));
    if moves.iter().all(is_plain) {
        moves.join(" ")
    } else {
        serde_json::Value::from(moves).to_string()
    }
}

impl<'a> BookLine<'a> {
    pub fn moves(&self) -> impl Iterator<Item = &str> {
        let words = self.text.split(is_separator).filter(|text| !text.is_empty());
        words.chain(self.listed.iter().map(String::as_str))
    }

    /// Whether a cell between two moves is empty.
    fn has_gap(&self) -> bool {
        let mut cells = self.text.trim_matches(is_separator).split(DELIMITERS);
        self.listed.is_empty() && cells.any(|cell| cell.chars().all(is_separator))
    }

    fn starts_with_empty_cell(&self) -> bool {
        self.text.trim_start_matches([' ', '"']).starts_with([',', ';'])
    }

    /// The number that it starts with, written as `3`, `3.` or `3)`, and the rest of it.
    fn split_number(&self) -> Option<(usize, &'a str)> {
        let text = self.text.trim_start_matches(is_separator);
        let (first, rest) = text.split_at(text.find(is_separator).unwrap_or(text.len()));
        Some((first.trim_end_matches(['.', ')', ':']).parse().ok()?, rest))
    }
}

/// The lines that hold moves. `#` starts a comment. If they are `numbered`, each loses its number.
pub(super) fn book_lines(lines: &[String], numbered: bool) -> Result<Vec<BookLine<'_>>, RulesError> {
    let mut book = Vec::new();
    for (line, number) in lines.iter().zip(1..) {
        if line.trim().contains('\n') {
            refuse!("line {number} of the openings is several lines; give each opening as an item of its own");
        }
        if line.trim_start().starts_with('[')
            && let Ok(listed) = serde_json::from_str(line)
        {
            book.push(BookLine {
                number,
                text: "",
                listed,
            });
            continue;
        }
        let (text, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        if let Some(error) = formula_error(text, comment) {
            refuse!(
                "line {number} of the openings has the spreadsheet's error `{}`; mend that cell",
                excerpt(error)
            );
        }
        let mut line = BookLine {
            number,
            text,
            listed: Vec::new(),
        };
        if line.moves().next().is_none() || is_markup(line.text) {
            continue;
        }
        if numbered {
            let Some((_, moves)) = line.split_number().filter(|(_, rest)| !rest.chars().all(is_separator)) else {
                refuse!(
                    "line {number} of the openings, `{}`, is not a number and then moves; mend it, or drop \
                     --numbered-openings",
                    excerpt(line.text)
                );
            };
            line.text = moves;
        }
        book.push(line);
    }
    Ok(book)
}

/// Whether `lines` start with 1, 2, 3 and so on, and each has more after that. In Connect Four those are also moves.
pub(super) fn count_upwards(lines: &[BookLine]) -> bool {
    let has_its_number = |(line, place): (&BookLine, usize)| {
        line.split_number().is_some_and(|(number, _)| number == place) && line.moves().nth(1).is_some()
    };
    lines.len() >= 2 && lines.iter().zip(1..).all(has_its_number)
}

/// Whether the first word of each line is a spreadsheet's cell of its own.
pub(super) fn start_with_a_cell(lines: &[BookLine]) -> bool {
    let is_cell = |rest: &str| rest.trim_start_matches([' ', '"']).starts_with(DELIMITERS);
    lines
        .iter()
        .all(|line| line.split_number().is_some_and(|(_, rest)| is_cell(rest)))
}

/// The first line that seems to lack a move: it has an empty cell before or among its moves.
pub(super) fn first_with_gap(lines: &[BookLine]) -> Option<usize> {
    let first_column_is_used = !lines.iter().all(BookLine::starts_with_empty_cell);
    let lacks_a_move = |line: &&BookLine| line.has_gap() || first_column_is_used && line.starts_with_empty_cell();
    lines.iter().find(lacks_a_move).map(|line| line.number)
}

/// What a spreadsheet writes for a formula that failed, such as `#REF!`, if `comment` starts with that after `text`.
/// Taken for a comment, it would cut its line short.
fn formula_error<'a>(text: &str, comment: &'a str) -> Option<&'a str> {
    let word = comment.split(is_separator).next()?;
    let is_in_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
    (is_in_capitals && (word == "#N/A" || word.ends_with(['!', '?']) || text.ends_with([',', ';']))).then_some(word)
}

/// Excel's `sep=;`, or a Markdown fence with or without its language.
fn is_markup(line: &str) -> bool {
    let line = line.trim_matches(is_separator);
    line.strip_prefix("```")
        .is_some_and(|language| language.chars().all(char::is_alphabetic))
        || line
            .strip_prefix("sep=")
            .is_some_and(|delimiter| !delimiter.contains(char::is_alphanumeric))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",;\"\u{feff}\u{200b}".contains(c)
}
