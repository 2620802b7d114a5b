//! The load benchmark: random bots at Connect Four against the real `fairply serve`, with rules and storage on.
//!
//! `cargo bench --bench load` runs the short scenarios. `cargo bench --bench load -- --help` lists them all.
//! Everything stays on loopback and stops by itself. CPU and memory are read from `/proc`, so those need Linux.

mod arbiter;
mod bots;
mod endurance;
mod referee;
mod submissions;
mod throughput;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{Parser, ValueEnum};

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Scenario {
    /// One game at a time
    Single,
    /// 64 games, with a socket for each seat
    Sockets,
    /// 64 games over two sockets
    Multiplexed,
    /// The same with 250 spectators, half of whom never read
    Watched,
    /// 10,000 connected bots with nothing to play
    Idle,
    /// 5,000 games over 100 sockets, the bots thinking for 100 of their 150 ms
    Thinking,
    /// 64 games of Kuhn poker, then of Nim, then of Snakes, each through one Python referee
    Referee,
    /// What the sandbox adds to a launch, and then a ladder of 200 Python submissions on two cores
    Submissions,
    /// Full load for --minutes, with bots coming and going
    Soak,
    /// Plays until --games are stored, then times start-up, queries and an export
    History,
}

#[derive(Debug, Parser)]
struct Options {
    #[arg(default_values = ["single", "sockets", "multiplexed", "watched", "idle", "thinking"])]
    scenarios: Vec<Scenario>,
    /// How long a short scenario is measured
    #[arg(long, default_value_t = 4)]
    seconds: u64,
    /// How long `soak` runs
    #[arg(long, default_value_t = 10)]
    minutes: u64,
    /// How many games `history` needs
    #[arg(long, default_value_t = 1_000_000)]
    games: u64,
    /// How many bots play in `soak` and `history`
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(8..=1000))]
    bots: u16,
    /// Keep the database in this folder, so that one run can build on another
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    #[cfg(unix)]
    {
        use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
        let (_, most) = getrlimit(RLIMIT_NOFILE)?;
        setrlimit(RLIMIT_NOFILE, most.min(10_240), most)?;
    }
    for &scenario in &options.scenarios {
        // On the project's own disk, since a temporary folder may be in memory, where `fsync` is free.
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let dir = options.dir.as_deref().unwrap_or(scratch.path());
        std::fs::create_dir_all(dir)?;
        let time = Duration::from_secs(options.seconds);
        let bots = usize::from(options.bots);
        // All bots share one thread, which leaves the arbiter a core on a machine with two.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        tokio::task::LocalSet::new().block_on(&runtime, async {
            match scenario {
                Scenario::Single => throughput::instant("one game", dir, [2, 1], 0, time).await,
                Scenario::Sockets => throughput::instant("64 games, a socket a seat", dir, [128, 1], 0, time).await,
                Scenario::Multiplexed => throughput::instant("64 games, two sockets", dir, [2, 64], 0, time).await,
                Scenario::Watched => throughput::instant("64 games, 250 spectators", dir, [2, 64], 250, time).await,
                Scenario::Idle => throughput::idle(dir, 10_000).await,
                Scenario::Thinking => throughput::thinking(dir, 3 * time).await,
                Scenario::Referee => referee::all(dir, time).await,
                Scenario::Submissions => submissions::all(dir),
                Scenario::Soak => endurance::soak(dir, bots, Duration::from_secs(60 * options.minutes)).await,
                Scenario::History => endurance::history(dir, bots, options.games).await,
            }
        })?;
    }
    Ok(())
}
