//! Scoring a Sokoban contest.

use foldhash::HashMap;

use super::tournament::{ContestScore, Standing};
use crate::rules::Rules;

/// What a stored attempt adds to the standings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AttemptScore {
    /// Who made it.
    pub entrant: usize,
    /// The level's index in the contest.
    pub level: u32,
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
        row.count_points();
    }
}
