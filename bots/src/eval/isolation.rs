//! Isolation: the textbook evaluations, and the default.

use fairply_games::{Game, Isolation, Seat, Square};

/// The textbook evaluations. *Own* and *opp* count legal moves, and *blank* free squares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Classic {
    /// own
    Open,
    /// The squared distance from the centre, which favours the edge.
    Center,
    /// own − opp
    Improved,
    /// 100·own/blank − 2·100·opp/blank
    Share,
    /// 0.05·own − 0.95·opp
    Weighted,
    /// own − 4·opp
    Aggressive,
}

impl Classic {
    /// The score of an unfinished position for `seat`, in hundredths.
    #[inline]
    pub(super) fn score(self, position: &Isolation, seat: Seat) -> i32 {
        let own = || position.mobility(seat) as i32;
        let opp = || position.mobility(seat.other()) as i32;
        match self {
            Classic::Open => 100 * own(),
            Classic::Center => position.piece(seat).map_or(0, |piece| 25 * doubled_distance_squared(position, piece)),
            Classic::Improved => 100 * (own() - opp()),
            Classic::Share => 10_000 * (own() - 2 * opp()) / position.free_count() as i32,
            Classic::Weighted => 5 * own() - 95 * opp(),
            Classic::Aggressive => 100 * (own() - 4 * opp()),
        }
    }
}

/// Doubling keeps the distance whole where the centre lies between squares.
#[inline]
fn doubled_distance_squared(position: &Isolation, square: Square) -> i32 {
    let offset = |at: usize, length: usize| (2 * at + 1).abs_diff(length).pow(2) as i32;
    offset(square.file(), position.width()) + offset(square.rank(), position.height())
}

#[inline]
pub fn territory(position: &Isolation) -> i32 {
    Classic::Improved.score(position, position.to_move())
}
