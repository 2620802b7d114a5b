//! A list in which no row is a known header.

use std::cmp::Reverse;

use fairply_protocol::excerpt;

use super::{
    header::words,
    split::{Record, Table},
};

/// Words that belong in a title or a header rather than in a bot's name.
const LIST_WORDS: [&str; 22] = [
    "bots",
    "class",
    "course",
    "email",
    "entrant",
    "entrants",
    "handle",
    "id",
    "list",
    "login",
    "name",
    "names",
    "nickname",
    "nicknames",
    "participant",
    "participants",
    "players",
    "roster",
    "students",
    "surname",
    "teams",
    "username",
];

/// The table whose delimiter splits the most rows, which should have at most `width` cells.
pub fn choose<'a>(tables: &'a [Table<'a>], width: usize) -> Result<&'a Table<'a>, String> {
    let merit = |table: &Table| {
        let rows_split = table.records.iter().filter(|row| row.cells.len() > 1).count();
        (rows_split, table.records.iter().all(|row| row.cells.len() <= width))
    };
    // With nothing split, the shortest reading is the one that dropped the delimiters of empty columns.
    let length = |table: &Table| table.records.iter().map(|row| row.cell(0).len()).sum::<usize>();
    let best = tables.iter().max_by_key(|table| (merit(table), Reverse(length(table))));
    let best = best.expect("a text is cut by at least one delimiter");
    let (rows_split, fits) = merit(best);
    if rows_split > 0 && fits && tables.iter().filter(|table| merit(table) == (rows_split, fits)).count() > 1 {
        let line = best.records[0].line;
        return Err(format!(
            "line {line}: it is not clear what separates the columns; start the file with a header"
        ));
    }
    Ok(best)
}

/// Refuses a list of bare names that seems to start with something else, or to have bullets or table borders.
pub fn check_names(rows: &[Record]) -> Result<(), String> {
    if let Some(row) = rows.iter().find(|row| has_markup(row.cell(0))) {
        return Err(format!(
            "line {}: `{}` has a bullet, a number or a table's border in front; write the name alone, or add \
             --no-header to take every line as it is",
            row.line,
            excerpt(row.cell(0))
        ));
    }
    match rows.first() {
        Some(first) if starts_with_title(rows) => Err(format!(
            "line {}: `{name}` could be a title or a header rather than a bot; add --column \"{name}\" if the names \
             start below it, or --no-header if every line is a name",
            first.line,
            name = excerpt(first.cell(0))
        )),
        _ => Ok(()),
    }
}

fn has_markup(name: &str) -> bool {
    let after_number = name.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "• ", "|"].iter().any(|mark| name.starts_with(mark))
        || after_number.len() < name.len() && [". ", ") "].iter().any(|mark| after_number.starts_with(mark))
}

fn starts_with_title(rows: &[Record]) -> bool {
    let [first, rest @ ..] = rows else { return false };
    let title = first.cell(0);
    let is_phrase = |row: &Record| row.cell(0).contains(' ');
    let phrases = rows.iter().take_while(|row| is_phrase(row)).count();
    let only_the_top_has_phrases = (1..=rows.len() / 2).contains(&phrases) && !rows[phrases..].iter().any(is_phrase);
    let is_set_apart = rest.len() >= 2
        && first.line + 1 < rest[0].line
        && rest.windows(2).all(|pair| pair[0].line + 1 == pair[1].line)
        && title.contains(char::is_uppercase);
    let has_list_word = words(title).iter().any(|word| LIST_WORDS.contains(&word.as_str()));
    let is_number = |row: &Record| row.cell(0).bytes().all(|byte| byte.is_ascii_digit());
    let heads_numbers = !is_number(first) && !rest.is_empty() && rest.iter().all(is_number);
    has_list_word || heads_numbers || title.ends_with(':') || only_the_top_has_phrases || is_set_apart
}
