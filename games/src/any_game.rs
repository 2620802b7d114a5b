//! A position of any game, with moves as text.

use std::fmt::Debug;

use crate::{
    illegal_move::IllegalMove,
    options::SpecError,
    outcome::{DrawFacts, Ending, Seat},
    rng::Rng,
};

/// A position whose game is known only at run time.
pub trait AnyGame: Debug + Send + Sync {
    /// The same game, set up at `position` in its own notation.
    fn starting_at(&self, position: &str) -> Result<Box<dyn AnyGame>, SpecError>;

    /// The text that [`starting_at`](Self::starting_at) reads as this position, in a game that has one.
    fn as_start(&self) -> Option<String>;

    /// What adjudication and the clock need to know beside the result.
    fn draw_facts(&self) -> DrawFacts;

    /// The number of plies played so far.
    fn ply(&self) -> u32;

    /// The seat whose turn it is.
    fn to_move(&self) -> Seat;

    /// Whether the game is over. Until it is, there is a legal move.
    fn is_over(&self) -> bool;

    /// How the game ended, once it has.
    fn ending(&self) -> Option<Ending>;

    /// Plays the move that `text` names, or changes nothing. Letter case and surrounding spaces are ignored.
    fn try_play(&mut self, text: &str) -> Result<(), IllegalMove>;

    /// Like [`try_play`](Self::try_play), and appends the move's canonical text to `canonical`.
    fn try_play_canonical(&mut self, text: &str, canonical: &mut String) -> Result<(), IllegalMove>;

    /// Plays a uniformly random legal move and returns it, unless the game is over.
    fn play_random(&mut self, rng: &mut Rng) -> Option<String>;

    /// The legal moves, in a fixed order.
    fn legal(&self) -> Vec<String>;

    /// The protocol's `state`.
    fn state(&self) -> serde_json::Value;

    /// Appends [`state`](Self::state) as JSON.
    fn write_state(&self, out: &mut Vec<u8>);

    /// Appends [`legal`](Self::legal) as JSON.
    fn write_legal(&self, out: &mut Vec<u8>);

    /// A well-mixed hash of the state and the seat to move, the same on every machine and in every release.
    fn key(&self) -> u64;

    /// An upper bound on the length of the whole game, or `u32::MAX`.
    fn max_plies_possible(&self) -> u32;

    /// Whether play could go on for ever, were there no `max_plies`.
    fn can_be_endless(&self) -> bool;

    /// The position as lines of text, with coordinates and no final line end.
    fn render(&self) -> String;

    /// A copy.
    fn boxed_clone(&self) -> Box<dyn AnyGame>;
}

impl Clone for Box<dyn AnyGame> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}
