//! Whether a game favours a seat, and whether skill outweighs that. The players are search depths.

mod plot;
mod verdict;

use std::collections::HashSet;

use fairply_competition::Pentanomial;
use fairply_games::{Outcome, Seat, Spec};
pub use plot::plot;
use serde::Serialize;
pub use verdict::{seat_verdict, skill_verdict};

use super::{Duel, LabError, Played, Position};
use crate::{Lookahead, Strategy, eval::Eval};

/// The design of a balance experiment.
#[derive(Debug, Clone)]
pub struct Study {
    /// The players: at least one depth, in rising order.
    pub depths: Vec<u32>,
    /// The evaluation that they share.
    pub eval: Eval,
    /// The pairs, at least 1, that any two depths play, and that each plays against itself.
    pub pairs: usize,
    /// The length of the random openings. They hide a seat's advantage, so 0 is usual.
    pub opening_plies: u32,
    /// Decides the openings and every tie-break.
    pub seed: u64,
}

/// A share of the points, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Share {
    /// From 0 to 1.
    pub score: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// One depth against itself.
#[derive(Debug, Clone, Serialize)]
pub struct EqualSkill {
    /// The depth.
    pub depth: u32,
    /// Seat 0's share.
    #[serde(flatten)]
    pub first_seat: Share,
    /// The pairs in which seat 0 took 0, ½, 1, 1½ and 2 points over both games.
    pub pentanomial: [u64; 5],
    /// Drawn games over games.
    pub draw_rate: f64,
    /// The mean length of a game.
    pub mean_plies: f64,
    /// How many of the games differ.
    pub distinct_games: usize,
}

/// The deepest player against a shallower one.
#[derive(Debug, Clone, Serialize)]
pub struct UnequalSkill {
    /// The shallower depth.
    pub against: u32,
    /// The deepest player's share in seat 0, and in seat 1.
    pub by_seat: [Share; 2],
}

/// What a [`Study`] found for one game.
#[derive(Debug, Clone, Serialize)]
pub struct Balance {
    /// The game.
    pub game: Spec,
    /// The players.
    pub depths: Vec<u32>,
    /// The pairs in each line.
    pub pairs: usize,
    /// The length of the random openings.
    pub opening_plies: u32,
    /// The study's seed.
    pub seed: u64,
    /// All the games played.
    pub games: usize,
    /// How many of them differ.
    pub distinct_games: usize,
    /// Seat 0's share of the points, by the depth in seat 0 and then the depth in seat 1.
    pub table: Vec<Vec<f64>>,
    /// For each depth.
    pub equal_skill: Vec<EqualSkill>,
    /// For each depth but the deepest.
    pub unequal_skill: Vec<UnequalSkill>,
    /// From the deepest self-play.
    pub seat_verdict: String,
    /// From the deepest against the shallowest. It takes two depths.
    pub skill_verdict: Option<String>,
}

impl Study {
    /// The pairs that [`run`](Self::run) plays.
    pub fn total_pairs(&self) -> usize {
        self.pairs * self.depths.len() * (self.depths.len() + 1) / 2
    }

    /// The start of `spec`, if every game from there is sure to end.
    pub fn start(spec: &Spec) -> Result<Position, LabError> {
        let start = Position::new(spec, "")?;
        if start.game().max_plies_possible() == u32::MAX {
            return Err(LabError(format!("a game of {spec} may never end; give it a limit, such as max_plies=200")));
        }
        Ok(start)
    }

    /// Plays every depth against every depth from [`start`](Self::start), and calls `on_pair` as each pair ends.
    pub fn run(&self, start: &Position, on_pair: &(dyn Fn() + Sync)) -> Balance {
        let count = self.depths.len();
        let mut table = vec![vec![0.0; count]; count];
        let (mut equal_skill, mut unequal_skill, mut fingerprints) = (Vec::new(), Vec::new(), HashSet::new());
        for (deep, shallow) in (0..count).flat_map(|deep| (0..=deep).map(move |shallow| (deep, shallow))) {
            let pairs = self.duel(self.depths[deep], self.depths[shallow]).play(start, on_pair);
            fingerprints.extend(pairs.as_flattened().iter().map(|game| game.fingerprint));
            if deep == shallow {
                let line = EqualSkill::of(self.depths[deep], &pairs);
                table[deep][deep] = line.first_seat.score;
                equal_skill.push(line);
                continue;
            }
            let by_seat = Seat::BOTH.map(|seat| {
                Share::of(tally(pairs.iter().map(|pair| 2 * half_points(pair[seat.index()].outcome, seat))))
            });
            (table[deep][shallow], table[shallow][deep]) = (by_seat[0].score, 1.0 - by_seat[1].score);
            if deep + 1 == count {
                unequal_skill.push(UnequalSkill { against: self.depths[shallow], by_seat });
            }
        }
        let deepest = equal_skill.last().expect("a study has a depth");
        Balance {
            game: start.spec().clone(),
            depths: self.depths.clone(),
            pairs: self.pairs,
            opening_plies: self.opening_plies,
            seed: self.seed,
            games: 2 * self.total_pairs(),
            distinct_games: fingerprints.len(),
            table,
            seat_verdict: seat_verdict(deepest.first_seat, deepest.draw_rate),
            skill_verdict: unequal_skill.first().map(|line| skill_verdict(line.by_seat)),
            equal_skill,
            unequal_skill,
        }
    }

    /// A line's games depend on its two depths, and not on which other depths or games are in the study.
    fn duel(&self, deep: u32, shallow: u32) -> Duel {
        let player = |depth| Strategy::alphabeta(Lookahead { depth: Some(depth), nodes: None, eval: self.eval });
        let seed = self.seed ^ u64::from(deep << 8 | shallow) << 48;
        Duel { strategies: [deep, shallow].map(player), pairs: self.pairs, opening_plies: self.opening_plies, seed }
    }
}

impl Balance {
    /// The deepest player against itself.
    pub fn deepest(&self) -> &EqualSkill {
        self.equal_skill.last().expect("a study has a depth")
    }
}

impl EqualSkill {
    fn of(depth: u32, pairs: &[[Played; 2]]) -> Self {
        let games = pairs.as_flattened();
        let mean = |of: fn(&Played) -> f64| games.iter().map(of).sum::<f64>() / games.len() as f64;
        let counts =
            tally(pairs.iter().map(|pair| pair.iter().map(|game| half_points(game.outcome, Seat::First)).sum()));
        Self {
            depth,
            first_seat: Share::of(counts),
            pentanomial: counts.0,
            draw_rate: mean(|game| f64::from(game.outcome == Outcome::Draw)),
            mean_plies: mean(|game| game.plies.into()),
            distinct_games: games.iter().map(|game| game.fingerprint).collect::<HashSet<_>>().len(),
        }
    }
}

impl Share {
    fn of(counts: Pentanomial) -> Self {
        let comparison = counts.compare().expect("a line has a pair");
        Self { score: comparison.score, low: comparison.score_low, high: comparison.score_high }
    }
}

fn half_points(outcome: Outcome, seat: Seat) -> u8 {
    (outcome.value_for(seat) + 1) as u8
}

fn tally(half_points: impl Iterator<Item = u8>) -> Pentanomial {
    let mut counts = Pentanomial::default();
    half_points.for_each(|points| counts.add(points));
    counts
}
