//! What Tic-Tac-Toe and Connect Four share: marks on a board, of which `k` in a row win.

use crate::{
    bits::{Bits, StoredBits, by_size},
    options::{Options, SpecError},
    outcome::{GameStatus, Outcome, Seat},
    square::{Shape, Square},
};

const SYMBOLS: [u8; 2] = *b"XO";

/// The board of a game of `k` in a row.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct InARow {
    marks: [StoredBits; 2],
    pub(crate) status: GameStatus,
    /// The size of the board.
    pub shape: Shape,
    /// The length of a winning line.
    pub k: u8,
}

impl InARow {
    pub(crate) fn set_up(options: &mut Options, status: GameStatus, shape: Shape, k: u8) -> Result<Self, SpecError> {
        let k = options.number("k", k, 3..=shape.width.max(shape.height))?;
        Ok(Self {
            marks: Default::default(),
            status,
            shape,
            k,
        })
    }

    /// The squares that `seat` holds.
    #[inline]
    pub fn marks<const N: usize>(&self, seat: Seat) -> Bits<N> {
        self.marks[seat.index()].get()
    }

    /// The squares that nobody holds.
    #[inline]
    pub fn free<const N: usize>(&self) -> Bits<N> {
        self.shape.all() & !(self.marks(Seat::First) | self.marks(Seat::Second))
    }

    /// The lowest free square of each file.
    #[inline]
    pub fn drop_squares<const N: usize>(&self) -> Bits<N> {
        let free = self.free();
        free & !free.shift(0, 1)
    }

    #[inline]
    pub(crate) fn at(&self, square: Square) -> Option<Seat> {
        Seat::BOTH
            .into_iter()
            .find(|seat| self.marks[seat.index()].contains(self.shape, square))
    }

    #[inline]
    pub(crate) fn symbol(&self, square: Square) -> u8 {
        self.at(square).map_or(b'.', |seat| SYMBOLS[seat.index()])
    }

    /// Appends the state. Every `turn` has one, so it writes an empty board and then only the marks.
    pub(crate) fn write_state(&self, out: &mut Vec<u8>) {
        let start = out.len();
        self.shape.write_board(out, |_| b'.');
        for seat in Seat::BOTH {
            let mark = |square| out[start + self.shape.place_in_board(square)] = SYMBOLS[seat.index()];
            by_size!(self.shape, N => self.marks::<N>(seat).into_iter().for_each(mark));
        }
    }

    /// Gives `square`, a set of one free square, to the seat to move.
    #[inline]
    pub(crate) fn place<const N: usize>(&mut self, square: Bits<N>) {
        let seat = self.status.to_move();
        let marks = self.marks(seat) | square;
        self.marks[seat.index()].set(marks);
        let outcome = if has_line(marks, self.k) {
            Some(Outcome::Win(seat))
        } else if self.free_count() == 1 {
            // The ply is not counted yet, so this was the last free square.
            Some(Outcome::Draw)
        } else {
            None
        };
        self.status.advance(outcome);
    }

    #[inline]
    pub(crate) fn free_count(&self) -> u32 {
        self.shape.area() - self.status.ply
    }

    /// The marks tell whose turn it is, so the seat needs no bit of its own.
    #[inline]
    pub(crate) fn key(&self) -> u64 {
        by_size!(self.shape, N => self.marks.iter().fold(0, |hash, marks| marks.get::<N>().mix_into(hash)))
    }

    pub(crate) fn describe_outcome(&self, outcome: Outcome) -> String {
        match outcome {
            Outcome::Win(Seat::First) => format!("X has {} in a row.", self.k),
            Outcome::Win(Seat::Second) => format!("O has {} in a row.", self.k),
            Outcome::Draw => "The board is full.".to_owned(),
        }
    }
}

#[inline]
fn has_line<const N: usize>(marks: Bits<N>, k: u8) -> bool {
    // The last square of each run, in each direction. Every round asks for runs that are one longer.
    let mut ends = [marks; 4];
    for _ in 1..k {
        let [across, up, rising, falling] = ends;
        ends = [
            marks & across.shift(1, 0),
            marks & up.shift(0, 1),
            marks & rising.shift(1, 1),
            marks & falling.shift(-1, 1),
        ];
    }
    (ends[0] | ends[1] | ends[2] | ends[3]).any()
}

/// Implements the accessors that both games offer to bot authors.
macro_rules! board_accessors {
    ($game:ty) => {
        impl $game {
            /// The number of files.
            pub fn width(&self) -> usize {
                self.0.shape.width.into()
            }

            /// The number of ranks.
            pub fn height(&self) -> usize {
                self.0.shape.height.into()
            }

            /// The length of a winning line.
            pub fn k(&self) -> usize {
                self.0.k.into()
            }

            /// The seat that holds `square`. Seat 0 is `X`.
            pub fn at(&self, square: $crate::square::Square) -> Option<$crate::outcome::Seat> {
                self.0.at(square)
            }

            #[doc(hidden)]
            #[inline]
            pub fn board(&self) -> &$crate::in_a_row::InARow {
                &self.0
            }
        }
    };
}
pub(crate) use board_accessors;
