//! Who a bot is.

use std::{
    fmt,
    hash::{Hash, Hasher},
    str::FromStr,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::text::excerpt;

const MAX_LENGTH: usize = 64;

/// What gets a rating: `name@version`, or `name` alone. Compared without regard to ASCII case, and cheap to clone.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Player(Arc<str>);

/// Text that cannot be a name or a version.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {part} `{text}` {problem}; use 1 to {MAX_LENGTH} characters, without control characters or @")]
pub struct NameError {
    part: &'static str,
    text: String,
    problem: &'static str,
}

fn check(part: &'static str, text: &str) -> Result<(), NameError> {
    let problem = if text.is_empty() {
        "is empty"
    } else if text.chars().count() > MAX_LENGTH {
        "is too long"
    } else if text.contains(char::is_control) {
        "holds a control character"
    } else if text.contains('@') {
        "holds an @"
    } else {
        return Ok(());
    };
    Err(NameError {
        part,
        text: excerpt(text),
        problem,
    })
}

impl Player {
    /// Checks a name and a version, as a `hello` gives them.
    pub fn new(name: &str, version: Option<&str>) -> Result<Self, NameError> {
        check("name", name)?;
        let Some(version) = version else {
            return Ok(Self(name.into()));
        };
        check("version", version)?;
        Ok(Self(format!("{name}@{version}").into()))
    }

    /// The part before the `@`.
    pub fn name(&self) -> &str {
        self.0.split_once('@').map_or(&self.0, |(name, _)| name)
    }

    /// The part after the `@`.
    pub fn version(&self) -> Option<&str> {
        self.0.split_once('@').map(|(_, version)| version)
    }

    /// The text that every output shows.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `other` is this or another version of the same bot.
    pub fn same_name(&self, other: &Self) -> bool {
        self.name().eq_ignore_ascii_case(other.name())
    }

    /// Whether this, taken as a filter, selects `player`: a bare name selects all its versions.
    pub fn selects(&self, player: &Self) -> bool {
        self == player || self.0.eq_ignore_ascii_case(player.name())
    }
}

impl PartialEq for Player {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for Player {}

impl Hash for Player {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for byte in self.0.bytes() {
            state.write_u8(byte.to_ascii_lowercase());
        }
        state.write_u8(0xff);
    }
}

impl FromStr for Player {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        match text.split_once('@') {
            Some((name, version)) => Self::new(name, Some(version)),
            None => Self::new(text, None),
        }
    }
}

impl TryFrom<String> for Player {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl From<Player> for String {
    fn from(player: Player) -> Self {
        player.as_str().to_owned()
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn player(text: &str) -> Player {
        text.parse().unwrap()
    }

    #[test]
    fn only_ascii_case_is_ignored() {
        assert_eq!(player("Ada@V1"), player("ada@v1"));
        assert_ne!(player("É"), player("é"));
        assert!(std::collections::HashSet::from([player("Ada")]).contains(&player("aDA")));
    }

    #[test]
    fn a_bare_name_selects_every_version() {
        assert!(player("ADA").selects(&player("ada@2")));
        assert!(!player("ada@1").selects(&player("ada@2")));
        assert!(!player("ada@1").selects(&player("ada")));
    }

    #[test]
    fn length_counts_characters_and_faults_are_named() {
        assert!("将".repeat(64).parse::<Player>().is_ok());
        for (text, problem) in [
            ("", "is empty"),
            ("a@", "is empty"),
            ("a@b@c", "an @"),
            ("a\tb", "control"),
        ] {
            assert!(
                text.parse::<Player>().unwrap_err().to_string().contains(problem),
                "{text}"
            );
        }
        assert!(
            "x".repeat(65)
                .parse::<Player>()
                .unwrap_err()
                .to_string()
                .contains("too long")
        );
    }
}
