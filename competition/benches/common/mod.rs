//! What the benchmarks share: running each case in a process of its own, and making tournaments to measure.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use fairply_competition::{Competition, Entrant, Format, GameSet, NewTournament, RecordedGame, Request};
use fairply_games::Rng;
use fairply_match::SeatResult;
use serde_json::json;

/// A name, and what gives the rest of its line.
pub type Case = (String, Box<dyn Fn() -> String>);

/// Prints a line for each case whose name holds the command's argument, if it has one. The line ends with the case's
/// peak memory, where the system tells it.
pub fn run(cases: Vec<Case>) {
    let wanted = std::env::args().skip(1).find(|argument| argument != "--bench");
    let wanted = wanted.unwrap_or_default();
    for (name, measure) in cases {
        if wanted.strip_prefix('=') == Some(&name) {
            println!("{name:44} {}  peak {} MiB", measure(), peak_mib().unwrap_or(0));
        } else if name.contains(&wanted) {
            let program = std::env::current_exe().expect("it is running");
            Command::new(program).arg(format!("={name}")).status().expect("it runs");
        }
    }
}

fn peak_mib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM"))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1024)
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// A tournament of `bots` with these names, which may be more than a request can have.
pub fn tournament(format: Format, seats: usize, bots: impl Iterator<Item = String>) -> NewTournament {
    let request = Request {
        game: "connect4".into(),
        bots: vec!["a".into(), "b".into()],
        pairs: Some(5000),
        ..Request::default()
    };
    let mut new = request.settle(&Default::default(), 1).expect("it is valid");
    new.rules.format = format;
    new.rules.pairs = (format != Format::Ladder).then_some(1);
    new.entrants = bots.map(|bot| Entrant::new(bot.parse().expect("a name"))).collect();
    if seats != 2 {
        // Scheduling and rating ask no referee, so a built-in game can lend its openings.
        let hello = json!({"protocol": 1, "name": "many", "seats": [seats], "chance": true});
        new.rules.referee = serde_json::from_value(hello).expect("it is a hello");
        new.rules.seats = seats;
        new.rules.distinct_openings = Some(100);
    }
    new
}

/// Records the games of `set`, with places drawn by lot.
pub fn play(competition: &mut Competition, now: Instant, set: &GameSet, rng: &mut Rng) {
    for leg in 0..set.legs() {
        let mut places = Vec::from_iter(1..=competition.rules().seats as u8);
        rng.shuffle(&mut places);
        let seat = |&place: &u8| SeatResult {
            place,
            score: -f64::from(place),
            fault: None,
            truncated: false,
        };
        let game = RecordedGame {
            moves_hash: None,
            key: set.key,
            leg,
            seats: places.iter().map(seat).collect(),
        };
        competition.record(now, &game);
    }
}
