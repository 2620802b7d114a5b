//! A position, and the endings that cozy-chess does not know.

use std::fmt;

use cozy_chess::{BitBoard, Board, Color, Piece};

use super::{
    fen,
    moves::{ChessMove, ChessPiece, color_of, cozy_square, seat_of},
};
use crate::{
    game::Game,
    options::{Options, SpecError},
    outcome::{DrawFacts, GameStatus, Outcome, Seat},
    square::{Shape, Square},
};

const SHAPE: Shape = Shape { width: 8, height: 8 };
/// Fifty moves of each side without a capture or a pawn's move end the game.
const MAX_QUIET_PLIES: usize = 100;
/// There are at most 96 moves of pawns and 30 captures, with that many quiet plies before and after each.
const MAX_GAME_PLIES: u32 = 127 * MAX_QUIET_PLIES as u32;

/// A position of `chess`. Seat 0 is White, whoever moves first.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Chess {
    pub(super) board: Board,
    pub(super) is_960: bool,
    status: GameStatus,
    key: u64,
    /// The keys of the earlier positions since the last capture or move of a pawn, and then zeros.
    earlier: [u64; MAX_QUIET_PLIES],
    earlier_count: u8,
}

/// Why the rules end a game.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Checkmate,
    Stalemate,
    DeadMaterial,
    FiftyMoves,
    Repetition,
}

impl Chess {
    /// Whether the game is Chess960.
    pub fn is_960(&self) -> bool {
        self.is_960
    }

    /// The piece on `square`, and whose it is.
    pub fn piece_at(&self, square: Square) -> Option<(Seat, ChessPiece)> {
        let square = cozy_square(square)?;
        let piece = ChessPiece::of(self.board.piece_on(square)?);
        Some((seat_of(self.board.color_on(square)?), piece))
    }

    /// The squares of the `piece`s of `seat`. Bit 0 is a1, bit 7 is h1 and bit 63 is h8.
    #[inline]
    pub fn bitboard(&self, seat: Seat, piece: ChessPiece) -> u64 {
        self.board.colored_pieces(color_of(seat), piece.to_cozy()).0
    }

    /// Whether the seat to move is in check.
    pub fn in_check(&self) -> bool {
        !self.board.checkers().is_empty()
    }

    /// The position as a FEN of six fields. It names a square to capture on in passing only if that is legal.
    pub fn fen(&self) -> String {
        let mut text = Vec::with_capacity(80);
        fen::write(&self.board, &mut text);
        String::from_utf8(text).expect("a FEN is ASCII")
    }

    /// The start of Chess960 that has this `number`, below 960.
    #[doc(hidden)]
    pub fn numbered_start(&self, number: u32) -> Self {
        self.with_board(Board::chess960_startpos(number))
    }

    /// The same game at ply 0 on `board`.
    pub(super) fn with_board(&self, board: Board) -> Self {
        Self::new(board, self.is_960, self.status.max_plies)
    }

    fn new(board: Board, is_960: bool, max_plies: u32) -> Self {
        let status = GameStatus {
            first_mover: seat_of(board.side_to_move()),
            ..GameStatus::new(max_plies)
        };
        let mut position = Self {
            key: key_of(&board),
            board,
            is_960,
            status,
            earlier: [0; MAX_QUIET_PLIES],
            earlier_count: 0,
        };
        position.status.outcome = position.outcome_by_rules();
        position
    }

    #[inline]
    fn end(&self) -> Option<End> {
        let earlier = &self.earlier[..usize::from(self.earlier_count)];
        if !self.board.generate_moves(|_| true) {
            Some(if self.in_check() {
                End::Checkmate
            } else {
                End::Stalemate
            })
        } else if has_dead_material(&self.board) {
            Some(End::DeadMaterial)
        } else if usize::from(self.board.halfmove_clock()) >= MAX_QUIET_PLIES {
            Some(End::FiftyMoves)
        } else {
            (earlier.iter().filter(|&&key| key == self.key).count() >= 2).then_some(End::Repetition)
        }
    }

    #[inline]
    fn outcome_by_rules(&self) -> Option<Outcome> {
        self.end().map(|end| match end {
            End::Checkmate => Outcome::Win(seat_of(!self.board.side_to_move())),
            _ => Outcome::Draw,
        })
    }
}

/// A square to capture on in passing makes another position only if the capture is legal.
#[inline]
fn key_of(board: &Board) -> u64 {
    match fen::legal_en_passant(board) {
        Some(_) => board.hash(),
        None => board.hash_without_ep(),
    }
}

/// Whether there is at most one knight, or only bishops that stand on one colour, beside the kings.
#[inline]
fn has_dead_material(board: &Board) -> bool {
    let others = board.occupied() - board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    if others == bishops {
        bishops.is_subset(BitBoard::DARK_SQUARES) || bishops.is_subset(BitBoard::LIGHT_SQUARES)
    } else {
        others.len() == 1 && others == board.pieces(Piece::Knight)
    }
}

/// The number of sequences of `depth` moves, whatever draws they pass through.
fn count_sequences(board: &Board, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let after = |mv| {
        let mut next = board.clone();
        next.play_unchecked(mv);
        count_sequences(&next, depth - 1)
    };
    let mut count = 0;
    board.generate_moves(|moves| {
        count += if depth == 1 {
            moves.len() as u64
        } else {
            moves.into_iter().map(after).sum()
        };
        false
    });
    count
}

impl Game for Chess {
    const NAME: &'static str = "chess";
    const OPENING_PLIES: u32 = 4;
    type Move = ChessMove;

    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError> {
        let is_960 = options.choice("variant", &[("standard", false), ("960", true)])?;
        Ok(Self::new(Board::startpos(), is_960, status.max_plies))
    }

    fn starting_at(&self, position: &str) -> Result<Self, SpecError> {
        let (board, rest) = fen::read(position, self.is_960).map_err(SpecError::new)?;
        if fen::moves_after(rest).is_some() {
            return Err(SpecError::new("the FEN has moves after it; give those apart"));
        }
        Ok(self.with_board(board))
    }

    fn as_start(&self) -> Option<String> {
        Some(self.fen())
    }

    fn customary_perft(&self, depth: u32) -> Option<u64> {
        let is_within_limit = depth <= self.plies_left();
        Some(if is_within_limit {
            count_sequences(&self.board, depth)
        } else {
            0
        })
    }

    fn draw_facts(&self) -> DrawFacts {
        let is_bare = |&color: &Color| self.board.colors(color).len() == 1;
        DrawFacts {
            full_moves: u32::from(self.board.fullmove_number()) - 1,
            made_progress: self.board.halfmove_clock() == 0,
            bare_king: Color::ALL.into_iter().find(is_bare).map(seat_of),
        }
    }

    #[inline]
    fn status(&self) -> &GameStatus {
        &self.status
    }

    #[inline]
    fn for_each_move(&self, mut visit: impl FnMut(ChessMove)) {
        self.board.generate_moves(|moves| {
            for mv in moves {
                visit(ChessMove::of(mv, &self.board, self.is_960));
            }
            false
        });
    }

    fn why_illegal(&self, mv: ChessMove) -> Option<&'static str> {
        let inner = mv.to_cozy(&self.board, self.is_960);
        let as_queen = cozy_chess::Move {
            promotion: Some(Piece::Queen),
            ..inner
        };
        if self.board.is_legal(inner) {
            let is_canonical = ChessMove::of(inner, &self.board, self.is_960) == mv;
            (!is_canonical).then_some("castling is written as the king's move, such as e1g1")
        } else if !self.board.colors(self.board.side_to_move()).has(inner.from) {
            Some("the side to move has no piece on the first square")
        } else if self.board.is_legal(as_queen) {
            Some("a pawn that reaches the last rank needs q, r, b or n after its move")
        } else if self.in_check() {
            Some("the king is in check, and that move does not answer it")
        } else if self.is_960 && self.board.pieces(Piece::King).has(inner.from) {
            Some("the king cannot go there; in Chess960 it castles by taking its rook")
        } else {
            Some("that piece cannot go there")
        }
    }

    #[inline]
    fn play_unchecked(&mut self, mv: ChessMove) {
        self.board.play_unchecked(mv.to_cozy(&self.board, self.is_960));
        let count = usize::from(self.earlier_count);
        if self.board.halfmove_clock() == 0 {
            self.earlier[..count].fill(0);
            self.earlier_count = 0;
        } else {
            self.earlier[count] = self.key;
            self.earlier_count += 1;
        }
        self.key = key_of(&self.board);
        self.status.advance(self.outcome_by_rules());
    }

    /// It leaves out both counters of the FEN, and the earlier positions.
    #[inline]
    fn key(&self) -> u64 {
        self.key
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        MAX_GAME_PLIES - self.ply()
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        let letters = fen::letters(&self.board);
        SHAPE.write_board(out, |square| letters[square.rank()][square.file()]);
        // The FEN goes in before the closing brace.
        out.pop();
        out.extend_from_slice(br#","fen":""#);
        fen::write(&self.board, out);
        out.extend_from_slice(br#""}"#);
    }

    fn describe_outcome(&self, outcome: Outcome) -> String {
        let sentence = match self.end() {
            Some(End::Checkmate) if outcome == Outcome::Win(Seat::First) => "White mates.",
            Some(End::Checkmate) => "Black mates.",
            Some(End::Stalemate) => "Stalemate.",
            Some(End::DeadMaterial) => "Neither side has the material to mate.",
            Some(End::FiftyMoves) => "Fifty moves have passed without a capture or a pawn's move.",
            Some(End::Repetition) | None => "The position has come for the third time.",
        };
        sentence.to_owned()
    }
}

impl fmt::Display for Chess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = fen::letters(&self.board);
        f.write_str(&SHAPE.draw(|square| letters[square.rank()][square.file()]))
    }
}
