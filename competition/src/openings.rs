//! The sequence of openings that every pairing of a tournament goes through.

use std::sync::Arc;

use fairply_games::{AnyGame, Rng};
use fairply_match::{GameType, OpeningSource, Start};
use foldhash::HashSet;

use crate::rules::Rules;

/// After this many draws in a row that give a used position, drawing stops.
const MAX_REDRAWS: u32 = 1000;
/// The same for draws that end the game. A tournament's length is one that at least 1 draw in 100 survives.
const MAX_DECIDED: u32 = 100_000;
/// The most positions, at all depths, that a [`PositionSearch`] looks at.
const MAX_SEARCHED_POSITIONS: usize = 200_000;

/// The openings that a tournament was given, in their order: the lines of an opening book, or a contest's levels.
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
    /// The position that the moves reach, so that transpositions are one opening.
    pub key: u64,
}

/// A tournament's openings, drawn as they are needed. They depend only on its rules.
pub(crate) struct Openings {
    /// Until [`Self::supply`], it knows only how many openings there are.
    source: Option<OpeningSource>,
    plies: u32,
    book: Book,
    /// The seed of the first draw. Each draw has its own, so an opening can be made again from that alone.
    origin: u64,
    draws: u64,
    /// The seeds of the draws that gave a new position, in order.
    drawn: Vec<u64>,
    used: HashSet<u64>,
    /// Once drawing has stopped, the positions that it missed. They follow those that were drawn.
    missed: Option<Vec<Opening>>,
    distinct: Option<u64>,
}

impl Openings {
    /// `distinct` is the number of openings, if an earlier run of the tournament found it.
    pub fn new(rules: &Rules, distinct: Option<u64>) -> Self {
        Self {
            source: None,
            plies: rules.opening_plies,
            book: Book::default(),
            origin: Rng::new(rules.seed).next_u64(),
            draws: 0,
            drawn: Vec::new(),
            used: HashSet::default(),
            missed: None,
            distinct: rules.distinct_openings.or(distinct),
        }
    }

    /// How many different openings there are. It is known by the time that the last one has been handed out.
    pub fn distinct(&self) -> Option<u64> {
        self.distinct
    }

    pub fn is_repeat(&self, number: u64) -> bool {
        self.distinct.is_some_and(|distinct| number >= distinct)
    }

    /// Gives it what it needs to hand out openings.
    pub fn supply(&mut self, game: &GameType, book: Book) {
        self.source = Some(game.openings().clone());
        self.book = book;
    }

    /// The opening of set `number`. After the last distinct one, they start over.
    pub fn get(&mut self, number: u64) -> Opening {
        match self
            .source
            .clone()
            .expect("only a competition that was restored for play hands out sets")
        {
            OpeningSource::Moves { start, .. } => self.by_moves(start, number),
            OpeningSource::Levels => {
                let start = self.book.get(number as usize).and_then(|entry| entry.start.clone());
                Opening {
                    start,
                    ..Opening::default()
                }
            }
        }
    }

    fn by_moves(&mut self, mut position: Box<dyn AnyGame>, number: u64) -> Opening {
        if self.book.is_empty() {
            // One more than is needed, to learn whether this is the last.
            self.draw(&*position, number + 2);
        }
        let index = self.distinct.map_or(number, |distinct| number % distinct.max(1)) as usize;
        let moves = if let Some(entry) = self.book.get(index) {
            entry
                .moves
                .split_whitespace()
                .filter(|text| position.try_play(text).is_ok())
                .map(str::to_owned)
                .collect()
        } else if let Some(&seed) = self.drawn.get(index) {
            walk(&mut *position, self.plies, seed).into()
        } else if let Some(opening) = self
            .missed
            .as_ref()
            .and_then(|missed| missed.get(index - self.drawn.len()))
        {
            return opening.clone();
        } else {
            Arc::default()
        };
        Opening {
            start: None,
            moves,
            key: position.key(),
        }
    }

    /// Draws until there are `wanted` openings, or there are no more.
    fn draw(&mut self, start: &dyn AnyGame, wanted: u64) {
        let wanted = wanted.min(self.distinct.unwrap_or(u64::MAX));
        let mut redraws = 0;
        let mut decided = 0;
        while self.missed.is_none() && (self.drawn.len() as u64) < wanted {
            let mut position = start.boxed_clone();
            let seed = self.origin.wrapping_add(self.draws);
            self.draws += 1;
            walk(&mut *position, self.plies, seed);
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
    fn find_missed(&mut self, start: &dyn AnyGame) {
        let mut missed = PositionSearch::of(start, self.plies, &self.used, usize::MAX).found;
        Rng::new(self.origin).shuffle(&mut missed);
        self.distinct = Some((self.drawn.len() + missed.len()) as u64);
        self.missed = Some(missed);
        self.used = HashSet::default();
    }
}

/// Plays `plies` random moves, or fewer if the game ends.
fn walk(position: &mut dyn AnyGame, plies: u32, seed: u64) -> Vec<String> {
    let mut rng = Rng::new(seed);
    (0..plies).map_while(|_| position.play_random(&mut rng)).collect()
}

/// The longest length, up to `plies`, at which random moves leave the game undecided often enough to draw from.
pub(crate) fn playable_length(start: &dyn AnyGame, plies: u32) -> u32 {
    const WALKS: u64 = 2000;
    let survived = |seed| {
        let mut position = start.boxed_clone();
        let played = walk(&mut *position, plies, seed).len() as u32;
        played.saturating_sub(u32::from(position.is_over()))
    };
    let mut longest = [0; WALKS as usize / 100];
    for seed in 0..WALKS {
        if longest[0] == plies {
            break;
        }
        longest[0] = longest[0].max(survived(seed));
        longest.sort_unstable();
    }
    longest[0]
}

/// A search for the distinct undecided positions at one depth.
pub(crate) struct PositionSearch {
    pub found: Vec<Opening>,
    /// Whether these are all of them.
    pub complete: bool,
    wanted: usize,
    seen: HashSet<(u32, u64)>,
    line: Vec<String>,
}

impl PositionSearch {
    /// Looks for up to `wanted` positions after `plies` moves whose keys are not `known`.
    pub fn of(start: &dyn AnyGame, plies: u32, known: &HashSet<u64>, wanted: usize) -> Self {
        let mut search = Self {
            found: Vec::new(),
            complete: true,
            wanted,
            seen: HashSet::default(),
            line: Vec::new(),
        };
        search.visit(start, plies, known);
        search
    }

    fn visit(&mut self, position: &dyn AnyGame, plies_left: u32, known: &HashSet<u64>) {
        let key = position.key();
        if position.is_over() || !self.seen.insert((plies_left, key)) {
            return;
        }
        if plies_left == 0 {
            self.found.extend((!known.contains(&key)).then(|| Opening {
                start: None,
                moves: self.line.as_slice().into(),
                key,
            }));
            return;
        }
        for text in position.legal() {
            if self.found.len() >= self.wanted || self.seen.len() >= MAX_SEARCHED_POSITIONS {
                self.complete = false;
                return;
            }
            let mut next = position.boxed_clone();
            next.try_play(&text).expect("the game listed it as legal");
            self.line.push(text);
            self.visit(&*next, plies_left - 1, known);
            self.line.pop();
        }
    }
}
