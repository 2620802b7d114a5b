//! XSB, `.sok` and boxoban files: boards among free text.

use super::{
    Collection, FileError, Row,
    boards::{Lines, boards},
    shape::{holds_piece, is_walled},
    titles::titles,
};
use crate::sokoban::{
    Level, LevelError, MAX_SIDE,
    level::{Fault, plain_symbol, without_margins},
    run_length::{RunLengthError, expand},
};

/// One line may hold a whole board, with an indent.
const MAX_LINE: usize = 2 * MAX_SIDE * MAX_SIDE;

/// A few bytes of counts can stand for a huge board, so the rows of a whole file are bounded too.
const MAX_EXPANDED: usize = 64 << 20;

pub(super) fn read(text: &str) -> Result<Vec<Result<Level, LevelError>>, FileError> {
    let (mut rows, mut expanded) = (Vec::new(), 0);
    for (line, content) in (1..).zip(text.lines()) {
        rows.extend(rows_of(line, without_margins(content), &mut expanded));
        if expanded > MAX_EXPANDED {
            return Err(FileError::TooLarge);
        }
    }
    let lines = Lines::new(text);
    let boards = boards(&rows, &lines);
    if !boards.iter().flatten().any(holds_piece) {
        return Ok(Vec::new());
    }
    let mut levels = Collection::default();
    let (mut gaps, mut gap_start) = (Vec::new(), 1);
    for mut board in boards {
        mark_uneven_tabs(&mut board, &lines);
        levels.add(None, board[0].line, &board)?;
        gaps.push(lines.text(gap_start..board[0].line));
        gap_start = board[board.len() - 1].line + 1;
    }
    gaps.push(lines.text(gap_start..usize::MAX));
    let titled = |(level, title): (Result<Level, _>, _)| match title {
        Some(title) => level.map(|level| level.titled(title)),
        None => level,
    };
    Ok(levels.0.into_iter().zip(titles(&gaps)).map(titled).collect())
}

/// The rows on a line, and none if it is blank or text. Adds the work done to `expanded`.
fn rows_of(line: usize, content: &str, expanded: &mut usize) -> Vec<Row> {
    const ROW_COST: usize = 32;
    let unknown = content.chars().find(|&c| plain_symbol(c).is_none() && !matches!(c, '0'..='9' | '(' | ')' | '|'));
    let mut bytes = Vec::new();
    let fault = match unknown {
        Some(character) => Fault::Character(character),
        None => match expand(content.bytes(), MAX_LINE, &mut bytes) {
            Ok(()) => {
                let text: String = bytes.into_iter().map(char::from).collect();
                let row = |text: &str| Row { line, text: text.to_owned(), fault: None };
                let rows: Vec<_> = text.split_terminator('|').map(row).collect();
                *expanded += text.len() + rows.len() * ROW_COST;
                return rows;
            }
            Err(RunLengthError::TooLong) => Fault::TooLarge,
            Err(error) => Fault::Notation(error),
        },
    };
    *expanded += bytes.len();
    let text = with_usual_walls(content);
    if !(could_be_a_row(&text) || fault == Fault::TooLarge && content.contains('#')) {
        return Vec::new();
    }
    *expanded += content.len() + ROW_COST;
    vec![Row { line, text, fault: Some(fault) }]
}

/// A row that is drawn with other walls is refused like any damaged row, so that its level does not pass for text.
fn with_usual_walls(content: &str) -> String {
    const OTHER_WALLS: [char; 4] = ['X', '█', '■', '＃'];
    if content.chars().all(|c| plain_symbol(c).is_some() || OTHER_WALLS.contains(&c)) {
        content.replace(OTHER_WALLS, "#")
    } else {
        content.to_owned()
    }
}

/// Whether a line that cannot be read may be a row with stray text on it or beside it.
fn could_be_a_row(content: &str) -> bool {
    let is_comment = [";", "::"].iter().any(|start| content.trim_start().starts_with(start));
    is_walled(content) || !is_comment && content.matches('#').nth(1).is_some()
}

/// A tab has no set width, so tabs can be dropped only if they indent every row alike.
fn mark_uneven_tabs(board: &mut [Row], lines: &Lines) {
    let tabs = |row: &Row| {
        let content = lines.text(row.line..row.line + 1).trim_end();
        &content[..content.len() - without_margins(content).len()]
    };
    let first = tabs(&board[0]);
    let on_one_line = board.chunk_by_mut(|a, b| a.line == b.line).map(|rows| &mut rows[0]);
    for row in on_one_line.filter(|row| row.fault.is_none() && tabs(row) != first) {
        row.fault = Some(Fault::UnevenTabs);
    }
}
