//! What the end of a game is worth to a seat.

use fairply_match::RefereeGame;
use fairply_protocol::RankBy;

/// Whether only the order of the scores counts. A seat that plays alone has nothing but its score.
pub(crate) fn is_ranked_by_place(game: &RefereeGame) -> bool {
    game.hello().rank_by == RankBy::Place && game.spec().seats > 1
}

/// By seat, the share of the other seats that have a lower score. A tie counts half.
pub(crate) fn share_beaten(scores: &[f64]) -> Vec<f64> {
    let share = |score: &f64| {
        let lower = scores.iter().filter(|&other| other < score).count();
        let tied = scores.iter().filter(|&other| other == score).count() - 1;
        (lower as f64 + tied as f64 / 2.0) / (scores.len() - 1) as f64
    };
    scores.iter().map(share).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_counts_half() {
        assert_eq!(share_beaten(&[7.0, -1.0]), [1.0, 0.0]);
        assert_eq!(share_beaten(&[3.0, 9.0, 3.0]), [0.25, 1.0, 0.25]);
    }
}
