//! Tests that the sparse method agrees with the exact one, on every shape of field.
//!
//! `FAIRPLY_FIELD_SIZE=5000` runs them on larger fields, and `--nocapture` prints the worst errors.

use std::collections::BTreeMap;

use fairply_games::Rng;
use fairply_protocol::{Player, RankBy};
use nalgebra::DMatrix;

use super::{
    fit::Fit,
    method::Method,
    scale::Interval,
    scoring::Scoring,
    set_sums::{SeatedGame, SetSums},
    shapes::{Field, SHAPES},
    table::PairTable,
};

fn field_size() -> usize {
    std::env::var("FAIRPLY_FIELD_SIZE").map_or(450, |size| size.parse().unwrap())
}

fn players() -> Vec<Player> {
    (0..field_size()).map(|bot| Field::name(bot).parse().unwrap()).collect()
}

/// The ratings from the mean, those from two anchors, the seats, and the gaps of the bots that have met.
fn intervals(fit: &Fit, field: &Field) -> [Vec<Interval>; 4] {
    let anchors = [field.meetings[0].1, field.meetings[field.meetings.len() / 2].0];
    let anchored = anchors.into_iter().flat_map(|bot| fit.ratings(Some((bot, 1000.0))));
    let gaps = fit.gaps(|_| true);
    let seats = fit.seat_advantages().into_iter();
    let seats = seats.map(|seat| Interval::around(seat.advantage, seat.high - seat.advantage));
    [
        fit.ratings(None).into_iter().flatten().collect(),
        anchored.flatten().collect(),
        seats.chain(fit.seat_advantage()).collect(),
        field.meetings.iter().filter_map(|&(a, b, _)| gaps(a, b)).collect(),
    ]
}

fn assert_agreement(shape: &str, field: &Field, fit: impl Fn(Method) -> Fit) {
    let fits = [Method::Exact, Method::Sparse].map(fit);
    let [exact, sparse] = fits.each_ref().map(|fit| intervals(fit, field));
    let worst = Vec::from_iter(exact.iter().zip(&sparse).map(|(exact, sparse)| {
        assert_eq!(exact.len(), sparse.len());
        let errors = exact.iter().zip(sparse).map(|(exact, sparse)| {
            assert!(
                (sparse.value - exact.value).abs() < 1e-3,
                "{shape}: {sparse:?} is not {exact:?}"
            );
            (sparse.margin() - exact.margin()).abs() / exact.margin().max(1e-9)
        });
        100.0 * errors.max_by(f64::total_cmp).unwrap()
    }));
    println!(
        "{shape:17} {:?}: margins are off by up to {worst:.2?}%",
        fits[0].scoring()
    );
    assert!(worst.iter().all(|&error| error < 3.0), "{shape}: {worst:?}");

    // A ladder chooses by the variances of gaps, whether or not the two have met.
    let connected = Vec::from_iter((0..field_size()).step_by(field_size() / 20));
    let [exact, sparse] = fits.each_ref().map(|fit| {
        let cells = fit.covariance(&connected);
        let product = fit.covariance_times(&connected, &DMatrix::identity(connected.len(), connected.len()));
        assert!((product - &cells).amax() < 1e-6 * cells.amax(), "{shape}");
        cells.map_with_location(|a, b, cell| cells[(a, a)] + cells[(b, b)] - 2.0 * cell)
    });
    let is_close = |(exact, sparse): (&f64, &f64)| (sparse - exact).abs() <= 0.06 * exact;
    assert!(exact.iter().zip(&sparse).all(is_close), "{shape}");
}

#[test]
fn pairs_have_the_same_ratings_and_intervals_within_three_percent() {
    let players = players();
    for (name, shape) in SHAPES {
        let field = Field::new(players.len(), shape);
        let mut rng = Rng::new(2);
        let tables = Vec::from_iter(
            field
                .meetings
                .iter()
                .map(|&it| (it.0, it.1, PairTable(field.pairs(it, &mut rng)))),
        );
        assert_agreement(name, &field, |method| {
            Fit::of_pairs_by(|_, _| method, &players, tables.iter().copied(), |_| 0.0)
        });
    }
}

#[test]
fn pairings_of_very_unequal_lengths_agree_too_in_any_order() {
    let players = players();
    for (name, shape) in SHAPES
        .into_iter()
        .filter(|(name, _)| ["wide band", "swiss"].contains(name))
    {
        let field = Field::new(players.len(), shape);
        let mut rng = Rng::new(2);
        let mut tables = BTreeMap::new();
        for &(a, b, sets) in &field.meetings {
            let (a, b, sets) = (a.min(b), a.max(b), sets * 10_u32.pow(rng.below(4) as u32));
            tables.insert((a, b), PairTable(field.pairs((a, b, sets.min(1000)), &mut rng)));
        }
        let tables = || tables.iter().map(|(&(a, b), &table)| (a, b, table));
        let fit = |method| Fit::of_pairs_by(|_, _| method, &players, tables(), |_| 0.0);
        assert_agreement(name, &field, fit);
        let reversed = Fit::of_pairs_by(|_, _| Method::Sparse, &players, tables().rev(), |_| 0.0);
        assert_eq!(reversed.ratings(None), fit(Method::Sparse).ratings(None));
        assert!(reversed.covariance(&[]).is_empty());
    }
}

fn assert_agreement_of_sets(rank_by: RankBy) {
    let scoring = Scoring { seats: 4, rank_by };
    let players = players();
    for (name, shape) in SHAPES {
        let field = Field::new(players.len(), shape);
        let mut rng = Rng::new(2);
        let mut tables = BTreeMap::<_, SetSums>::new();
        for (table, sets) in field.tables() {
            let mut sides = table.to_vec();
            sides.sort_unstable();
            sides.dedup();
            let sums = tables.entry(sides.clone()).or_default();
            for _ in 0..sets {
                let seat = |(bot, result)| (sides.binary_search(&bot).unwrap(), result);
                let games = field
                    .set(table, &mut rng)
                    .map(|game| SeatedGame::from_iter(game.map(seat)));
                sums.add(scoring, sides.len(), &games);
            }
        }
        assert_agreement(name, &field, |method| {
            let tables = tables.iter().map(|(sides, sums)| (&sides[..], sums));
            Fit::of_sets_by(|_, _| method, scoring, &players, tables, |_| 0.0)
        });
    }
}

#[test]
fn places_have_the_same_ratings_and_intervals_within_three_percent() {
    assert_agreement_of_sets(RankBy::Place);
}

#[test]
fn scores_have_the_same_ratings_and_intervals_within_three_percent() {
    assert_agreement_of_sets(RankBy::Score);
}
