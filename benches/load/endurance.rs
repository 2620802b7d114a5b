//! The long scenarios: whether anything grows with time, or with the games stored.

use std::{
    io::Read,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use fairply_games::Rng;
use serde_json::Value;
use tokio::time::sleep;

use crate::{
    arbiter::{Arbiter, fairply},
    bots::{self, Bot, Shared, connect_all, names},
    process::memory_kib,
};

const SLOTS: usize = 32;
const LADDER: [&str; 4] = ["--ladder", "connect4", "--clock", "5s"];

/// Bots in a round robin and on a ladder, one of them dropping and returning ten times a second.
struct Crowd {
    arbiter: Arbiter,
    names: Vec<String>,
    bots: Vec<Bot>,
    tally: Shared,
    rng: Rng,
}

impl Crowd {
    async fn gather(dir: &Path, count: usize) -> Result<Self> {
        let arbiter = Arbiter::start(dir, &LADDER)?;
        let tally = Shared::default();
        let names = names(count);
        let bots = connect_all(&arbiter.authority, &names, [count, SLOTS], Duration::ZERO, &tally).await?;
        // The ladder plays first, since a bot that owes tournament games starts no ladder pair.
        if round_robin(&arbiter)?.is_none() {
            sleep(Duration::from_secs(10)).await;
            arbiter.tournament("connect4", &names, "5s")?;
        }
        Ok(Self {
            arbiter,
            names,
            bots,
            tally,
            rng: Rng::new(1),
        })
    }

    async fn churn(&mut self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < time {
            sleep(Duration::from_millis(90)).await;
            let index = self.rng.below(self.names.len());
            drop(self.bots.remove(index));
            // Time for the arbiter to see the socket close, so that the new one adopts its games.
            sleep(Duration::from_millis(10)).await;
            let bot = bots::connect(
                &self.arbiter.authority,
                &self.names[index],
                SLOTS,
                Duration::ZERO,
                &self.tally,
            );
            self.bots.insert(index, bot.await?);
        }
        Ok(())
    }

    fn games(&self) -> u64 {
        self.tally.borrow().game_overs / 2
    }
}

fn round_robin(arbiter: &Arbiter) -> Result<Option<String>> {
    let latest: Value = serde_json::from_str(&arbiter.get("/tournaments?limit=1")?)?;
    let latest = Some(&latest["tournaments"][0]).filter(|latest| latest["format"] == "round-robin");
    Ok(latest.and_then(|latest| latest["id"].as_str()).map(str::to_owned))
}

fn mebibytes(file: &Path) -> f64 {
    file.metadata()
        .map_or(0.0, |file| file.len() as f64 / f64::from(1 << 20))
}

pub async fn soak(dir: &Path, bots: usize, time: Duration) -> Result<()> {
    let mut crowd = Crowd::gather(dir, bots).await?;
    let start = Instant::now();
    for _ in 0..10 {
        crowd.churn(time / 10).await?;
        println!(
            "soak at {:.0} s: {} games, {:.0} MiB of memory, {:.0} MiB of WAL",
            start.elapsed().as_secs_f64(),
            crowd.games(),
            crowd.arbiter.process.memory_kib() / 1024.0,
            mebibytes(&dir.join("load.db-wal")),
        );
    }
    Ok(())
}

fn stored_games(dir: &Path) -> Result<u64> {
    let output = fairply(dir)
        .args(["sql", "--json", "SELECT max(seq) AS games FROM game"])
        .output()?;
    Ok(serde_json::from_slice::<Value>(&output.stdout)
        .ok()
        .and_then(|row| row["games"].as_u64())
        .unwrap_or(0))
}

pub async fn history(dir: &Path, bots: usize, wanted: u64) -> Result<()> {
    let missing = wanted.saturating_sub(stored_games(dir)?);
    if missing > 0 {
        let mut crowd = Crowd::gather(dir, bots).await?;
        while crowd.games() < missing {
            let before = crowd.games();
            crowd.churn(Duration::from_secs(2)).await?;
            ensure!(crowd.games() > before, "no game is being played");
        }
    }
    let games = stored_games(dir)?;
    println!("{games} stored games, {:.0} MiB", mebibytes(&dir.join("load.db")));

    // The arbiter before this one was killed, so the time includes recovery.
    let start = Instant::now();
    let arbiter = Arbiter::start(dir, &LADDER)?;
    println!("  start-up: {:.0} ms", start.elapsed().as_secs_f64() * 1e3);

    let tournament = round_robin(&arbiter)?.context("this database has no round robin")?;
    let middle: Value = serde_json::from_str(&arbiter.get(&format!("/games?limit=1&cursor={}", games / 2))?)?;
    let time = middle["games"][0]["finished_at"]
        .as_str()
        .context("no game in the middle")?;
    let filters = [
        format!("tournament={tournament}"),
        "bot=bot7".into(),
        "opponent=bot7".into(),
        "game=connect4".into(),
        "result=1-0".into(),
        "result=1/2-1/2".into(),
        "reason=normal".into(),
        "reason=illegal_move".into(),
        format!("since={time}"),
        format!("until={time}"),
        format!("cursor={}", games / 2),
    ];
    let pages = filters.iter().map(|filter| format!("/games?{filter}"));
    for path in pages.chain([format!("/tournaments/{tournament}"), "/ladders/connect4".into()]) {
        let start = Instant::now();
        arbiter.get(&path)?;
        println!("  {path}: {:.1} ms", start.elapsed().as_secs_f64() * 1e3);
    }
    export(dir)
}

/// Watches the peak memory of `history --csv` as its output is read.
fn export(dir: &Path) -> Result<()> {
    let start = Instant::now();
    let mut process = fairply(dir)
        .args(["history", "--csv", "--limit", "0"])
        .stdout(Stdio::piped())
        .spawn()?;
    let mut output = process.stdout.take().context("no stdout")?;
    let mut bytes = 0;
    let mut peaks = Vec::new();
    while let read @ 1.. = std::io::copy(&mut output.by_ref().take(4 << 20), &mut std::io::sink())? {
        bytes += read;
        peaks.extend(Some(memory_kib(process.id(), "VmHWM:") / 1024.0).filter(|peak| peak.is_finite()));
    }
    ensure!(process.wait()?.success(), "the export failed");
    let [first, last] = [peaks.first(), peaks.last()].map(|peak| peak.copied().unwrap_or(f64::NAN));
    println!(
        "  CSV export: {} MiB in {:.0} s; peak memory {first:.0} MiB after the first 4 MiB, {last:.0} MiB at the end",
        bytes >> 20,
        start.elapsed().as_secs_f64(),
    );
    Ok(())
}
