//! Sith vs Rebels: a row of pawns that promote, against kings that convert what has promoted.

mod set_up;

use std::fmt;

use crate::{
    Game, Outcome, Seat, SpecError, Square,
    bits::{Bits, Shape, Stored},
    by_size,
    notation::{MoveText, Notation, display_as_text},
    options::Options,
    outcome::Progress,
};

/// A piece of [`SithVsRebels`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Piece {
    /// Seat 0's pawn.
    Rebel,
    /// A Rebel that has reached the top rank.
    Jedi,
    /// Seat 1's piece.
    Sith,
}

impl Piece {
    const ALL: [Piece; 3] = [Piece::Rebel, Piece::Jedi, Piece::Sith];

    fn symbol(piece: Option<Piece>) -> u8 {
        piece.map_or(b'.', |piece| b"RJS"[piece as usize])
    }
}

/// A move of [`SithVsRebels`], written as in `a1a2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    from: Square,
    to: Square,
}

impl Step {
    /// Where the piece stands.
    #[inline]
    pub const fn from(self) -> Square {
        self.from
    }

    /// Where it goes.
    #[inline]
    pub const fn to(self) -> Square {
        self.to
    }
}

impl Notation for Step {
    const FORM: &'static str = "a move is two squares, such as a1a2";

    fn parse(text: &str) -> Option<Self> {
        let (from, to) = text.split_at(text.rfind(|c: char| c.is_ascii_alphabetic())?);
        Some(Self { from: Square::parse(from)?, to: Square::parse(to)? })
    }

    #[inline]
    fn text(self) -> MoveText {
        self.to.append_to(self.from.text())
    }

    #[inline]
    fn code(self) -> u16 {
        self.from.code() << 8 | self.to.code()
    }
}

display_as_text!(Step);

/// The chess piece that a Jedi moves as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Gait {
    Queen,
    Rook,
    Bishop,
    King,
    Knight,
}

/// A position of `sith-vs-rebels`. Seat 0 has the Rebels and the Jedi, and seat 1 the Sith.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SithVsRebels {
    /// Indexed by [`Piece`].
    pieces: [Stored; 3],
    progress: Progress,
    shape: Shape,
    gait: Gait,
    double_step: bool,
    convert: bool,
    stalemate_loses: bool,
}

impl SithVsRebels {
    /// The number of files, and of ranks.
    #[inline]
    pub fn size(&self) -> usize {
        self.shape.width.into()
    }

    /// What stands on `square`.
    #[inline]
    pub fn at(&self, square: Square) -> Option<Piece> {
        Piece::ALL.into_iter().find(|&piece| self.pieces[piece as usize].has(self.shape, square))
    }

    /// How many of `piece` are on the board.
    #[inline]
    pub fn count(&self, piece: Piece) -> usize {
        by_size!(self.shape, N => self.squares_of::<N>(piece).size() as usize)
    }

    #[doc(hidden)]
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    #[doc(hidden)]
    #[inline]
    pub fn squares_of<const N: usize>(&self, piece: Piece) -> Bits<N> {
        self.pieces[piece as usize].get()
    }

    /// Every square that a Jedi could move to, or would capture a Sith on.
    #[doc(hidden)]
    #[inline]
    pub fn jedi_attacks<const N: usize>(&self, jedi: Bits<N>) -> Bits<N> {
        let (board, empty) = (self.shape.all(), self.empty());
        let straight = || {
            slide::<N, 1, 0>(jedi, empty)
                | slide::<N, -1, 0>(jedi, empty)
                | slide::<N, 0, 1>(jedi, empty)
                | slide::<N, 0, -1>(jedi, empty)
        };
        let diagonal = || {
            slide::<N, 1, 1>(jedi, empty)
                | slide::<N, -1, 1>(jedi, empty)
                | slide::<N, 1, -1>(jedi, empty)
                | slide::<N, -1, -1>(jedi, empty)
        };
        board
            & match self.gait {
                Gait::Queen => straight() | diagonal(),
                Gait::Rook => straight(),
                Gait::Bishop => diagonal(),
                Gait::King => jedi.into_iter().map(Bits::king).fold(Bits::EMPTY, |all, one| all | one),
                Gait::Knight => jedi.leaps(board),
            }
    }

    #[inline]
    fn sets<const N: usize>(&self) -> [Bits<N>; 3] {
        [self.pieces[0].get(), self.pieces[1].get(), self.pieces[2].get()]
    }

    #[inline]
    fn empty<const N: usize>(&self) -> Bits<N> {
        let [rebels, jedi, sith] = self.sets();
        self.shape.all() & !(rebels | jedi | sith)
    }

    /// Where the pieces on `from`, which are all of the kind `piece`, can go.
    #[inline(always)]
    fn targets<const N: usize>(&self, piece: Piece, from: Bits<N>) -> Bits<N> {
        let (sith, empty) = (self.squares_of(Piece::Sith), self.empty());
        match piece {
            Piece::Rebel => {
                let steps = from.shift(0, 1) & empty;
                let doubles = if self.double_step { (steps & Bits::rank(1)).shift(0, 1) & empty } else { Bits::EMPTY };
                steps | doubles | (from.shift(-1, 1) | from.shift(1, 1)) & sith
            }
            Piece::Jedi => self.jedi_attacks(from) & (empty | sith),
            Piece::Sith => from.grown() & self.shape.all() & !sith,
        }
    }

    #[inline(always)]
    fn each_move_of<const N: usize>(&self, piece: Piece, visit: &mut impl FnMut(Step)) {
        for from in self.squares_of::<N>(piece) {
            self.targets::<N>(piece, Bits::of(from)).into_iter().for_each(|to| visit(Step { from, to }));
        }
    }

    #[inline]
    fn can_move<const N: usize>(&self) -> bool {
        let [rebels, jedi, sith] = self.sets::<N>();
        match self.to_move() {
            Seat::First => self.targets(Piece::Rebel, rebels).any() || self.targets(Piece::Jedi, jedi).any(),
            Seat::Second => self.targets(Piece::Sith, sith).any(),
        }
    }

    #[inline]
    fn make<const N: usize>(&mut self, step: Step) {
        let (mover, from, to) = (self.to_move(), Bits::<N>::of(step.from), Bits::of(step.to));
        let [rebels, jedi, sith] = self.sets();
        let [rebels, jedi, sith] = match mover {
            Seat::First if (jedi & from).any() => [rebels, jedi ^ from ^ to, sith & !to],
            Seat::First if step.to.rank() + 1 == self.size() => [rebels ^ from, jedi | to, sith & !to],
            Seat::First => [rebels ^ from ^ to, jedi, sith & !to],
            Seat::Second if self.convert && (jedi & to).any() => [rebels, jedi ^ to, sith | to],
            Seat::Second => [rebels & !to, jedi & !to, sith ^ from ^ to],
        };
        self.pieces[0].set(rebels);
        self.pieces[1].set(jedi);
        self.pieces[2].set(sith);
        let wiped_out = !sith.any() || !(rebels | jedi).any();
        self.progress.advance(wiped_out.then_some(Outcome::Win(mover)));
        // Stalemate comes last: at the ply limit it is a draw, even with `stalemate=loss`.
        if !self.is_over() && !self.can_move::<N>() {
            self.progress.outcome = Some(if self.stalemate_loses { Outcome::Win(mover) } else { Outcome::Draw });
        }
    }
}

/// The squares passed in one direction from each of `from`, up to and including the first that is not `empty`.
#[inline(always)]
fn slide<const N: usize, const FILES: i32, const RANKS: i32>(from: Bits<N>, empty: Bits<N>) -> Bits<N> {
    let (mut passed, mut front) = (Bits::EMPTY, from);
    while front.any() {
        front = front.shift(FILES, RANKS);
        passed = passed | front;
        front = front & empty;
    }
    passed
}

impl Game for SithVsRebels {
    const NAME: &'static str = "sith-vs-rebels";
    const OPENING_PLIES: u32 = 4;
    const MAX_PLIES: u32 = 40;
    type Move = Step;

    fn set_up(options: &mut Options, progress: Progress) -> Result<Self, SpecError> {
        set_up::start(options, progress)
    }

    #[inline]
    fn progress(&self) -> &Progress {
        &self.progress
    }

    #[inline]
    fn each_move(&self, mut visit: impl FnMut(Step)) {
        by_size!(self.shape, N => match self.to_move() {
            Seat::First => {
                self.each_move_of::<N>(Piece::Rebel, &mut visit);
                self.each_move_of::<N>(Piece::Jedi, &mut visit);
            }
            Seat::Second => self.each_move_of::<N>(Piece::Sith, &mut visit),
        });
    }

    fn objection(&self, Step { from, to }: Step) -> Option<&'static str> {
        if !self.shape.contains(from) || !self.shape.contains(to) {
            return Some("a square of it is off the board");
        }
        let Some(piece) = self.at(from) else { return Some("its first square is empty") };
        if (piece == Piece::Sith) != (self.to_move() == Seat::Second) {
            return Some("that piece is the opponent's");
        }
        let reaches = by_size!(self.shape, N => self.targets::<N>(piece, Bits::of(from)).has(to));
        (!reaches).then_some(match piece {
            Piece::Rebel => "a Rebel steps up onto an empty square, or captures a Sith diagonally up",
            Piece::Jedi => "that Jedi cannot reach that square",
            Piece::Sith => "a Sith steps one square, and never onto another Sith",
        })
    }

    #[inline]
    fn play_unchecked(&mut self, step: Step) {
        by_size!(self.shape, N => self.make::<N>(step));
    }

    #[inline]
    fn key(&self) -> u64 {
        // The top bit is never a square, so the seat cannot cancel out a piece.
        let seat = (self.to_move().index() as u64) << 63;
        by_size!(self.shape, N => self.sets::<N>().into_iter().fold(seat, |hash, set| set.mixed_into(hash)))
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        u32::MAX
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        self.shape.write_board(out, |square| Piece::symbol(self.at(square)));
    }

    fn explain(&self, _: Outcome) -> String {
        if self.count(Piece::Sith) == 0 {
            "No Sith is left.".to_owned()
        } else if self.count(Piece::Rebel) + self.count(Piece::Jedi) == 0 {
            "No Rebel or Jedi is left.".to_owned()
        } else {
            format!("The {} have no legal move.", ["Rebels", "Sith"][self.to_move().index()])
        }
    }
}

impl fmt::Display for SithVsRebels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shape.draw(|square| Piece::symbol(self.at(square))))
    }
}
