//! The load benchmark: random bots at Connect Four against the real `fairply serve`, with rules and storage on.
//!
//! `cargo bench --bench load` runs the short scenarios. `cargo bench --bench load -- --help` lists them all.
//! Everything stays on loopback and stops by itself. CPU and memory are read from `/proc`, so those need Linux.

mod arbiter;
mod bots;
mod connections;
mod endurance;
mod growth;
mod moves;
mod process;
mod referee;
mod relay;
mod spectators;
mod submissions;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use growth::Dimension;
use moves::{Bots, Load};

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Scenario {
    /// One game at a time
    Single,
    /// 64 games, with a socket for each seat
    Sockets,
    /// 64 games over two sockets
    Multiplexed,
    /// 64 games among 128 processes of `fairply bot random`
    Processes,
    /// 8 games among 16 processes of the Python SDK, which needs `websockets`
    Python,
    /// 64 games over two sockets, with 250 spectators, half of whom never read
    Watched,
    /// 10,000 connected bots with nothing to play
    Idle,
    /// 5,000 games over 100 sockets, the bots thinking for 100 of their 150 ms
    Thinking,
    /// 64 games of Kuhn poker, then of Nim, then of Snakes, each through one Python referee
    Referee,
    /// What the sandbox adds to a launch, and then a ladder of 200 Python submissions on two cores
    Submissions,
    /// Each --dimension at a usual size and at ten times it
    Growth,
    /// Full load for --minutes, with bots coming and going
    Soak,
    /// Plays until --games are stored, then times start-up, queries and an export
    History,
}

#[derive(Debug, Parser)]
struct Options {
    #[arg(default_values = ["single", "sockets", "multiplexed", "processes", "watched", "idle", "thinking"])]
    scenarios: Vec<Scenario>,
    /// How long a short scenario is measured
    #[arg(long, default_value_t = 2)]
    seconds: u64,
    /// How often the arbiter and the relay are each measured, in turns. The figures are medians
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// How long `soak` runs
    #[arg(long, default_value_t = 10)]
    minutes: u64,
    /// How many games `history` needs
    #[arg(long, default_value_t = 1_000_000)]
    games: u64,
    /// How many bots play in `soak` and `history`
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(8..=1000))]
    bots: u16,
    /// What `growth` makes larger [default: each in turn]
    #[arg(long = "dimension", value_name = "DIMENSION")]
    dimensions: Vec<Dimension>,
    /// Have `growth` print its small figures too
    #[arg(long)]
    all: bool,
    /// Keep the database in this folder, so that one run can build on another
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Be the relay, for so many connections, with so many games on each pair of them
    #[arg(long, hide = true, num_args = 2)]
    relay: Vec<usize>,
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
    // All bots share one thread, which leaves the arbiter a core on a machine with two.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if let [sockets, games] = options.relay[..] {
        return runtime.block_on(relay::serve(sockets, games));
    }
    for &scenario in &options.scenarios {
        // On the project's own disk, since a temporary folder may be in memory, where `fsync` is free.
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let dir = options.dir.as_deref().unwrap_or(scratch.path());
        std::fs::create_dir_all(dir)?;
        let time = Duration::from_secs(options.seconds);
        let bots = usize::from(options.bots);
        let instant = Bots::Instant { spectators: 0 };
        let watched = Bots::Instant { spectators: 250 };
        let beside_relay = |title, bots, sockets, slots| {
            let load = Load {
                title,
                bots,
                sockets,
                slots,
            };
            moves::beside_relay(load, dir, time, options.runs.into())
        };
        tokio::task::LocalSet::new().block_on(&runtime, async {
            match scenario {
                Scenario::Single => beside_relay("one game", instant, 2, 1).await,
                Scenario::Sockets => beside_relay("64 games, a socket a seat", instant, 128, 1).await,
                Scenario::Multiplexed => beside_relay("64 games, two sockets", instant, 2, 64).await,
                Scenario::Processes => beside_relay("64 games, a Rust process a seat", Bots::Rust, 128, 1).await,
                Scenario::Python => beside_relay("8 games, a Python process a seat", Bots::Python, 16, 1).await,
                Scenario::Watched => beside_relay("64 games, 250 spectators", watched, 2, 64).await,
                Scenario::Idle => connections::idle(dir, 10_000).await,
                Scenario::Thinking => connections::thinking(dir, 6 * time).await,
                Scenario::Referee => referee::all(dir, time).await,
                Scenario::Submissions => submissions::all(dir),
                Scenario::Growth if options.dimensions.is_empty() => {
                    growth::sweep(Dimension::value_variants(), dir, time, options.all).await
                }
                Scenario::Growth => growth::sweep(&options.dimensions, dir, time, options.all).await,
                Scenario::Soak => endurance::soak(dir, bots, Duration::from_secs(60 * options.minutes)).await,
                Scenario::History => endurance::history(dir, bots, options.games).await,
            }
        })?;
    }
    Ok(())
}
