//! Chess: material, pieces near the centre, pawns that have advanced, and where the king belongs.

use fairply_games::{
    Game, Seat,
    chess::{Chess, ChessPiece},
};

/// Each piece with its worth, and what it gains for each step towards the centre, in centipawns.
const PIECES: [(ChessPiece, i32, i32); 5] = [
    (ChessPiece::Pawn, 100, 3),
    (ChessPiece::Knight, 310, 10),
    (ChessPiece::Bishop, 330, 5),
    (ChessPiece::Rook, 500, 1),
    (ChessPiece::Queen, 900, 1),
];
/// What a pawn gains on each rank, counted from its own side.
const PAWN_ADVANCE: [i32; 8] = [0, 0, 2, 6, 14, 30, 70, 0];
/// What the king gains for each step towards the centre in an ending, and loses for it before.
const KING_STEP: i32 = 10;
/// A king comes out once the other side has no more than this, pawns included.
const ENDING_MATERIAL: i32 = 1600;
/// What the side that is ahead in an ending gains for each step of its king towards the other.
const APPROACH: i32 = 6;

/// In hundredths of a centipawn, since a house bot reports hundredths as points and chess is scored in centipawns.
#[inline]
pub fn evaluate(position: &Chess) -> i32 {
    let mover = position.to_move();
    let [own, other] = [mover, mover.other()].map(|seat| Side::of(position, seat));
    let is_ending = own.material.max(other.material) <= ENDING_MATERIAL || own.material.min(other.material) == 0;
    let king_distance = (own.king / 8 - other.king / 8).abs() + (own.king % 8 - other.king % 8).abs();
    let chase = match is_ending {
        true => (own.material - other.material).signum() * APPROACH * (14 - king_distance),
        false => 0,
    };
    100 * (own.worth_against(&other) - other.worth_against(&own) + chase)
}

struct Side {
    material: i32,
    placement: i32,
    king: i32,
}

impl Side {
    #[inline]
    fn of(position: &Chess, seat: Seat) -> Self {
        let mut side = Self {
            material: 0,
            placement: 0,
            king: position.bitboard(seat, ChessPiece::King).trailing_zeros() as i32,
        };
        for (piece, worth, step) in PIECES {
            let mut squares = position.bitboard(seat, piece);
            if seat == Seat::Second {
                squares = squares.swap_bytes();
            }
            while squares != 0 {
                let square = squares.trailing_zeros() as i32;
                squares &= squares - 1;
                side.material += worth;
                side.placement += step * steps_from_corner(square);
                if piece == ChessPiece::Pawn {
                    side.placement += PAWN_ADVANCE[square as usize / 8];
                }
            }
        }
        side
    }

    fn worth_against(&self, other: &Self) -> i32 {
        let comes_out = other.material <= ENDING_MATERIAL || self.material == 0;
        let king_step = if comes_out { KING_STEP } else { -KING_STEP };
        self.material + self.placement + king_step * (steps_from_corner(self.king) - 3)
    }
}

/// From 0 in a corner to 6 in the centre.
fn steps_from_corner(square: i32) -> i32 {
    let from_edge = |line: i32| line.min(7 - line);
    from_edge(square / 8) + from_edge(square % 8)
}
