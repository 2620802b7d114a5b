//! A position of a referee's game, given by its moves.

use fairply_match::{Deal, Explorer, PlayError, Position, RefereeGame};

use super::{error::LabError, position::legal_summary};
use crate::referee::search_obstacle;

/// Refuses a game that cannot be searched. `remedy` says what to do instead.
pub fn check_searchable(game: &RefereeGame, remedy: &str) -> Result<(), LabError> {
    match search_obstacle(game.hello()) {
        None => Ok(()),
        Some(obstacle) => Err(LabError(format!(
            "{} {obstacle}, and so cannot be searched; {remedy}",
            game.spec().key.name()
        ))),
    }
}

/// A position, with a process of the referee that has reached it.
pub struct RefereePosition {
    explorer: Explorer,
    position: Position,
    moves: Vec<String>,
}

impl RefereePosition {
    /// The position after `moves`, which are separated by spaces. Those of a simultaneous step are in seat order.
    pub fn new(game: &RefereeGame, deal: Deal, moves: &str) -> Result<Self, PlayError> {
        let mut explorer = Explorer::new(game, deal)?;
        let mut position = explorer.start()?;
        let mut played = Vec::new();
        for (index, text) in moves.split_whitespace().enumerate() {
            position = explorer.play(&position, text).map_err(|error| match error {
                PlayError::Illegal(why) => {
                    PlayError::Illegal(format!("move {}: {why}; {}", index + 1, remedy(&position)))
                }
                PlayError::Referee(_) => error,
            })?;
            played.extend(position.last_move().map(str::to_owned));
        }
        Ok(Self {
            explorer,
            position,
            moves: played,
        })
    }

    /// Its moves as the referee spells them, if a game can begin from here.
    pub fn into_opening(self) -> Result<Vec<String>, LabError> {
        match self.position.to_move() {
            None => Err(LabError("the game is over after these moves; give fewer moves".into())),
            Some(seat) if self.position.is_mid_step() => Err(LabError(format!(
                "these moves stop in the middle of a simultaneous step; give the move of seat {seat} too"
            ))),
            Some(_) => Ok(self.moves),
        }
    }

    /// The moves that are listed for the seat to move.
    pub fn legal(&self) -> &[String] {
        self.position.legal()
    }

    /// The number of move sequences of exactly `depth` plies from here, or from after the move `first`. Each move of a
    /// simultaneous step is a ply.
    pub fn perft(&mut self, first: Option<&str>, depth: u32) -> Result<u64, PlayError> {
        let root = match first {
            Some(text) => self.explorer.play(&self.position, text)?,
            None => self.position.clone(),
        };
        perft(&mut self.explorer, &root, depth)
    }
}

fn remedy(position: &Position) -> String {
    match position.legal() {
        [] => "change it, or leave out the moves from there on".to_owned(),
        legal => format!("the legal moves there are {}", legal_summary(legal)),
    }
}

fn perft(explorer: &mut Explorer, position: &Position, depth: u32) -> Result<u64, PlayError> {
    match depth {
        0 => Ok(1),
        1 => Ok(position.legal().len() as u64),
        _ => {
            let count = |text: &String| {
                let next = explorer.play(position, text)?;
                perft(explorer, &next, depth - 1)
            };
            position.legal().iter().map(count).sum()
        }
    }
}
