//! Knight Isolation.

use std::fmt;

use crate::{
    bits::{Bits, StoredBits, by_size},
    game::Game,
    options::{Options, SpecError},
    outcome::{GameStatus, Outcome, Seat},
    rng::mix,
    square::{MAX_SIDE, Shape, Square},
};

/// A position of `isolation`. A move is the [`Square`] to go to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Isolation {
    free: StoredBits,
    status: GameStatus,
    pieces: [Option<Square>; 2],
    shape: Shape,
}

impl Isolation {
    /// The number of files.
    #[inline]
    pub fn width(&self) -> usize {
        self.shape.width.into()
    }

    /// The number of ranks.
    #[inline]
    pub fn height(&self) -> usize {
        self.shape.height.into()
    }

    /// Where the piece of `seat` stands, once it has been placed.
    #[inline]
    pub fn piece(&self, seat: Seat) -> Option<Square> {
        self.pieces[seat.index()]
    }

    /// Whether `square` is on the board and no piece has ever stood on it.
    #[inline]
    pub fn is_free(&self, square: Square) -> bool {
        self.free.contains(self.shape, square)
    }

    /// The number of free squares.
    #[inline]
    pub fn free_count(&self) -> usize {
        (self.shape.area() - self.ply()) as usize
    }

    /// How many moves `seat` would have if it were its turn.
    #[inline]
    pub fn mobility(&self, seat: Seat) -> usize {
        by_size!(self.shape, N => self.destinations::<N>(seat).count() as usize)
    }

    #[doc(hidden)]
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    #[doc(hidden)]
    #[inline]
    pub fn free<const N: usize>(&self) -> Bits<N> {
        self.free.get()
    }

    /// Where `seat` could go if it were its turn.
    #[doc(hidden)]
    #[inline]
    pub fn destinations<const N: usize>(&self, seat: Seat) -> Bits<N> {
        match self.piece(seat) {
            Some(square) => self.free() & Bits::knight(square),
            None => self.free(),
        }
    }

    fn symbol(&self, square: Square) -> u8 {
        if self.piece(Seat::First) == Some(square) {
            b'0'
        } else if self.piece(Seat::Second) == Some(square) {
            b'1'
        } else if self.is_free(square) {
            b'.'
        } else {
            b'#'
        }
    }
}

impl Game for Isolation {
    const NAME: &'static str = "isolation";
    const OPENING_PLIES: u32 = 2;
    type Move = Square;

    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError> {
        let width = options.number("width", 7, 3..=MAX_SIDE)?;
        let height = options.number("height", 7, 3..=MAX_SIDE)?;
        let shape = Shape { width, height };
        let mut free = StoredBits::default();
        by_size!(shape, N => free.set(shape.all::<N>()));
        Ok(Self {
            free,
            status,
            pieces: [None; 2],
            shape,
        })
    }

    #[inline]
    fn status(&self) -> &GameStatus {
        &self.status
    }

    #[inline]
    fn for_each_move(&self, visit: impl FnMut(Square)) {
        by_size!(self.shape, N => self.destinations::<N>(self.to_move()).into_iter().for_each(visit));
    }

    fn why_illegal(&self, square: Square) -> Option<&'static str> {
        if !self.shape.contains(square) {
            Some("that square is off the board")
        } else if !self.is_free(square) {
            Some("a piece has already stood on that square")
        } else if !by_size!(self.shape, N => self.destinations::<N>(self.to_move()).contains(square)) {
            Some("that square is not a knight's move away")
        } else {
            None
        }
    }

    #[inline]
    fn play_unchecked(&mut self, square: Square) {
        let mover = self.to_move();
        self.pieces[mover.index()] = Some(square);
        let has_reply = by_size!(self.shape, N => {
            self.free.set(self.free::<N>() & !Bits::of(square));
            self.destinations::<N>(mover.other()).any()
        });
        self.status.advance((!has_reply).then_some(Outcome::Win(mover)));
    }

    /// The used squares tell whose turn it is, so the seat needs no bit of its own.
    #[inline]
    fn key(&self) -> u64 {
        const NOT_PLACED: u64 = 255;
        let [first, second] = self
            .pieces
            .map(|piece| piece.map_or(NOT_PLACED, |square| u64::from(square.0)));
        let free_hash = by_size!(self.shape, N => self.free::<N>().mix_into(0));
        mix(free_hash, first << 8 | second)
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        self.free_count() as u32
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        self.shape.write_board(out, |square| self.symbol(square));
    }

    fn describe_outcome(&self, _: Outcome) -> String {
        format!("Seat {} has no move.", self.to_move())
    }
}

impl fmt::Display for Isolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shape.draw(|square| self.symbol(square)))
    }
}
