//! The flags that set up the sandbox and the builds in it.

use std::{
    path::{self, PathBuf},
    time::Duration,
};

use anyhow::Result;
use fairply_protocol::parse_duration;
use fairply_runner::{Builder, Conditions, DEFAULT_START_TIMEOUT, SandboxSettings, start_sandbox};
use fairply_submission::Recipes;

use crate::{failure::usage, text_file};

const DEFAULT_BUILD_TIMEOUT: Duration = Duration::from_secs(600);

/// How submissions are built, and what they see.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct SandboxArgs {
    /// Show this file or folder in every sandbox, read-only; a `bin` in it joins PATH (repeatable)
    #[arg(long = "sandbox-read", value_name = "PATH", help_heading = "Sandbox")]
    pub reads: Vec<PathBuf>,
    /// A TOML file that changes or adds the commands that build and run each language
    #[arg(long, value_name = "FILE", help_heading = "Sandbox")]
    pub recipes: Option<PathBuf>,
    /// How long a submission's build may take [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Sandbox")]
    pub build_timeout: Option<Duration>,
}

impl SandboxArgs {
    /// `conditions`, with these flags in them.
    pub fn add_to(&self, conditions: Conditions) -> Result<Conditions> {
        Ok(Conditions {
            sandbox_reads: self.reads.iter().map(path::absolute).collect::<Result<_, _>>()?,
            recipes: self.recipes.as_ref().map(path::absolute).transpose()?,
            build_timeout: self.build_timeout,
            ..conditions
        })
    }
}

/// Starts and tests a sandbox that never shows the `secrets`, and gives what builds submissions in it.
pub async fn start_builder(conditions: &Conditions, secrets: Vec<PathBuf>) -> Result<Builder> {
    let recipes = match &conditions.recipes {
        Some(path) => {
            let text = text_file::read("file of recipes", path)?;
            Recipes::with_changes(&text).map_err(|why| text_file::unreadable("file of recipes", path, why))?
        }
        None => Recipes::default(),
    };
    if let Some(missing) = conditions.sandbox_reads.iter().find(|path| !path.exists()) {
        return Err(usage(format!(
            "there is no {} for --sandbox-read; check the path",
            missing.display()
        )));
    }
    let settings = SandboxSettings {
        reads: conditions.sandbox_reads.clone(),
        secrets,
        memory: conditions.memory,
    };
    Ok(Builder {
        sandbox: start_sandbox(&settings).await?,
        recipes,
        build_timeout: conditions.build_timeout.unwrap_or(DEFAULT_BUILD_TIMEOUT),
        start_timeout: conditions.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT),
    })
}
