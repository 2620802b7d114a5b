//! The referees that the operator has named.

use anyhow::{Result, anyhow};
use fairply_match::{Catalogue, Referee};

use super::program::RefereeLaunch;
use crate::{command_line::CommandLine, launch::Launch};

/// Referees that have been started once, and the games that they add. The default has none.
#[derive(Debug, Clone, Default)]
pub struct Referees {
    catalogue: Catalogue,
    programs: Vec<RefereeLaunch>,
}

impl Referees {
    /// Starts each program, to hear which game it is for. This blocks, so it must not be called from async code.
    pub fn install(launches: impl IntoIterator<Item = Launch>) -> Result<Self> {
        let mut referees = Self::default();
        for launch in launches {
            let command = launch.command.clone();
            let program = RefereeLaunch::probe(launch)
                .map_err(|error| anyhow!("`{command}` cannot be the referee: {}", error.with_log()))?;
            referees.catalogue.install(Referee {
                hello: program.hello.clone(),
                program: Box::new(program.clone()),
            })?;
            referees.programs.push(program);
        }
        Ok(referees)
    }

    /// The built-in games, and theirs.
    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Their command lines.
    pub fn commands(&self) -> Vec<CommandLine> {
        self.programs
            .iter()
            .map(|program| program.launch.command.clone())
            .collect()
    }

    /// How each is started.
    pub fn programs(&self) -> &[RefereeLaunch] {
        &self.programs
    }
}
