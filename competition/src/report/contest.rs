//! Scoring a contest: Sokoban by its solutions, and a referee's game by its mean score.

use foldhash::HashMap;

use super::tournament::{ContestScore, Standing};
use crate::{
    rules::Rules,
    stats::{moments::Moments, scale::Interval, scoring::bounded},
};

/// What a stored attempt adds to the standings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AttemptScore {
    /// Who made it.
    pub entrant: usize,
    /// The index of the level, or the deal, in the contest.
    pub level: u32,
    /// The score that a referee gave it.
    pub score: f64,
    /// Whether it was forfeited, or stopped at the limit on plies.
    pub failed: bool,
    /// Whether it solved the level.
    pub solved: bool,
    /// The solution's moves.
    pub moves: u32,
    /// The solution's pushes.
    pub pushes: u32,
    /// The time that it took.
    pub time_ms: f64,
}

/// Fills in `rows`, which are by entrant.
pub(super) fn score(rules: &Rules, attempts: &[AttemptScore], rows: &mut [Standing]) {
    if rules.referee.is_none() {
        return score_solutions(rules, attempts, rows);
    }
    let mut scores = vec![Moments::default(); rows.len()];
    for attempt in counted(rules, attempts) {
        scores[attempt.entrant].add(attempt.score);
    }
    for (row, scores) in rows.iter_mut().zip(scores) {
        row.pairs = scores.count;
        row.mean_score = (scores.count > 0).then(|| scores.mean());
        [row.rating, row.rating_low, row.rating_high] = Interval::parts(scores.interval());
    }
}

/// How much more `a` scores than `b`, over the deals that both have played.
pub(super) fn gap(rules: &Rules, attempts: &[AttemptScore], a: usize, b: usize) -> Option<Interval> {
    let of = |entrant| {
        let own = counted(rules, attempts).filter(move |attempt| attempt.entrant == entrant);
        own.map(|attempt| (attempt.level, attempt.score))
    };
    let of_b: HashMap<_, _> = of(b).collect();
    Moments::from_iter(of(a).filter_map(|(deal, score)| Some(score - of_b.get(&deal)?))).interval()
}

/// The attempts that are evidence: without chance, not those that repeat an opening. If the referee has no `worst_score`,
/// one that failed gets the lowest score of the contest.
fn counted<'a>(rules: &Rules, attempts: &'a [AttemptScore]) -> impl Iterator<Item = AttemptScore> + use<'a> {
    let end = rules.distinct_openings.filter(|_| !rules.count_repeats);
    let lacks_worst_score = rules.referee.as_ref().is_some_and(|hello| hello.worst_score.is_none());
    let lowest = attempts
        .iter()
        .map(|attempt| attempt.score)
        .fold(f64::INFINITY, f64::min);
    let is_counted = move |attempt: &&AttemptScore| end.is_none_or(|end| u64::from(attempt.level) < end);
    attempts.iter().filter(is_counted).map(move |&attempt| AttemptScore {
        score: bounded(if attempt.failed && lacks_worst_score {
            lowest
        } else {
            attempt.score
        }),
        ..attempt
    })
}

fn score_solutions(rules: &Rules, attempts: &[AttemptScore], rows: &mut [Standing]) {
    let by_pushes = rules.game.option("metric") == Some("pushes");
    let length = |attempt: &AttemptScore| if by_pushes { attempt.pushes } else { attempt.moves };
    let mut best: HashMap<u32, u32> = HashMap::default();
    for attempt in attempts.iter().filter(|attempt| attempt.solved) {
        let shortest = best.entry(attempt.level).or_insert(u32::MAX);
        *shortest = length(attempt).min(*shortest);
    }
    let mut scores = vec![ContestScore::default(); rows.len()];
    for attempt in attempts {
        let score = &mut scores[attempt.entrant];
        score.levels += 1;
        score.time_ms += attempt.time_ms;
        if attempt.solved {
            score.solved += 1;
            score.moves += u64::from(attempt.moves);
            score.pushes += u64::from(attempt.pushes);
            score.score += match length(attempt) {
                0 => 1.0,
                own => f64::from(best[&attempt.level]) / f64::from(own),
            };
        }
    }
    for (row, score) in rows.iter_mut().zip(scores) {
        row.games = score.levels;
        row.wins = score.solved;
        row.losses = score.levels - score.solved;
        row.contest = Some(score);
        row.points = score.solved as f64;
        row.share = (row.games > 0).then(|| row.points / row.games as f64);
        row.mean_score = row.share;
        row.mean_place = row.share.map(|_| 1.0);
    }
}
