//! A game that can be played, and what must be known about it before a match starts.

use std::{fmt, str::FromStr};

use fairply_games::{AnyGame, Spec, SpecError};

use crate::{
    compiled::CompiledRules,
    key::GameKey,
    referee::{game::RefereeGame, rules::RefereeRules},
    rules::GameRules,
    setup::{Setup, SetupError},
    sokoban::SokobanRules,
    state_machine::Match,
};

/// A game that can be played, with its options. `FromStr` reads a built-in one, and a `Catalogue` reads any.
#[derive(Debug, Clone)]
pub struct GameType {
    key: GameKey,
    kind: GameKind,
}

/// Where the rules of a game are.
#[derive(Debug, Clone)]
pub enum GameKind {
    /// It is a compiled game of two seats.
    Compiled {
        /// Its one start position.
        start: Box<dyn AnyGame>,
        /// The length of a random opening, unless a tournament sets its own.
        default_plies: u32,
    },
    /// It is Sokoban, which starts from a level.
    Sokoban,
    /// A referee program has them.
    Referee(RefereeGame),
}

impl GameType {
    /// The built-in game that is stored as `key`.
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
        match &self.kind {
            GameKind::Compiled { .. } => 2,
            GameKind::Sokoban => 1,
            GameKind::Referee(game) => game.spec().seats,
        }
    }

    /// Where its rules are.
    pub fn kind(&self) -> &GameKind {
        &self.kind
    }

    /// The game as its referee plays it, if it has one.
    pub fn referee(&self) -> Option<&RefereeGame> {
        match &self.kind {
            GameKind::Referee(game) => Some(game),
            GameKind::Compiled { .. } | GameKind::Sokoban => None,
        }
    }

    /// Whether every turn lists the legal moves.
    pub fn lists_moves(&self) -> bool {
        match &self.kind {
            GameKind::Compiled { .. } => true,
            GameKind::Sokoban => false,
            GameKind::Referee(game) => game.hello().lists_moves,
        }
    }

    /// How many seats must not have forfeited for a game to go on.
    pub fn fewest_remaining(&self) -> usize {
        match self.referee() {
            Some(game) => game.properties().fewest_remaining(self.seats()),
            None => self.seats(),
        }
    }

    /// Whether a bot plays it, given the `games` of its `hello`. Without that list, a bot plays every game whose turns
    /// list the legal moves.
    pub fn is_played_by(&self, games: Option<&[String]>) -> bool {
        match games {
            Some(names) => names.iter().any(|name| name.trim().eq_ignore_ascii_case(self.name())),
            None => self.lists_moves(),
        }
    }

    /// A match of this game, with its clocks stopped. Its opening is played at once, unless that takes a referee.
    pub fn new_match(&self, mut setup: Setup<'_>) -> Result<Match, SetupError> {
        if let Some(opening) = &mut setup.random_opening
            && self.referee().is_some_and(|game| game.hello().hidden)
        {
            opening.seed ^= setup.deal.secret;
        }
        let rules: Box<dyn GameRules> = match &self.kind {
            GameKind::Compiled { start: own_start, .. } => {
                let start = setup.start.map(|start| start.position.clone());
                let position = match &start {
                    Some(start) => own_start
                        .starting_at(start)
                        .map_err(|why| SetupError(why.to_string()))?,
                    None => own_start.clone(),
                };
                Box::new(CompiledRules { position, start })
            }
            GameKind::Sokoban => {
                let start = setup.start.ok_or_else(|| SetupError(format!("{self} needs a level")))?;
                let level = start.to_level().map_err(|error| SetupError(error.to_string()))?;
                Box::new(SokobanRules {
                    level,
                    max_solution_moves: setup.limits.solution_moves,
                })
            }
            GameKind::Referee(game) => Box::new(RefereeRules::new(
                game.clone(),
                setup.id.clone(),
                setup.deal,
                setup.limits.frames_size,
            )),
        };
        Match::new(self.key.clone(), rules, setup)
    }
}

impl From<&Spec> for GameType {
    fn from(spec: &Spec) -> Self {
        let kind = match spec.start() {
            Some(start) => GameKind::Compiled {
                start,
                default_plies: spec.default_opening_plies(),
            },
            None => GameKind::Sokoban,
        };
        Self {
            key: GameKey::new(spec.as_str()),
            kind,
        }
    }
}

impl From<RefereeGame> for GameType {
    fn from(game: RefereeGame) -> Self {
        Self {
            key: game.spec().key.clone(),
            kind: GameKind::Referee(game),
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
