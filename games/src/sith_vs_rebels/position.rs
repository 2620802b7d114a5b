//! The rules.

use std::fmt;

use super::{
    options::read_layout,
    pieces::{Movement, Piece, Step},
};
use crate::{
    bits::{Bits, StoredBits, by_size},
    game::Game,
    options::{Options, SpecError},
    outcome::{GameStatus, Outcome, Seat},
    square::{Shape, Square},
};

/// The values of the `jedi` option, the default first.
const MOVEMENTS: [(&str, Movement); 5] = [
    ("queen", Movement::Queen),
    ("rook", Movement::Rook),
    ("bishop", Movement::Bishop),
    ("king", Movement::King),
    ("knight", Movement::Knight),
];

/// A position of `sith-vs-rebels`. Seat 0 has the Rebels and the Jedi, and seat 1 the Sith.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SithVsRebels {
    /// Indexed by [`Piece`].
    pieces: [StoredBits; 3],
    status: GameStatus,
    shape: Shape,
    movement: Movement,
    /// Whether a Rebel on the bottom rank may step two squares.
    double_step: bool,
    /// Whether a Sith that takes a Jedi turns it into a Sith, and stays where it is.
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
        Piece::ALL
            .into_iter()
            .find(|&piece| self.pieces[piece as usize].contains(self.shape, square))
    }

    /// How many of `piece` are on the board.
    #[inline]
    pub fn count(&self, piece: Piece) -> usize {
        by_size!(self.shape, N => self.squares_of::<N>(piece).count() as usize)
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
        let board = self.shape.all();
        let empty = self.empty();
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
        let attacks = match self.movement {
            Movement::Queen => straight() | diagonal(),
            Movement::Rook => straight(),
            Movement::Bishop => diagonal(),
            Movement::King => jedi.into_iter().map(Bits::king).fold(Bits::EMPTY, |all, one| all | one),
            Movement::Knight => jedi.knight_moves(board),
        };
        attacks & board
    }

    fn symbol(&self, square: Square) -> u8 {
        self.at(square).map_or(b'.', Piece::symbol)
    }

    /// The squares of the Rebels, the Jedi and the Sith.
    #[inline]
    fn piece_sets<const N: usize>(&self) -> [Bits<N>; 3] {
        [self.pieces[0].get(), self.pieces[1].get(), self.pieces[2].get()]
    }

    #[inline]
    fn empty<const N: usize>(&self) -> Bits<N> {
        let [rebels, jedi, sith] = self.piece_sets();
        self.shape.all() & !(rebels | jedi | sith)
    }

    /// Where the pieces on `from`, which are all of the kind `piece`, can go.
    #[inline(always)]
    fn targets<const N: usize>(&self, piece: Piece, from: Bits<N>) -> Bits<N> {
        let sith = self.squares_of(Piece::Sith);
        let empty = self.empty();
        match piece {
            Piece::Rebel => {
                let steps = from.shift(0, 1) & empty;
                let doubles = if self.double_step {
                    (steps & Bits::rank(1)).shift(0, 1) & empty
                } else {
                    Bits::EMPTY
                };
                let captures = (from.shift(-1, 1) | from.shift(1, 1)) & sith;
                steps | doubles | captures
            }
            Piece::Jedi => self.jedi_attacks(from) & (empty | sith),
            Piece::Sith => from.with_neighbours() & self.shape.all() & !sith,
        }
    }

    #[inline(always)]
    fn for_each_move_of<const N: usize>(&self, piece: Piece, visit: &mut impl FnMut(Step)) {
        for from in self.squares_of::<N>(piece) {
            for to in self.targets::<N>(piece, Bits::of(from)) {
                visit(Step { from, to });
            }
        }
    }

    #[inline]
    fn can_move<const N: usize>(&self) -> bool {
        let [rebels, jedi, sith] = self.piece_sets::<N>();
        match self.to_move() {
            Seat::First => self.targets(Piece::Rebel, rebels).any() || self.targets(Piece::Jedi, jedi).any(),
            Seat::Second => self.targets(Piece::Sith, sith).any(),
        }
    }

    #[inline]
    fn play_step<const N: usize>(&mut self, step: Step) {
        let mover = self.to_move();
        let from = Bits::<N>::of(step.from);
        let to = Bits::of(step.to);
        let [rebels, jedi, sith] = self.piece_sets();
        let [rebels, jedi, sith] = match mover {
            Seat::First if (jedi & from).any() => [rebels, jedi ^ from ^ to, sith & !to],
            // A Rebel that reaches the top rank becomes a Jedi.
            Seat::First if step.to.rank() + 1 == self.size() => [rebels ^ from, jedi | to, sith & !to],
            Seat::First => [rebels ^ from ^ to, jedi, sith & !to],
            Seat::Second if self.convert && (jedi & to).any() => [rebels, jedi ^ to, sith | to],
            Seat::Second => [rebels & !to, jedi & !to, sith ^ from ^ to],
        };
        self.pieces[0].set(rebels);
        self.pieces[1].set(jedi);
        self.pieces[2].set(sith);
        let has_taken_all = !sith.any() || !(rebels | jedi).any();
        self.status.advance(has_taken_all.then_some(Outcome::Win(mover)));
        // Stalemate comes last: at the ply limit it is a draw, even with `stalemate=loss`.
        if !self.is_over() && !self.can_move::<N>() {
            self.status.outcome = Some(if self.stalemate_loses {
                Outcome::Win(mover)
            } else {
                Outcome::Draw
            });
        }
    }
}

/// The squares of each kind of piece in `layout`, which has the top rank first.
fn place_pieces(layout: &[String], shape: Shape) -> [StoredBits; 3] {
    let mut pieces = [StoredBits::default(); 3];
    for (rank, symbols) in (0..).zip(layout.iter().rev()) {
        for (file, symbol) in (0..).zip(symbols.bytes()) {
            let Some(piece) = Piece::ALL.into_iter().find(|piece| piece.symbol() == symbol) else {
                continue;
            };
            let squares = &mut pieces[piece as usize];
            by_size!(shape, N => squares.set(squares.get::<N>() | Bits::of(Square::at(file, rank))));
        }
    }
    pieces
}

/// The squares passed in one direction from each of `from`, up to and including the first that is not `empty`.
#[inline(always)]
fn slide<const N: usize, const FILES: i32, const RANKS: i32>(from: Bits<N>, empty: Bits<N>) -> Bits<N> {
    let mut passed = Bits::EMPTY;
    let mut front = from;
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

    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError> {
        let layout = read_layout(options)?;
        let size = layout.len() as u8;
        let shape = Shape {
            width: size,
            height: size,
        };
        let start = Self {
            pieces: place_pieces(&layout, shape),
            status,
            shape,
            movement: options.choice("jedi", &MOVEMENTS)?,
            double_step: options.flag("double_step", false)?,
            convert: options.flag("convert", true)?,
            stalemate_loses: options.choice("stalemate", &[("draw", false), ("loss", true)])?,
        };
        if !by_size!(shape, N => start.can_move::<N>()) {
            return Err(options.invalid_value("layout", "a start in which a Rebel or a Jedi can move"));
        }
        Ok(start)
    }

    #[inline]
    fn status(&self) -> &GameStatus {
        &self.status
    }

    #[inline]
    fn for_each_move(&self, mut visit: impl FnMut(Step)) {
        by_size!(self.shape, N => match self.to_move() {
            Seat::First => {
                self.for_each_move_of::<N>(Piece::Rebel, &mut visit);
                self.for_each_move_of::<N>(Piece::Jedi, &mut visit);
            }
            Seat::Second => self.for_each_move_of::<N>(Piece::Sith, &mut visit),
        });
    }

    fn why_illegal(&self, Step { from, to }: Step) -> Option<&'static str> {
        if !self.shape.contains(from) || !self.shape.contains(to) {
            return Some("a square of it is off the board");
        }
        let Some(piece) = self.at(from) else {
            return Some("its first square is empty");
        };
        if (piece == Piece::Sith) != (self.to_move() == Seat::Second) {
            return Some("that piece is the opponent's");
        }
        let reaches = by_size!(self.shape, N => self.targets::<N>(piece, Bits::of(from)).contains(to));
        if reaches {
            return None;
        }
        Some(match piece {
            Piece::Rebel => "a Rebel steps up onto an empty square, or captures a Sith diagonally up",
            Piece::Jedi => "that Jedi cannot reach that square",
            Piece::Sith => "a Sith steps one square, and never onto another Sith",
        })
    }

    #[inline]
    fn play_unchecked(&mut self, step: Step) {
        by_size!(self.shape, N => self.play_step::<N>(step));
    }

    #[inline]
    fn key(&self) -> u64 {
        // The top bit is never a square, so the seat cannot cancel out a piece.
        let seat = (self.to_move().index() as u64) << 63;
        by_size!(self.shape, N => self.piece_sets::<N>().into_iter().fold(seat, |hash, set| set.mix_into(hash)))
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        u32::MAX
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        self.shape.write_board(out, |square| self.symbol(square));
    }

    fn describe_outcome(&self, _: Outcome) -> String {
        if self.count(Piece::Sith) == 0 {
            "No Sith is left.".to_owned()
        } else if self.count(Piece::Rebel) + self.count(Piece::Jedi) == 0 {
            "No Rebel or Jedi is left.".to_owned()
        } else {
            let side = match self.to_move() {
                Seat::First => "Rebels",
                Seat::Second => "Sith",
            };
            format!("The {side} have no legal move.")
        }
    }
}

impl fmt::Display for SithVsRebels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shape.draw(|square| self.symbol(square)))
    }
}
