//! XSB, `.sok` and boxoban files: boards among free text.

use super::{
    boards::{Lines, boards},
    collection::Collection,
    error::FileError,
    row::{Row, holds_piece, is_walled},
    titles::titles,
};
use crate::sokoban::{
    level::{Level, plain_symbol, without_margins},
    level_error::{LevelError, LevelErrorKind, MAX_SIDE},
    run_length::{RunLengthError, expand},
};

/// One line may hold a whole board, with an indent.
const MAX_LINE_BYTES: usize = 2 * MAX_SIDE * MAX_SIDE;

/// A few bytes of counts can stand for a huge board, so the rows of a whole file are bounded too.
const MAX_EXPANDED_BYTES: usize = 64 << 20;

pub(super) fn read(text: &str) -> Result<Vec<Result<Level, LevelError>>, FileError> {
    let mut rows = Vec::new();
    let mut expanded = 0;
    for (line, content) in (1..).zip(text.lines()) {
        rows.extend(rows_of(line, without_margins(content), &mut expanded));
        if expanded > MAX_EXPANDED_BYTES {
            return Err(FileError::TooLarge);
        }
    }
    let lines = Lines::new(text);
    let boards = boards(&rows, &lines);
    if !boards.iter().flatten().any(holds_piece) {
        return Ok(Vec::new());
    }
    let mut collection = Collection::default();
    let mut gaps = Vec::new();
    let mut gap_start = 1;
    for mut board in boards {
        mark_uneven_tabs(&mut board, &lines);
        collection.add(None, board[0].line, &board)?;
        gaps.push(lines.text(gap_start..board[0].line));
        gap_start = board[board.len() - 1].line + 1;
    }
    gaps.push(lines.text(gap_start..usize::MAX));
    let mut levels = Vec::new();
    for (level, title) in collection.levels.into_iter().zip(titles(&gaps)) {
        levels.push(match (level, title) {
            (Ok(level), Some(title)) => Ok(level.with_title(title)),
            (level, _) => level,
        });
    }
    Ok(levels)
}

/// The rows on a line, and none if it is blank or text. Adds the bytes that they take to `expanded`.
fn rows_of(line: usize, content: &str, expanded: &mut usize) -> Vec<Row> {
    const ROW_COST: usize = 32;
    let unknown = content
        .chars()
        .find(|&c| plain_symbol(c).is_none() && !matches!(c, '0'..='9' | '(' | ')' | '|'));
    let mut bytes = Vec::new();
    let error = match unknown {
        Some(character) => LevelErrorKind::Character(character),
        None => match expand(content.bytes(), MAX_LINE_BYTES, &mut bytes) {
            Ok(()) => {
                let text: String = bytes.into_iter().map(char::from).collect();
                let row = |text: &str| Row {
                    line,
                    text: text.to_owned(),
                    error: None,
                };
                let rows: Vec<_> = text.split_terminator('|').map(row).collect();
                *expanded += text.len() + rows.len() * ROW_COST;
                return rows;
            }
            Err(RunLengthError::TooLong) => LevelErrorKind::TooLarge,
            Err(error) => LevelErrorKind::Notation(error),
        },
    };
    *expanded += bytes.len();
    let text = with_usual_walls(content);
    let is_oversized_row = error == LevelErrorKind::TooLarge && content.contains('#');
    if !could_be_a_row(&text) && !is_oversized_row {
        return Vec::new();
    }
    *expanded += content.len() + ROW_COST;
    vec![Row {
        line,
        text,
        error: Some(error),
    }]
}

/// A row that is drawn with other walls is refused like any damaged row, so that its level does not pass for text.
fn with_usual_walls(content: &str) -> String {
    const OTHER_WALLS: [char; 4] = ['X', '█', '■', '＃'];
    if content
        .chars()
        .all(|c| plain_symbol(c).is_some() || OTHER_WALLS.contains(&c))
    {
        content.replace(OTHER_WALLS, "#")
    } else {
        content.to_owned()
    }
}

/// Whether a line that cannot be read may be a row with stray text on it or beside it.
fn could_be_a_row(content: &str) -> bool {
    let is_comment = [";", "::"].iter().any(|start| content.trim_start().starts_with(start));
    is_walled(content) || (!is_comment && content.matches('#').count() >= 2)
}

/// A tab has no set width, so tabs can be dropped only if they indent every row alike.
fn mark_uneven_tabs(board: &mut [Row], lines: &Lines) {
    let tabs = |row: &Row| {
        let content = lines.text(row.line..row.line + 1).trim_end();
        &content[..content.len() - without_margins(content).len()]
    };
    let first = tabs(&board[0]);
    for rows_of_line in board.chunk_by_mut(|a, b| a.line == b.line) {
        let row = &mut rows_of_line[0];
        if row.error.is_none() && tabs(row) != first {
            row.error = Some(LevelErrorKind::UnevenTabs);
        }
    }
}
