//! A process group, led by a watchdog.
//!
//! SIGKILL leaves this process no chance to clean up, but it does close its pipes. So each program joins the group of a
//! small shell that waits for the end of one such pipe and then kills the group. The watchdog is there before the
//! program is, so there is no moment without cover, and every ordinary kill goes the same way.

use std::{
    io::{self, PipeWriter, Write},
    os::unix::process::ExitStatusExt,
    process::{ExitStatus, Stdio},
    sync::Mutex,
};

use nix::sys::signal::Signal;
use tokio::process::{Child, Command};

use crate::pipes::Pipes;

pub(crate) struct Group {
    child: Child,
    watchdog: Child,
    keep_alive: Option<PipeWriter>,
}

impl Group {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        let id = |child: &Child| child.id().expect("the child has not been waited for") as i32;
        // On macOS a new pipe is inheritable for a moment, and a program that held `keep_alive` would keep this group alive.
        static SPAWNING: Mutex<()> = Mutex::new(());
        let _alone = cfg!(target_os = "macos").then(|| SPAWNING.lock());
        let (watched, mut keep_alive) = io::pipe()?;
        // In the environment, the script stays out of every listing of processes.
        let watchdog = Command::new("/bin/sh")
            .args(["-c", r#"eval "$WATCHDOG""#, "watchdog"])
            .env_clear()
            .env("WATCHDOG", include_str!("watchdog.sh"))
            .stdin(watched)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let mut child = command.process_group(id(&watchdog)).spawn()?;
        // This fails only if the program has already killed its own group.
        let _ = writeln!(keep_alive, "{}", id(&child));
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.expect("a launch pipes all three streams");
        Ok((
            Self {
                child,
                watchdog,
                keep_alive: Some(keep_alive),
            },
            (stdin, stdout, stderr),
        ))
    }

    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Waits for the child alone. Safe to cancel.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub fn start_kill(&mut self) {
        self.keep_alive = None;
    }

    /// Returns once the child is gone, and all the others have been sent SIGKILL.
    pub async fn kill(&mut self) {
        self.start_kill();
        // These fail only for a process that has already been reaped.
        let _ = self.watchdog.wait().await;
        let _ = self.child.kill().await;
    }
}

pub(crate) fn describe_exit(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with status {code}"),
        None => {
            let number = status.signal().unwrap_or_default();
            format!(
                "was killed by signal {number} ({})",
                Signal::try_from(number).map_or("unknown", Signal::as_str)
            )
        }
    }
}

/// Whether a signal to stop ended a program. A shell or a JVM that catches one exits with 128 plus its number.
pub(crate) fn was_told_to_stop(status: ExitStatus) -> bool {
    let signal = status.signal().or_else(|| Some(status.code()? - 128));
    [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]
        .into_iter()
        .any(|stop| signal == Some(stop as i32))
}
