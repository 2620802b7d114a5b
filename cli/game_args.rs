//! A game as it is typed, and the referees that may be needed to read it.

use std::{fmt, str::FromStr};

use anyhow::Result;
use fairply_games::{Game, Spec, SpecError, chess::Chess, options::split_name};
use fairply_match::{Catalogue, GameKey, GameType, PlayError, built_in_games};
use fairply_runner::{CommandLine, Launch, Referees};

use crate::failure::usage;

pub const CHESS: &str = <Chess as Game>::NAME;
pub const START_IS_FOR_CHESS: &str = "--start is for chess; reach a position of a referee's game with --moves";

/// A game's spec. That of a built-in game is checked and made canonical at once, and any other once its referee has
/// said `hello`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct GameArg(String);

impl GameArg {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The game's name, in lower case and without options.
    pub fn name(&self) -> String {
        split_name(&self.0).0
    }

    /// Whether `games` has a game of its name. Its options may still be wrong.
    pub fn is_among(&self, games: &Catalogue) -> bool {
        let name = self.name();
        games.names().any(|known| known.eq_ignore_ascii_case(&name))
    }

    /// The game that it names among `games`.
    pub fn find(&self, games: &Catalogue) -> Result<GameType, SpecError> {
        games.parse(&self.0).map_err(|why| {
            if self.is_among(games) {
                why
            } else {
                SpecError::new(format!("{why}; a game of your own needs its --referee"))
            }
        })
    }
}

impl FromStr for GameArg {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (name, _) = split_name(text);
        if built_in_games().any(|known| known == name) {
            return text.parse().map(|game: GameType| Self(game.to_string()));
        }
        Ok(Self(text.trim().to_owned()))
    }
}

impl fmt::Display for GameArg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The flag that brings a game of the user's own.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct RefereeArg {
    /// The command line of a referee: a program that has the rules of a game of your own
    #[arg(long, value_name = "COMMAND")]
    pub referee: Option<CommandLine>,
}

impl RefereeArg {
    /// Starts the referee once, if there is one, to hear which game it is for. It must not be called from async code.
    pub fn install(&self) -> Result<Referees> {
        install_referees(self.referee.clone().map(Launch::new))
    }
}

/// Like [`RefereeArg::install`], for any number of referees.
pub fn install_referees(launches: impl IntoIterator<Item = Launch>) -> Result<Referees> {
    Referees::install(launches).map_err(usage)
}

/// The game that was `typed`, or else that of the only referee.
pub fn choose_game(typed: Option<&GameArg>, referees: &Referees) -> Result<GameType> {
    let games = referees.catalogue();
    match (typed, games.default_game()) {
        (Some(typed), _) => typed.find(games).map_err(usage),
        (None, Some(game)) => Ok(game),
        (None, None) => Err(usage("no game is named; give a game, or a --referee")),
    }
}

/// The game that an engine is for, in a command that may name any number: the first that is not chess, or else chess.
pub fn game_of_engine(typed: &[GameArg]) -> GameKey {
    let keys = || typed.iter().map(|game| GameKey::new(game.as_str()));
    let decisive = keys()
        .find(|key| !key.is_chess())
        .or_else(|| keys().find(|key| key.option("variant").is_some()));
    decisive.unwrap_or_else(|| GameKey::new(CHESS))
}

/// The spec of `game`, unless it is a referee's.
pub fn built_in_spec(game: &GameType) -> Option<Spec> {
    game.key().as_str().parse().ok()
}

/// A move that was typed and refused is wrong usage, and a referee's fault is not.
pub fn play_error(error: PlayError) -> anyhow::Error {
    match error {
        PlayError::Illegal(why) => usage(why),
        PlayError::Referee(fault) => fault.into(),
    }
}
