//! Driving one program from blocking code.

use std::time::{Duration, Instant};

use fairply_protocol::{Hello, Player};
use tokio::{
    runtime::{Builder, Runtime},
    time::{sleep, timeout_at},
};

use crate::{launch::Launch, log::Log, process::Process, process_error::ProcessError};

/// A launched program that is spoken to one message at a time. Dropping it kills the program and all that it started.
pub struct BlockingProcess {
    process: Process,
    launch: Launch,
    runtime: Runtime,
}

impl BlockingProcess {
    /// Starts the program, with a thread that drains its pipes between calls.
    pub fn launch(launch: &Launch) -> Result<Self, ProcessError> {
        Self::launch_in(Builder::new_multi_thread().worker_threads(1), launch)
    }

    /// Starts a program that works only when it is asked. Its pipes flow only during calls, which makes those faster.
    pub(crate) fn launch_on_demand(launch: &Launch) -> Result<Self, ProcessError> {
        Self::launch_in(&mut Builder::new_current_thread(), launch)
    }

    fn launch_in(runtime: &mut Builder, launch: &Launch) -> Result<Self, ProcessError> {
        let runtime = runtime.enable_all().build();
        let runtime = runtime.map_err(|error| ProcessError::of_machine(error.to_string()))?;
        let process = runtime.block_on(async { Process::spawn(launch) })?;
        Ok(Self {
            process,
            launch: launch.clone(),
            runtime,
        })
    }

    /// Waits for its `hello`, for as long as the launch allows.
    pub fn hello(&mut self) -> Result<(Hello, Player), ProcessError> {
        self.runtime.block_on(self.process.hello(&self.launch))
    }

    /// Waits for its first message, for as long as the launch allows.
    pub(crate) fn first_message(&mut self) -> Result<String, ProcessError> {
        self.runtime.block_on(self.process.first_message(&self.launch))
    }

    /// Reads what it has just written to its log.
    pub(crate) fn drain(&self) {
        self.runtime.block_on(async { sleep(Duration::from_millis(20)).await });
    }

    /// Sends one message.
    pub fn send(&mut self, message: String) {
        // What it printed before this message cannot be its answer to it.
        self.process.stray_lines.clear();
        self.process.send(message);
    }

    /// The next line that is a JSON object with a `type`, or `None` at the deadline. Fails once the program has ended.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<String>, ProcessError> {
        self.runtime.block_on(async {
            timeout_at(deadline.into(), self.process.receive())
                .await
                .ok()
                .transpose()
        })
    }

    /// The last line since the last message that seems to hold a move but is no message, and what is wrong with it.
    pub fn take_unreadable(&self, ply: u32, legal: &[String]) -> Option<String> {
        self.process.stray_lines.take(ply, legal)
    }

    /// Something about an engine that its user should know.
    pub fn take_warning(&mut self) -> Option<String> {
        self.process.take_warning()
    }

    /// The end of its log output so far.
    pub fn log(&self) -> Log {
        self.process.log()
    }

    /// Ends its input. What it still writes can be received.
    pub fn close_input(&mut self) {
        self.process.close_input();
    }

    /// Whether [`receive`](Self::receive) has seen it exit with status 0.
    pub fn exited_cleanly(&self) -> bool {
        self.process.exited_cleanly()
    }

    /// Ends its input and waits for it to exit, killing it after two seconds. Tells whether it exited by itself.
    pub fn finish(&mut self) -> bool {
        self.runtime.block_on(self.process.finish())
    }
}

impl Drop for BlockingProcess {
    fn drop(&mut self) {
        self.runtime.block_on(self.process.kill());
    }
}
