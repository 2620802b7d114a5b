//! What each step of a tournament costs as it grows: `cargo bench -p fairply-competition --bench sweep [-- PART OF A NAME]`.

mod common;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use common::{Case, play, timed, tournament};
use fairply_competition::{
    Competition, Format, MAX_ENTRANTS, NewTournament, PairingId, Presence, ReportContext, Request, SavedState,
};
use fairply_games::Rng;

/// A round robin or a ladder is played for this many sets.
const SETS: usize = 3000;

fn main() {
    let mut cases: Vec<Case> = Vec::new();
    let mut add = |format: Format, bots: usize, seats: usize, pairs: u64, rounds: u32| {
        let name = format!("{format} of {bots}, {seats} seats, {pairs} pairs, {rounds} rounds");
        let measure = move || {
            let mut new = tournament(format, seats, (0..bots).map(|bot| format!("bot{bot}")));
            new.rules.pairs = new.rules.pairs.and(Some(pairs));
            new.rules.rounds = rounds;
            new.rules.challengers = usize::from(format == Format::Gauntlet);
            steps(new, if rounds > 1 { usize::MAX } else { SETS })
        };
        cases.push((name, Box::new(measure)));
    };
    for bots in [100, 1000, 10_000_usize] {
        let halvings = bots.next_power_of_two().ilog2();
        add(Format::Swiss, bots, 2, 1, halvings);
        add(Format::Knockout, bots, 2, 1, halvings);
        add(Format::Gauntlet, bots, 2, 10, 1);
        add(Format::Contest, bots, 1, 20, 1);
        for seats in [2, 4, 16] {
            add(Format::RoundRobin, bots.min(MAX_ENTRANTS), seats, 10, 1);
            add(Format::Ladder, bots, seats, 1, 1);
        }
    }
    for (bots, rounds) in [(50, 49), (100, 100), (1000, 100)] {
        add(Format::Swiss, bots, 2, 1, rounds);
    }
    for pairs in [1000, 1_000_000] {
        add(Format::RoundRobin, 2, 2, pairs, 1);
        add(Format::RoundRobin, 100, 4, pairs, 1);
    }
    for pairs in [100_000, 1_000_000] {
        let measure = move || {
            let mut new = tournament(Format::RoundRobin, 2, ["a".into(), "b".into()].into_iter());
            (new.rules.pairs, new.rules.opening_plies) = (Some(2 * pairs as u64), 16);
            steps(new, pairs)
        };
        cases.push((format!("match after {pairs} pairs"), Box::new(measure)));
    }
    for size in [10_000, 100_000] {
        cases.push((format!("book of {size}"), Box::new(move || settle(book(size)))));
        let size = size / 10;
        cases.push((format!("levels of {size}"), Box::new(move || settle(levels(size)))));
    }
    common::run(cases);
}

/// The times of each kind of step.
#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<Duration>>);

impl Times {
    fn of<T>(&mut self, step: &'static str, work: impl FnOnce() -> T) -> T {
        let (result, time) = timed(work);
        self.0.entry(step).or_default().push(time);
        result
    }

    /// Each step's mean time, and its longest if it was taken more than once.
    fn summary(&self) -> String {
        let step = |(step, times): (&&str, &Vec<Duration>)| match times[..] {
            [time] => format!("{step} {time:.1?}"),
            _ => {
                let mean = times.iter().sum::<Duration>() / times.len() as u32;
                format!("{step} {mean:.0?}/{:.1?}", times.iter().max().expect("it was taken"))
            }
        };
        Vec::from_iter(self.0.iter().map(step)).join("  ")
    }
}

/// Plays up to this many `sets` of a tournament, and takes every other step that an arbiter or a reader does.
fn steps(new: NewTournament, sets: usize) -> String {
    let (format, bots) = (new.rules.format, new.entrants.len());
    let (game, book) = (new.game.clone(), new.book.clone());
    let mut times = Times::default();
    times.of("estimate", || new.estimate());
    let mut competition = times.of("start", || new.start());
    let mut rng = Rng::new(1);
    let began = Instant::now();
    let mut presence = vec![Presence::Free; bots];
    let mut pairings = 0;
    let planned = competition
        .planned_games()
        .map_or(sets, |games| games as usize / competition.rules().seats);
    let leaves_after = planned.min(sets) * 9 / 10;
    for number in 0..sets {
        let now = began + Duration::from_millis(4 * number as u64);
        let Some(set) = times.of("pick", || competition.next_set(now, &presence)) else {
            break;
        };
        pairings = pairings.max(set.key.pairing.0 + 1);
        times.of("record", || play(&mut competition, now, &set, &mut rng));
        if format == Format::Ladder
            && number % 1000 == 0
            && let Some(refit) = times.of("ask for refit", || competition.refit_due(now))
        {
            let refitted = times.of("refit", || refit.run());
            times.of("apply refit", || competition.apply_refit(refitted));
        }
        if number == leaves_after && bots > 2 {
            times.of("withdraw", || competition.withdraw(&[bots / 2], "it left", None));
            times.of("reinstate", || competition.reinstate(bots / 2).is_ok());
        }
        if number == 10 {
            with_few_free(&mut competition, now, &mut times);
        }
    }
    if format == Format::Ladder {
        times.of("join", || competition.join("newcomer".parse().expect("a name")));
        presence.push(Presence::Free);
        times.of("pick", || competition.next_set(began, &presence));
    }
    let saved = SavedState {
        rules: competition.rules().clone(),
        entrants: competition.entrants().to_vec(),
        pairings: Vec::from_iter((0..pairings).map(|id| competition.stats(PairingId(id)).clone())),
        unsettled_games: Vec::new(),
    };
    drop(competition);
    let mut resumed = times.of("resume", || Competition::for_play(saved, &game, book));
    times.of("report", || {
        serde_json::to_vec(&resumed.report(&ReportContext::default())).expect("it is plain data")
    });
    times.of("resumed pick", || resumed.next_set(began, &presence));
    let half = Vec::from_iter(0..bots / 2);
    times.of("withdraw half", || resumed.withdraw(&half, "they left", None));
    times.summary()
}

/// What an arbiter asks while all the entrants but the last are busy or absent.
fn with_few_free(competition: &mut Competition, now: Instant, times: &mut Times) {
    let bots = competition.entrants().len();
    for others in [Presence::Busy, Presence::Absent] {
        let mut presence = vec![others; bots];
        presence[bots - 1] = Presence::Free;
        if competition.rules().seats > 1 {
            times.of("pick none", || competition.next_set(now, &presence));
        }
        times.of("status", || {
            let connected = (0..bots).filter(|&entrant| presence[entrant] != Presence::Absent);
            let owing = connected.filter(|&entrant| competition.owes_connected(entrant, &presence));
            let waiting_for = competition.waiting_for(&presence);
            (owing.count(), waiting_for, competition.upcoming(20, &presence))
        });
    }
}

fn settle(request: Request) -> String {
    let (new, settling) = timed(|| request.settle(&Default::default(), 1).expect("it is valid"));
    format!("settle {settling:.1?}  {}", steps(new, SETS))
}

/// Each line is its number in base 7, as columns of Connect Four.
fn book(lines: usize) -> Request {
    let line = |number: usize| Vec::from_iter((0..6).map(|ply| (1 + number / 7_usize.pow(ply) % 7).to_string()));
    Request {
        game: "connect4".into(),
        bots: vec!["a".into(), "b".into()],
        pairs: Some(lines as u64),
        openings: Some((0..lines).map(|number| line(number).join(" ")).collect()),
        ..Request::default()
    }
}

fn levels(count: usize) -> Request {
    Request {
        game: "sokoban".into(),
        bots: vec!["a".into(), "b".into()],
        levels: Some("#######\n#@ $ .#\n#     #\n#######\n\n".repeat(count)),
        ..Request::default()
    }
}
