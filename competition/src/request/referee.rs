//! Choosing the openings of a referee's game, by playing it with a process of the referee.

use std::{cell::RefCell, rc::Rc};

use fairply_games::Rng;
use fairply_match::{Deal, Explorer, PlayError, Position, RefereeFault, RefereeGame};
use foldhash::HashMap;

use super::book::{ENOUGH, OpeningChoice};
use crate::{
    error::{RulesError, refuse},
    opening_search::OpeningPosition,
    openings::{Book, BookEntry, Draws},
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
        let cannot_play = |fault| RulesError(format!("{} cannot be played: {fault}", game.spec().key));
        let start = RefereePosition::start(game).map_err(cannot_play)?;
        let book = self.choose_with(&start, game, choice, sets);
        match start.explored.borrow_mut().fault.take() {
            Some(fault) => Err(cannot_play(fault)),
            None => book,
        }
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

/// The referee's process, and every position that it has been asked about.
struct Explored {
    explorer: Explorer,
    /// By the index of a position and a move, the index of the position that follows.
    next: HashMap<(usize, String), usize>,
    positions: Vec<Position>,
    /// Once the referee has failed, every position counts as over, so that the search ends.
    fault: Option<RefereeFault>,
}

#[derive(Clone)]
struct RefereePosition {
    explored: Rc<RefCell<Explored>>,
    index: usize,
}

impl RefereePosition {
    fn start(game: &RefereeGame) -> Result<Self, RefereeFault> {
        let mut explorer = Explorer::new(game, Deal::default())?;
        let explored = Explored {
            positions: vec![explorer.start()?],
            explorer,
            next: HashMap::default(),
            fault: None,
        };
        Ok(Self {
            explored: Rc::new(RefCell::new(explored)),
            index: 0,
        })
    }

    fn position(&self) -> Position {
        self.explored.borrow().positions[self.index].clone()
    }
}

impl Explored {
    fn follow(&mut self, from: usize, text: &str) -> Result<usize, String> {
        if let Some(fault) = &self.fault {
            return Err(fault.to_string());
        }
        let edge = (from, text.to_owned());
        if let Some(&next) = self.next.get(&edge) {
            return Ok(next);
        }
        match self.explorer.play(&self.positions[from], text) {
            Ok(position) => {
                self.next.insert(edge, self.positions.len());
                self.positions.push(position);
                Ok(self.positions.len() - 1)
            }
            Err(PlayError::Illegal(why)) => Err(why),
            Err(PlayError::Referee(fault)) => Err(self.fault.insert(fault).to_string()),
        }
    }
}

impl OpeningPosition for RefereePosition {
    fn is_over(&self) -> bool {
        self.position().to_move().is_none() || self.explored.borrow().fault.is_some()
    }

    fn is_mid_step(&self) -> bool {
        self.position().is_mid_step()
    }

    fn key(&self) -> u64 {
        self.position().key()
    }

    fn legal(&self) -> Vec<String> {
        self.position().legal().to_vec()
    }

    fn play(&mut self, text: &str) -> Result<String, String> {
        self.index = self.explored.borrow_mut().follow(self.index, text)?;
        Ok(self.position().last_move().unwrap_or(text).to_owned())
    }

    fn play_random(&mut self, rng: &mut Rng) -> Option<String> {
        let position = self.position();
        let legal = Some(position.legal()).filter(|legal| !legal.is_empty())?;
        self.play(&legal[rng.below(legal.len())]).ok()
    }
}
