//! The bots of a tournament that fairply runs itself, as they are stored for resuming it.

use std::{fmt, path::PathBuf};

use fairply_protocol::Player;
use serde::{Deserialize, Serialize};

use crate::{command_line::CommandLine, conditions::Conditions, engine::EngineSettings, launch::Launch};

/// Who plays, in the order of their starting ranks, and under which conditions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Roster {
    /// The bots.
    pub entries: Vec<RosterEntry>,
    /// How the programs among them are launched.
    pub conditions: Conditions,
    /// The referee of their game, unless that is built in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub referee: Option<RefereeSource>,
}

/// How a referee is started.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RefereeSource {
    /// What to run.
    pub command: CommandLine,
    /// Where. The path is absolute, so that a run can be resumed from anywhere.
    pub folder: PathBuf,
}

impl Roster {
    /// Whether `entry` runs in a sandbox.
    pub fn is_sandboxed(&self, entry: &RosterEntry) -> bool {
        matches!(entry.source, BotSource::Submission { .. }) || self.conditions.sandbox && entry.is_program()
    }

    /// Whether any of its bots does.
    pub fn needs_sandbox(&self) -> bool {
        self.entries.iter().any(|entry| self.is_sandboxed(entry))
    }

    /// How to start its referee. It has the bots' time to start and a log beside theirs, but no limit on its memory.
    pub fn referee_launch(&self) -> Option<Launch> {
        let RefereeSource { command, folder } = self.referee.clone()?;
        let launch = Launch {
            folder,
            memory: None,
            ..self.conditions.apply(Launch::new(command), 0, Some("referee"))
        };
        Some(launch)
    }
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

/// A house bot, a program, or code that was handed in.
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
        /// How it is spoken to.
        #[serde(default, skip_serializing_if = "EngineSettings::is_default")]
        engine: EngineSettings,
    },
    /// It is built, and runs in a sandbox.
    Submission {
        /// The folder, archive or source file. The path is absolute.
        path: PathBuf,
    },
}

impl RosterEntry {
    /// Whether it is a program and not a house bot.
    pub fn is_program(&self) -> bool {
        !matches!(self.source, BotSource::House { .. })
    }
}

impl fmt::Display for BotSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::House { spec } => write!(f, "`{spec}`"),
            Self::Submission { path } => write!(f, "the hand-in {}", path.display()),
            Self::Program {
                command,
                folder,
                engine,
            } => {
                write!(f, "`{command}` in {}", folder.display())?;
                let mut options = engine.options.iter();
                options.try_for_each(|(name, value)| write!(f, ", option.{name}={value}"))
            }
        }
    }
}
