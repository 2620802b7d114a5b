//! The flags that set the conditions that launched programs run under.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use fairply_protocol::{parse_duration, parse_size};
use fairply_runner::Conditions;

use crate::{failure::usage, notes::warn};

/// How programs are launched.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Programs")]
pub struct LaunchArgs {
    /// Keep each program's log output in this folder, in a file that is named after it
    #[arg(long, value_name = "DIR")]
    pub bot_logs: Option<PathBuf>,
    /// The most memory for each process of a program, such as 512M (Linux only) [default: no limit; in a sandbox, 1G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// How long a program has to say hello [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub start_timeout: Option<Duration>,
}

impl LaunchArgs {
    pub fn conditions(&self) -> Conditions {
        Conditions {
            bot_logs: self.bot_logs.clone(),
            memory: self.memory,
            start_timeout: self.start_timeout,
            ..Conditions::default()
        }
    }

    /// Makes the folder for logs, and warns of a flag that does nothing here.
    pub fn prepare(&self) -> Result<()> {
        if self.memory.is_some() && !cfg!(target_os = "linux") {
            warn("--memory is enforced only on Linux");
        }
        self.make_log_folder()
    }

    pub fn make_log_folder(&self) -> Result<()> {
        let Some(folder) = &self.bot_logs else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(|error| {
            usage(format!(
                "cannot make the folder {} for --bot-logs: {error}; name another",
                folder.display()
            ))
        })
    }
}
