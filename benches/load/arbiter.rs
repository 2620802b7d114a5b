//! The arbiter under test, as a process of its own.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

const ADMIN: &str = "Bearer load";

pub struct Arbiter {
    process: Child,
    pub authority: String,
    agent: ureq::Agent,
}

pub fn fairply(dir: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fairply"));
    command
        .current_dir(dir)
        .env("FAIRPLY_DB", "load.db")
        .env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/bot-sdk/python/src"))
        .stdin(Stdio::null());
    command
}

impl Arbiter {
    /// Returns once it says that it is listening.
    pub fn start(dir: &Path, flags: &[&str]) -> Result<Self> {
        let mut command = fairply(dir);
        command
            .args(["serve", "--listen", "127.0.0.1:0", "--log-level", "error"])
            .args(flags);
        let mut process = command
            .env("FAIRPLY_ADMIN_TOKEN", "load")
            .stdout(Stdio::piped())
            .spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.take().context("no stdout")?).read_line(&mut line)?;
        let authority = line
            .trim()
            .strip_prefix("listening on http://")
            .context("the arbiter did not start")?;
        Ok(Self {
            authority: authority.to_owned(),
            process,
            agent: ureq::Agent::config_builder().proxy(None).build().into(),
        })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/api/v1{path}", self.authority)
    }

    pub fn get(&self, path: &str) -> Result<String> {
        Ok(self
            .agent
            .get(self.url(path))
            .call()?
            .body_mut()
            .with_config()
            .limit(1 << 30)
            .read_to_string()?)
    }

    /// Starts a round robin that is too long to end, and gives its id.
    pub fn tournament(&self, game: &str, bots: &[String], clock: &str) -> Result<String> {
        self.create(json!({"game": game, "bots": bots, "pairs": 1_000_000, "clock": clock, "count_repeats": true}))
    }

    /// Creates the tournament that `body` asks for, and returns its id.
    pub fn create(&self, body: Value) -> Result<String> {
        let request = self.agent.post(self.url("/tournaments")).header("authorization", ADMIN);
        let created: Value = request.send_json(body)?.body_mut().read_json()?;
        Ok(created["id"].as_str().context("no id")?.to_owned())
    }

    /// The present value of one of its Prometheus metrics.
    pub fn metric(&self, name: &str) -> Result<f64> {
        let url = format!("http://{}/metrics", self.authority);
        let text = self.agent.get(url).call()?.body_mut().read_to_string()?;
        let value = text
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        value.with_context(|| format!("there is no metric {name}"))
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// User and system time of all its threads.
    pub fn cpu(&self) -> Option<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.pid())).ok()?;
        let ticks = stat
            .rsplit(") ")
            .next()?
            .split(' ')
            .skip(11)
            .take(2)
            .map(|field| field.parse::<u64>().ok());
        Some(Duration::from_millis(10 * ticks.sum::<Option<u64>>()?))
    }

    pub fn memory_kib(&self) -> f64 {
        memory_kib(self.pid(), "VmRSS:")
    }
}

impl Drop for Arbiter {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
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
