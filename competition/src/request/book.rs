//! Choosing a tournament's openings: a book, or a length for random ones.

use fairply_protocol::excerpt;
use foldhash::HashSet;

use super::{
    book_lines::{BookLine, book_lines, count_upwards, first_with_gap, start_with_a_cell},
    selection::{OpeningsOrder, Selection},
};
use crate::{
    error::{RulesError, refuse},
    opening_search::{OpeningPosition, PositionSearch, playable_length},
    openings::{Book, BookEntry},
    rules::Rules,
    wording::counted,
};

/// Counting openings stops here, which is always enough.
pub(super) const ENOUGH: u64 = 5000;
/// The longest that a default opening is made in order to have enough of them.
const MAX_DEFAULT_PLIES: u32 = 8;
/// The most bytes of a book that is held in memory whole.
const MAX_HELD_SIZE: usize = 64 << 20;

/// The lines of a book, each read when it is needed. An error says why the rest cannot be read.
pub type BookLines<'a> = Box<dyn Iterator<Item = Result<String, String>> + 'a>;

/// The openings that a request asks for.
pub(super) enum OpeningChoice<'a> {
    Book(GivenBook<'a>),
    /// With their length, if one is asked for.
    Random(Option<u32>),
}

/// A book that has yet to be read.
pub(super) struct GivenBook<'a> {
    pub lines: BookLines<'a>,
    /// Whether each line starts with its number, if the user has said so.
    pub numbered: Option<bool>,
    pub order: OpeningsOrder,
    /// How many of an opening's moves are kept.
    pub max_plies: usize,
}

impl GivenBook<'_> {
    /// Its first line that is neither blank nor a comment. No line is used up.
    pub fn first_line(&mut self) -> Result<Option<String>, RulesError> {
        let mut blank_lines = 0;
        let mut first = None;
        for line in &mut self.lines {
            let line = line.map_err(RulesError)?;
            if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                first = Some(line);
                break;
            }
            blank_lines += 1;
        }
        let taken = std::iter::repeat_n(String::new(), blank_lines).chain(first.clone());
        let rest = std::mem::replace(&mut self.lines, Box::new(std::iter::empty()));
        self.lines = Box::new(taken.map(Ok).chain(rest));
        Ok(first)
    }
}

/// All of `lines`, unless they are too many to hold.
pub fn hold_lines(lines: BookLines<'_>) -> Result<Vec<String>, RulesError> {
    let mut held = Vec::new();
    let mut size = 0;
    for line in lines {
        let line = line.map_err(RulesError)?;
        size += line.len() + 1;
        if size > MAX_HELD_SIZE {
            refuse!("the openings are larger than 64 MiB, which only `run` takes, and only as EPD or PGN; give fewer");
        }
        held.push(line);
    }
    Ok(held)
}

impl Rules {
    /// Sets the length of random openings: the one `asked` for, or else the shortest that gives enough of them for
    /// this many `sets`.
    pub(super) fn choose_length(
        &mut self,
        start: &impl OpeningPosition,
        default: u32,
        asked: Option<u32>,
        sets: Option<u64>,
    ) {
        let search = |plies, wanted: u64| PositionSearch::of(start, plies, &HashSet::default(), wanted as usize);
        let wanted = sets
            .filter(|_| self.sprt.is_none())
            .map_or(ENOUGH, |pairs| pairs.min(ENOUGH));
        let plies = asked.unwrap_or_else(|| {
            let lengths = default..=playable_length(start, MAX_DEFAULT_PLIES);
            lengths
                .into_iter()
                .find(|&plies| search(plies, wanted).found.len() as u64 >= wanted)
                .unwrap_or(default)
        });
        self.opening_plies = playable_length(start, plies);
        if asked.is_some() && self.opening_plies < plies {
            self.warnings.push(format!(
                "openings are {} long, not {plies}: random moves almost always end {} sooner",
                counted(self.opening_plies.into(), "ply"),
                self.game
            ));
        }
        let PositionSearch { found, complete, .. } = search(self.opening_plies, wanted);
        self.distinct_openings = complete.then_some(found.len() as u64);
    }

    /// Takes the openings for this many `sets` from a book that has a list of moves on each line.
    pub(super) fn read_book(
        &mut self,
        start: &impl OpeningPosition,
        book: GivenBook<'_>,
        sets: Option<u64>,
    ) -> Result<Book, RulesError> {
        let lines = hold_lines(book.lines)?;
        let lines = book_lines(&lines, book.numbered == Some(true))?;
        let may_be_numbered = book.numbered.is_none() && count_upwards(&lines);
        let mut selection = Selection::new(self, book.order, sets);
        for line in &lines {
            let (position, moves) = match self.play_line(start, line, book.max_plies) {
                Err(why) if may_be_numbered => refuse!("{why}; if the lines are numbered, add --numbered-openings"),
                played => played?,
            };
            selection.offer(line.number as u32, position.key(), moves.len(), || BookEntry {
                start: None,
                moves: moves.join(" "),
            });
        }
        if selection.is_empty() {
            refuse!(
                "the openings hold no moves; write one opening to a line, with spaces between its moves, or in chess a FEN"
            );
        }
        if may_be_numbered {
            self.doubt_numbers(&lines)?;
        }
        let book = selection.finish(self);
        if let Some(line) = first_with_gap(&lines) {
            self.warnings.push(format!(
                "line {line} of the openings has an empty cell, so its later moves come sooner"
            ));
        }
        Ok(book)
    }

    /// The position that the first `max_plies` moves of `line` reach, and those moves in their canonical form.
    fn play_line<P: OpeningPosition>(
        &self,
        start: &P,
        line: &BookLine,
        max_plies: usize,
    ) -> Result<(P, Vec<String>), RulesError> {
        let mut position = start.clone();
        let mut canonical = Vec::new();
        let number = line.number;
        for text in line.moves().take(max_plies) {
            match position.play(text) {
                Ok(text) => canonical.push(text),
                Err(why) => refuse!(
                    "line {number} of the openings: {why}; write one opening of {} to a line, with spaces between its \
                     moves, and start any other line with #",
                    self.game
                ),
            }
            if position.is_over() {
                refuse!(
                    "line {number} of the openings ends the game at `{}`; shorten it",
                    excerpt(text)
                );
            }
        }
        if position.is_mid_step() {
            refuse!("line {number} of the openings stops in the middle of a simultaneous step; give each seat a move");
        }
        Ok((position, canonical))
    }

    /// First moves of 1, 2, 3 are usual in a typed book, but in a spreadsheet they are as likely to be line numbers.
    fn doubt_numbers(&mut self, lines: &[BookLine]) -> Result<(), RulesError> {
        let doubt = format!("from line {} the openings start with 1, 2 and so on", lines[0].number);
        let remedy = "add --numbered-openings if they are line numbers, or --numbered-openings=false if they are moves";
        if start_with_a_cell(lines) {
            refuse!("{doubt}; {remedy}");
        }
        self.warnings
            .push(format!("{doubt}, which are played as moves; {remedy}"));
        Ok(())
    }
}
