//! The flags that set the conditions that launched programs run under.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use fairply_protocol::{parse_duration, parse_size};
use fairply_runner::{DEFAULT_START_TIMEOUT, Launch};
use serde::{Deserialize, Serialize};

use crate::failure::usage;

/// How programs are launched.
#[derive(Debug, Clone, Default, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Programs")]
pub struct LaunchArgs {
    /// Keep each program's log output in a file of this folder
    #[arg(long, value_name = "DIR")]
    #[serde(skip)]
    pub bot_logs: Option<PathBuf>,
    /// The most memory for each process of a program, such as 512M (Linux only)
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// How long a program has to say hello [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub start_timeout: Option<Duration>,
}

impl LaunchArgs {
    /// These flags, with those of `stored` where none was given.
    pub fn or(self, stored: &Self) -> Self {
        Self {
            memory: self.memory.or(stored.memory),
            start_timeout: self.start_timeout.or(stored.start_timeout),
            ..self
        }
    }

    /// Makes the folder for logs, and warns of a flag that does nothing here.
    pub fn prepare(&self) -> Result<()> {
        if self.memory.is_some() && !cfg!(target_os = "linux") {
            super::warn("--memory is enforced only on Linux");
        }
        let Some(folder) = &self.bot_logs else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(|error| {
            usage(format!("cannot make the folder {} for --bot-logs: {error}; name another", folder.display()))
        })
    }

    /// `launch` under these conditions, for the bot that is `number`th in the list and is called `name`.
    pub fn apply(&self, launch: Launch, number: usize, name: Option<&str>) -> Launch {
        let log_file = self.bot_logs.as_deref().map(|folder| log_file(folder, number, name));
        let start_timeout = self.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT);
        Launch { memory: self.memory, log_file, start_timeout, ..launch }
    }
}

/// The number keeps apart the names that look alike once they are safe in a path.
fn log_file(folder: &Path, number: usize, name: Option<&str>) -> PathBuf {
    let safe = |c: char| if c.is_alphanumeric() || "-@.".contains(c) { c } else { '_' };
    let name: String = name.unwrap_or("program").chars().map(safe).collect();
    folder.join(format!("{}-{number}.log", fairply_protocol::head(&name, 120).trim_start_matches('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_a_log_out_of_its_folder() {
        assert_eq!(log_file(Path::new("logs"), 3, Some("../a b/将@1")), Path::new("logs").join("_a_b_将@1-3.log"));
    }
}
