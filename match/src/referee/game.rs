//! A referee's game, with its options.

use std::sync::Arc;

use fairply_games::SpecError;
use fairply_protocol::{RankBy, RefereeHello, ToReferee};
use serde::{Deserialize, Serialize};

use super::{
    answer::RefereeFault,
    link::{Referee, RefereeLink},
    spec::RefereeSpec,
};
use crate::properties::Properties;

const DEFAULT_OPENING_PLIES: u32 = 2;

/// The randomness of one game. No bot is given either number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deal {
    /// For what everyone sees from the start. It is the same in all the games of a set.
    pub seed: u64,
    /// For cards and dice.
    pub secret: u64,
}

/// A game that an installed referee can play.
#[derive(Debug, Clone)]
pub struct RefereeGame {
    referee: Arc<Referee>,
    spec: Arc<RefereeSpec>,
}

impl RefereeGame {
    pub(crate) fn new(referee: Arc<Referee>, options: Option<&str>) -> Result<Self, SpecError> {
        let spec = Arc::new(RefereeSpec::parse(&referee.hello, options)?);
        Ok(Self { referee, spec })
    }

    /// What its referee says about it.
    pub fn hello(&self) -> &RefereeHello {
        &self.referee.hello
    }

    /// Its options.
    pub fn spec(&self) -> &RefereeSpec {
        &self.spec
    }

    /// Starts a process of its referee for the caller's own use.
    pub fn launch(&self) -> Result<Box<dyn RefereeLink>, RefereeFault> {
        self.referee.program.launch()
    }

    /// The length of a random opening, unless a tournament sets its own. Only listed moves can be drawn.
    pub fn default_opening_plies(&self) -> u32 {
        let hello = self.hello();
        let usual = if hello.chance { 0 } else { DEFAULT_OPENING_PLIES };
        if hello.lists_moves {
            hello.opening_plies.unwrap_or(usual)
        } else {
            0
        }
    }

    pub(crate) fn properties(&self) -> Properties {
        let hello = self.hello();
        Properties {
            can_be_endless: true,
            max_plies: self.spec.max_plies,
            is_hidden: hello.hidden,
            worst_score: hello
                .worst_score
                .filter(|_| hello.rank_by == RankBy::Score || self.spec.seats == 1),
            is_puzzle: false,
        }
    }

    /// The `start` of a game.
    pub fn start_message(&self, game_id: &str, deal: Deal) -> String {
        ToReferee::Start {
            game_id,
            seats: self.spec.seats,
            options: &self.spec.options,
            seed: deal.seed,
            secret: deal.secret,
        }
        .to_json()
    }
}
