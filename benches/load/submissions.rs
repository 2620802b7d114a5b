//! Submissions: what the sandbox adds to a launch, and a ladder of 200 of them. It needs bubblewrap and Python.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::{
    arbiter::{Arbiter, fairply},
    process::memory_kib,
};

const LAUNCHES: u32 = 300;
const STUDENTS: usize = 200;
const LATE_UPLOADS: usize = 10;
const PLAY: Duration = Duration::from_secs(60);

pub fn all(dir: &Path) -> Result<()> {
    launches(dir)?;
    ladder(dir)
}

/// The rows that a command prints as JSON.
fn rows(dir: &Path, args: &[&str]) -> Result<Vec<Value>> {
    let output = fairply(dir).args(args).arg("--json").output()?;
    ensure!(output.status.success(), "{args:?}: {output:?}");
    let rows = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    Ok(rows.collect::<Result<_, _>>()?)
}

/// A sandboxed bot is launched for each pair, and any other only once. So what a sandboxed pair takes longer is one
/// launch, with the sandbox's start and end.
fn launches(dir: &Path) -> Result<()> {
    let script = concat!(include_str!("../../tests/programs/bot.sh"), "hello; play");
    fs::write(dir.join("bot.sh"), script)?;
    let pair_ms = |flags: &[&str]| -> Result<f64> {
        let run = [
            "run",
            "--game",
            "nim:heaps=1-1",
            "--bot",
            "sh bot.sh",
            "--bot",
            "random",
        ];
        let pairs = ["--pairs", &LAUNCHES.to_string(), "--concurrency", "1", "--clock", "1m"];
        let start = Instant::now();
        rows(dir, &[&run[..], &pairs, &["--opening-plies", "0"], flags].concat())?;
        Ok(start.elapsed().as_secs_f64() * 1000.0 / f64::from(LAUNCHES))
    };
    let (plain, sandboxed) = (pair_ms(&[])?, pair_ms(&["--sandbox"])?);

    let start = Instant::now();
    for _ in 0..LAUNCHES {
        let mut shell = Command::new("sh");
        shell.arg(dir.join("bot.sh")).stdin(Stdio::null()).output()?;
    }
    let bare = start.elapsed().as_secs_f64() * 1000.0 / f64::from(LAUNCHES);
    println!(
        "the sandbox adds {:.1} ms to a launch: a pair takes {sandboxed:.1} ms with it and {plain:.1} ms without, and a \
         bare launch {bare:.1} ms",
        sandboxed - plain - bare
    );
    Ok(())
}

fn ladder(dir: &Path) -> Result<()> {
    let names = String::from_iter((0..STUDENTS).map(|number| format!("student{number}\n")));
    fs::write(dir.join("class.txt"), names)?;
    let tokens = rows(dir, &["token", "add", "--from", "class.txt"])?;
    let made = fairply(dir).args(["new", "starter", "--lang", "python"]).output()?;
    ensure!(made.status.success(), "{made:?}");
    let flags = ["--ladder", "isolation", "--house", "random", "--submissions-only"];
    let arbiter = Arbiter::start(dir, &[&flags[..], &["--cores", "2"]].concat())?;
    let submit = |student: &Value| {
        let token = student["token"].as_str().unwrap_or_default();
        rows(
            dir,
            &["submit", "starter", "--server", &arbiter.authority, "--token", token],
        )
    };

    let start = Instant::now();
    tokens.iter().try_for_each(|student| submit(student).map(drop))?;
    println!(
        "{STUDENTS} submissions, one after another, are ready in {:.0?}",
        start.elapsed()
    );
    for student in &tokens[..LATE_UPLOADS] {
        let mut most = 0.0_f64;
        let until = Instant::now() + PLAY / LATE_UPLOADS as u32;
        while Instant::now() < until {
            most = most.max(tree_memory_kib(arbiter.process.id()));
            sleep(Duration::from_millis(100));
        }
        println!(
            "  {:.0} pairs; the arbiter has {:.0} MiB, and had at most {:.0} with its sandboxes",
            arbiter.metric("fairply_pairs_total")?,
            arbiter.process.memory_kib() / 1024.0,
            most / 1024.0
        );
        submit(student)?;
    }
    sleep(Duration::from_secs(10));

    let figures = "WITH waits AS (
            SELECT version, 86400 * (julianday((SELECT min(started_at) FROM games WHERE s.bot IN (bot0, bot1)))
                - julianday(finished_at)) AS seconds FROM submissions s)
        SELECT (SELECT count(*) FROM games) AS games, (SELECT count(*) FROM games WHERE reason != 'normal') AS forfeits,
            count(*) - count(seconds) AS never_played, round(max(seconds), 2) AS longest_wait_s,
            round(max(seconds) FILTER (WHERE version = 2), 2) AS longest_wait_of_a_late_upload_s
        FROM waits";
    println!("{}", rows(dir, &["sql", figures])?[0]);
    Ok(())
}

/// What the process `id` and all below it hold in memory. Pages that they share count for each.
fn tree_memory_kib(id: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let lists = Vec::from_iter(lists).join(" ");
    let children = lists.split_whitespace().filter_map(|child| child.parse().ok());
    // A process that has just ended has no figure.
    memory_kib(id, "VmRSS:").max(0.0) + children.map(tree_memory_kib).sum::<f64>()
}
