//! Knight Isolation.

use std::fmt;

use crate::{
    Game, Outcome, Seat, SpecError, Square,
    bits::{Bits, Shape, Stored},
    by_size,
    options::Options,
    outcome::Progress,
    rng::mix,
    square::LONGEST_SIDE,
};

/// A position of `isolation`. A move is the [`Square`] to go to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Isolation {
    free: Stored,
    progress: Progress,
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
        self.free.has(self.shape, square)
    }

    /// The number of free squares.
    #[inline]
    pub fn free_count(&self) -> usize {
        (self.shape.area() - self.ply()) as usize
    }

    /// How many moves `seat` would have if it were its turn.
    #[inline]
    pub fn mobility(&self, seat: Seat) -> usize {
        by_size!(self.shape, N => self.reach::<N>(seat).size() as usize)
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
    pub fn reach<const N: usize>(&self, seat: Seat) -> Bits<N> {
        self.piece(seat).map_or(self.free(), |square| self.free() & Bits::knight(square))
    }

    fn symbol(&self, square: Square) -> u8 {
        match self.pieces.iter().position(|&piece| piece == Some(square)) {
            Some(seat) => b"01"[seat],
            None if self.is_free(square) => b'.',
            None => b'#',
        }
    }
}

impl Game for Isolation {
    const NAME: &'static str = "isolation";
    const OPENING_PLIES: u32 = 2;
    type Move = Square;

    fn set_up(options: &mut Options, progress: Progress) -> Result<Self, SpecError> {
        let width = options.number("width", 7, 3..=LONGEST_SIDE)?;
        let height = options.number("height", 7, 3..=LONGEST_SIDE)?;
        let (shape, mut free) = (Shape { width, height }, Stored::default());
        by_size!(shape, N => free.set(shape.all::<N>()));
        Ok(Self { free, progress, pieces: [None; 2], shape })
    }

    #[inline]
    fn progress(&self) -> &Progress {
        &self.progress
    }

    #[inline]
    fn each_move(&self, visit: impl FnMut(Square)) {
        by_size!(self.shape, N => self.reach::<N>(self.to_move()).into_iter().for_each(visit));
    }

    fn objection(&self, square: Square) -> Option<&'static str> {
        if !self.shape.contains(square) {
            Some("that square is off the board")
        } else if !self.is_free(square) {
            Some("a piece has already stood on that square")
        } else if !by_size!(self.shape, N => self.reach::<N>(self.to_move()).has(square)) {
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
            self.reach::<N>(mover.other()).any()
        });
        self.progress.advance((!has_reply).then_some(Outcome::Win(mover)));
    }

    /// The used squares tell whose turn it is, so the seat needs no bit of its own.
    #[inline]
    fn key(&self) -> u64 {
        let [first, second] = self.pieces.map(|piece| piece.map_or(255, |square| u64::from(square.0)));
        mix(by_size!(self.shape, N => self.free::<N>().mixed_into(0)), first << 8 | second)
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        self.free_count() as u32
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        self.shape.write_board(out, |square| self.symbol(square));
    }

    fn explain(&self, _: Outcome) -> String {
        format!("Seat {} has no move.", self.to_move())
    }
}

impl fmt::Display for Isolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shape.draw(|square| self.symbol(square)))
    }
}
