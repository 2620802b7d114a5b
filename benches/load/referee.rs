//! Steps a second through one process of a Python referee. It needs `python3`.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::time::sleep;

use crate::{
    arbiter::Arbiter,
    bots::{Shared, WARM_UP, connect_all, names},
};

/// Each game, with its referee's file and its seats.
const GAMES: [(&str, &str, usize); 3] = [
    ("kuhn", "examples/referees/kuhn.py", 2),
    ("pynim:heaps=9-9-9-9", "bot-sdk/python/tests/nim_referee.py", 2),
    ("snakes", "examples/referees/snakes.py", 4),
];

pub async fn all(dir: &Path, time: Duration) -> Result<()> {
    for (index, (game, file, seats)) in GAMES.into_iter().enumerate() {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        let command = shell_words::join(["python3", &file.to_string_lossy()]);
        let db = format!("referee-{index}.db");
        let arbiter = Arbiter::start(
            dir,
            &["--db", &db, "--referee", &command, "--limit", "referee_processes=1"],
        )?;
        let tally = Shared::default();
        let names = names(seats);
        let _bots = connect_all(&arbiter.authority, &names, [seats, 64], Duration::ZERO, &tally).await?;
        arbiter.create(json!({"game": game, "bots": names, "pairs": 1_000_000, "clock": "10s", "opening_plies": 0}))?;
        sleep(WARM_UP).await;
        tally.take();
        let start = Instant::now();
        let answers_before = arbiter.metric("fairply_referee_answers_total")?;
        sleep(time).await;
        let answers = arbiter.metric("fairply_referee_answers_total")? - answers_before;
        let seconds = start.elapsed().as_secs_f64();
        let tally = tally.take();
        ensure!(
            tally.moves > 0 && tally.errors == 0,
            "{} moves, {} errors",
            tally.moves,
            tally.errors
        );
        // Each game has one answer to its `start`, which is no step.
        let games = tally.game_overs as f64 / seats as f64;
        println!(
            "{game}, 64 games, one referee: {:.0} steps/s, {:.0} moves/s, {:.0} games/s",
            (answers - games) / seconds,
            tally.moves as f64 / seconds,
            games / seconds,
        );
    }
    Ok(())
}
