//! The steps that `run` and `demo` share, each with its display of progress.

use std::{path::Path, time::Instant};

use anyhow::Result;
use fairply_arbiter::Limits;
use fairply_match::GameType;
use fairply_runner::{Host, ProbedRoster, Referees, Roster, RunEnd, Sandboxing};
use fairply_server::Config;
use fairply_store::ReportOptions;
use tokio::{sync::Notify, time::timeout};

use crate::{
    notes::{Terminal, note},
    progress::{Progress, ProgressArgs, pause_after},
};

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Starts a host on loopback, at `port` or else at a free one.
pub fn start_host(
    db: &Path,
    port: Option<u16>,
    concurrency: usize,
    limits: Limits,
    referees: Referees,
) -> Result<Host> {
    let mut config = Config::new(db);
    config.listen.set_port(port.unwrap_or(0));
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

/// Plays the tournament `id`, and shows how it stands meanwhile.
pub async fn play(host: &mut Host, id: &str, bots: ProbedRoster, args: ProgressArgs) -> Result<RunEnd> {
    let mut progress = Progress::new(args);
    let terminal = progress.terminal().clone();
    let history = host.history().clone();
    let options = ReportOptions::default();
    let read = || history.tournament(Some(id), &options);
    let ended = Notify::new();
    let play = async {
        let end = host.play(id, bots, terminal).await;
        ended.notify_one();
        end
    };
    // A reading is never cut off, as its connection could then outlast the writer's and leave the side files behind.
    let watch = async {
        loop {
            let began = Instant::now();
            // The host tells of any trouble with the database.
            if let Ok(tournament) = read().await {
                progress.show(&tournament);
            }
            if timeout(pause_after(began.elapsed()), ended.notified()).await.is_ok() {
                break;
            }
        }
    };
    let (end, ()) = tokio::join!(play, watch);
    let last = match progress.wants_last() {
        true => read().await.ok(),
        false => None,
    };
    progress.finish(last.as_ref());
    end
}
