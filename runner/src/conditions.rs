//! The conditions that launched programs run under.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{
    launch::{DEFAULT_START_TIMEOUT, Launch},
    log::Recorder,
    process::Process,
};

/// What is the same for all the programs of a run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Conditions {
    /// A folder in which each program's log output is kept.
    #[serde(skip)]
    pub bot_logs: Option<PathBuf>,
    /// The most bytes of memory for each process.
    pub memory: Option<u64>,
    /// How long a program has to say `hello`.
    pub start_timeout: Option<Duration>,
    /// Whether each game in play has a core of its own.
    #[serde(default)]
    pub pin: bool,
    /// Whether every program runs in a sandbox, and not only those that were handed in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sandbox: bool,
    /// What a sandbox shows beyond the system. The paths are absolute.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sandbox_reads: Vec<PathBuf>,
    /// The run's own input files, which no sandbox shows. The paths are absolute.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<PathBuf>,
    /// The operator's file of recipes. The path is absolute.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipes: Option<PathBuf>,
    /// How long a build may take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_timeout: Option<Duration>,
}

impl Conditions {
    /// These conditions, with those of `stored` where none is set.
    pub fn or(self, stored: &Self) -> Self {
        Self {
            memory: self.memory.or(stored.memory),
            start_timeout: self.start_timeout.or(stored.start_timeout),
            pin: self.pin || stored.pin,
            sandbox: self.sandbox || stored.sandbox,
            sandbox_reads: [&stored.sandbox_reads[..], &self.sandbox_reads].concat(),
            inputs: stored.inputs.clone(),
            recipes: self.recipes.or(stored.recipes.clone()),
            build_timeout: self.build_timeout.or(stored.build_timeout),
            ..self
        }
    }

    /// Where the log of the bot that is `number`th in the list and is called `name` is kept, if logs are.
    pub(crate) fn log_file(&self, number: usize, name: Option<&str>) -> Option<PathBuf> {
        self.bot_logs.as_deref().map(|folder| log_file(folder, number, name))
    }

    /// Moves the log of a program that was started without a name to its place, and gives that. `name` is what the program
    /// turned out to be called, if it said, and `running` is its process.
    pub fn name_log(&self, number: usize, name: Option<&str>, running: Option<&Process>) -> Option<PathBuf> {
        let (old, new) = (
            self.log_file(number, None)?,
            self.log_file(number, name.or(Some("program")))?,
        );
        let recorder = running.map(|process| process.recorder.clone());
        if let Some(recorder) = recorder.or_else(|| Recorder::new(Some(&old)).ok()) {
            recorder.move_file(&new);
        }
        Some(new)
    }

    /// `launch` under these conditions, for the bot that is `number`th in the list and is called `name`.
    pub fn apply(&self, launch: Launch, number: usize, name: Option<&str>) -> Launch {
        let log_file = self.log_file(number, name);
        let start_timeout = self.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT);
        Launch {
            memory: self.memory,
            log_file,
            start_timeout,
            ..launch
        }
    }
}

/// The number keeps apart the names that look alike once they are safe in a path.
fn log_file(folder: &Path, number: usize, name: Option<&str>) -> PathBuf {
    let safe = |c: char| {
        if c.is_alphanumeric() || "-@.".contains(c) {
            c
        } else {
            '_'
        }
    };
    // Until a program has a name, its file is one that no other command writes to.
    let unnamed = format!("starting.{}", std::process::id());
    let name: String = name.unwrap_or(&unnamed).chars().map(safe).collect();
    folder.join(format!(
        "{}-{number}.log",
        fairply_protocol::head(&name, 120).trim_start_matches('.')
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_a_log_out_of_its_folder() {
        assert_eq!(
            log_file(Path::new("logs"), 3, Some("../a b/将@1")),
            Path::new("logs").join("_a_b_将@1-3.log")
        );
    }
}
