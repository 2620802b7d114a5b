//! A job object, which the system ends when its last handle closes.

use std::{io, process::ExitStatus};

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;

use crate::{launch::NO_PYTHON_ON_WINDOWS, pipes::Pipes};

/// Keeps the console's Ctrl-C from the program, which has games to finish.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub(crate) struct Group(Box<dyn ChildWrapper>);

impl Group {
    pub fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let mut command = CommandWrap::from(command);
        let mut child = command
            .wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP))
            .wrap(KillOnDrop)
            .wrap(JobObject)
            .spawn()?;
        let pipes = child
            .stdin()
            .take()
            .zip(child.stdout().take())
            .zip(child.stderr().take());
        let ((stdin, stdout), stderr) = pipes.expect("a launch pipes all three streams");
        Ok((Self(child), (stdin, stdout, stderr)))
    }

    pub fn id(&self) -> Option<u32> {
        self.0.id()
    }

    /// Waits for the child alone. Safe to cancel.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    pub fn start_kill(&mut self) {
        // A job that has ended needs no killing.
        let _ = self.0.start_kill();
    }

    /// Returns once the child is gone, and all the others have been told to go.
    pub async fn kill(&mut self) {
        self.start_kill();
        let _ = self.wait().await;
    }
}

pub(crate) fn describe_exit(status: ExitStatus) -> String {
    /// From the `python` that stands in until Python is installed, and from a batch file that cannot find a program.
    const NOT_FOUND: i32 = 9009;
    match status.code().unwrap_or_default() {
        NOT_FOUND => format!("exited with status {NOT_FOUND}, which usually means that {NO_PYTHON_ON_WINDOWS}"),
        code @ 0.. => format!("exited with status {code}"),
        exception => format!("exited with status {exception:#x}"),
    }
}

/// Whether Ctrl-C, or the closing of its console, ended a program.
pub(crate) fn was_told_to_stop(status: ExitStatus) -> bool {
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32 as i32;
    status.code() == Some(STATUS_CONTROL_C_EXIT)
}
