//! What a move costs the arbiter, beside the bare relay, and what it costs a bot of each SDK.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::time::sleep;

use crate::{
    arbiter::{Arbiter, PYTHON_SDK, fairply},
    bots::{Shared, WARM_UP, connect_all, names},
    process::Process,
    relay, spectators,
};

const PYTHON_BOT: &str =
    "import fairply, random, sys; fairply.run(lambda turn: random.choice(turn.legal), sys.argv[1])";

/// Who plays.
#[derive(Debug, Clone, Copy)]
pub enum Bots {
    /// The benchmark's own, and this many spectators.
    Instant { spectators: usize },
    /// A process of `fairply bot random` for each socket.
    Rust,
    /// A process of the Python SDK for each socket.
    Python,
}

#[derive(Debug, Clone, Copy)]
pub struct Load {
    pub title: &'static str,
    pub bots: Bots,
    pub sockets: usize,
    pub slots: usize,
}

/// One run. CPU times are microseconds for each move, and what was not measured is NaN.
#[derive(Debug, Clone, Copy)]
struct Run {
    moves_a_second: f64,
    cpu: f64,
    bots_cpu: f64,
    /// The median and the 99th percentile, in microseconds.
    turn_around: [f64; 2],
    memory_mib: f64,
}

/// Has the arbiter and the relay take turns. Where the bots are processes, the relay is measured with those too.
pub async fn beside_relay(load: Load, dir: &Path, time: Duration, runs: usize) -> Result<()> {
    let mut rounds = Vec::new();
    for _ in 0..runs {
        let dir = tempfile::tempdir_in(dir)?;
        let mut round = vec![on_arbiter(load, dir.path(), time).await?, on_relay(load, time).await?];
        if !matches!(load.bots, Bots::Instant { .. }) {
            round.push(processes_on_relay(load, dir.path(), time).await?);
        }
        rounds.push(round);
    }
    let median = |figure: &dyn Fn(&Vec<Run>) -> f64| {
        let mut figures: Vec<_> = rounds.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    println!("{}:", load.title);
    let names = ["fairply", "relay, the benchmark's bots", "relay, the same processes"];
    for (server, name) in names.into_iter().enumerate().take(rounds[0].len()) {
        let of_server = |figure: fn(&Run) -> f64| median(&|round| figure(&round[server]));
        let ratio = match server {
            0 => String::new(),
            _ => format!(
                " (fairply takes {:.2} times that)",
                median(&|round| round[0].cpu / round[server].cpu)
            ),
        };
        let detail = match of_server(|run| run.bots_cpu) {
            bots_cpu if bots_cpu.is_finite() => format!("{bots_cpu:.0} µs in the bots"),
            _ => format!(
                "turn-around p50 {:.0} µs, p99 {:.0} µs",
                of_server(|run| run.turn_around[0]),
                of_server(|run| run.turn_around[1])
            ),
        };
        println!(
            "  {name}: {:.0} moves/s, {:.2} µs CPU a move{ratio}, {detail}, {:.0} MiB",
            of_server(|run| run.moves_a_second),
            of_server(|run| run.cpu),
            of_server(|run| run.memory_mib),
        );
    }
    Ok(())
}

async fn on_arbiter(load: Load, dir: &Path, time: Duration) -> Result<Run> {
    let arbiter = Arbiter::start(dir, &[])?;
    let names = names(2);
    let Bots::Instant { spectators } = load.bots else {
        return processes_on_arbiter(load, &arbiter, dir, time).await;
    };
    let tally = Shared::default();
    let _bots = connect_all(
        &arbiter.authority,
        &names,
        [load.sockets, load.slots],
        Duration::ZERO,
        &tally,
    )
    .await?;
    spectators::open(&arbiter.authority, spectators).await?;
    arbiter.tournament("connect4", &names, "150ms")?;
    measure(&arbiter.process, &tally, time).await
}

async fn on_relay(load: Load, time: Duration) -> Result<Run> {
    let (relay, authority) = relay::start(load.sockets, load.slots)?;
    let tally = Shared::default();
    let _bots = connect_all(
        &authority,
        &names(2),
        [load.sockets, load.slots],
        Duration::ZERO,
        &tally,
    )
    .await?;
    measure(&relay, &tally, time).await
}

async fn measure(server: &Process, tally: &Shared, time: Duration) -> Result<Run> {
    sleep(WARM_UP).await;
    tally.borrow_mut().restart();
    let start = Instant::now();
    let cpu_before = server.cpu_seconds();
    sleep(time).await;
    let cpu = server.cpu_seconds() - cpu_before;
    let seconds = start.elapsed().as_secs_f64();
    let tally = tally.take();
    let mut samples = tally.turn_arounds.unwrap_or_default();
    ensure!(
        !samples.is_empty() && tally.errors == 0,
        "{} moves, {} errors",
        tally.moves,
        tally.errors
    );
    samples.sort_unstable();
    Ok(Run {
        moves_a_second: tally.moves as f64 / seconds,
        cpu: cpu * 1e6 / tally.moves as f64,
        bots_cpu: f64::NAN,
        turn_around: [50, 99].map(|rank| samples[samples.len() * rank / 100].as_secs_f64() * 1e6),
        memory_mib: server.memory_kib() / 1024.0,
    })
}

async fn processes_on_arbiter(load: Load, arbiter: &Arbiter, dir: &Path, time: Duration) -> Result<Run> {
    let bots = start_bots(load, dir, &arbiter.authority)?;
    let started = Instant::now();
    while arbiter.metric("fairply_connections")? < load.sockets as f64 {
        ensure!(
            started.elapsed().as_secs() < 60,
            "the bots did not connect; a Python one needs `websockets`"
        );
        sleep(Duration::from_millis(100)).await;
    }
    arbiter.tournament("connect4", &names(2), "5s")?;
    let moves = || arbiter.metric("fairply_moves_total");
    let run = measure_processes(&arbiter.process, &bots, moves, time).await?;
    ensure!(
        arbiter.metric("fairply_bot_errors_total")? == 0.0,
        "the bots made errors"
    );
    Ok(run)
}

async fn processes_on_relay(load: Load, dir: &Path, time: Duration) -> Result<Run> {
    let (relay, authority) = relay::start(load.sockets, load.slots)?;
    let bots = start_bots(load, dir, &authority)?;
    relay::moves(&relay)?;
    measure_processes(&relay, &bots, || relay::moves(&relay), time).await
}

fn start_bots(load: Load, dir: &Path, authority: &str) -> Result<Vec<Process>> {
    let start_bot = |name: &String| {
        let mut command = fairply(dir);
        match load.bots {
            Bots::Python => {
                command = Command::new("python3");
                command.args(["-c", PYTHON_BOT, name]).env("PYTHONPATH", PYTHON_SDK)
            }
            _ => command.args(["bot", "random", "--name", name]),
        };
        Process::start(command.env("FAIRPLY_SERVER", authority).stderr(Stdio::null()))
    };
    names(2).iter().cycle().take(load.sockets).map(start_bot).collect()
}

async fn measure_processes(
    server: &Process,
    bots: &[Process],
    moves: impl Fn() -> Result<f64>,
    time: Duration,
) -> Result<Run> {
    sleep(WARM_UP).await;
    let started = Instant::now();
    let totals = || -> Result<[f64; 4]> {
        let bots_cpu = bots.iter().map(Process::cpu_seconds).sum();
        Ok([
            moves()?,
            server.cpu_seconds(),
            bots_cpu,
            started.elapsed().as_secs_f64(),
        ])
    };
    let before = totals()?;
    sleep(time).await;
    let after = totals()?;
    let [moves, cpu, bots_cpu, seconds] = std::array::from_fn(|index| after[index] - before[index]);
    ensure!(moves > 0.0, "the bots made no moves");
    Ok(Run {
        moves_a_second: moves / seconds,
        cpu: cpu * 1e6 / moves,
        bots_cpu: bots_cpu * 1e6 / moves,
        turn_around: [f64::NAN; 2],
        memory_mib: server.memory_kib() / 1024.0,
    })
}
