//! The list of games, and what depends on it: reading a [`Spec`], and running generic code for its game.

use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use crate::{
    game::{Game, Registered},
    options::{Options, SpecError, split_name},
    outcome::GameStatus,
    spec::{Metric, Spec, Start},
};

const SOKOBAN: &str = "sokoban";

/// Generic code that wants a spec's start position as its concrete type. See [`Spec::visit`].
pub trait Visitor {
    /// What the code returns.
    type Output;

    /// Runs the code.
    fn visit<G: Game>(self, start: G) -> Self::Output;
}

/// Generic code to run for each position type. See [`visit_every_game`].
pub trait GameVisitor {
    /// Runs the code for `G`.
    fn visit<G: Game>(&mut self);
}

macro_rules! register {
    ($($game:ty,)*) => {
        $(impl Registered for $game {})*

        const GAMES: &[(&str, SetUp)] = &[$((<$game>::NAME, set_up::<$game>)),*];

        /// Runs `visitor` for the position type of every two-player game.
        pub fn visit_every_game(visitor: &mut impl GameVisitor) {
            $(visitor.visit::<$game>();)*
        }

        fn visit_start<V: Visitor>(spec: &Spec, visitor: V) -> Option<V::Output> {
            $(if let Some(start) = <$game>::from_spec(spec) {
                return Some(visitor.visit(start));
            })*
            None
        }
    };
}

register! {
    crate::tictactoe::TicTacToe,
    crate::connect4::Connect4,
    crate::nim::Nim,
    crate::isolation::Isolation,
    crate::sith_vs_rebels::SithVsRebels,
    crate::chess::Chess,
}

/// Reads a game's options and makes its start.
type SetUp = fn(&mut Options) -> Result<Start, SpecError>;

/// The names of the two-player games.
pub fn two_player_games() -> impl ExactSizeIterator<Item = &'static str> + Clone {
    GAMES.iter().map(|&(name, _)| name)
}

fn find(name: &str) -> Option<(&'static str, SetUp)> {
    if name == SOKOBAN {
        return Some((SOKOBAN, set_up_sokoban));
    }
    GAMES.iter().copied().find(|&(known, _)| known == name)
}

fn set_up<G: Game>(options: &mut Options) -> Result<Start, SpecError> {
    let max_plies = options.number("max_plies", G::MAX_PLIES, 0..=u32::MAX)?;
    let start = G::set_up(options, GameStatus::new(max_plies))?;
    Ok(Start::TwoPlayer {
        typed: Box::new(start.clone()),
        erased: start.into(),
        opening_plies: G::OPENING_PLIES,
    })
}

fn set_up_sokoban(options: &mut Options) -> Result<Start, SpecError> {
    Metric::from_options(options).map(Start::Sokoban)
}

impl Spec {
    /// Hands the start position, as its concrete type, to generic code. Only Sokoban gives `None`.
    #[doc(hidden)]
    pub fn visit<V: Visitor>(&self, visitor: V) -> Option<V::Output> {
        visit_start(self, visitor)
    }
}

impl FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (given_name, option_text) = split_name(text);
        let Some((name, set_up)) = find(&given_name) else {
            let known = two_player_games().chain([SOKOBAN]);
            return Err(SpecError::unknown("game", &given_name, known));
        };
        let mut options = Options::new(name, option_text)?;
        let start = set_up(&mut options)?;
        Ok(Spec::new(name, options.finish()?, start))
    }
}

impl<'de> Deserialize<'de> for Spec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}
