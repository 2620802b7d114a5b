//! The positions of a referee's game, reached with a process of the referee.

use std::{cell::RefCell, rc::Rc};

use fairply_games::Rng;
use fairply_match::{Deal, Explorer, PlayError, Position, RefereeFault, RefereeGame};
use foldhash::HashMap;

use crate::{error::RulesError, opening_search::OpeningPosition};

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
pub(crate) struct RefereePosition {
    explored: Rc<RefCell<Explored>>,
    index: usize,
}

impl RefereePosition {
    /// What `work` makes of the start of `game`, unless the referee fails meanwhile.
    pub fn explore<T>(game: &RefereeGame, work: impl FnOnce(&Self) -> T) -> Result<T, RulesError> {
        let cannot_play = |fault| RulesError(format!("{} cannot be played: {fault}", game.spec().key));
        let start = Self::start(game).map_err(cannot_play)?;
        let made = work(&start);
        let fault = start.explored.borrow_mut().fault.take();
        fault.map_or(Ok(made), |fault| Err(cannot_play(fault)))
    }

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
