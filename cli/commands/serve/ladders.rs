//! The ladders of `serve`, as a flag or a config file names them.

use std::{fmt, str::FromStr};

use fairply_protocol::Clock;
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::values::{Text, TimeSpan};
use crate::game_args::GameArg;

/// One ladder: a game alone, or in a config file also a table with settings of its own.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LadderArg {
    pub game: Text<GameArg>,
    pub clock: Option<Text<Clock>>,
    pub margin: Option<Text<TimeSpan>>,
    pub max_lag: Option<Text<TimeSpan>>,
    pub absence: Option<Text<TimeSpan>>,
}

impl FromStr for LadderArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self {
            game: text.parse()?,
            clock: None,
            margin: None,
            max_lag: None,
            absence: None,
        })
    }
}

/// A list whose items are games, or tables with a `game`.
pub fn ladder_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<LadderArg>, D::Error> {
    struct Item(LadderArg);
    struct GameOrTable;

    impl<'de> Visitor<'de> for GameOrTable {
        type Value = LadderArg;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a game in quotes, or a table with a `game`")
        }
        fn visit_str<E: de::Error>(self, text: &str) -> Result<LadderArg, E> {
            text.parse().map_err(E::custom)
        }
        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<LadderArg, A::Error> {
            LadderArg::deserialize(MapAccessDeserializer::new(table))
        }
    }
    impl<'de> Deserialize<'de> for Item {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(GameOrTable).map(Self)
        }
    }
    Ok(Vec::<Item>::deserialize(deserializer)?
        .into_iter()
        .map(|item| item.0)
        .collect())
}
