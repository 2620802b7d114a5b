//! The `[limits]` of a config file.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, MapAccess, Visitor},
};

use super::values::Text;
use crate::limits::Limit;

/// A table of limits. Each value is checked as it is read, so that an error has its own line.
pub fn limit_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Limit>, D::Error> {
    struct Table;
    struct ValueOf(String);

    impl<'de> Visitor<'de> for Table {
        type Value = Vec<Limit>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a table, under [limits]")
        }
        fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Vec<Limit>, A::Error> {
            let mut limits = Vec::new();
            while let Some(name) = table.next_key()? {
                limits.push(table.next_value_seed(ValueOf(name))?);
            }
            Ok(limits)
        }
    }
    impl<'de> DeserializeSeed<'de> for ValueOf {
        type Value = Limit;

        fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Limit, D::Error> {
            Limit::new(&self.0, &Text::<String>::deserialize(deserializer)?.0).map_err(de::Error::custom)
        }
    }
    deserializer.deserialize_map(Table)
}
