//! The arbiter under test, as a process of its own.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::process::Process;

pub const PYTHON_SDK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bot-sdk/python/src");
const ADMIN: &str = "Bearer load";

pub struct Arbiter {
    pub process: Process,
    pub authority: String,
    agent: ureq::Agent,
}

/// This build, unless `FAIRPLY_BIN` names another to compare it with.
pub fn fairply(dir: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("FAIRPLY_BIN").unwrap_or(env!("CARGO_BIN_EXE_fairply").into()));
    command
        .current_dir(dir)
        .env("FAIRPLY_DB", "load.db")
        .env("PYTHONPATH", PYTHON_SDK)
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
        let (process, authority) = Process::listening(command.env("FAIRPLY_ADMIN_TOKEN", "load"))?;
        Ok(Self {
            authority,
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

    /// Reads a page or a route to its end. Gives whether it was served, as not every path fits every database.
    pub fn fetch_as_admin(&self, path: &str) -> Result<bool> {
        let request = self.agent.get(format!("http://{}{path}", self.authority));
        match request.header("authorization", ADMIN).call() {
            Ok(response) => std::io::copy(&mut response.into_body().into_reader(), &mut std::io::sink())?,
            Err(ureq::Error::StatusCode(_)) => return Ok(false),
            Err(error) => return Err(error.into()),
        };
        Ok(true)
    }

    /// Hands in one file of Python.
    pub fn upload(&self, token: &str, code: &str) -> Result<()> {
        let request = self.agent.post(self.url("/submissions?filename=bot.py"));
        request.header("authorization", format!("Bearer {token}")).send(code)?;
        Ok(())
    }

    /// Starts a round robin that is too long to end, and gives its id.
    pub fn tournament(&self, game: &str, bots: &[String], clock: &str) -> Result<String> {
        self.create(json!({"game": game, "bots": bots, "pairs": 1_000_000, "clock": clock, "count_repeats": true}))
    }

    /// Creates the tournament that `body` asks for, and returns its id.
    pub fn create(&self, body: Value) -> Result<String> {
        let request = self.agent.post(self.url("/tournaments")).header("authorization", ADMIN);
        let created: Value = request
            .send_json(body)?
            .body_mut()
            .with_config()
            .limit(1 << 30)
            .read_json()?;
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
}
