//! Many connections: the memory of each idle bot, and fairness under many games.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use tokio::time::sleep;

use crate::{
    arbiter::Arbiter,
    bots::{Shared, WARM_UP, connect_all, names},
};

pub async fn idle(dir: &Path, count: usize) -> Result<()> {
    let arbiter = Arbiter::start(dir, &[])?;
    let tally = Shared::default();
    sleep(WARM_UP).await;
    let before = arbiter.process.memory_kib();
    let start = Instant::now();
    let _bots = connect_all(&arbiter.authority, &names(count), [count, 1], Duration::ZERO, &tally).await?;
    let connecting = start.elapsed().as_secs_f64();
    sleep(WARM_UP).await;
    let each = (arbiter.process.memory_kib() - before) / count as f64;
    let online = arbiter.get("/bots")?.matches(r#""online":true"#).count();
    ensure!(online == count, "only {online} bots are online");
    println!("{count} idle bots: {each:.1} KiB each, connected one after another in {connecting:.1} s");
    Ok(())
}

pub async fn thinking(dir: &Path, time: Duration) -> Result<()> {
    let arbiter = Arbiter::start(dir, &[])?;
    let tally = Shared::default();
    let names = names(2);
    let _bots = connect_all(
        &arbiter.authority,
        &names,
        [100, 100],
        Duration::from_millis(100),
        &tally,
    )
    .await?;
    arbiter.tournament("connect4", &names, "150ms")?;
    sleep(time).await;
    let tally = tally.take();
    println!(
        "5000 games, 100 sockets, 100 of 150 ms: {:.0} moves/s, {} games, {} lost on time, {:.0} MiB",
        tally.moves as f64 / time.as_secs_f64(),
        tally.game_overs / 2,
        tally.timeouts / 2,
        arbiter.process.memory_kib() / 1024.0,
    );
    Ok(())
}
