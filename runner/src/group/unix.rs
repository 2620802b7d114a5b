//! A process group, led by a watchdog.
//!
//! SIGKILL leaves this process no chance to clean up, but it does close its pipes. So each program joins the group of a
//! small shell that waits for the end of one such pipe and then kills the group. The watchdog is there before the
//! program is, so there is no moment without cover.

use std::{
    io::{self, PipeWriter, Write},
    os::unix::process::ExitStatusExt,
    process::{ExitStatus, Stdio},
};

use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use tokio::process::{Child, Command};

use super::Pipes;

/// It is told the program's id, because some programs, such as `timeout`, move to a group of their own.
const WATCHDOG: &str = r#"trap '' HUP INT QUIT TERM; read -r pid; read -r _; kill -s KILL -- "-$pid"; kill -s KILL 0"#;

pub(crate) struct Group {
    child: Child,
    /// Emptied by the first kill, after which the system may give these ids to others.
    group_ids: Vec<Pid>,
    _watchdog: Child,
    _lifeline: PipeWriter,
}

impl Group {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        let id = |child: &Child| Pid::from_raw(child.id().expect("the child has not been waited for") as i32);
        let (watched, mut lifeline) = io::pipe()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "fairply-watchdog"])
            .env_clear()
            .stdin(watched)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let mut child = command.process_group(id(&watchdog).as_raw()).spawn()?;
        // This fails only if the program has already killed its own group.
        let _ = writeln!(lifeline, "{}", id(&child));
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.expect("a launch pipes all three streams");
        let group_ids = vec![id(&child), id(&watchdog)];
        Ok((Self { child, group_ids, _watchdog: watchdog, _lifeline: lifeline }, (stdin, stdout, stderr)))
    }

    /// Waits for the child, and kills whatever it leaves behind. Safe to cancel.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        self.kill();
        status
    }

    pub fn kill(&mut self) {
        for id in self.group_ids.drain(..) {
            // A group that does not exist needs no killing.
            let _ = killpg(id, Signal::SIGKILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

pub(crate) fn describe_exit(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with status {code}"),
        None => {
            let number = status.signal().unwrap_or_default();
            format!("was killed by signal {number} ({})", Signal::try_from(number).map_or("unknown", Signal::as_str))
        }
    }
}
