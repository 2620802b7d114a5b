//! The games that can be played: those that are built in, and those of the installed referees.

use std::sync::Arc;

use fairply_games::{SpecError, options::split_name};

use crate::{
    built_in::built_in_games,
    game_type::GameType,
    referee::{game::RefereeGame, link::Referee},
};

/// The games that can be played. The default has only the built-in ones.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    referees: Vec<Arc<Referee>>,
}

impl Catalogue {
    /// Adds the game of `referee`, unless another has its name.
    pub fn install(&mut self, referee: Referee) -> Result<(), SpecError> {
        let name = &referee.hello.name;
        if self.referee(name).is_some() {
            return Err(SpecError::new(format!(
                "two referees are for the game `{name}`; install one of them, or rename its game"
            )));
        }
        self.referees.push(Arc::new(referee));
        Ok(())
    }

    /// The installed referees.
    pub fn referees(&self) -> impl ExactSizeIterator<Item = &Referee> {
        self.referees.iter().map(|referee| &**referee)
    }

    fn referee(&self, name: &str) -> Option<&Arc<Referee>> {
        let mut referees = self.referees.iter();
        referees.find(|referee| referee.hello.name.eq_ignore_ascii_case(name))
    }

    /// The names of all its games.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let built_in = built_in_games().map(|name| name as &str);
        built_in.chain(self.referees().map(|referee| referee.hello.name.as_str()))
    }

    /// The game that the spec `text` names.
    pub fn parse(&self, text: &str) -> Result<GameType, SpecError> {
        let (name, options) = split_name(text);
        match self.referee(&name) {
            Some(referee) => RefereeGame::new(referee.clone(), options).map(GameType::from),
            None if built_in_games().any(|known| known == name) => text.parse(),
            None => Err(SpecError::unknown("game", &name, self.names())),
        }
    }

    /// The game of its referee, with the default options, if it has exactly one referee.
    pub fn default_game(&self) -> Option<GameType> {
        match &self.referees[..] {
            [only] => self.parse(&only.hello.name).ok(),
            _ => None,
        }
    }
}
