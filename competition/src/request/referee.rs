//! Choosing the openings of a referee's game, by playing it with a process of the referee.

use fairply_match::RefereeGame;

use super::book::{ENOUGH, OpeningChoice};
use crate::{
    error::{RulesError, refuse},
    openings::{Book, BookEntry, Draws},
    referee_position::RefereePosition,
    rules::Rules,
};

/// The most random openings that are drawn for one tournament.
const MAX_DRAWN: u64 = 100_000;

impl Rules {
    /// Settles the openings of this many `sets`, and gives the book.
    ///
    /// It also shows whether the referee takes the game's options.
    pub(super) fn choose_referee_openings(
        &mut self,
        game: &RefereeGame,
        choice: OpeningChoice<'_>,
        sets: Option<u64>,
    ) -> Result<Book, RulesError> {
        RefereePosition::explore(game, |start| self.choose_with(start, game, choice, sets))?
    }

    fn choose_with(
        &mut self,
        start: &RefereePosition,
        game: &RefereeGame,
        choice: OpeningChoice<'_>,
        sets: Option<u64>,
    ) -> Result<Book, RulesError> {
        let hello = game.hello();
        let name = &self.game;
        match choice {
            OpeningChoice::Book(_) if hello.chance => {
                refuse!("chance decides which moves of {name} are legal, so it has no book; drop `openings`")
            }
            OpeningChoice::Book(book) => self.read_book(start, book, sets),
            OpeningChoice::Random(Some(1..)) if !hello.lists_moves => {
                refuse!("{name} does not list its moves, so none can be drawn; drop `opening_plies`")
            }
            OpeningChoice::Random(asked) if hello.chance => {
                self.opening_plies = asked.unwrap_or(game.default_opening_plies());
                Ok(Book::default())
            }
            OpeningChoice::Random(asked) => {
                self.choose_length(start, game.default_opening_plies(), asked, sets);
                // Each game draws its own. Were they shared in a set, a bot would know its opponent's from its own.
                Ok(if hello.hidden {
                    Book::default()
                } else {
                    self.draw_book(start, sets)
                })
            }
        }
    }

    fn draw_book(&mut self, start: &RefereePosition, sets: Option<u64>) -> Book {
        let wanted = sets.unwrap_or(ENOUGH).min(MAX_DRAWN);
        let mut draws = Draws::new(self, self.distinct_openings);
        draws.extend_to(start, wanted);
        let entry = |moves: Vec<String>| BookEntry {
            start: None,
            moves: moves.join(" "),
        };
        let book: Book = (0..).map_while(|index| draws.get(start, index)).map(entry).collect();
        self.book_drawn = true;
        self.distinct_openings = Some(book.len().max(1) as u64);
        book
    }
}
