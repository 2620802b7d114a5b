//! The name under which a game is stored.

use std::{fmt, sync::Arc};

use fairply_games::{Game, chess::Chess};
use serde::{Deserialize, Serialize};

use crate::built_in::built_in_games;

/// A canonical spec, such as `nim:heaps=7-6-5,misere=true`. It can be read without the rules of its game.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct GameKey(Arc<str>);

impl GameKey {
    /// A spec that is known to be canonical, such as a stored one. What a user types is parsed as a `GameType`.
    pub fn new(canonical: &str) -> Self {
        Self(canonical.into())
    }

    /// The whole spec.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The game's name, without options.
    pub fn name(&self) -> &str {
        self.0.split_once(':').map_or(&self.0, |(name, _)| name)
    }

    /// Whether its rules are compiled in, and not a referee's.
    pub fn is_built_in(&self) -> bool {
        built_in_games().any(|name| name == self.name())
    }

    /// Whether it is Sokoban, whose one move is shown letter by letter.
    pub fn is_sokoban(&self) -> bool {
        self.name() == "sokoban"
    }

    /// The start position with the game's options, if the game is chess.
    pub fn chess(&self) -> Option<Chess> {
        Chess::from_spec(&self.0.parse().ok()?)
    }

    /// Whether it is chess or Chess960.
    pub fn is_chess(&self) -> bool {
        self.name() == Chess::NAME
    }

    /// The value of an option, unless it has its default.
    pub fn option(&self, key: &str) -> Option<&str> {
        let (_, options) = self.0.split_once(':')?;
        options
            .split(',')
            .find_map(|option| option.strip_prefix(key)?.strip_prefix('='))
    }
}

impl fmt::Display for GameKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Folds `text` into `hash` with FNV-1a. The keys of openings are stored, so this never changes.
pub fn stable_hash(hash: u64, text: &str) -> u64 {
    const OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    // No text holds the last byte, so it marks the end.
    let bytes = text.bytes().chain([0xff]);
    bytes.fold(hash ^ OFFSET, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_of_an_unknown_game_has_a_name_and_options() {
        let key = GameKey::new("snakes:seats=4,size=11");
        assert_eq!(
            (key.name(), key.option("size"), key.option("s")),
            ("snakes", Some("11"), None)
        );
        assert_eq!(GameKey::new("snakes").name(), "snakes");
    }
}
