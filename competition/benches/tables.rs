//! What 500 bots cost in a game of four seats: `cargo bench -p fairply-competition --bench tables`.

use std::time::{Duration, Instant};

use fairply_competition::{
    Competition, Entrant, Format, NewTournament, PairingId, Presence, RecordedGame, ReportContext, Request,
};
use fairply_games::Rng;
use fairply_match::SeatResult;
use serde_json::json;

const BOTS: usize = 500;

fn main() {
    println!("format       set-up     sets  tables  bytes a table  one set   report");
    for (format, sets) in [
        (Format::Ladder, 5000),
        (Format::RoundRobin, 20_000),
        (Format::RoundRobin, usize::MAX),
    ] {
        let (mut competition, set_up) = timed(|| four_seats(format).start());
        let mut rng = Rng::new(1);
        let mut tables = 0;
        let (sets, playing) = timed(|| {
            let played = std::iter::from_fn(|| play_set(&mut competition, &mut rng)).take(sets);
            played.inspect(|pairing| tables = tables.max(pairing.0 + 1)).count()
        });
        let bytes = serde_json::to_vec(&competition.stats(PairingId(0)).counts)
            .expect("it is plain data")
            .len();
        let (_, report) = timed(|| competition.report(&ReportContext::default()));
        let one_set = playing / sets as u32;
        println!("{format:11} {set_up:>7.0?} {sets:8} {tables:7} {bytes:14} {one_set:>8.0?} {report:>8.1?}");
    }
}

/// Scheduling and rating ask no referee, so a built-in game can lend its openings.
fn four_seats(format: Format) -> NewTournament {
    let request = Request {
        game: "connect4".into(),
        bots: vec!["a".into(), "b".into()],
        ..Request::default()
    };
    let mut new = request.settle(&Default::default(), 1).expect("it is valid");
    let hello = json!({"protocol": 1, "name": "four", "seats": [4], "chance": true});
    new.rules.referee = serde_json::from_value(hello).expect("it is a hello");
    new.rules.seats = 4;
    new.rules.format = format;
    new.rules.distinct_openings = Some(100);
    new.entrants = (0..BOTS)
        .map(|bot| Entrant::new(format!("bot{bot}").parse().expect("a name")))
        .collect();
    new
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Starts a set with every bot free, and records its games.
fn play_set(competition: &mut Competition, rng: &mut Rng) -> Option<PairingId> {
    let now = Instant::now();
    let set = competition.next_set(now, &[Presence::Free; BOTS])?;
    for leg in 0..set.legs() {
        let mut places = [1, 2, 3, 4];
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
    Some(set.key.pairing)
}
