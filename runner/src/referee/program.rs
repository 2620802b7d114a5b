//! Starting one process of a referee.

use std::time::Instant;

use fairply_match::{REFEREE_TIMEOUT, RefereeFault, RefereeLink, RefereeProgram, read_referee_hello};
use fairply_protocol::{RefereeHello, format_duration};

use crate::{launch::Launch, local::BlockingProcess, process::Process, process_error::ProcessError};

/// A referee's command, and the `hello` that each of its processes must say.
#[derive(Debug, Clone)]
pub struct RefereeLaunch {
    /// How to start it.
    pub launch: Launch,
    /// What it said when it was installed.
    pub hello: RefereeHello,
}

impl RefereeLaunch {
    /// Starts the program once, to hear its `hello`. This blocks.
    pub(crate) fn probe(launch: Launch) -> Result<Self, ProcessError> {
        let mut process = BlockingProcess::launch_on_demand(&launch)?;
        let hello = read_referee_hello(&process.first_message()?);
        let hello = hello.map_err(|fault| ProcessError::new(fault.0, process.log()))?;
        Ok(Self { launch, hello })
    }

    /// A new process that has said the same `hello`.
    pub(crate) async fn start(&self) -> Result<Process, ProcessError> {
        let mut process = Process::spawn(&self.launch)?;
        let line = process.first_message(&self.launch).await?;
        self.check_hello(&line).map_err(|cause| process.error(cause))?;
        Ok(process)
    }

    fn check_hello(&self, line: &str) -> Result<(), String> {
        if read_referee_hello(line).map_err(|fault| fault.0)? != self.hello {
            return Err("the referee's hello has changed since fairply started; undo that, or restart fairply".into());
        }
        Ok(())
    }
}

impl RefereeProgram for RefereeLaunch {
    fn launch(&self) -> Result<Box<dyn RefereeLink>, RefereeFault> {
        let mut process = BlockingProcess::launch_on_demand(&self.launch).map_err(referee_fault)?;
        let line = process.first_message().map_err(referee_fault)?;
        self.check_hello(&line).map_err(RefereeFault)?;
        Ok(Box::new(BlockingLink {
            process,
            deadline: Instant::now(),
        }))
    }
}

fn referee_fault(error: ProcessError) -> RefereeFault {
    RefereeFault(format!("the referee did not start: {}", error.with_log()))
}

struct BlockingLink {
    process: BlockingProcess,
    /// When the answer that is waited for is late.
    deadline: Instant,
}

impl RefereeLink for BlockingLink {
    fn send(&mut self, message: String) {
        self.process.send(message);
    }

    fn begin_wait(&mut self) {
        self.deadline = Instant::now() + REFEREE_TIMEOUT;
    }

    fn receive(&mut self) -> Result<String, RefereeFault> {
        match self.process.receive(self.deadline) {
            Ok(Some(line)) if Instant::now() < self.deadline => Ok(line),
            Ok(_) => Err(RefereeFault::silence(&format_duration(REFEREE_TIMEOUT))),
            Err(error) => Err(RefereeFault(format!("the referee crashed: {error}"))),
        }
    }

    fn log(&mut self) -> String {
        self.process.drain();
        self.process.log().text()
    }
}
