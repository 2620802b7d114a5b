//! What the end-to-end tests share: the real binary in a scratch folder, a served arbiter, and a bare client.

mod client;
#[cfg(unix)]
pub mod corpus;
mod served;

use std::{
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

pub use client::{Client, hello};
use serde_json::Value;
pub use served::Served;

/// How long a test waits for something that should happen at once. It is generous, as the machine may be busy.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

/// Polls until `probe` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A folder to run `fairply` in, where the default database is `fairply.db`.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// The binary, to run here and without the settings of whoever runs the tests.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fairply"));
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FAIRPLY_")) {
            command.env_remove(name);
        }
        command.args(args).current_dir(self.dir()).stdin(Stdio::null());
        command
    }

    pub fn output(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.output(args);
        assert!(
            output.status.success(),
            "{args:?}: {}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The stderr of a command that must fail with `status`, and without a panic.
    #[track_caller]
    pub fn fails(&self, status: i32, args: &[&str]) -> String {
        let output = self.output(args);
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{args:?}: {stderr}");
        assert!(!stderr.contains("panicked"), "{stderr}");
        stderr
    }

    /// The lines that a command prints when given `--json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Vec<Value> {
        self.ok(&[args, &["--json"]].concat())
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn sql(&self, query: &str) -> Vec<Value> {
        self.json(&["sql", query])
    }

    /// Starts a command in the background, with its output discarded.
    pub fn spawn(&self, args: &[&str]) -> Process {
        Process(
            self.command(args)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    /// Starts `fairply serve` on a free port.
    pub fn serve(&self, args: &[&str]) -> Served {
        Served::start(
            self,
            self.command(&[&["serve", "--listen", "127.0.0.1:0"], args].concat()),
        )
    }
}

/// A child that is killed when the test ends, however it ends.
pub struct Process(pub Child);

impl Process {
    #[cfg(unix)]
    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    #[track_caller]
    pub fn wait(&mut self) -> std::process::ExitStatus {
        eventually("a process to exit", || self.0.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
