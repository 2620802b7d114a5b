//! Finding the titles of boards in the text around them.

/// The keys of the notes that collections put beside a title.
const NOTE_KEYS: [&str; 9] = [
    "title",
    "author",
    "collection",
    "comment",
    "copyright",
    "date",
    "difficulty",
    "email",
    "website",
];

/// The title of each board. `gaps` is the text before each board, and then the text after the last.
pub(super) fn titles<'a>(gaps: &[&'a str]) -> Vec<Option<&'a str>> {
    let Some((after_last, before_each)) = gaps.split_last() else {
        return Vec::new();
    };
    let headings: Vec<_> = before_each
        .iter()
        .enumerate()
        .map(|(index, gap)| heading(gap, index > 0))
        .collect();
    // A `Title:` note belongs to the board above it, unless the file puts its notes over its boards.
    let notes_are_above = title_note(after_last).is_none() && notes_are_in_headings(before_each, &headings);
    let mut titles = Vec::new();
    for (heading, gap_below) in headings.iter().zip(&gaps[1..]) {
        let note = if notes_are_above {
            heading_note(heading)
        } else {
            title_note(gap_below)
        };
        titles.push(note.or_else(|| title_line(heading)));
    }
    titles
}

/// Whether the first board has a `Title:` note in its heading, and so has each later one that has a note before it.
fn notes_are_in_headings(gaps: &[&str], headings: &[Vec<&str>]) -> bool {
    let first_has_note = headings.first().is_some_and(|heading| heading_note(heading).is_some());
    let mut later = gaps.iter().zip(headings).skip(1);
    first_has_note && later.all(|(gap, heading)| title_note(gap).is_none() || heading_note(heading).is_some())
}

fn heading_note<'a>(heading: &[&'a str]) -> Option<&'a str> {
    heading.iter().copied().find_map(title_note)
}

/// The value of the first `Title:` note in `text`.
fn title_note(text: &str) -> Option<&str> {
    let notes = text.lines().filter_map(|line| line.split_once(':'));
    notes
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case("title"))
        .map(|(_, title)| title.trim())
        .find(|title| !title.is_empty())
}

/// The lines of the last paragraph of `gap`. One that touches a board above belongs to that board, unless it is a
/// single line that touches both.
fn heading(gap: &str, follows_board: bool) -> Vec<&str> {
    let lines: Vec<_> = gap.lines().map(str::trim).filter(|line| !is_decoration(line)).collect();
    let end = lines
        .iter()
        .rposition(|line| !line.is_empty())
        .map_or(0, |last| last + 1);
    match lines[..end].iter().rposition(|line| line.is_empty()) {
        Some(blank) => lines[blank + 1..end].to_vec(),
        None if !follows_board || lines.len() == 1 => lines[..end].to_vec(),
        None => Vec::new(),
    }
}

/// XSB starts a heading of `;` comments with the title, and `.sok` has the title on the last line before the board.
fn title_line<'a>(heading: &[&'a str]) -> Option<&'a str> {
    let mut lines = heading
        .iter()
        .filter(|line| !is_note(line))
        .map(|line| without_semicolons(line));
    if heading.first()?.starts_with(';') {
        lines.next()
    } else {
        lines.next_back()
    }
}

fn without_semicolons(line: &str) -> &str {
    line.trim_start_matches(';').trim()
}

fn is_note(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(key, _)| NOTE_KEYS.iter().any(|known| key.trim().eq_ignore_ascii_case(known)))
}

/// A `::` comment, an empty `;` comment, a Markdown fence or a ruler.
fn is_decoration(line: &str) -> bool {
    let text = without_semicolons(line);
    let is_ruler = text.len() >= 3 && text.chars().all(|c| "-=_~*#+|. ─═—".contains(c));
    let is_column_numbers = text.len() >= 5 && text.bytes().zip(text.bytes().skip(1)).all(is_next_digit);
    line.starts_with("::")
        || line.starts_with("```")
        || (line.starts_with(';') && text.is_empty())
        || is_ruler
        || is_column_numbers
}

fn is_next_digit((digit, next): (u8, u8)) -> bool {
    digit.is_ascii_digit() && next == b'0' + (digit - b'0' + 1) % 10
}
