//! The games that can be played, and what must be known about each before a match of it starts.

use std::{fmt, str::FromStr};

use fairply_games::{AnyGame, Spec, SpecError, two_player_games};

use crate::{
    compiled::CompiledRules,
    key::GameKey,
    rules::GameRules,
    setup::{Setup, SetupError},
    sokoban::SokobanRules,
    state_machine::Match,
};

/// The names of all the games.
pub fn all_games() -> impl Iterator<Item = &'static str> {
    two_player_games().chain(["sokoban"])
}

/// A game that can be played, with its options.
#[derive(Debug, Clone)]
pub struct GameType {
    key: GameKey,
    openings: OpeningSource,
}

/// How a game gets the different starts that a tournament needs.
#[derive(Debug, Clone)]
pub enum OpeningSource {
    /// By playing moves from its one start position.
    Moves {
        /// That position.
        start: Box<dyn AnyGame>,
        /// The length of a random opening, unless a tournament sets its own.
        default_plies: u32,
    },
    /// From a list of Sokoban levels.
    Levels,
}

impl GameType {
    /// The game that is stored as `key`.
    pub fn find(key: &GameKey) -> Result<Self, SpecError> {
        key.as_str().parse()
    }

    /// Its canonical spec.
    pub fn key(&self) -> &GameKey {
        &self.key
    }

    /// Its name, without options.
    pub fn name(&self) -> &str {
        self.key.name()
    }

    /// How many seats it has.
    pub fn seats(&self) -> usize {
        match self.openings {
            OpeningSource::Moves { .. } => 2,
            OpeningSource::Levels => 1,
        }
    }

    /// How it gets its openings.
    pub fn openings(&self) -> &OpeningSource {
        &self.openings
    }

    /// Whether a bot plays it, given the `games` of its `hello`. Without that list, a bot plays every game whose turns
    /// list the legal moves.
    pub fn is_played_by(&self, games: Option<&[String]>) -> bool {
        match games {
            Some(names) => names.iter().any(|name| name.trim().eq_ignore_ascii_case(self.name())),
            None => matches!(self.openings, OpeningSource::Moves { .. }),
        }
    }

    /// A match of this game, with its opening played and its clocks stopped.
    pub fn new_match(&self, setup: Setup<'_>) -> Result<Match, SetupError> {
        let rules: Box<dyn GameRules> = match &self.openings {
            OpeningSource::Moves { start, .. } => Box::new(CompiledRules(start.clone())),
            OpeningSource::Levels => {
                let start = setup.start.ok_or_else(|| SetupError(format!("{self} needs a level")))?;
                let level = start.to_level().map_err(|error| SetupError(error.to_string()))?;
                Box::new(SokobanRules {
                    level,
                    max_solution_moves: setup.limits.solution_moves,
                })
            }
        };
        Match::new(self.key.clone(), rules, setup)
    }
}

impl From<&Spec> for GameType {
    fn from(spec: &Spec) -> Self {
        let openings = match spec.start() {
            Some(start) => OpeningSource::Moves {
                start,
                default_plies: spec.default_opening_plies(),
            },
            None => OpeningSource::Levels,
        };
        Self {
            key: GameKey::new(spec.as_str()),
            openings,
        }
    }
}

impl FromStr for GameType {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        Ok(Self::from(&text.parse::<Spec>()?))
    }
}

impl fmt::Display for GameType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key.fmt(f)
    }
}

impl PartialEq for GameType {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for GameType {}
