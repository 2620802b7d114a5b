//! Making the sandboxed bots of a run ready. They then play as submissions do, launched by a worker for each set.

use std::path::Path;

use fairply_match::GameType;
use fairply_protocol::Clock;
use fairply_submission::pack_hand_in;

use super::roster::{BotSource, Roster};
use crate::{
    command_line::CommandLine, launch::Launch, log::Log, process_error::ProcessError, sandbox::Confinement,
    worker::Builder,
};

/// How a run builds and launches its sandboxed bots.
#[derive(Debug, Clone)]
pub struct Sandboxing {
    /// It has the sandbox.
    pub builder: Builder,
    /// How many of them run at once.
    pub cores: usize,
    /// The clock of their games.
    pub clock: Clock,
}

impl Sandboxing {
    /// Builds the hand-in at `path`, and gives it a trial in `game`.
    pub(super) async fn build_hand_in(&self, path: &Path, game: &GameType) -> Result<Launch, ProcessError> {
        let archive = pack_hand_in(path).map_err(|why| ProcessError::new(why.0, Log::default()))?;
        let built = self.builder.build(archive, None).await?;
        built.try_out(vec![(game.clone(), self.clock)], None).await?;
        Ok(built.launch)
    }

    /// The sandbox of a program of `roster`, in which the other bots' folders and hand-ins are not shown.
    pub(super) fn confine_program(
        &self,
        roster: &Roster,
        command: &CommandLine,
        folder: &Path,
    ) -> Result<Confinement, ProcessError> {
        let others = roster.entries.iter().filter_map(|entry| match &entry.source {
            BotSource::Program { folder: path, .. } | BotSource::Submission { path } => Some(path.as_path()),
            BotSource::House { .. } => None,
        });
        let confinement = Confinement::of_program(&self.builder.sandbox, command, folder, &Vec::from_iter(others));
        confinement.map_err(|why| ProcessError::new(why.to_string(), Log::default()))
    }
}
