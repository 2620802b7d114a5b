//! The scale that evaluations and proven results share.

use std::ops::Neg;

use fairply_games::Game;

/// How good a position is for the seat to move: an evaluation in hundredths, or beyond any of those a forced win
/// or loss, counted in plies from the root so that the quickest win and the slowest loss score best.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(i32);

const WIN: i32 = 1_000_000;
const MAX_EVALUATION: i32 = 900_000;

impl Score {
    /// Above every score.
    pub const INFINITE: Score = Score(WIN + 1);

    /// An evaluation, in hundredths.
    #[inline]
    pub fn from_evaluation(hundredths: i32) -> Score {
        Score(hundredths.clamp(-MAX_EVALUATION, MAX_EVALUATION))
    }

    /// A win `plies` from the root.
    #[inline]
    pub fn win_in(plies: u32) -> Score {
        Score(WIN - plies as i32)
    }

    /// The score of `position`, which lies `height` plies from the root, if the game is over there.
    #[inline]
    pub fn of_finished<G: Game>(position: &G, height: u32) -> Option<Score> {
        position
            .outcome()
            .map(|outcome| Score(outcome.value_for(position.to_move()) * Score::win_in(height).0))
    }

    /// The plies until a forced win or loss.
    #[inline]
    pub fn plies_to_end(self) -> Option<u32> {
        (self.0.abs() > MAX_EVALUATION).then(|| WIN.abs_diff(self.0.abs()))
    }

    /// 1, 0 or -1.
    pub fn sign(self) -> i32 {
        self.0.signum()
    }

    /// The score as bots report it: the evaluation, or ±(10000 − plies) for a forced win or loss.
    pub fn points(self) -> f64 {
        match self.plies_to_end() {
            Some(plies) => f64::from(self.sign() * (WIN / 100 - plies as i32)),
            None => f64::from(self.0) / 100.0,
        }
    }

    /// The plies to the forced win or loss that [`points`](Self::points) stand for, if they do.
    pub fn plies_in_points(points: f64) -> Option<u32> {
        (points.abs() > f64::from(MAX_EVALUATION / 100)).then(|| (f64::from(WIN / 100) - points.abs()) as u32)
    }

    /// The score that is `steps` of the smallest size higher.
    #[inline]
    pub(crate) fn plus(self, steps: i32) -> Score {
        Score(self.0 + steps)
    }

    /// The same score, as seen from a root that is `plies` nearer to the end.
    #[inline]
    pub(crate) fn nearer(self, plies: i32) -> Score {
        if self.0.abs() > MAX_EVALUATION {
            Score(self.0 + self.sign() * plies)
        } else {
            self
        }
    }

    /// The score as a plain number, to sort moves by.
    #[inline]
    pub(crate) fn raw(self) -> i32 {
        self.0
    }
}

impl Neg for Score {
    type Output = Score;

    #[inline]
    fn neg(self) -> Score {
        Score(-self.0)
    }
}
