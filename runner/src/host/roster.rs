//! The bots of a tournament that fairply runs itself, as they are stored for resuming it.

use std::{fmt, path::PathBuf};

use fairply_protocol::Player;
use serde::{Deserialize, Serialize};

use crate::{command_line::CommandLine, conditions::Conditions};

/// Who plays, in the order of their starting ranks, and under which conditions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Roster {
    /// The bots.
    pub entries: Vec<RosterEntry>,
    /// How the programs among them are launched.
    pub conditions: Conditions,
}

/// One bot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RosterEntry {
    /// Absent until an unnamed program has said `hello`.
    pub player: Option<Player>,
    /// What is started for it.
    #[serde(flatten)]
    pub source: BotSource,
}

/// A house bot or a program.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BotSource {
    /// It is run by `fairply bot`.
    House {
        /// Its name and options.
        spec: String,
    },
    /// It speaks on stdio.
    Program {
        /// What to run.
        command: CommandLine,
        /// Where. The path is absolute, so that a run can be resumed from anywhere.
        folder: PathBuf,
    },
}

impl RosterEntry {
    /// Whether it is a program and not a house bot.
    pub fn is_program(&self) -> bool {
        matches!(self.source, BotSource::Program { .. })
    }
}

impl fmt::Display for BotSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::House { spec } => write!(f, "`{spec}`"),
            Self::Program { command, folder } => write!(f, "`{command}` in {}", folder.display()),
        }
    }
}
