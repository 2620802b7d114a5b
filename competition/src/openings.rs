//! The sequence of openings that every pairing of a tournament goes through.

use std::sync::Arc;

use fairply_games::{AnyGame, Rng};
use fairply_match::{GameKind, GameType, RandomOpening, Start, stable_hash};
use foldhash::HashSet;

use crate::{
    opening_search::{OpeningPosition, PositionSearch, walk},
    rules::Rules,
};

/// After this many draws in a row that give a used position, drawing stops.
const MAX_REDRAWS: u32 = 1000;
/// The same for draws that end the game. A tournament's length is one that at least 1 draw in 100 survives.
const MAX_DECIDED: u32 = 100_000;

/// The openings that a tournament was given, in their order: the lines of an opening book, or a contest's levels.
///
/// The random openings of a referee's game are drawn when the tournament is created, and are kept as its book.
pub type Book = Arc<[BookEntry]>;

/// One entry of a [`Book`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BookEntry {
    /// The position to start from, unless it is the game's own.
    pub start: Option<Arc<Start>>,
    /// The moves from there, separated by spaces.
    pub moves: String,
}

/// Where each game of a set starts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Opening {
    /// The position to start from, unless it is the game's own.
    pub start: Option<Arc<Start>>,
    /// The moves from there, in the game's own notation.
    pub moves: Arc<[String]>,
    /// The moves that each game draws for itself, if the game has chance or is hidden.
    pub random: Option<RandomOpening>,
    /// The position that the moves reach, so that transpositions are one opening.
    pub key: u64,
}

/// A tournament's openings, drawn as they are needed. They depend only on its rules and its book.
pub(crate) struct Openings {
    /// Until [`Self::supply`], it knows only how many openings there are.
    game: Option<GameKind>,
    book: Book,
    draws: Draws,
}

impl Openings {
    /// `distinct` is the number of openings, if an earlier run of the tournament found it.
    pub fn new(rules: &Rules, distinct: Option<u64>) -> Self {
        Self {
            game: None,
            book: Book::default(),
            draws: Draws::new(rules, rules.distinct_openings.or(distinct)),
        }
    }

    /// How many different openings there are. It is known by the time that the last one has been handed out.
    pub fn distinct(&self) -> Option<u64> {
        self.draws.distinct
    }

    pub fn is_repeat(&self, number: u64) -> bool {
        self.distinct().is_some_and(|distinct| number >= distinct)
    }

    /// Gives it what it needs to hand out openings. Those of the sets that are `played` are drawn again here, so that the
    /// next set does not wait for them.
    pub fn supply(&mut self, game: &GameType, book: Book, played: u64) {
        if let GameKind::Compiled { start, .. } = game.kind()
            && book.is_empty()
        {
            self.draws.extend_to(start, played);
        }
        self.game = Some(game.kind().clone());
        self.book = book;
    }

    /// The opening of set `number`. After the last distinct one, they start over.
    pub fn get(&mut self, number: u64) -> Opening {
        match self
            .game
            .clone()
            .expect("only a competition that was restored for play hands out sets")
        {
            GameKind::Compiled { start, .. } => self.of_compiled_game(start, number),
            GameKind::Referee(_) => self.of_referee(number),
            GameKind::Sokoban => {
                let start = self.book.get(number as usize).and_then(|entry| entry.start.clone());
                Opening {
                    start,
                    ..Opening::default()
                }
            }
        }
    }

    fn index_of(&self, number: u64) -> u64 {
        self.distinct().map_or(number, |distinct| number % distinct.max(1))
    }

    fn of_compiled_game(&mut self, mut position: Box<dyn AnyGame>, number: u64) -> Opening {
        if self.book.is_empty() {
            // One more than is needed, to learn whether this is the last.
            self.draws.extend_to(&position, number + 2);
        }
        let index = self.index_of(number) as usize;
        let start = self.book.get(index).and_then(|entry| entry.start.clone());
        if let Some(Ok(started)) = start.as_ref().map(|start| position.starting_at(&start.position)) {
            position = started;
        }
        let moves = match self.book.get(index) {
            Some(entry) => entry.moves.split_whitespace().map(str::to_owned).collect(),
            None => self.draws.get(&position, index).unwrap_or_default(),
        };
        let played = moves.into_iter().filter(|text| position.try_play(text).is_ok());
        Opening {
            moves: played.collect(),
            key: position.key(),
            start,
            random: None,
        }
    }

    /// No referee is asked here, so that a set can be handed out at once.
    fn of_referee(&self, number: u64) -> Opening {
        let entry = number
            .checked_rem(self.book.len() as u64)
            .map(|index| &self.book[index as usize]);
        let moves = entry.map_or("", |entry| &entry.moves);
        let random = RandomOpening {
            plies: self.draws.plies,
            seed: self.draws.origin.wrapping_add(number),
        };
        let random = (entry.is_none() && random.plies > 0).then_some(random);
        Opening {
            start: None,
            moves: moves.split_whitespace().map(str::to_owned).collect(),
            random,
            // The same sets are repeats across tournaments as within one.
            key: stable_hash(
                random.map_or(0, |_| self.draws.origin.wrapping_add(self.index_of(number))),
                moves,
            ),
        }
    }
}

/// Random openings that reach different positions, in the order that a tournament's seed gives them.
pub(crate) struct Draws {
    plies: u32,
    /// The seed of the first draw. Each draw has its own, so an opening can be made again from that alone.
    origin: u64,
    tries: u64,
    /// The seeds of the draws that gave a new position, in order.
    drawn: Vec<u64>,
    used: HashSet<u64>,
    /// Once drawing has stopped, the moves to the positions that it missed. They follow those that were drawn.
    missed: Option<Vec<Vec<String>>>,
    distinct: Option<u64>,
}

impl Draws {
    pub fn new(rules: &Rules, distinct: Option<u64>) -> Self {
        Self {
            plies: rules.opening_plies,
            origin: Rng::new(rules.seed).next_u64(),
            tries: 0,
            drawn: Vec::new(),
            used: HashSet::default(),
            missed: None,
            distinct,
        }
    }

    /// The moves of the opening with this `index`, if there is one so far.
    pub fn get(&self, start: &impl OpeningPosition, index: usize) -> Option<Vec<String>> {
        match self.drawn.get(index) {
            Some(&seed) => Some(walk(&mut start.clone(), self.plies, seed)),
            None => self.missed.as_ref()?.get(index - self.drawn.len()).cloned(),
        }
    }

    /// Draws until there are `wanted` openings, or there are no more.
    pub fn extend_to(&mut self, start: &impl OpeningPosition, wanted: u64) {
        let wanted = wanted.min(self.distinct.unwrap_or(u64::MAX));
        let mut redraws = 0;
        let mut decided = 0;
        while self.missed.is_none() && (self.drawn.len() as u64) < wanted {
            let mut position = start.clone();
            let seed = self.origin.wrapping_add(self.tries);
            self.tries += 1;
            walk(&mut position, self.plies, seed);
            if position.is_over() {
                decided += 1;
            } else if self.used.insert(position.key()) {
                self.drawn.push(seed);
                redraws = 0;
                decided = 0;
            } else {
                redraws += 1;
                decided = 0;
            }
            if redraws == MAX_REDRAWS || decided == MAX_DECIDED {
                self.find_missed(start);
            }
        }
    }

    /// Chance tends to miss the last few positions, so they are looked for one by one.
    fn find_missed(&mut self, start: &impl OpeningPosition) {
        let mut missed = PositionSearch::of(start, self.plies, &self.used, usize::MAX).found;
        Rng::new(self.origin).shuffle(&mut missed);
        self.distinct = Some((self.drawn.len() + missed.len()) as u64);
        self.missed = Some(missed);
        self.used = HashSet::default();
    }
}
