//! The steps that `run` and `demo` share, each with its progress bar.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use fairply_arbiter::Limits;
use fairply_match::GameType;
use fairply_runner::{Host, ProbedRoster, Referees, Roster, RunEnd, Sandboxing};
use fairply_server::Config;

use crate::notes::{Terminal, note};

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Starts a host on a free loopback port.
pub fn start_host(db: &Path, concurrency: usize, limits: Limits, referees: Referees) -> Result<Host> {
    let mut config = Config::new(db);
    config.arbiter.limits = limits;
    config.on_upgrade = |progress| note(&progress.to_string());
    Host::start(config, concurrency, referees)
}

pub async fn probe(
    roster: Roster,
    game: &GameType,
    concurrency: usize,
    sandboxing: Option<Sandboxing>,
) -> Result<ProbedRoster> {
    let terminal = Terminal::counting("programs started");
    let probed = ProbedRoster::probe(roster, game, concurrency, sandboxing, &terminal).await;
    terminal.clear();
    probed
}

pub async fn play(host: &mut Host, id: &str, bots: ProbedRoster) -> Result<RunEnd> {
    let terminal = Arc::new(Terminal::counting("games"));
    let end = host.play(id, bots, terminal.clone()).await;
    terminal.clear();
    end
}
