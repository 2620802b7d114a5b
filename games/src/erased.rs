//! [`AnyGame`] for every [`Game`].

use crate::{
    any_game::AnyGame,
    game::Game,
    illegal_move::IllegalMove,
    notation::Notation,
    options::SpecError,
    outcome::{DrawFacts, Ending, Seat},
    rng::Rng,
};

/// A position with its type erased. With a blanket implementation in its place, a call such as `ply()` would be
/// ambiguous wherever both traits are in scope.
#[derive(Debug, Clone)]
struct Erased<G>(G);

impl<G: Game> From<G> for Box<dyn AnyGame> {
    fn from(position: G) -> Self {
        Box::new(Erased(position))
    }
}

impl<G: Game> AnyGame for Erased<G> {
    fn starting_at(&self, position: &str) -> Result<Box<dyn AnyGame>, SpecError> {
        self.0.starting_at(position).map(Into::into)
    }

    fn as_start(&self) -> Option<String> {
        self.0.as_start()
    }

    fn draw_facts(&self) -> DrawFacts {
        self.0.draw_facts()
    }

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
        let outcome = self.0.outcome()?;
        let by_ply_limit = self.0.status().by_ply_limit;
        let detail = if !by_ply_limit {
            self.0.describe_outcome(outcome)
        } else if self.ply() == 1 {
            "The limit of 1 ply was reached.".to_owned()
        } else {
            format!("The limit of {} plies was reached.", self.ply())
        };
        Some(Ending {
            outcome,
            by_ply_limit,
            detail,
        })
    }

    fn try_play(&mut self, text: &str) -> Result<(), IllegalMove> {
        let mv = self.0.parse_legal(text)?;
        self.0.play_unchecked(mv);
        Ok(())
    }

    fn try_play_canonical(&mut self, text: &str, canonical: &mut String) -> Result<(), IllegalMove> {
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
        self.0
            .legal_moves()
            .into_iter()
            .map(|mv| mv.text().as_str().to_owned())
            .collect()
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
            self.0.for_each_move(|mv| {
                out.push(b'"');
                mv.text().append_to(out);
                out.extend_from_slice(b"\",");
            });
            // Drops the last comma.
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
