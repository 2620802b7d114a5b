//! Reading FEN and EPD, and writing FEN.
//!
//! The reader of cozy-chess is not used. It needs six fields, takes `KQkq` for the rooks in the corners, and lets in
//! boards with too few ranks or with the kings side by side.

use std::io::Write;

use cozy_chess::{
    Board, BoardBuilder, BoardBuilderError, Color, File, Move, Piece, Rank, Square, get_king_moves, get_pawn_attacks,
};
use fairply_protocol::short_excerpt;

use super::moves::ChessPiece;

const EXAMPLE: &str = "a FEN is like rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// The position that `text` starts with, and what follows its four or six fields.
pub(super) fn read(mut text: &str, is_960: bool) -> Result<(Board, &str), String> {
    let mut setup = BoardBuilder::empty();
    read_pieces(next_field(&mut text), &mut setup)?;
    setup.side_to_move = match next_field(&mut text) {
        "w" => Color::White,
        "b" => Color::Black,
        other => return Err(bad_field(other, "the side to move, which is w or b")),
    };
    read_castling(next_field(&mut text), is_960, &mut setup)?;
    setup.en_passant = match next_field(&mut text) {
        "-" => None,
        square => {
            let parsed = square.parse();
            Some(parsed.map_err(|_| bad_field(square, "the square to capture on in passing, or -"))?)
        }
    };
    let halfmoves = read_counter(&mut text, "hmvc")?.unwrap_or(0);
    setup.halfmove_clock = halfmoves.min(100) as u8;
    setup.fullmove_number = read_counter(&mut text, "fmvn")?.unwrap_or(1).max(1);
    Ok((build(&setup)?, text))
}

/// The moves that `rest`, which follows a FEN, lists as a UCI `position` command does.
pub(super) fn moves_after(rest: &str) -> Option<&str> {
    rest.trim_start().strip_prefix("moves ")
}

/// A field ends at a space, or at the semicolon or comma that some books put straight after it.
fn next_field<'a>(text: &mut &'a str) -> &'a str {
    let start = text.trim_start();
    let is_end = |c: char| c.is_whitespace() || c == ';' || c == ',';
    let (field, rest) = start.split_at(start.find(is_end).unwrap_or(start.len()));
    *text = rest;
    field
}

fn bad_field(field: &str, expected: &str) -> String {
    match field {
        "" => format!("the FEN stops before {expected}; {EXAMPLE}"),
        _ => format!("the FEN has `{}` in place of {expected}", short_excerpt(field)),
    }
}

fn read_pieces(field: &str, setup: &mut BoardBuilder) -> Result<(), String> {
    let ranks = field.bytes().filter(|&byte| byte == b'/').count() + 1;
    if ranks != Rank::NUM {
        return Err(format!(
            "`{}` is not a board of 8 ranks; {EXAMPLE}",
            short_excerpt(field)
        ));
    }
    for (row, rank) in field.rsplit('/').zip(Rank::ALL) {
        let mut file = 0;
        for letter in row.chars() {
            if let Some(empty @ 1..) = letter.to_digit(10) {
                file += empty as usize;
                continue;
            }
            let piece = Piece::try_from(letter.to_ascii_lowercase());
            let piece =
                piece.map_err(|_| bad_field(&letter.to_string(), "a piece, which is one of PNBRQK or pnbrqk"))?;
            if let Some(file) = File::try_index(file) {
                *setup.square_mut(Square::new(file, rank)) = Some((piece, color_of_letter(letter)));
            }
            file += 1;
        }
        if file != File::NUM {
            return Err(format!("rank {rank} of the FEN has {file} squares; give it 8"));
        }
    }
    Ok(())
}

fn color_of_letter(letter: char) -> Color {
    if letter.is_ascii_uppercase() {
        Color::White
    } else {
        Color::Black
    }
}

/// `K` and `Q` name the outermost rook on their side of the king, and a file's letter names any.
fn read_castling(field: &str, is_960: bool, setup: &mut BoardBuilder) -> Result<(), String> {
    let is_right = |letter: char| matches!(letter.to_ascii_lowercase(), 'k' | 'q' | 'a'..='h');
    if field == "-" {
        return Ok(());
    }
    if field.is_empty() || !field.chars().all(is_right) {
        return Err(bad_field(field, "the rights to castle, such as KQkq or -"));
    }
    for letter in field.chars() {
        let color = color_of_letter(letter);
        let (king, rook) = castling_files(setup, letter).ok_or_else(|| {
            format!(
                "the FEN gives the right to castle `{letter}`, but that king or rook has left its rank; drop the right"
            )
        })?;
        if !is_960 && (king != File::E || !matches!(rook, File::A | File::H)) {
            return Err(format!(
                "the right to castle `{letter}` is for a king on the {king}-file and a rook on the {rook}-file; drop it, \
                 or play chess:variant=960"
            ));
        }
        let rights = setup.castle_rights_mut(color);
        let side = if rook > king {
            &mut rights.short
        } else {
            &mut rights.long
        };
        if side.replace(rook).is_some() {
            return Err(format!(
                "the FEN gives the right to castle `{letter}` twice; give it once"
            ));
        }
    }
    Ok(())
}

/// The files of the king and of the rook that the right `letter` is for.
fn castling_files(setup: &BoardBuilder, letter: char) -> Option<(File, File)> {
    let color = color_of_letter(letter);
    let rank = Rank::First.relative_to(color);
    let files_of = |piece| {
        let files = File::ALL.into_iter();
        files.filter(move |&file| setup.square(Square::new(file, rank)) == Some((piece, color)))
    };
    let king = files_of(Piece::King).next()?;
    let mut rooks = files_of(Piece::Rook);
    let rook = match letter.to_ascii_lowercase() {
        'k' => rooks.next_back().filter(|&rook| rook > king),
        'q' => rooks.next().filter(|&rook| rook < king),
        file => rooks.find(|&rook| char::from(rook) == file),
    };
    Some((king, rook?))
}

/// A counter is the next field of a FEN, or in EPD the operand of `opcode`.
fn read_counter(text: &mut &str, opcode: &str) -> Result<Option<u16>, String> {
    let field = if text.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        next_field(text)
    } else {
        let mut operations = text.split(';');
        match operations.find_map(|operation| operation.trim().strip_prefix(opcode)) {
            Some(operand) => operand.trim(),
            None => return Ok(None),
        }
    };
    match field {
        "-" => Ok(None),
        _ => field
            .parse()
            .map(Some)
            .map_err(|_| bad_field(field, "a count of moves")),
    }
}

fn build(setup: &BoardBuilder) -> Result<Board, String> {
    let impossible = "the FEN is no possible position; each side has one king, at most 16 pieces, at most 8 pawns and \
                      none on a back rank, and only the side to move may be in check, by two pieces at most";
    match setup.build() {
        Ok(board) if board.checkers().len() <= 2 && !kings_touch(&board) => Ok(board),
        Err(BoardBuilderError::InvalidEnPassant) => {
            Err("no pawn can just have passed the FEN's square to capture on; write - in its place".to_owned())
        }
        _ => Err(impossible.to_owned()),
    }
}

fn kings_touch(board: &Board) -> bool {
    get_king_moves(board.king(Color::White)).has(board.king(Color::Black))
}

/// The square on which a pawn may legally capture in passing.
#[inline]
pub(super) fn legal_en_passant(board: &Board) -> Option<Square> {
    let color = board.side_to_move();
    let to = Square::new(board.en_passant()?, Rank::Sixth.relative_to(color));
    let pawns = get_pawn_attacks(to, !color) & board.colored_pieces(color, Piece::Pawn);
    let can_capture = |from| {
        board.is_legal(Move {
            from,
            to,
            promotion: None,
        })
    };
    pawns.into_iter().any(can_capture).then_some(to)
}

/// By rank and file, the letter of each piece, or a dot.
pub(super) fn letters(board: &Board) -> [[u8; 8]; 8] {
    let mut letters = [[b'.'; 8]; 8];
    for piece in ChessPiece::ALL {
        for color in Color::ALL {
            for square in board.colored_pieces(color, piece.to_cozy()) {
                letters[square.rank() as usize][square.file() as usize] = in_case_of(color, piece.letter());
            }
        }
    }
    letters
}

fn in_case_of(color: Color, letter: u8) -> u8 {
    match color {
        Color::White => letter.to_ascii_uppercase(),
        Color::Black => letter,
    }
}

/// Appends all six fields.
pub(super) fn write(board: &Board, out: &mut Vec<u8>) {
    for rank in letters(board).iter().rev() {
        for run in rank.chunk_by(|a, b| a == b) {
            match run[0] {
                b'.' => out.push(b'0' + run.len() as u8),
                _ => out.extend_from_slice(run),
            }
        }
        out.push(b'/');
    }
    out.pop();
    out.extend_from_slice(match board.side_to_move() {
        Color::White => b" w ",
        Color::Black => b" b ",
    });
    write_castling(board, out);
    let written = match legal_en_passant(board) {
        Some(square) => write!(out, " {square}"),
        None => write!(out, " -"),
    };
    written
        .and_then(|()| write!(out, " {} {}", board.halfmove_clock(), board.fullmove_number()))
        .expect("writing to memory cannot fail");
}

/// As in X-FEN, a rook is named by its file only if another stands further out.
fn write_castling(board: &Board, out: &mut Vec<u8>) {
    let before = out.len();
    for color in Color::ALL {
        let rooks = board.colored_pieces(color, Piece::Rook) & Rank::First.relative_to(color).bitboard();
        let files = || rooks.into_iter().map(Square::file);
        let rights = board.castle_rights(color);
        for (rook, outermost, side) in [(rights.short, files().max(), b'k'), (rights.long, files().min(), b'q')] {
            if let Some(file) = rook {
                let letter = if rook == outermost { side } else { b'a' + file as u8 };
                out.push(in_case_of(color, letter));
            }
        }
    }
    if out.len() == before {
        out.push(b'-');
    }
}
