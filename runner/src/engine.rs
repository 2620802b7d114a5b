//! The settings of a program that was entered as an engine.

use fairply_protocol::BotOptions;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a program speaks on its standard input and output.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// fairply's own messages.
    #[default]
    Fairply,
    /// The Universal Chess Interface.
    Uci,
}

/// How a program is spoken to. The default is a plain bot.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EngineSettings {
    /// What it speaks.
    pub protocol: Protocol,
    /// Names and values, as they were typed.
    pub options: Vec<(String, String)>,
    /// The most nodes for each move of a UCI engine.
    pub nodes: Option<u64>,
    /// The most plies for each move of a UCI engine.
    pub depth: Option<u32>,
    /// Whether each game gets a new process.
    pub restart: bool,
    /// Whether a UCI engine must be able to play Chess960.
    pub needs_960: bool,
    /// The only UCI options that an arbiter may set, since some write files. Each has the ends of its range.
    pub tuned: Vec<(String, [Value; 2])>,
}

impl EngineSettings {
    /// Those of a UCI engine with nothing set.
    pub fn uci() -> Self {
        Self {
            protocol: Protocol::Uci,
            ..Self::default()
        }
    }

    /// Whether they are those of a plain bot.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The options as a fairply bot gets them. A value that is a JSON number or boolean is one, and any other is text.
    pub(crate) fn typed_options(&self) -> BotOptions {
        let typed = |text: &str| match serde_json::from_str(text) {
            Ok(value @ (Value::Number(_) | Value::Bool(_))) => value,
            _ => Value::from(text),
        };
        self.options
            .iter()
            .map(|(name, text)| (name.clone(), typed(text)))
            .collect()
    }
}
