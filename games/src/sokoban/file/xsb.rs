//! XSB, `.sok` and boxoban files: boards among free text.

use std::ops::Range;

use super::{Collection, FileError, Row, level_from, titles::titles};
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
    let mut levels = Collection::default();
    let mut gaps = Vec::new();
    let mut gap_start = 0;
    let mut run: Vec<Candidate> = Vec::new();
    let (mut offset, mut expanded) = (0, 0);
    for (line, content) in (1..).zip(text.split_inclusive('\n').chain([""])) {
        let span = offset..offset + content.len();
        offset = span.end;
        let rows = rows_of(line, without_margins(content), &mut expanded);
        if expanded > MAX_EXPANDED {
            return Err(FileError::TooLarge);
        }
        if !rows.is_empty() {
            run.extend(rows.into_iter().map(|row| Candidate { row, span: span.clone() }));
            continue;
        }
        if let Some(board @ ([first, .., last] | [first @ last])) = board_in(&run) {
            gaps.push(&text[gap_start..first.span.start]);
            gap_start = last.span.end;
            levels.add(None, first.row.line, &rows_in(board))?;
        }
        run.clear();
    }
    gaps.push(&text[gap_start..]);
    let titled = |(level, title): (Result<Level, _>, _)| match title {
        Some(title) => level.map(|level| level.titled(title)),
        None => level,
    };
    Ok(levels.0.into_iter().zip(titles(&gaps)).map(titled).collect())
}

/// A row that may turn out to be part of a board, and the bytes of its line.
struct Candidate {
    row: Row,
    span: Range<usize>,
}

fn rows_in(board: &[Candidate]) -> Vec<Row> {
    board.iter().map(|candidate| candidate.row.clone()).collect()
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
    let walled = content.trim_start_matches(|c: char| is_floor(c) || c.is_ascii_digit()).starts_with('#')
        && content.trim_end_matches(|c| is_floor(c) || c == '|').ends_with('#');
    if !walled && (fault != Fault::TooLarge || !content.contains('#')) {
        return Vec::new();
    }
    *expanded += content.len() + ROW_COST;
    vec![Row { line, text: content.to_owned(), fault: Some(fault) }]
}

fn is_floor(symbol: char) -> bool {
    plain_symbol(symbol) == Some(' ')
}

/// Cuts a run of rows back to its board, if it has one.
fn board_in(run: &[Candidate]) -> Option<&[Candidate]> {
    let cut = |is_edge: fn(&Row) -> bool| {
        let first = run.iter().position(|candidate| is_edge(&candidate.row))?;
        let last = run.iter().rposition(|candidate| is_edge(&candidate.row))?;
        let board = &run[first..=last];
        board.iter().any(|candidate| holds_piece(&candidate.row)).then_some(board)
    };
    // An unreadable line at the top or bottom is a caption, such as `## Level 1 ##`, unless the board is open without it.
    let with_captions = || cut(|row| row.fault.is_some() || is_border(row));
    match cut(|row| row.fault == Some(Fault::TooLarge) || row.fault.is_none() && is_border(row)) {
        Some(board) if board.len() < run.len() && is_open(board) => with_captions(),
        board => board,
    }
}

fn is_border(row: &Row) -> bool {
    let inner = row.text.trim_matches(is_floor);
    inner.starts_with(['#', '*', 'B']) && inner.ends_with(['#', '*', 'B'])
}

/// In a line with words, `b` and `p` are letters rather than pieces.
fn holds_piece(row: &Row) -> bool {
    let has_words = row.text.chars().filter(|&c| c.is_alphabetic() && plain_symbol(c).is_none()).count() > 1;
    row.text.contains(['@', '+', '$']) || !has_words && row.text.contains(['p', 'P', 'b'])
}

fn is_open(board: &[Candidate]) -> bool {
    level_from("", &rows_in(board)).is_err_and(|error| error.is_not_enclosed())
}
