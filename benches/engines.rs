//! `fairply run` beside fastchess, with the same engine, book and PGN output. It needs Linux.
//!
//! `cargo bench --bench engines -- --fastchess PATH --engine /usr/games/stockfish --book BOOK.epd`

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Debug, Parser)]
struct Options {
    /// A build of fastchess
    #[arg(long)]
    fastchess: PathBuf,
    /// A UCI engine that has the option Hash, and is deterministic at a fixed depth
    #[arg(long)]
    engine: PathBuf,
    /// A plain EPD file, in which no position comes twice
    #[arg(long)]
    book: PathBuf,
    /// The pairs of each run
    #[arg(long, default_value_t = 150)]
    pairs: u32,
    /// How many times the two take turns at depth 1
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Debug, Clone, Copy)]
enum Runner {
    Fastchess,
    Fairply,
}

const RUNNERS: [Runner; 2] = [Runner::Fastchess, Runner::Fairply];

/// What both runners are asked to play.
#[derive(Debug, Clone, Copy)]
struct Match<'a> {
    /// The keys of the engines `a` and `b`.
    keys: [&'a str; 2],
    concurrency: u32,
    adjudicates: bool,
}

/// What one run did.
struct Run {
    seconds: f64,
    /// Of the runner alone, without its engines.
    cpu_seconds: f64,
    /// By the start position and White.
    games: BTreeMap<(String, String), Game>,
}

#[derive(Debug, PartialEq, Eq)]
struct Game {
    result: String,
    moves: Vec<String>,
    is_lost_on_time: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    for concurrency in [1, 2] {
        compare_speed(&options, concurrency)?;
    }
    for adjudicates in [false, true] {
        compare_games(&options, adjudicates)?;
    }
    for runner in RUNNERS {
        let quick = Match {
            keys: ["tc=0.2+0.002 timemargin=0"; 2],
            concurrency: 2,
            adjudicates: false,
        };
        let games = play(&options, runner, quick)?.games;
        let lost = games.values().filter(|game| game.is_lost_on_time).count();
        println!(
            "{runner:?} at 0.2+0.002 with no margin: {lost} of {} games lost on time",
            games.len()
        );
    }
    Ok(())
}

fn compare_speed(options: &Options, concurrency: u32) -> Result<()> {
    let shallow = Match {
        keys: ["depth=1"; 2],
        concurrency,
        adjudicates: false,
    };
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..options.rounds {
        for (runner, runs) in RUNNERS.into_iter().zip(&mut runs) {
            runs.push(play(options, runner, shallow)?);
        }
    }
    for (runner, runs) in RUNNERS.into_iter().zip(runs) {
        let median = |figure: fn(&Run) -> f64| {
            let mut figures: Vec<_> = runs.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        println!(
            "{runner:?} at concurrency {concurrency}: {:.1} games/s, {:.1} µs of its own CPU a move",
            median(|run| run.games.len() as f64 / run.seconds),
            median(|run| 1e6 * run.cpu_seconds / run.games.values().map(|game| game.moves.len()).sum::<usize>() as f64)
        );
    }
    Ok(())
}

fn compare_games(options: &Options, adjudicates: bool) -> Result<()> {
    let unequal = Match {
        keys: ["depth=3", "depth=2"],
        concurrency: 2,
        adjudicates,
    };
    let theirs = play(options, Runner::Fastchess, unequal)?.games;
    let ours = play(options, Runner::Fairply, unequal)?.games;
    let same = theirs.iter().filter(|(key, game)| ours.get(key) == Some(game)).count();
    println!(
        "Depth 3 against 2, {} adjudication: {same} of {} games are the same; pentanomials {:?} and {:?}",
        if adjudicates { "with" } else { "without" },
        theirs.len(),
        pentanomial(&theirs),
        pentanomial(&ours)
    );
    ensure!(theirs == ours, "the two runners played different games");
    Ok(())
}

fn pentanomial(games: &BTreeMap<(String, String), Game>) -> [u32; 5] {
    let mut half_points_of_a = BTreeMap::<&str, usize>::new();
    for ((start, white), game) in games {
        *half_points_of_a.entry(start).or_default() += match (game.result.as_str(), white.as_str()) {
            ("1/2-1/2", _) => 1,
            ("1-0", "a") | ("0-1", "b") => 2,
            _ => 0,
        };
    }
    let mut counts = [0; 5];
    for half_points in half_points_of_a.into_values() {
        counts[half_points] += 1;
    }
    counts
}

fn command(options: &Options, runner: Runner, played: Match<'_>) -> Result<Command> {
    let book = std::path::absolute(&options.book)?.display().to_string();
    let (program, dashes, flags, book) = match runner {
        Runner::Fastchess => (
            std::path::absolute(&options.fastchess)?,
            "-",
            format!(
                "-rounds {} -repeat -pgnout file=games.pgn -openings format=epd",
                options.pairs
            ),
            format!("file={book}"),
        ),
        Runner::Fairply => (
            env!("CARGO_BIN_EXE_fairply").into(),
            "--",
            format!("run --game chess --pairs {} --pgn games.pgn --openings", options.pairs),
            book,
        ),
    };
    let mut command = Command::new(program);
    command.args(flags.split(' ')).arg(book);
    command.args([format!("{dashes}concurrency"), played.concurrency.to_string()]);
    for (name, keys) in ["a", "b"].into_iter().zip(played.keys) {
        let cmd = format!("cmd={}", std::path::absolute(&options.engine)?.display());
        command.args([format!("{dashes}engine"), cmd, format!("name={name}")]);
        command.arg("option.Hash=1").args(keys.split(' '));
    }
    if played.adjudicates {
        let rules = format!("{dashes}draw movenumber=20 movecount=3 score=40 {dashes}resign movecount=3 score=400");
        command.args(rules.split(' '));
    }
    Ok(command)
}

fn play(options: &Options, runner: Runner, played: Match<'_>) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let mut command = command(options, runner, played)?;
    command.current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {runner:?}"))?;
    let cpu_seconds = own_cpu_at_exit(child.id())?;
    let seconds = began.elapsed().as_secs_f64();
    ensure!(child.wait()?.success(), "this failed: {command:?}");
    Ok(Run {
        seconds,
        cpu_seconds,
        games: read_games(&folder.path().join("games.pgn"))?,
    })
}

/// Waits until `process` has ended, and reads its user and system time before it is reaped.
fn own_cpu_at_exit(process: u32) -> Result<f64> {
    loop {
        let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
        let fields: Vec<_> = stat.rsplit(") ").next().unwrap_or_default().split(' ').collect();
        if fields[0] == "Z" {
            return Ok((fields[11].parse::<f64>()? + fields[12].parse::<f64>()?) / 100.0);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn read_games(path: &Path) -> Result<BTreeMap<(String, String), Game>> {
    let mut games = BTreeMap::new();
    for text in fs::read_to_string(path)?.split("[Event ").skip(1) {
        let (tags, moves) = text.split_once("\n\n").context("a game has no moves")?;
        let tag = |name: &str| {
            let value = tags.lines().find_map(|line| line.strip_prefix(&format!("[{name} \"")));
            value.unwrap_or_default().trim_end_matches("\"]").to_owned()
        };
        let words = moves.split(['{', '}']).step_by(2).flat_map(str::split_whitespace);
        let game = Game {
            result: tag("Result"),
            moves: words
                .filter(|word| word.starts_with(char::is_alphabetic))
                .map(str::to_owned)
                .collect(),
            is_lost_on_time: tag("Termination") == "time forfeit",
        };
        // The square to capture on in passing is written by different rules, so the position is known by what precedes it.
        let start = Vec::from_iter(tag("FEN").split(' ').take(3)).join(" ");
        games.insert((start, tag("White")), game);
    }
    Ok(games)
}
