//! A process that is measured, through Linux's `/proc`.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};

/// Dropping it kills it.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(command.spawn()?))
    }

    /// Starts a server, and gives the host and port on which it says that it is listening.
    pub fn listening(command: &mut Command) -> Result<(Self, String)> {
        let mut process = Self::start(command.stdout(Stdio::piped()))?;
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().context("no stdout")?).read_line(&mut line)?;
        let authority = line.trim().strip_prefix("listening on http://");
        Ok((process, authority.context("the server did not start")?.to_owned()))
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// User and system time of all its threads, or NaN where that is not known.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.id())).unwrap_or_default();
        let mut ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11);
        let mut next = || ticks.next().and_then(|field| field.parse().ok()).unwrap_or(f64::NAN);
        (next() + next()) / 100.0
    }

    pub fn memory_kib(&self) -> f64 {
        memory_kib(self.id(), "VmRSS:")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A figure from a process's status, or NaN where there is none.
pub fn memory_kib(pid: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let figure = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok());
    figure.unwrap_or(f64::NAN)
}
