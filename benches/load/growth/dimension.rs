//! The things that can grow, and how each is brought to a size.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    arbiter::{Arbiter, fairply},
    bots::{self, Shared, names},
    spectators,
};

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Dimension {
    /// Stored games, of a ladder and then a round robin of the same bots
    History,
    /// Plies of a referee's game, which needs `python3`
    Plies,
    /// Legal moves of Nim
    Options,
    /// Lines of a book
    Book,
    /// Levels of a contest
    Levels,
    /// Entrants of a round robin
    RoundRobin,
    /// Entrants of a Swiss
    Swiss,
    /// Players of a ladder, of whom 100 are connected
    Ladder,
    /// Gauntlets of one bot that is playing, each against nine that are absent
    Waiting,
    /// Tournaments in play, each with bots of its own, beside a ladder
    Running,
    /// Tournaments in play that all need the same two bots
    Queued,
    /// Finished tournaments
    Finished,
    /// Open live feeds
    Spectators,
    /// Uploads that wait for a worker
    Submissions,
}

/// What a dimension has put on the arbiter.
#[derive(Debug, Default)]
pub struct Scene {
    /// The bots that play in it.
    pub bots: Vec<String>,
    pub game: String,
    /// More flags with which `run` would play the same.
    pub run_flags: Vec<String>,
}

impl Dimension {
    pub fn usual_size(self) -> usize {
        match self {
            Self::History => 50_000,
            Self::Book => 20_000,
            Self::Plies | Self::Options | Self::Levels | Self::Ladder => 1000,
            Self::Finished => 300,
            Self::RoundRobin | Self::Swiss | Self::Waiting | Self::Running | Self::Queued | Self::Submissions => 100,
            Self::Spectators => 25,
        }
    }

    /// The flags of `serve`.
    pub fn flags(self) -> Vec<String> {
        let flags: &[&str] = match self {
            Self::History | Self::Ladder | Self::Running => &["--ladder", "connect4", "--clock", "100s"],
            Self::Plies => &["--referee", &referee()],
            Self::Submissions => &["--ladder", "connect4", "--submissions", "--cores", "0", "--open"],
            _ => &[],
        };
        flags.iter().map(ToString::to_string).collect()
    }

    pub async fn grow(self, size: usize, arbiter: &Arbiter, dir: &Path) -> Result<Scene> {
        let mut scene = Scene {
            bots: names(2),
            game: "connect4".into(),
            run_flags: Vec::new(),
        };
        let mut request = json!({"pairs": 1_000_000, "clock": "100s", "count_repeats": true});
        match self {
            Self::History => {
                scene.bots = names(20);
                play(arbiter, &scene.bots, 16, size / 25).await?;
                request["count_repeats"] = false.into();
                request["opening_plies"] = 8.into();
            }
            Self::Plies => {
                scene.game = format!("count:plies={size}");
                scene.run_flags = vec!["--referee".into(), referee()];
            }
            Self::Options => scene.game = format!("nim:heaps={}", vec!["50"; size / 50].join("-")),
            Self::Book => {
                let book = Vec::from_iter((0..).filter_map(opening).take(size));
                scene.run_flags = file_flag(dir, "--openings", &book.join("\n"))?;
                request["openings"] = book.into();
            }
            Self::Levels => {
                let levels = String::from_iter((0..size).map(level));
                scene.game = "sokoban".into();
                scene.run_flags = file_flag(dir, "--levels", &levels)?;
                request = json!({"levels": levels, "clock": "100s"});
            }
            Self::RoundRobin => scene.bots = names(size),
            Self::Swiss => {
                scene.bots = names(size);
                scene.run_flags = vec!["--format".into(), "swiss".into()];
                request = json!({"format": "swiss", "rounds": 90, "pairs": 1, "clock": "100s"});
            }
            Self::Ladder => {
                for group in names(size).chunks(100).rev() {
                    play(arbiter, group, 1, 400).await?;
                    scene.bots = group.to_vec();
                }
                return Ok(scene);
            }
            Self::Waiting => {
                for number in 0..size {
                    let absent = (1..10).map(|bot| format!("absent{number}-{bot}"));
                    let mut gauntlet = small_match(&Vec::from_iter(names(1).into_iter().chain(absent)), 100);
                    gauntlet["format"] = "gauntlet".into();
                    arbiter.create(gauntlet)?;
                }
            }
            Self::Running => {
                scene.bots = names(2 * size);
                for pair in scene.bots.chunks(2) {
                    arbiter.create(small_match(pair, 1_000_000))?;
                }
                return Ok(scene);
            }
            Self::Queued => {
                for _ in 0..size {
                    arbiter.create(small_match(&scene.bots, 1_000_000))?;
                }
            }
            Self::Finished => {
                for _ in 0..size {
                    arbiter.create(small_match(&scene.bots, 5))?;
                }
                play(arbiter, &scene.bots, 16, 10 * size).await?;
            }
            Self::Spectators => spectators::open(&arbiter.authority, size).await?,
            Self::Submissions => upload(arbiter, dir, size)?,
        }
        request["game"] = scene.game.clone().into();
        request["bots"] = scene.bots.clone().into();
        arbiter.create(request)?;
        if let Self::History = self {
            play(arbiter, &scene.bots, 16, size - size / 25).await?;
        }
        Ok(scene)
    }
}

/// It has few openings to count, so that it is quick to create.
fn small_match(bots: &[String], pairs: u64) -> Value {
    json!({"game": "connect4", "bots": bots, "pairs": pairs, "opening_plies": 1, "count_repeats": true, "clock": "100s"})
}

fn referee() -> String {
    shell_words::join([
        "python3",
        concat!(env!("CARGO_MANIFEST_DIR"), "/benches/load/growth/referee.py"),
    ])
}

fn file_flag(dir: &Path, flag: &str, text: &str) -> Result<Vec<String>> {
    fs::write(dir.join("input.txt"), text)?;
    Ok(vec![flag.to_owned(), "input.txt".to_owned()])
}

/// The eight moves of Connect Four that `number` spells, unless they could end the game or overfill a column.
fn opening(number: usize) -> Option<String> {
    let columns = Vec::from_iter((0..8).map(|ply| number / 7_usize.pow(ply) % 7 + 1));
    let spec: fairply_games::Spec = "connect4".parse().ok()?;
    let mut game = spec.start()?;
    let moves = Vec::from_iter(columns.iter().map(ToString::to_string));
    moves
        .iter()
        .all(|text| game.try_play(text).is_ok() && game.ending().is_none())
        .then(|| moves.join(" "))
}

fn level(number: usize) -> String {
    format!("#####\n#@$.#\n#####\nTitle: level {number}\n\n")
}

/// Connects the bots until they have finished `games`, and lets them leave between two pairs.
async fn play(arbiter: &Arbiter, names: &[String], slots: usize, games: usize) -> Result<()> {
    let tally = Shared::default();
    let bots = bots::connect_all(&arbiter.authority, names, [names.len(), slots], Duration::ZERO, &tally).await?;
    let deadline = Instant::now() + Duration::from_secs(600);
    while tally.borrow().game_overs < 2 * games as u64 {
        ensure!(Instant::now() < deadline, "the games were not played in ten minutes");
        sleep(Duration::from_millis(10)).await;
    }
    bots::leave(bots, &tally).await;
    Ok(())
}

fn upload(arbiter: &Arbiter, dir: &Path, count: usize) -> Result<()> {
    fs::write(
        dir.join("class.txt"),
        String::from_iter((0..count).map(|number| format!("student{number}\n"))),
    )?;
    let added = fairply(dir)
        .args(["token", "add", "--from", "class.txt", "--json"])
        .output()?;
    for student in serde_json::Deserializer::from_slice(&added.stdout).into_iter::<Value>() {
        arbiter.upload(student?["token"].as_str().context("no token")?, "print('hello')")?;
    }
    Ok(())
}
