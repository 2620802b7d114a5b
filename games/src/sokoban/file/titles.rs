//! Finding the titles of boards in the text around them.

/// The title of each board. `gaps` is the text before each board, and then the text after the last.
pub(super) fn titles<'a>(gaps: &[&'a str]) -> Vec<Option<&'a str>> {
    let Some((last, before)) = gaps.split_last() else { return Vec::new() };
    let headings: Vec<_> = before.iter().enumerate().map(|(index, gap)| heading(gap, index > 0)).collect();
    // A `Title:` note belongs to the board above it, except in a file that has one over every board and none below.
    if note(last).is_none() && headings.iter().all(|heading| heading.and_then(note).is_some()) {
        return headings.into_iter().map(|heading| heading.and_then(note)).collect();
    }
    let title = |(index, heading): (usize, Option<&'a str>)| {
        let own = heading.and_then(first_line).filter(|line| index == 0 || note(line).is_none());
        note(gaps[index + 1]).or(own)
    };
    headings.into_iter().enumerate().map(title).collect()
}

/// The value of the first `Title:` note in `text`.
fn note(text: &str) -> Option<&str> {
    let notes = text.lines().filter_map(|line| line.split_once(':'));
    notes
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case("title"))
        .map(|(_, title)| title.trim())
        .find(|t| !t.is_empty())
}

/// The last paragraph of `gap`, unless it touches a board above.
fn heading(gap: &str, follows_board: bool) -> Option<&str> {
    let text = gap.trim_end();
    let lines = text.split_inclusive('\n').rev();
    let length: usize = lines.take_while(|line| !line.trim().is_empty()).map(str::len).sum();
    (length < text.len() || !follows_board).then(|| &text[text.len() - length..])
}

fn first_line(paragraph: &str) -> Option<&str> {
    paragraph.lines().map(|line| line.trim().trim_start_matches(';').trim()).find(|line| !line.is_empty())
}
