//! What is measured at each size.

use std::{
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::time::sleep;

use super::dimension::{Dimension, Scene};
use crate::{
    arbiter::{Arbiter, fairply},
    bots::{self, Shared},
};

/// Each with its unit in its name. It is NaN for a request that was refused.
type Figures = Vec<(String, f64)>;

/// With the column that names a game, if it has one.
const VIEWS: [(&str, Option<&str>); 11] = [
    ("games", Some("id")),
    ("results", Some("game_id")),
    ("moves", Some("game_id")),
    ("attempts", Some("id")),
    ("all_games", Some("id")),
    ("all_moves", Some("game_id")),
    ("placings", Some("game_id")),
    ("tournaments", None),
    ("tests", None),
    ("rating_history", None),
    ("submissions", None),
];

const PATHS: [&str; 31] = [
    "/",
    "/tournaments",
    "/tournaments/TOURNAMENT",
    "/ladders/SPEC",
    "/games",
    "/games/GAME",
    "/players",
    "/players?name=bot0",
    "/play",
    "/me",
    "/parts/boards",
    "/parts/frames/GAME",
    "/metrics",
    "/api/v1/health",
    "/api/v1/bots",
    "/api/v1/tournaments",
    "/api/v1/tournaments/TOURNAMENT",
    "/api/v1/tournaments/TOURNAMENT/grades",
    "/api/v1/tournaments/TOURNAMENT/attempts",
    "/api/v1/ladders/SPEC",
    "/api/v1/ladders/SPEC/history",
    "/api/v1/games",
    "/api/v1/games?bot=bot0&opponent=bot1",
    "/api/v1/games?game=SPEC&result=draw",
    "/api/v1/games?game=SPEC&reason=crash",
    "/api/v1/games?bot=bot0&until=2000-01-01",
    "/api/v1/games/GAME",
    "/api/v1/games/END",
    "/api/v1/ratings?game=SPEC",
    "/api/v1/records?bot=bot0",
    "/api/v1/submissions",
];

const COMMANDS: [&str; 8] = [
    "standings TOURNAMENT",
    "standings --list",
    "history",
    "history --game SPEC",
    "ratings SPEC",
    "record bot0",
    "show END",
    "submissions",
];

pub async fn measure(dimension: Dimension, size: usize, dir: &Path, time: Duration) -> Result<Figures> {
    let flags = dimension.flags();
    let flags = Vec::from_iter(flags.iter().map(String::as_str));
    let arbiter = Arbiter::start(dir, &flags)?;
    let mut figures = Figures::new();
    // The arbiter looks for stalls often only while a game is in play.
    let slow = ["slow0", "slow1"].map(str::to_owned);
    let slow_bots = connect(&arbiter, &slow, Duration::from_secs(20)).await?;
    arbiter.tournament("tictactoe", &slow, "100s")?;
    let mut stalled = 0.0;
    let mut note_stalls = |figures: &mut Figures, during: &str| {
        let before = std::mem::replace(&mut stalled, arbiter.metric("fairply_stalled_seconds_total")? * 1e3);
        figures.push((format!("ms stalled {during}"), stalled - before));
        anyhow::Ok(())
    };

    let start = Instant::now();
    let scene = dimension.grow(size, &arbiter, dir).await?;
    figures.push(("ms to grow to that size".into(), milliseconds(start)));
    note_stalls(&mut figures, "meanwhile")?;
    let placeholders = play(&arbiter, &scene, time, &mut figures).await?;
    note_stalls(&mut figures, "in play")?;
    let fill = |text: &str| {
        placeholders
            .iter()
            .fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    };
    for path in PATHS {
        let start = Instant::now();
        let is_served = arbiter.fetch_as_admin(&fill(path))?;
        figures.push((
            format!("ms for {path}"),
            if is_served { milliseconds(start) } else { f64::NAN },
        ));
        sleep(Duration::from_millis(1)).await;
    }
    note_stalls(&mut figures, "by those readers")?;
    figures.push(("MiB of the arbiter".into(), arbiter.process.memory_kib() / 1024.0));
    drop((arbiter, slow_bots));

    let start = Instant::now();
    let arbiter = Arbiter::start(dir, &flags)?;
    figures.push(("ms to start again".into(), milliseconds(start)));
    drop(arbiter);
    commands(dir, &scene, fill, &mut figures)?;
    Ok(figures)
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

async fn connect(arbiter: &Arbiter, names: &[String], thought: Duration) -> Result<Vec<bots::Bot>> {
    bots::connect_all(&arbiter.authority, names, [names.len(), 1], thought, &Shared::default()).await
}

/// The scene's bots play at full speed, and then think slowly while two others play. Gives what the words in capitals
/// stand for in paths and commands.
async fn play(
    arbiter: &Arbiter,
    scene: &Scene,
    time: Duration,
    figures: &mut Figures,
) -> Result<[(&'static str, String); 4]> {
    let cost_of_a_move = async |names: &[String], slots| {
        let tally = Shared::default();
        let bots = bots::connect_all(&arbiter.authority, names, [names.len(), slots], Duration::ZERO, &tally).await?;
        let before = (arbiter.process.cpu_seconds(), tally.borrow().moves);
        sleep(time).await;
        let cost = (arbiter.process.cpu_seconds() - before.0) * 1e6 / (tally.borrow().moves - before.1) as f64;
        bots::leave(bots, &tally).await;
        anyhow::Ok(cost)
    };
    figures.push((
        "µs CPU for a move of its own".into(),
        cost_of_a_move(&scene.bots, 2).await?,
    ));
    let last: Value = serde_json::from_str(&arbiter.get("/games?limit=1&seats=any")?)?;
    let of_last_game = |field: &str| {
        last["games"][0][field]
            .as_str()
            .map(str::to_owned)
            .context("no game was played")
    };
    let id = of_last_game("id")?;

    let _thinking = connect(arbiter, &scene.bots, Duration::from_secs(20)).await?;
    let others = ["other0", "other1"].map(str::to_owned);
    arbiter.tournament("tictactoe", &others, "100s")?;
    figures.push((
        "µs CPU for a move of another match".into(),
        cost_of_a_move(&others, 16).await?,
    ));
    Ok([
        ("TOURNAMENT", of_last_game("tournament_id")?),
        ("SPEC", scene.game.clone()),
        ("END", id[28..].to_owned()),
        ("GAME", id),
    ])
}

fn commands(dir: &Path, scene: &Scene, fill: impl Fn(&str) -> String, figures: &mut Figures) -> Result<()> {
    let mut time = |name: String, args: Vec<String>| {
        let start = Instant::now();
        let output = fairply(dir).args(args).stdout(Stdio::null()).output()?;
        figures.push((format!("ms for {name}"), milliseconds(start)));
        ensure!(
            output.status.success(),
            "{name}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    };
    for command in COMMANDS {
        time(command.into(), command.split(' ').map(&fill).collect())?;
    }
    let bot = if scene.game == "sokoban" { "quick" } else { "random" };
    let bots = scene.bots.iter().map(|name| format!("--bot={name}={bot}"));
    let dry_run = ["run", "--dry-run", "--game", &scene.game].map(str::to_owned);
    time(
        "run --dry-run".into(),
        dry_run.into_iter().chain(bots).chain(scene.run_flags.clone()).collect(),
    )?;
    for (view, game_id) in VIEWS {
        let of_one_game = game_id.map(|id| format!("SELECT * FROM {view} WHERE {id} = 'GAME'"));
        let queries = [
            format!("SELECT * FROM {view} LIMIT 1000"),
            format!("SELECT count(*) FROM {view}"),
        ];
        for query in queries.into_iter().chain(of_one_game) {
            time(query.clone(), vec!["sql".into(), "--csv".into(), fill(&query)])?;
        }
    }
    Ok(())
}
