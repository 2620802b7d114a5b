//! The list of two-player games.

use crate::{Game, Spec, SpecError, options::Options, outcome::Progress, spec::Start};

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

/// Seals [`Game`]: only the registry implements it.
pub trait Registered {}

macro_rules! register {
    ($($game:ty,)*) => {
        $(impl Registered for $game {})*

        const GAMES: &[(&str, SetUp)] = &[$((<$game>::NAME, set_up::<$game>)),*];

        /// Runs `visitor` for the position type of every two-player game.
        pub fn visit_every_game(visitor: &mut impl GameVisitor) {
            $(visitor.visit::<$game>();)*
        }

        pub(crate) fn visit<V: Visitor>(spec: &Spec, visitor: V) -> Option<V::Output> {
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
}

type SetUp = fn(&mut Options) -> Result<Start, SpecError>;

/// The names of the two-player games.
pub fn two_player_games() -> impl ExactSizeIterator<Item = &'static str> + Clone {
    GAMES.iter().map(|&(name, _)| name)
}

pub(crate) fn find(name: &str) -> Option<(&'static str, SetUp)> {
    GAMES.iter().copied().find(|&(known, _)| known == name)
}

fn set_up<G: Game>(options: &mut Options) -> Result<Start, SpecError> {
    let max_plies = options.number("max_plies", G::MAX_PLIES, 0..=u32::MAX)?;
    let start = G::set_up(options, Progress::new(max_plies))?;
    Ok(Start::TwoPlayer { typed: Box::new(start.clone()), erased: start.into(), opening_plies: G::OPENING_PLIES })
}
