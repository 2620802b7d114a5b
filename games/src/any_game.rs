//! A position of any game, with moves as text.

use std::fmt::Debug;

use crate::{Ending, Game, IllegalMove, Rng, Seat, notation::Notation};

/// A position whose game is known only at run time.
pub trait AnyGame: Debug + Send + Sync {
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
    fn try_play_noted(&mut self, text: &str, canonical: &mut String) -> Result<(), IllegalMove>;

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

/// A wrapper rather than a blanket implementation, so that code with both traits in scope can call `ply()`.
#[derive(Debug, Clone)]
struct Erased<G>(G);

impl<G: Game> From<G> for Box<dyn AnyGame> {
    fn from(position: G) -> Self {
        Box::new(Erased(position))
    }
}

impl<G: Game> AnyGame for Erased<G> {
    fn ply(&self) -> u32 {
        self.0.ply()
    }

    fn to_move(&self) -> Seat {
        self.0.to_move()
    }

    fn is_over(&self) -> bool {
        self.0.is_over()
    }

    fn ending(&self) -> Option<Ending> {
        let (outcome, by_ply_limit) = (self.0.outcome()?, self.0.progress().by_ply_limit);
        let detail = match self.ply() {
            _ if !by_ply_limit => self.0.explain(outcome),
            1 => "The limit of 1 ply was reached.".to_owned(),
            plies => format!("The limit of {plies} plies was reached."),
        };
        Some(Ending { outcome, by_ply_limit, detail })
    }

    fn try_play(&mut self, text: &str) -> Result<(), IllegalMove> {
        self.0.parse_legal(text).map(|mv| self.0.play_unchecked(mv))
    }

    fn try_play_noted(&mut self, text: &str, canonical: &mut String) -> Result<(), IllegalMove> {
        let mv = self.0.parse_legal(text)?;
        self.0.play_unchecked(mv);
        canonical.push_str(mv.text().as_str());
        Ok(())
    }

    fn play_random(&mut self, rng: &mut Rng) -> Option<String> {
        if self.is_over() {
            return None;
        }
        let moves = self.0.legal_moves();
        let mv = moves[rng.below(moves.len())];
        self.0.play_unchecked(mv);
        Some(mv.text().as_str().to_owned())
    }

    fn legal(&self) -> Vec<String> {
        self.0.legal_moves().into_iter().map(|mv| mv.text().as_str().to_owned()).collect()
    }

    fn state(&self) -> serde_json::Value {
        let mut json = Vec::new();
        self.write_state(&mut json);
        serde_json::from_slice(&json).expect("every game writes its state as JSON")
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        self.0.write_state(out);
    }

    fn write_legal(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        if !self.is_over() {
            self.0.each_move(|mv| {
                out.push(b'"');
                out.extend_from_slice(mv.text().as_bytes());
                out.extend_from_slice(b"\",");
            });
            out.pop();
        }
        out.push(b']');
    }

    fn key(&self) -> u64 {
        self.0.key()
    }

    fn can_be_endless(&self) -> bool {
        self.0.plies_left_by_rules() == u32::MAX
    }

    fn max_plies_possible(&self) -> u32 {
        self.ply().saturating_add(self.0.plies_left())
    }

    fn render(&self) -> String {
        self.0.to_string()
    }

    fn boxed_clone(&self) -> Box<dyn AnyGame> {
        Box::new(self.clone())
    }
}
