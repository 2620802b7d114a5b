//! The bots of a tournament that fairply runs itself, as they are stored for resuming it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fairply_bots::HouseBot;
use fairply_games::Spec;
use fairply_protocol::{Player, excerpt};
use fairply_runner::CommandLine;
use serde::{Deserialize, Serialize};

use super::{BotArg, BotKind, LaunchArgs};
use crate::failure::usage;

/// Who plays, in the order of their starting ranks, and under which conditions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Lineup {
    pub entries: Vec<Entry>,
    pub conditions: LaunchArgs,
}

/// One bot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Absent until an unnamed program has said `hello`.
    pub player: Option<Player>,
    #[serde(flatten)]
    pub source: Source,
}

/// What is started for an [`Entry`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Source {
    House {
        spec: String,
    },
    /// The folder is absolute, so that a run can be resumed from anywhere.
    Program {
        command: CommandLine,
        folder: PathBuf,
    },
}

impl Lineup {
    /// Adds a BOT, or a set of them such as `@classic`, to play `game`.
    pub fn add(&mut self, text: &str, game: &Spec) -> Result<()> {
        let set = text.trim().starts_with('@').then(|| fairply_bots::set(text)).flatten();
        if let Some(members) = set {
            return members.iter().try_for_each(|(name, spec)| self.add(&format!("{name}={spec}"), game));
        }
        let bot: BotArg = text.parse().map_err(usage)?;
        bot.warn_of_unquoted_path();
        self.push(bot, Path::new("."), game)
    }

    pub(super) fn push(&mut self, bot: BotArg, folder: &Path, game: &Spec) -> Result<()> {
        let player = bot.known_name();
        let source = match bot.kind {
            BotKind::House(house) => {
                house.check(game).map_err(usage)?;
                Source::House { spec: house.to_string() }
            }
            BotKind::Program(command) => Source::Program { command, folder: std::path::absolute(folder)? },
        };
        self.entries.push(Entry { player, source });
        Ok(())
    }

    /// Whether any bot may need a core to itself while it moves.
    pub fn thinks(&self) -> bool {
        self.entries.iter().any(|entry| match &entry.source {
            Source::House { spec } => !spec.eq_ignore_ascii_case("random"),
            Source::Program { .. } => true,
        })
    }
}

impl Source {
    /// Refuses a stored spec that is no house bot's, as `fairply bot` would run it as a command without asking.
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::House { spec } if !HouseBot::is_named(spec) => {
                Err(usage(format!("`{}` is not a house bot of this release; start a new run", excerpt(spec))))
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::House { spec } => write!(f, "`{spec}`"),
            Self::Program { command, folder } => write!(f, "`{command}` in {}", folder.display()),
        }
    }
}
