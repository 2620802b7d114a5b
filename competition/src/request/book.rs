//! Choosing a tournament's openings: a book, or a length for random ones.

use fairply_protocol::excerpt;
use foldhash::{HashMap, HashSet};

use super::book_lines::{BookLine, book_lines, count_upwards, first_with_gap, start_with_a_cell};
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
/// How many repeated lines of a book are named one by one.
const MAX_NAMED: usize = 10;

/// The openings that a request asks for.
#[derive(Debug, Clone, Copy)]
pub(super) enum OpeningChoice<'a> {
    /// `numbered` says whether each line starts with its number, if the user has said so.
    Book {
        lines: &'a [String],
        numbered: Option<bool>,
    },
    /// With their length, if one is asked for.
    Random(Option<u32>),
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

    /// Takes the openings from `lines`, in their order, without those that reach a position again.
    pub(super) fn read_book(
        &mut self,
        start: &impl OpeningPosition,
        lines: &[String],
        numbered: Option<bool>,
    ) -> Result<Book, RulesError> {
        let lines = book_lines(lines, numbered == Some(true))?;
        let may_be_numbered = numbered.is_none() && count_upwards(&lines);
        let mut book = Vec::new();
        let mut first_lines = HashMap::default();
        let mut repeats = Vec::new();
        for line in &lines {
            let (position, moves) = match self.play_line(start, line) {
                Err(why) if may_be_numbered => refuse!("{why}; if the lines are numbered, add --numbered-openings"),
                played => played?,
            };
            let first = *first_lines.entry(position.key()).or_insert(line.number);
            if first == line.number {
                self.opening_plies = self.opening_plies.max(moves.len() as u32);
                book.push(BookEntry {
                    start: None,
                    moves: moves.join(" "),
                });
            } else {
                repeats.push(format!("line {} (as line {first})", line.number));
            }
        }
        if book.is_empty() {
            refuse!("the openings hold no moves; write one opening to a line, with spaces between its moves");
        }
        if may_be_numbered {
            self.doubt_numbers(&lines)?;
        }
        self.warn_of_repeats(&repeats);
        if let Some(line) = first_with_gap(&lines) {
            self.warnings.push(format!(
                "line {line} of the openings has an empty cell, so its later moves come sooner"
            ));
        }
        self.distinct_openings = Some(book.len() as u64);
        Ok(book.into())
    }

    /// The position that `line` reaches, and its moves in their canonical form.
    fn play_line<P: OpeningPosition>(&self, start: &P, line: &BookLine) -> Result<(P, Vec<String>), RulesError> {
        let mut position = start.clone();
        let mut canonical = Vec::new();
        let number = line.number;
        for text in line.moves() {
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

    fn warn_of_repeats(&mut self, repeats: &[String]) {
        if repeats.is_empty() {
            return;
        }
        self.warnings.push(format!(
            "left out {} of the openings for reaching an earlier line's position: {}{}",
            counted(repeats.len() as u64, "line"),
            repeats[..repeats.len().min(MAX_NAMED)].join(", "),
            if repeats.len() > MAX_NAMED { " and more" } else { "" }
        ));
    }
}
