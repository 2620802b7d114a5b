//! Playing the games of a balance study.

use std::collections::HashSet;

use fairply_competition::Pentanomial;
use fairply_games::{Outcome, Seat, Spec};

use super::{
    results::{Balance, EqualSkill, HiddenDepth, Share, UnequalSkill},
    verdict::{seat_verdict, skill_verdict},
};
use crate::{
    eval::Eval,
    lab::{
        duel::{Duel, DuelGame},
        error::LabError,
        position::Position,
    },
    strategy::{Lookahead, Strategy},
};

/// Deeper players that take no more than this from shallower ones gain next to nothing from their depth.
const EVEN_SHARE: f64 = 0.55;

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

impl Study {
    /// The pairs that [`run`](Self::run) plays.
    pub fn total_pairs(&self) -> usize {
        self.pairs * self.depths.len() * (self.depths.len() + 1) / 2
    }

    /// The start of `spec`, if every game from there is sure to end.
    pub fn start(spec: &Spec) -> Result<Position, LabError> {
        let start = Position::new(spec, "")?;
        if start.game().max_plies_possible() == u32::MAX {
            return Err(LabError(format!(
                "a game of {spec} may never end; give it a limit, such as max_plies=200"
            )));
        }
        Ok(start)
    }

    /// Plays every depth against every depth from [`start`](Self::start), and calls `on_pair` as each pair ends.
    pub fn run(&self, start: &Position, on_pair: &(dyn Fn() + Sync)) -> Balance {
        let count = self.depths.len();
        let mut table = vec![vec![0.0; count]; count];
        let mut outcomes = vec![vec![[0; 3]; count]; count];
        let mut equal_skill = Vec::new();
        let mut unequal_skill = Vec::new();
        let mut fingerprints = HashSet::new();
        for (deep, shallow) in (0..count).flat_map(|deep| (0..=deep).map(move |shallow| (deep, shallow))) {
            let pairs = self.duel(self.depths[deep], self.depths[shallow]).play(start, on_pair);
            fingerprints.extend(pairs.as_flattened().iter().map(|game| game.fingerprint));
            for pair in &pairs {
                for (game, (first, second)) in pair.iter().zip([(deep, shallow), (shallow, deep)]) {
                    outcomes[first][second][usize::from(2 - half_points(game.outcome, Seat::First))] += 1;
                }
            }
            if deep == shallow {
                let result = EqualSkill::of(self.depths[deep], &pairs);
                table[deep][deep] = result.first_seat.score;
                equal_skill.push(result);
                continue;
            }
            let by_seat = Seat::BOTH.map(|seat| share_in_seat(&pairs, seat));
            table[deep][shallow] = by_seat[0].score;
            table[shallow][deep] = 1.0 - by_seat[1].score;
            if deep + 1 == count {
                unequal_skill.push(UnequalSkill {
                    against: self.depths[shallow],
                    by_seat,
                });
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
            outcomes,
            hidden_depth: self.hidden_depth(start, &table),
            table,
            seat_verdict: seat_verdict(deepest.first_seat, deepest.draw_rate),
            skill_verdict: unequal_skill.first().map(|result| skill_verdict(result.by_seat)),
            equal_skill,
            unequal_skill,
        }
    }

    /// Where deeper players score about evenly in `table`, plays the deepest and the shallowest again with no evaluation.
    fn hidden_depth(&self, start: &Position, table: &[Vec<f64>]) -> Option<HiddenDepth> {
        let deepest = table.len().checked_sub(1).filter(|&deepest| deepest > 0)?;
        let share = |(deep, shallow): (usize, usize)| table[deep][shallow].midpoint(1.0 - table[shallow][deep]);
        let twos = Vec::from_iter((1..=deepest).flat_map(|deep| (0..deep).map(move |shallow| (deep, shallow))));
        let with_eval = twos.iter().copied().map(share).sum::<f64>() / twos.len() as f64;
        if self.eval == Eval::Null || with_eval > EVEN_SHARE {
            return None;
        }
        let blind = Self {
            eval: Eval::Null,
            ..self.clone()
        };
        let pairs = blind.duel(self.depths[deepest], self.depths[0]).play(start, &|| ());
        let points = |[first, second]: &[DuelGame; 2]| {
            half_points(first.outcome, Seat::First) + half_points(second.outcome, Seat::Second)
        };
        let without_eval = Share::of(tally(pairs.iter().map(points)));
        (without_eval.low > EVEN_SHARE.max(share((deepest, 0)))).then_some(HiddenDepth {
            with_eval,
            without_eval: without_eval.score,
        })
    }

    /// The games of two depths. They depend on those depths, and not on which other depths or games are in the study.
    fn duel(&self, deep: u32, shallow: u32) -> Duel {
        let player = |depth| {
            Strategy::alphabeta(Lookahead {
                depth: Some(depth),
                nodes: None,
                eval: self.eval,
            })
        };
        let seed = self.seed ^ u64::from(deep << 8 | shallow) << 48;
        Duel {
            strategies: [deep, shallow].map(player),
            pairs: self.pairs,
            opening_plies: self.opening_plies,
            seed,
        }
    }
}

impl EqualSkill {
    fn of(depth: u32, pairs: &[[DuelGame; 2]]) -> Self {
        let games = pairs.as_flattened();
        let mean = |of: fn(&DuelGame) -> f64| games.iter().map(of).sum::<f64>() / games.len() as f64;
        let counts = tally(
            pairs
                .iter()
                .map(|pair| pair.iter().map(|game| half_points(game.outcome, Seat::First)).sum()),
        );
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
        let comparison = counts.compare().expect("two depths play at least one pair");
        Self {
            score: comparison.score,
            low: comparison.score_low,
            high: comparison.score_high,
        }
    }
}

/// The deeper player's share of the games in which it had `seat`. Each game is counted as a pair with one result twice.
fn share_in_seat(pairs: &[[DuelGame; 2]], seat: Seat) -> Share {
    let outcomes = pairs.iter().map(|pair| pair[seat.index()].outcome);
    Share::of(tally(outcomes.map(|outcome| 2 * half_points(outcome, seat))))
}

fn half_points(outcome: Outcome, seat: Seat) -> u8 {
    (outcome.value_for(seat) + 1) as u8
}

fn tally(half_points: impl Iterator<Item = u8>) -> Pentanomial {
    let mut counts = Pentanomial::default();
    for points in half_points {
        counts.add(points);
    }
    counts
}
