//! A process that is measured, through Linux's `/proc`.

use std::{
    io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write},
    process::{Child, Command},
};

use anyhow::{Context, Result};

/// Dropping it kills it.
pub struct Process {
    child: Child,
    /// The input and output of a server.
    pipes: Option<(PipeWriter, PipeReader)>,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self {
            child: command.spawn()?,
            pipes: None,
        })
    }

    /// Starts a server, and gives the host and port on which it says that it is listening.
    pub fn listening(command: &mut Command) -> Result<(Self, String)> {
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        let mut process = Self::start(command.stdin(stdin).stdout(stdout))?;
        // The command holds its end of the pipe open, which would hide the end of the server.
        command.stdout(io::stdout());
        let line = read_line(&output)?;
        let authority = line.strip_prefix("listening on http://");
        process.pipes = Some((input, output));
        Ok((process, authority.context("the server did not start")?.to_owned()))
    }

    /// Sends a server an empty line, and gives the one line that it answers.
    pub fn ask(&self) -> Result<String> {
        let (input, output) = self.pipes.as_ref().context("it is not a server")?;
        writeln!(&*input)?;
        read_line(output)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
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
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read_line(output: &PipeReader) -> Result<String> {
    Ok(BufReader::new(output)
        .lines()
        .next()
        .context("the server has ended")??)
}

/// A figure from a process's status, or NaN where there is none.
pub fn memory_kib(pid: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let figure = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok());
    figure.unwrap_or(f64::NAN)
}
