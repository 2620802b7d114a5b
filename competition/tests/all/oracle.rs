//! The pool's fit against the method as the manual states it, with a dense inverse at every step, on hard pools.

use fairply_competition::{PairTable, Pool};
use fairply_games::Rng;
use nalgebra::{DMatrix, DVector};

use crate::arena::uniform;

const ELO: f64 = 400.0 / std::f64::consts::LN_10;

type Pairing = (usize, usize, PairTable);

/// Each bot's Elo from the mean, and half its interval.
fn plain_fit(bots: usize, pairings: &[Pairing]) -> Vec<(f64, f64)> {
    let unit = |index: usize| DVector::from_fn(bots + 1, |row, _| f64::from(row == index));
    let prior = DMatrix::identity(bots + 1, bots + 1) * (ELO / 1000.0).powi(2);
    // For each cell with pairs in it: their number, their bots, their gradient and their information.
    let cells = |theta: &DVector<f64>| {
        let mut cells = Vec::new();
        for &(a, b, table) in pairings {
            let [d1, d2] = [1.0, -1.0].map(|seat| unit(a) - unit(b) + unit(bots) * seat);
            let [p1, p2] = [&d1, &d2].map(|d| 1.0 / (1.0 + (-d.dot(theta)).exp()));
            let information = &d1 * d1.transpose() * (p1 * (1.0 - p1)) + &d2 * d2.transpose() * (p2 * (1.0 - p2));
            for (cell, &count) in table
                .0
                .as_flattened()
                .iter()
                .enumerate()
                .filter(|(_, count)| **count > 0)
            {
                let gradient = &d1 * ((cell / 3) as f64 / 2.0 - p1) + &d2 * ((cell % 3) as f64 / 2.0 - p2);
                cells.push((f64::from(count), a, b, gradient, information.clone()));
            }
        }
        cells
    };
    let mut theta = DVector::zeros(bots + 1);
    for _ in 0..200 {
        let cells = cells(&theta);
        let c = cells
            .iter()
            .fold(prior.clone(), |sum, (n, .., j)| sum + j * *n)
            .try_inverse()
            .unwrap();
        let step = &c * cells.iter().fold(-&prior * &theta, |sum, (n, _, _, g, _)| sum + g * *n);
        let longest = step.amax();
        if longest >= 1e-7 {
            theta += step * ((3.0 * longest).ln_1p() / (3.0 * longest));
            continue;
        }
        let middle = cells.iter().fold(prior.clone(), |sum, &(n, a, b, ref g, ref j)| {
            let w = (2.0 * (c[(a, a)] + c[(b, b)] - 2.0 * c[(a, b)])).min(1.0);
            sum + (g * g.transpose() * (1.0 - w) + j * w) * n
        });
        let mean = (0..bots).map(unit).sum::<DVector<f64>>() / bots as f64;
        let figures = |contrast: DVector<f64>| {
            let lever = &c * &contrast;
            (
                ELO * contrast.dot(&theta),
                1.959963984540054 * ELO * lever.dot(&(&middle * &lever)).sqrt(),
            )
        };
        return (0..bots).map(|bot| figures(unit(bot) - &mean)).collect();
    }
    panic!("the plain fit did not converge");
}

/// Neighbours in a chain have met, and a few others, for anything from one pair to a million.
fn chain(rng: &mut Rng, bots: usize, step: f64) -> Vec<Pairing> {
    let mut links: Vec<_> = (1..bots).map(|b| (b - 1, b)).collect();
    links.extend((3..bots).step_by(7).map(|b| (b - 3, b)));
    let pairing = |(a, b): (usize, usize)| {
        let chance = 1.0 / (1.0 + 10f64.powf(step * (b - a) as f64 / 400.0));
        let mut table = PairTable::default();
        let weight = 10u32.pow(rng.below(6) as u32);
        for _ in 0..=rng.below(10) {
            let [first, second] = [(); 2].map(|()| 2 * usize::from(uniform(rng) < chance));
            table.0[first][second] += weight;
        }
        (a, b, table)
    };
    links.into_iter().map(pairing).collect()
}

#[test]
fn long_chains_with_lopsided_and_uneven_counts_fit_as_by_the_plain_method() {
    for (seed, (bots, step)) in (0..).zip([(3, 0.0), (8, 900.0), (18, 50.0), (18, 400.0), (24, 150.0)]) {
        let pairings = chain(&mut Rng::new(seed), bots, step);
        let mut pool = Pool::default();
        let name = |bot: usize| bot.to_string().parse().unwrap();
        for &(a, b, table) in pairings.iter() {
            pool.add_table(&name(a), &name(b), table);
        }
        let expected = plain_fit(bots, &pairings);
        for row in pool.report(None).ratings {
            let (elo, margin) = expected[row.bot.parse::<usize>().unwrap()];
            let off = (row.interval().value - elo)
                .abs()
                .max((row.interval().margin() - margin).abs());
            assert!(off < 0.01, "seed {seed}: {row:?} is not {elo} ± {margin}");
        }
    }
}
