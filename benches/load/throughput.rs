//! The short scenarios: speed, memory for each idle bot, and fairness under many games.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy, sink},
    net::TcpStream,
    time::sleep,
};

use crate::{
    arbiter::Arbiter,
    bots::{self, Bot, Shared},
};

pub const WARM_UP: Duration = Duration::from_secs(1);

pub fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("bot{index}")).collect()
}

/// Connects `sockets` sockets, shared out among `names`.
pub async fn connect(
    arbiter: &Arbiter,
    names: &[String],
    [sockets, slots]: [usize; 2],
    thought: Duration,
    tally: &Shared,
) -> Result<Vec<Bot>> {
    let mut connected = Vec::new();
    for name in names.iter().cycle().take(sockets) {
        connected.push(bots::connect(&arbiter.authority, name, slots, thought, tally).await?);
    }
    Ok(connected)
}

/// Opens the live feed `count` times, and reads every other one.
async fn spectate(arbiter: &Arbiter, count: usize) -> Result<()> {
    for index in 0..count {
        let mut feed = TcpStream::connect(&arbiter.authority).await?;
        feed.write_all(b"GET /api/v1/events HTTP/1.1\r\nhost: localhost\r\n\r\n")
            .await?;
        let mut status = [0; 12];
        feed.read_exact(&mut status).await?;
        ensure!(&status == b"HTTP/1.1 200", "a spectator was refused");
        tokio::task::spawn_local(async move {
            if index % 2 == 0 {
                copy(&mut feed, &mut sink()).await
            } else {
                std::future::pending().await
            }
        });
    }
    Ok(())
}

/// Two players whose sockets answer at once. `shape` is the sockets and the slots of each.
pub async fn instant(title: &str, dir: &Path, shape: [usize; 2], spectators: usize, time: Duration) -> Result<()> {
    let arbiter = Arbiter::start(dir, &[])?;
    let tally = Shared::default();
    let names = names(2);
    let _bots = connect(&arbiter, &names, shape, Duration::ZERO, &tally).await?;
    spectate(&arbiter, spectators).await?;
    arbiter.tournament("connect4", &names, "150ms")?;
    sleep(WARM_UP).await;
    tally.borrow_mut().restart();
    let start = Instant::now();
    let cpu_before = arbiter.cpu();
    sleep(time).await;
    let seconds = start.elapsed().as_secs_f64();
    let cpu_after = arbiter.cpu();
    let tally = tally.take();

    let mut samples = tally.turn_arounds.unwrap_or_default();
    ensure!(
        !samples.is_empty() && tally.errors == 0,
        "{} moves, {} errors",
        tally.moves,
        tally.errors
    );
    samples.sort_unstable();
    let percentile = |rank: usize| samples[samples.len() * rank / 100].as_secs_f64() * 1e6;
    let cpu = cpu_before
        .zip(cpu_after)
        .map_or(f64::NAN, |(before, after)| (after - before).as_secs_f64());
    println!(
        "{title}: {:.0} moves/s, {:.0} games/s, {:.1} µs CPU a move, turn-around p50 {:.0} µs, p99 {:.0} µs, {:.0} MiB",
        tally.moves as f64 / seconds,
        tally.game_overs as f64 / 2.0 / seconds,
        cpu * 1e6 / tally.moves as f64,
        percentile(50),
        percentile(99),
        arbiter.memory_kib() / 1024.0,
    );
    Ok(())
}

pub async fn idle(dir: &Path, count: usize) -> Result<()> {
    let arbiter = Arbiter::start(dir, &[])?;
    let tally = Shared::default();
    sleep(WARM_UP).await;
    let before = arbiter.memory_kib();
    let start = Instant::now();
    let _bots = connect(&arbiter, &names(count), [count, 1], Duration::ZERO, &tally).await?;
    let connecting = start.elapsed().as_secs_f64();
    sleep(WARM_UP).await;
    let each = (arbiter.memory_kib() - before) / count as f64;
    let online = arbiter.get("/bots")?.matches(r#""online":true"#).count();
    ensure!(online == count, "only {online} bots are online");
    println!("{count} idle bots: {each:.1} KiB each, connected one after another in {connecting:.1} s");
    Ok(())
}

pub async fn thinking(dir: &Path, time: Duration) -> Result<()> {
    let arbiter = Arbiter::start(dir, &[])?;
    let tally = Shared::default();
    let names = names(2);
    let _bots = connect(&arbiter, &names, [100, 100], Duration::from_millis(100), &tally).await?;
    arbiter.tournament("connect4", &names, "150ms")?;
    sleep(time).await;
    let tally = tally.take();
    println!(
        "5000 games, 100 sockets, 100 of 150 ms: {:.0} moves/s, {} games, {} lost on time, {:.0} MiB",
        tally.moves as f64 / time.as_secs_f64(),
        tally.game_overs / 2,
        tally.timeouts / 2,
        arbiter.memory_kib() / 1024.0,
    );
    Ok(())
}
