//! What rating a large field costs: `cargo bench -p fairply-competition --bench scale [-- PART OF A NAME]`.

mod common;
#[path = "../src/stats/shapes.rs"]
mod shapes;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use common::{Case, play, timed, tournament};
use fairply_competition::{
    Competition, Format, PairTable, PairingId, PairingStats, Pool, Presence, ReportContext, SavedState, Scoring,
};
use fairply_games::Rng;
use fairply_protocol::{Player, RankBy};
use serde_json::json;
use shapes::{Field, SHAPES};

const CONNECTED: usize = 500;

fn main() {
    let mut cases: Vec<Case> = Vec::new();
    for bots in [1000, 5000, 10_000] {
        for (name, shape) in SHAPES {
            let measure = move || ladder(bots, &Field::new(bots, shape));
            cases.push((format!("ladder of {bots}, {name}"), Box::new(measure)));
        }
        for (rank_by, word) in [(RankBy::Place, "places"), (RankBy::Score, "scores")] {
            for (name, shape) in SHAPES {
                let measure = move || four_seats(rank_by, &Field::new(bots, shape));
                cases.push((format!("{word} of {bots}, {name}"), Box::new(measure)));
            }
        }
    }
    for (bots, neighbours) in [(500, 500), (3000, 50), (10_000, 50)] {
        let measure = move || {
            let mut field = Field::new(bots, |_| {});
            let meetings = (0..bots).flat_map(|a| (a + 1..bots.min(a + 1 + neighbours)).map(move |b| (a, b, 10)));
            field.meetings.extend(meetings);
            ladder(bots, &field)
        };
        cases.push((format!("crowded {bots}, {neighbours} neighbours"), Box::new(measure)));
    }
    common::run(cases);
}

fn stored_pairings(field: &Field) -> Vec<PairingStats> {
    let mut rng = Rng::new(2);
    let mut tables = BTreeMap::<_, PairTable>::new();
    for &(a, b, sets) in &field.meetings {
        let (a, b) = (a.min(b), a.max(b));
        *tables.entry([a, b]).or_default() += PairTable(field.pairs((a, b, sets), &mut rng));
    }
    let stats = |((sides, table), id): (([usize; 2], PairTable), u32)| {
        let games = [0, 1, 2].map(|result| (0..3).map(|it| table.0[result][it] + table.0[it][result]).sum::<u32>());
        let counts = json!({"s": table.pairs(), "p": table.pairs(), "t": table, "g": games});
        PairingStats {
            id: PairingId(id),
            round: 1,
            sides: sides.into(),
            counts: serde_json::from_value(counts).expect("the stored form"),
        }
    };
    tables.into_iter().zip(0..).map(stats).collect()
}

/// Takes up a stored ladder, reports on it, and refits it twice.
fn ladder(bots: usize, field: &Field) -> String {
    let new = tournament(Format::Ladder, 2, (0..bots).map(Field::name));
    let saved = SavedState {
        rules: new.rules,
        entrants: new.entrants,
        pairings: stored_pairings(field),
        unsettled_games: Vec::new(),
    };
    let pairings = saved.pairings.len();
    let (mut ladder, restore) = timed(|| Competition::for_play(saved, &new.game, new.book));
    let (_, report) = timed(|| serde_json::to_vec(&ladder.report(&ReportContext::default())).expect("plain data"));

    let mut presence = vec![Presence::Absent; bots];
    presence[bots - CONNECTED..].fill(Presence::Free);
    let now = Instant::now();
    ladder.next_set(now, &presence);
    let (refit, set_up) = timed(|| ladder.refit_due(now).expect("it has never been fitted"));
    let (refitted, first) = timed(|| refit.run());
    ladder.apply_refit(refitted);

    // Settled bots play one pair a minute, so a minute passes between pairs.
    let mut rng = Rng::new(3);
    let later = |minutes: u32| now + minutes * Duration::from_secs(60);
    for now in (1..=8).map(later) {
        let set = ladder.next_set(now, &presence).expect("everyone is free");
        play(&mut ladder, now, &set, &mut rng);
    }
    let (_, next) = timed(|| ladder.refit_due(later(9)).expect("eight pairs have finished").run());
    format!(
        "{pairings:6} pairings  restore {restore:5.0?}  report {report:7.1?}  first refit {first:7.1?} after \
         {set_up:5.0?}  next {next:7.1?}"
    )
}

fn four_seats(rank_by: RankBy, field: &Field) -> String {
    let mut pool = Pool::new(Scoring { seats: 4, rank_by });
    let mut rng = Rng::new(2);
    for (table, sets) in field.tables() {
        let players = BTreeMap::from(table.map(|bot| (bot, Field::name(bot).parse::<Player>().expect("a name"))));
        for _ in 0..sets {
            let games = field.set(table, &mut rng);
            let games = games.map(|game| Vec::from(game.map(|(bot, result)| (&players[&bot], result))));
            pool.add_set(&games, None);
        }
    }
    let (_, ratings) = timed(|| pool.report(None));
    format!("{:6} tables  ratings {ratings:7.1?}", field.tables().count())
}
