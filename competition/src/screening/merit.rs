//! Who plays whom in a screening, and what their results say about an opening.

use std::collections::BTreeMap;

use fairply_games::Rng;

use super::fixture::{Fixture, Places};
use crate::stats::moments::Moments;

/// With too few bots for this many matchups, the same ones are played again with other seeds.
const MIN_MATCHUPS: usize = 6;
/// What a seat's advantage counts against an opening. More of it suits Sith vs Rebels, where weak bots miss forced wins,
/// and less suits Connect Four.
const SEAT_WEIGHT: f64 = 0.7;

/// One opening's few games are mostly luck, so the mean for its length counts as much as this many matchups of its own.
const LENGTH_WEIGHT: f64 = 10.0;
/// That mean is drawn towards the mean of all lengths, as if by this many more results.
const LENGTH_PRIOR: f64 = 100.0;

/// An opening, with its results so far.
pub(super) struct Screened {
    pub moves: Vec<String>,
    /// By matchup and seat, the result of the matchup's first bot in that seat, from -1 to 1.
    results: Vec<Vec<f64>>,
    merit: f64,
}

impl Screened {
    pub fn new(moves: Vec<String>) -> Self {
        Self {
            moves,
            results: Vec::new(),
            merit: 0.0,
        }
    }

    /// Whether every game ended alike for each seat, whoever had it.
    pub fn is_one_sided(&self) -> bool {
        let is_like_the_first = |by_seat: &Vec<f64>| *by_seat == self.results[0] && mean(by_seat).abs() < 1e-9;
        self.results.iter().all(is_like_the_first)
    }

    /// The mean square of the seats' advantages. With two seats, it is 1 if the same seat won every game.
    fn seat_effect(&self) -> f64 {
        let advantage = |seat: usize| {
            let above_own_mean = self.results.iter().map(|by_seat| by_seat[seat] - mean(by_seat));
            above_own_mean.sum::<f64>() / self.results.len() as f64
        };
        let seats = self.results[0].len();
        (0..seats).map(|seat| advantage(seat).powi(2)).sum::<f64>() / seats as f64
    }
}

/// Two bots, of which the first takes each seat in turn while the second has all the others.
struct Matchup {
    bots: [usize; 2],
    /// The first bot's results over all openings. The sign of their mean says which bot is the stronger.
    leads: Moments,
    /// The same by the length of the opening.
    by_length: BTreeMap<usize, Moments>,
}

pub(super) struct Matchups {
    list: Vec<Matchup>,
    seats: usize,
}

impl Matchups {
    /// Each of `bots` meets the two before it, and a lone bot meets itself.
    pub fn new(bots: usize, seats: usize) -> Self {
        let earlier = |bot: usize| (bot.saturating_sub(2)..bot).map(move |other| [bot, other]);
        let mut distinct = Vec::from_iter((0..bots).flat_map(earlier));
        distinct.extend(distinct.is_empty().then_some([0, 0]));
        let list = distinct.iter().cycle().take(distinct.len().max(MIN_MATCHUPS));
        Self {
            list: list
                .map(|&bots| Matchup {
                    bots,
                    leads: Moments::default(),
                    by_length: BTreeMap::new(),
                })
                .collect(),
            seats,
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// The games of `matchup`, by opening and then by the seat of its first bot.
    pub fn fixtures(&self, matchup: usize, openings: &[Screened], rng: &mut Rng) -> Vec<Fixture> {
        let [first, second] = self.list[matchup].bots;
        let mut fixtures = Vec::new();
        for opening in openings {
            fixtures.extend((0..self.seats).map(|own| {
                Fixture {
                    opening: opening.moves.clone(),
                    bots: (0..self.seats)
                        .map(|seat| if seat == own { first } else { second })
                        .collect(),
                    seed: rng.next_u64(),
                }
            }));
        }
        fixtures
    }

    /// Takes the results of the games that [`fixtures`](Self::fixtures) gave.
    pub fn record(&mut self, matchup: usize, openings: &mut [Screened], games: &[Places]) {
        for (opening, games) in openings.iter_mut().zip(games.chunks(self.seats)) {
            let result = |(seat, places): (usize, &Places)| {
                let beaten = places.iter().map(|place| f64::from(place.cmp(&places[seat]) as i8));
                beaten.sum::<f64>() / (self.seats - 1) as f64
            };
            let by_seat = Vec::from_iter(games.iter().enumerate().map(result));
            let Matchup { leads, by_length, .. } = &mut self.list[matchup];
            leads.add(mean(&by_seat));
            by_length.entry(opening.moves.len()).or_default().add(mean(&by_seat));
            opening.results.push(by_seat);
        }
    }

    /// Sorts `openings` with the best first: by the matchups that they lasted for, and then by how far the stronger bots
    /// led, less what the seats were worth.
    pub fn rank(&self, openings: &mut [Screened]) {
        let length_effects = self.length_effects();
        for opening in openings.iter_mut() {
            let matchups = self.list.iter().zip(&opening.results);
            let leads = matchups.map(|(matchup, by_seat)| matchup.leads.mean().signum() * mean(by_seat));
            let lead = leads.sum::<f64>() + LENGTH_WEIGHT * length_effects[&opening.moves.len()];
            opening.merit = lead / opening.results.len() as f64 - SEAT_WEIGHT * opening.seat_effect();
        }
        openings.sort_by(|a, b| b.results.len().cmp(&a.results.len()).then(b.merit.total_cmp(&a.merit)));
    }

    /// By the length of an opening, how much further than usual the stronger bot has led.
    fn length_effects(&self) -> BTreeMap<usize, f64> {
        let mut sums_and_counts = BTreeMap::<usize, (f64, f64)>::new();
        for Matchup { leads, by_length, .. } in &self.list {
            for (&length, own) in by_length {
                let (sum, count) = sums_and_counts.entry(length).or_default();
                *sum += leads.mean().signum() * (own.mean() - leads.mean()) * own.count as f64;
                *count += own.count as f64;
            }
        }
        let effect = |(length, (sum, count))| (length, sum / (count + LENGTH_PRIOR));
        sums_and_counts.into_iter().map(effect).collect()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
