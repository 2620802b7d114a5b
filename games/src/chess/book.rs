//! Reading a book in EPD, FEN or PGN, a line at a time, so that its size does not matter.

use cozy_chess::Board;
use fairply_protocol::short_excerpt;

use super::{
    fen,
    moves::ChessMove,
    pgn_reader::{Token, Tokenizer},
    position::Chess,
    san,
};
use crate::{game::Game, notation::Notation};

/// The values of the tag `Variant` that mean chess or Chess960, without spaces and in lower case.
const VARIANTS: [&str; 9] = [
    "",
    "chess",
    "standard",
    "normal",
    "fromposition",
    "chess960",
    "frc",
    "fischerandom",
    "fischerrandom",
];

/// Why a book cannot be used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BookError {
    /// The line at fault, from 1.
    pub line: u32,
    /// The cause and the remedy.
    pub why: String,
}

/// One opening of a book.
#[derive(Debug, Clone)]
pub struct BookOpening {
    /// The line on which it begins.
    pub line: u32,
    /// The position that it starts from, if the book gives one.
    pub start: Option<Chess>,
    /// Its moves.
    pub moves: Vec<ChessMove>,
    /// The position after them.
    pub position: Chess,
}

/// Finds the openings in the lines of a book.
#[derive(Debug)]
pub struct BookReader {
    own_start: Chess,
    max_plies: usize,
    /// `None` for a book with a position on each line.
    pgn: Option<Tokenizer>,
    current: Option<UnfinishedOpening>,
}

#[derive(Debug)]
struct UnfinishedOpening {
    opening: BookOpening,
    /// After all the moves so far. Those past the cut are checked too.
    board: Board,
    has_moves: bool,
}

impl BookReader {
    /// A reader for the book whose first line that is not blank or a comment is `first_line`, if that is EPD, FEN or
    /// PGN. It keeps `max_plies` of each opening's moves.
    pub fn new(game: &Chess, first_line: &str, max_plies: usize) -> Option<Self> {
        let first_line = without_quotes(first_line);
        let is_pgn = first_line.starts_with(['[', '{', '%', ';']) || first_line.starts_with("1.");
        (is_pgn || first_line.contains('/')).then(|| Self {
            own_start: game.clone(),
            max_plies,
            pgn: is_pgn.then(Tokenizer::default),
            current: None,
        })
    }

    /// Reads the line with this `number`, and hands each opening that it completes to `found`.
    pub fn read_line(&mut self, number: u32, line: &str, found: &mut dyn FnMut(&BookOpening)) -> Result<(), BookError> {
        let at_fault = |why| BookError { line: number, why };
        let mut rest = line;
        while let Some(tokenizer) = &mut self.pgn {
            if rest.starts_with('#') && tokenizer.unclosed().is_none() {
                return Ok(());
            }
            let Some(token) = tokenizer.next(&mut rest, number).map_err(at_fault)? else {
                return Ok(());
            };
            let has_moves = self.current.as_ref().is_some_and(|current| current.has_moves);
            if token == Token::Result || has_moves && !matches!(token, Token::Move(_)) {
                self.end_opening(found)?;
            }
            self.take_token(number, token).map_err(at_fault)?;
        }
        self.read_position(number, without_quotes(line)).map_err(at_fault)?;
        self.end_opening(found)
    }

    /// The book has ended.
    pub fn finish(mut self, found: &mut dyn FnMut(&BookOpening)) -> Result<(), BookError> {
        if let Some((line, opener)) = self.pgn.as_ref().and_then(Tokenizer::unclosed) {
            let why = format!("a `{opener}` is never closed; close it");
            return Err(BookError { line, why });
        }
        self.end_opening(found)
    }

    fn read_position(&mut self, number: u32, line: &str) -> Result<(), String> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let (board, rest) = fen::read(line, self.own_start.is_960)?;
        self.begin(number, Some(board));
        let mut moves = fen::moves_after(rest).unwrap_or_default().split_whitespace();
        moves.try_for_each(|text| self.play(number, text))
    }

    fn take_token(&mut self, number: u32, token: Token<'_>) -> Result<(), String> {
        match token {
            Token::Tag { name, value } if name.eq_ignore_ascii_case("FEN") => {
                if self.current.is_some() {
                    return Err("a game has a second FEN; end the one before with its result, such as *".to_owned());
                }
                let (board, _) = fen::read(value, self.own_start.is_960)?;
                self.begin(number, Some(board));
            }
            Token::Tag { name: "Variant", value } => {
                if !VARIANTS.contains(&&*value.replace([' ', '-'], "").to_ascii_lowercase()) {
                    let variant = short_excerpt(value);
                    return Err(format!(
                        "the variant `{variant}` is neither chess nor Chess960; remove that game"
                    ));
                }
            }
            Token::Move(text) => self.play(number, text)?,
            Token::Tag { .. } | Token::FirstNumber | Token::Result => {}
        }
        Ok(())
    }

    fn begin(&mut self, line: u32, board: Option<Board>) -> &mut UnfinishedOpening {
        let start = board.map(|board| self.own_start.with_board(board));
        let position = start.as_ref().unwrap_or(&self.own_start).clone();
        self.current.insert(UnfinishedOpening {
            board: position.board.clone(),
            opening: BookOpening {
                line,
                start,
                moves: Vec::new(),
                position,
            },
            has_moves: false,
        })
    }

    fn play(&mut self, line: u32, text: &str) -> Result<(), String> {
        let is_960 = self.own_start.is_960;
        let max_plies = self.max_plies;
        let UnfinishedOpening {
            opening,
            board,
            has_moves,
        } = match &mut self.current {
            Some(current) => current,
            None => self.begin(line, None),
        };
        let as_uci = || Some(ChessMove::parse(text)?.to_cozy(board, is_960)).filter(|&mv| board.is_legal(mv));
        let mv = as_uci().or_else(|| san::read(board, text)).ok_or_else(|| {
            let position = opening.position.with_board(board.clone()).fen();
            format!(
                "`{}` is illegal or ambiguous in {position}; mend it",
                short_excerpt(text)
            )
        })?;
        if opening.moves.len() < max_plies && !opening.position.is_over() {
            let mv = ChessMove::of(mv, board, is_960);
            opening.position.play_unchecked(mv);
            opening.moves.push(mv);
        }
        board.play_unchecked(mv);
        *has_moves = true;
        Ok(())
    }

    fn end_opening(&mut self, found: &mut dyn FnMut(&BookOpening)) -> Result<(), BookError> {
        if let Some(UnfinishedOpening { opening, .. }) = &self.current {
            if opening.position.is_over() {
                let why = match opening.moves.len() {
                    0 => "the game is over in this position; remove it".to_owned(),
                    plies => format!("the game is over after {plies} plies; cut it shorter, as --opening-plies does"),
                };
                return Err(BookError {
                    line: opening.line,
                    why,
                });
            }
            found(opening);
        }
        self.current = None;
        Ok(())
    }
}

/// A spreadsheet may have put quotes round a line.
fn without_quotes(line: &str) -> &str {
    line.trim().trim_matches(['"', ',', ' '])
}
