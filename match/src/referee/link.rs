//! A referee program, as code without I/O sees it. The runner implements these traits.

use std::{fmt::Debug, time::Duration};

use fairply_protocol::RefereeHello;

use super::answer::{Answer, RefereeFault};

/// How long a referee may take over one answer, unless a limit says otherwise.
pub const REFEREE_TIMEOUT: Duration = Duration::from_secs(10);

/// A referee that the operator has installed.
#[derive(Debug)]
pub struct Referee {
    /// What it said when it was first started. It has been checked.
    pub hello: RefereeHello,
    /// How to start it for one caller's own use.
    pub program: Box<dyn RefereeProgram>,
}

/// Starts processes of one referee.
pub trait RefereeProgram: Debug + Send + Sync {
    /// A new process that has said `hello`. This blocks, and so does the link.
    fn launch(&self) -> Result<Box<dyn RefereeLink>, RefereeFault>;
}

/// One process of a referee, for blocking code. Dropping it ends the process.
pub trait RefereeLink: Send {
    /// Queues one message.
    fn send(&mut self, message: String);

    /// Begins the time that one answer may take.
    fn begin_wait(&mut self);

    /// Waits for the next message. It fails if the process ends, or that time has passed.
    fn receive(&mut self) -> Result<String, RefereeFault>;

    /// The end of the process's other output.
    fn log(&mut self) -> String;

    /// Waits for its next answer about `game_id`.
    fn answer_for(&mut self, game_id: &str) -> Result<Answer, RefereeFault> {
        self.begin_wait();
        loop {
            if let Some(answer) = Answer::read(self.receive()?)
                && answer.game_id().is_none_or(|id| id == game_id)
            {
                return Ok(answer);
            }
        }
    }
}
