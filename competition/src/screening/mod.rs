//! Finding openings in which skill decides, by having bots of different strengths play many candidates.
//!
//! Candidates come in batches. A batch plays one matchup after another, the cheapest first, and loses its worst
//! candidates after each. Later batches are mostly changes to the best openings so far, which finds good ones even where
//! hardly any random opening is.

mod candidates;
mod fixture;
mod merit;

use fairply_games::Rng;
use fairply_match::{GameKind, GameType};

pub use self::fixture::{Fixture, Places};
use self::{
    candidates::Candidates,
    merit::{Matchups, Screened},
};
use crate::{
    error::{RulesError, refuse},
    opening_search::OpeningPosition,
    referee_position::RefereePosition,
    request::book_line,
};

/// How many candidates are tried for each opening of the book.
const CANDIDATES_PER_OPENING: usize = 20;
/// A screening that is stopped early gives a smaller book rather than one with fewer tries than this.
const FEWEST_CANDIDATES_PER_OPENING: usize = 4;
/// A large batch loses fewer good candidates to each other. Under a time limit, batches start small and double in size, so
/// that even slow games give some openings in time.
const BATCH: usize = 512;
const FIRST_TIMED_BATCH: usize = 16;
/// The share of a batch that plays every matchup.
const FINALISTS: f64 = 0.1;

/// What plays the games of a [`Screening`].
pub trait Screeners {
    /// Why games cannot be played.
    type Error: From<RulesError>;

    /// The result of each of `fixtures`, in their order.
    fn play(&mut self, fixtures: &[Fixture]) -> Result<Vec<Places>, Self::Error>;

    /// Is told that `tried` candidates are done with, and says whether to go on.
    fn goes_on(&mut self, tried: usize) -> bool;
}

/// The design of a search for openings.
#[derive(Debug, Clone, Copy)]
pub struct Screening {
    /// How many bots screen, which is at least one. Each meets the two before it in the list.
    pub bots: usize,
    /// The most openings that are wanted.
    pub count: usize,
    /// The most moves in one.
    pub max_plies: u32,
    /// Whether it may be stopped early.
    pub has_time_limit: bool,
    /// Decides the candidates and the games' seeds.
    pub seed: u64,
}

/// What a [`Screening`] found.
#[derive(Debug, Clone)]
pub struct ScreenedBook {
    /// The line of each opening, with the best opening first.
    pub openings: Vec<String>,
    /// How many were tried.
    pub candidates: usize,
    /// How many games that took.
    pub games: usize,
}

impl Screening {
    /// The most candidates that it tries.
    pub fn candidates(&self) -> usize {
        self.count * CANDIDATES_PER_OPENING
    }

    /// Refuses a game for which no book can be made.
    pub fn check(game: &GameType) -> Result<(), RulesError> {
        if game.seats() == 1 {
            refuse!("{game} is played alone, so no opening favours a seat; play it without a book");
        }
        match game.referee().map(|game| game.hello()) {
            Some(hello) if hello.chance => refuse!(
                "chance decides which moves of {game} are legal, so it has no book; --duplicate takes the luck out instead"
            ),
            Some(hello) if !hello.lists_moves => {
                refuse!("{game} does not list its moves, so none can be drawn; write a book by hand")
            }
            _ => Ok(()),
        }
    }

    /// Makes a book for `game`. It blocks while `screeners` play, and while a referee answers.
    pub fn run<S: Screeners>(&self, game: &GameType, screeners: &mut S) -> Result<ScreenedBook, S::Error> {
        Self::check(game)?;
        match game.kind() {
            GameKind::Compiled { start, .. } => self.search(start, game.seats(), screeners),
            GameKind::Referee(of_referee) => {
                RefereePosition::explore(of_referee, |start| self.search(start, game.seats(), screeners))?
            }
            GameKind::Sokoban => unreachable!("a game of one seat was refused"),
        }
    }

    fn search<S: Screeners>(
        &self,
        start: &impl OpeningPosition,
        seats: usize,
        screeners: &mut S,
    ) -> Result<ScreenedBook, S::Error> {
        let mut rng = Rng::new(self.seed);
        let mut candidates = Candidates::new(start, self.max_plies, rng.next_u64());
        let mut matchups = Matchups::new(self.bots, seats);
        let kept_share = libm::pow(FINALISTS, 1.0 / (matchups.len() - 1) as f64);
        let mut screened: Vec<Screened> = Vec::new();
        let (mut tried, mut games) = (0, 0);
        let first_batch = if self.has_time_limit { FIRST_TIMED_BATCH } else { BATCH };
        let mut most_kept = self.count;
        let mut goes_on = true;
        while goes_on {
            let size = tried.clamp(first_batch, BATCH).min(self.candidates() - tried);
            let parents = &screened[..(tried / CANDIDATES_PER_OPENING).min(screened.len())];
            let mut batch = Vec::from_iter(candidates.draw(size, parents).into_iter().map(Screened::new));
            let drawn = batch.len();
            for matchup in 0..matchups.len() {
                let fixtures = matchups.fixtures(matchup, &batch, &mut rng);
                games += fixtures.len();
                matchups.record(matchup, &mut batch, &screeners.play(&fixtures)?);
                matchups.rank(&mut batch);
                goes_on = screeners.goes_on(tried + drawn * (matchup + 1) / matchups.len());
                if !goes_on {
                    most_kept = most_kept.min((tried + drawn).div_ceil(FEWEST_CANDIDATES_PER_OPENING));
                    break;
                }
                // Where candidates have run out, the book needs all that there are.
                if drawn == size {
                    screened.extend(batch.drain((batch.len() as f64 * kept_share).ceil() as usize..));
                }
            }
            screened.append(&mut batch);
            matchups.rank(&mut screened);
            screened.truncate(most_kept);
            tried += drawn;
            goes_on &= drawn == size && tried < self.candidates();
        }
        screened.retain(|opening| !opening.is_one_sided());
        Ok(ScreenedBook {
            openings: screened.iter().map(|opening| book_line(&opening.moves)).collect(),
            candidates: tried,
            games,
        })
    }
}
