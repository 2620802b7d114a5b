//! What a large ladder and a large round robin cost: `cargo bench -p fairply-competition`.

use std::time::{Duration, Instant};

use fairply_competition::{
    Competition, Entrant, NewTournament, PairingId, PairingStats, Presence, RecordedGame, ReportContext, Request,
    SavedState,
};
use fairply_games::Rng;
use fairply_match::SeatResult;
use serde_json::json;

const CONNECTED: usize = 500;

fn main() {
    println!("players  pairings       games   restore  first refit  next refit  its set-up  report as JSON");
    for (players, neighbours, pairs) in [
        (500, 40, 25),
        (500, 500, 1),
        (500, 500, 40),
        (500, 500, 4000),
        (3000, 50, 10),
    ] {
        refit(players, neighbours, pairs);
    }
    for bots in [32, 64, CONNECTED] {
        let ladder = restore(new_ladder(), entrants(bots), stored_pairings(bots, 10, 10));
        println!(
            "a ladder of {bots} bots starts and records a pair in {:.1?}",
            time_per_pair(ladder)
        );
    }
    let bots = entrants(CONNECTED)
        .iter()
        .map(|entrant| entrant.player.to_string())
        .collect();
    let round_robin = Request {
        game: "connect4".into(),
        bots,
        ..Request::default()
    }
    .settle(&Default::default(), 1)
    .expect("valid")
    .start();
    println!(
        "a round robin of {CONNECTED} bots does so in {:.1?}",
        time_per_pair(round_robin)
    );
}

fn new_ladder() -> NewTournament {
    NewTournament::ladder("connect4".parse().expect("a game"), &Default::default(), 1).expect("it has a ladder")
}

fn restore(ladder: NewTournament, entrants: Vec<Entrant>, pairings: Vec<PairingStats>) -> Competition {
    let saved = SavedState {
        rules: ladder.rules,
        entrants,
        pairings,
        unsettled_games: Vec::new(),
    };
    Competition::for_play(saved, &ladder.game, ladder.book)
}

fn entrants(count: usize) -> Vec<Entrant> {
    (0..count)
        .map(|bot| Entrant::new(format!("bot{bot}").parse().expect("a name")))
        .collect()
}

/// The chance that `a` beats `b`. Strengths are spread evenly over 1,400 Elo, in no order.
fn chance(a: usize, b: usize) -> f64 {
    let elo = |bot: usize| (bot * 613 % 1400) as f64;
    1.0 / (1.0 + 10f64.powf((elo(b) - elo(a)) / 400.0))
}

fn happens(rng: &mut Rng, chance: f64) -> bool {
    (rng.below(1_000_000) as f64) < 1e6 * chance
}

/// Each player has played `pairs` pairs against each of the `neighbours` that joined after it.
fn stored_pairings(players: usize, neighbours: usize, pairs: u32) -> Vec<PairingStats> {
    let mut rng = Rng::new(1);
    let pairings = (0..players).flat_map(|a| (a + 1..players.min(a + 1 + neighbours)).map(move |b| (a, b)));
    let stats = |((a, b), id)| {
        let mut table = [[0; 3]; 3];
        let drawn = pairs.min(40);
        for _ in 0..drawn {
            let [first, second] = [(); 2].map(|()| 2 * usize::from(happens(&mut rng, chance(a, b))));
            table[first][second] += pairs / drawn;
        }
        let wins = table[2][0] + table[0][2] + 2 * table[2][2];
        let counts = json!({"s": pairs, "p": pairs, "t": table, "g": [2 * pairs - wins, 0, wins]});
        PairingStats {
            id: PairingId(id),
            round: 1,
            sides: [a, b].into(),
            counts: serde_json::from_value(counts).expect("the stored form"),
        }
    };
    pairings.zip(0..).map(stats).collect()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn refit(players: usize, neighbours: usize, pairs: u32) {
    let new = new_ladder();
    let entrants = entrants(players);
    let stored = stored_pairings(players, neighbours, pairs);
    let pairings = stored.len();
    let (mut ladder, restore) = timed(|| restore(new, entrants, stored));
    let mut presence = vec![Presence::Absent; players];
    presence[players - CONNECTED..].fill(Presence::Free);
    let now = Instant::now();
    let games = ladder.games_played();
    ladder.next_set(now, &presence);
    let (refitted, first) = timed(|| ladder.refit_due(now).expect("it has never been fitted").run());
    ladder.apply_refit(refitted);

    // Settled bots play one pair a minute, so a minute passes between pairs.
    let mut rng = Rng::new(2);
    let later = |minutes: u32| now + minutes * Duration::from_secs(60);
    for minutes in 1..=8 {
        play_pair(&mut ladder, later(minutes), &presence, &mut rng);
    }
    let (refit, set_up) = timed(|| ladder.refit_due(later(9)).expect("eight pairs have finished"));
    let (_, next) = timed(|| refit.run());
    let (_, report) =
        timed(|| serde_json::to_vec(&ladder.report(&ReportContext::default())).expect("it is plain data"));
    println!(
        "{players:7} {pairings:9} {games:11} {restore:>9.1?} {first:>12.1?} {next:>11.1?} {set_up:>11.1?} {report:>15.1?}"
    );
}

fn play_pair(competition: &mut Competition, now: Instant, presence: &[Presence], rng: &mut Rng) {
    let pair = competition.next_set(now, presence).expect("everyone is free");
    for leg in 0..2 {
        let [first, second] = [leg, 1 - leg].map(|seat| pair.sides[usize::from(seat)]);
        let first_wins = happens(rng, chance(first, second));
        let seats = [first_wins, !first_wins].map(|won| SeatResult {
            place: if won { 1 } else { 2 },
            score: f64::from(won),
            fault: None,
            truncated: false,
        });
        competition.record(
            now,
            &RecordedGame {
                moves_hash: None,
                key: pair.key,
                leg,
                seats: seats.into(),
            },
        );
    }
}

/// The worst case for the arbiter's thread: every bot is free for every choice.
fn time_per_pair(mut competition: Competition) -> Duration {
    const PAIRS: u32 = 5000;
    let now = Instant::now();
    let presence = vec![Presence::Free; competition.entrants().len()];
    competition.next_set(now, &vec![Presence::Busy; presence.len()]);
    if let Some(refit) = competition.refit_due(now) {
        competition.apply_refit(refit.run());
    }
    let mut rng = Rng::new(3);
    timed(|| (0..PAIRS).for_each(|_| play_pair(&mut competition, now, &presence, &mut rng))).1 / PAIRS
}
