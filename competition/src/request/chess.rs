//! The openings that only chess has: books in EPD, FEN or PGN, and the starts of Chess960.

use std::sync::Arc;

use fairply_games::{
    AnyGame, Game, Rng,
    chess::{BookError, BookOpening, BookReader, Chess},
};
use fairply_match::Start;
use foldhash::HashSet;

use super::{book::GivenBook, selection::Selection};
use crate::{
    error::{RulesError, refuse},
    opening_search::walk,
    openings::{Book, BookEntry},
    rules::Rules,
};

const STARTS_OF_960: usize = 960;
/// The random moves after a start, when the starts alone are too few.
const PLIES_AFTER_A_START: u32 = 2;
/// The openings that are drawn for a test or a ladder, and the most for any tournament.
const DRAWN_WHEN_OPEN_ENDED: u64 = 20_000;
const MAX_DRAWN: u64 = 250_000;

impl Rules {
    /// Reads `book` if it is EPD, FEN or PGN. Otherwise it is left as it was.
    pub(super) fn read_chess_book(
        &mut self,
        game: &Chess,
        book: &mut GivenBook<'_>,
        sets: Option<u64>,
    ) -> Result<Option<Book>, RulesError> {
        let max_plies = book.max_plies;
        let is_numbered = book.numbered == Some(true);
        let first_line = book.first_line()?.filter(|_| !is_numbered);
        let Some(mut reader) = first_line.and_then(|line| BookReader::new(game, &line, max_plies)) else {
            return Ok(None);
        };
        let mut selection = Selection::new(self, book.order, sets);
        let mut offer = |opening: &BookOpening| {
            selection.offer(opening.line, opening.position.key(), opening.moves.len(), || {
                BookEntry {
                    start: opening.start.as_ref().map(start_of),
                    moves: Vec::from_iter(opening.moves.iter().map(ToString::to_string)).join(" "),
                }
            });
        };
        let at_fault = |BookError { line, why }| RulesError(format!("line {line} of the openings: {why}"));
        for (line, number) in (&mut book.lines).zip(1..) {
            let line = line.map_err(RulesError)?;
            reader.read_line(number, &line, &mut offer).map_err(at_fault)?;
        }
        reader.finish(&mut offer).map_err(at_fault)?;
        if selection.is_empty() {
            refuse!("the openings hold no position and no move; check that it is the right file");
        }
        Ok(Some(selection.finish(self)))
    }

    /// Goes round the starts of Chess960 in a random order, each time with other random moves after them.
    pub(super) fn draw_960_openings(&mut self, game: &Chess, asked_plies: Option<u32>, sets: Option<u64>) -> Book {
        let wanted = match sets {
            Some(sets) if self.sprt.is_none() => sets.saturating_mul(self.rounds.into()).min(MAX_DRAWN) as usize,
            _ => DRAWN_WHEN_OPEN_ENDED as usize,
        }
        .max(STARTS_OF_960);
        let default_plies = if wanted > STARTS_OF_960 { PLIES_AFTER_A_START } else { 0 };
        self.opening_plies = asked_plies.unwrap_or(default_plies);

        let mut rng = Rng::new(self.seed);
        let mut starts = Vec::from_iter((0..STARTS_OF_960 as u32).map(|number| game.numbered_start(number)));
        rng.shuffle(&mut starts);
        let mut book = Vec::new();
        let mut used = HashSet::default();
        while book.len() < wanted {
            let before = book.len();
            for start in &starts {
                let mut position: Box<dyn AnyGame> = start.clone().into();
                let moves = walk(&mut position, self.opening_plies, rng.next_u64()).join(" ");
                if !position.is_over() && used.insert(position.key()) {
                    let start = Some(start_of(start));
                    book.push(BookEntry { start, moves });
                }
            }
            if book.len() == before {
                break;
            }
        }
        self.book_drawn = true;
        self.distinct_openings = Some(book.len() as u64);
        book.into()
    }
}

fn start_of(position: &Chess) -> Arc<Start> {
    Arc::new(Start::at(position.fen()))
}
