//! Isolation: the textbook evaluations, and the default.

use fairply_games::{
    Game, Isolation, Seat, Square,
    bits::{Bits, by_size},
};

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
    /// The score that `searching` gives an unfinished position, with its sign turned to suit the seat to move.
    #[inline]
    pub(super) fn score_for_mover(self, position: &Isolation, searching: Seat) -> i32 {
        let score = self.score(position, searching);
        if position.to_move() == searching { score } else { -score }
    }

    /// The score of an unfinished position for `seat`, in hundredths.
    #[inline]
    fn score(self, position: &Isolation, seat: Seat) -> i32 {
        let own = || position.mobility(seat) as i32;
        let opp = || position.mobility(seat.other()) as i32;
        match self {
            Classic::Open => 100 * own(),
            Classic::Center => position
                .piece(seat)
                .map_or(0, |piece| 25 * doubled_distance_squared(position, piece)),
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

/// The default: who gets first to the squares that lead somewhere.
///
/// Both knights spread out in turn, each claiming what it reaches first, and dead ends count for nobody. Room that
/// lies further off is worth more than room close by, much of which is lost with the next move. The weights are a
/// logistic fit to solved 7×7 positions, so a point is one unit of log-odds.
#[inline]
pub fn territory(position: &Isolation) -> i32 {
    let seat = position.to_move();
    let (Some(own), Some(opp)) = (position.piece(seat), position.piece(seat.other())) else {
        return Classic::Improved.score(position, seat);
    };
    // On the other colour, the mover lands on the colour that the opponent is leaving, and so takes none of its moves.
    let is_same_colour = (own.file() + own.rank() + opp.file() + opp.rank()) % 2 == 0;
    let handicap = if is_same_colour { 0 } else { 115 };
    by_size!(position.shape(), N => territory_lead::<N>(position, own, opp)) - handicap
}

/// How far the knight on `own`, which moves first, leads in the squares that it reaches before the one on `opp`.
#[inline]
fn territory_lead<const N: usize>(position: &Isolation, own: Square, opp: Square) -> i32 {
    let board = position.shape().all::<N>();
    let free = position.free();
    let mut fronts = [Bits::of(own), Bits::of(opp)];
    let mut open = free & (free | fronts[0] | fronts[1]).shared_knight_moves(board);
    let mut claimed = [Bits::EMPTY; 2];
    // Each call spreads both knights for `rounds` more moves.
    let mut lead_after = |rounds: u32| {
        for _ in 0..rounds {
            for (front, claimed) in fronts.iter_mut().zip(&mut claimed) {
                *front = front.knight_moves(board) & open;
                open = open ^ *front;
                *claimed = *claimed | *front;
            }
        }
        let own = claimed[0].count();
        let opp = claimed[1].count();
        1024 * (own - opp) / (own + opp + 4)
    };
    let near = lead_after(2);
    let all = lead_after(if N == 1 { 4 } else { 7 });
    (900 * all - 510 * near) / 1024
}
