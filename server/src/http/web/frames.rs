//! The frames of a game's replay: the board, the clocks and the last move, after some number of plies.

use askama::Template;
use fairply_arbiter::LiveGame;
use fairply_match::GameKey;
use fairply_protocol::Reason;
use fairply_store::{Game, Replay, Result};

use super::{
    board::{Board, tokens},
    page::markup,
    solution_frames, text,
};

#[derive(Template)]
#[template(path = "frame.html")]
struct Frame {
    ply: usize,
    board: Board,
    seats: Vec<SeatLine>,
    caption: String,
    /// What the bot said about the last move.
    info: Vec<(String, String)>,
}

struct SeatLine {
    bot: String,
    token: &'static str,
    clock: String,
    to_move: bool,
    /// Its points, in the last frame.
    score: String,
}

impl Frame {
    fn new(game: &GameKey, bots: &[String], moves: &[String], left_ms: &[f64]) -> Result<Self> {
        let board = Board::after(game, moves)?;
        let seats = bots
            .iter()
            .zip(tokens(game.name()))
            .enumerate()
            .map(|(seat, (bot, token))| SeatLine {
                bot: bot.clone(),
                token,
                clock: text::millis(left_ms[seat]),
                to_move: board.to_move == Some(seat),
                score: String::new(),
            });
        let caption = moves
            .last()
            .map_or("The start".to_owned(), |last| format!("Ply {}: {last}", moves.len()));
        Ok(Self {
            ply: moves.len(),
            seats: seats.collect(),
            board,
            caption,
            info: Vec::new(),
        })
    }

    fn stored(game: &Game, replay: &Replay<'_>) -> Result<Self> {
        let ply = replay.plies();
        let left_ms: Vec<_> = game
            .seats()
            .map(|seat| replay.time_left(seat).as_secs_f64() * 1000.0)
            .collect();
        let mut frame = Self::new(&game.game, &game.bots, &game.moves[..ply], &left_ms)?;
        if ply == game.moves.len() {
            frame.show_result(game);
        }
        let Some(last) = ply.checked_sub(1) else {
            return Ok(frame);
        };
        frame.caption += &match game.times_ms.get(last).copied().flatten() {
            Some(ms) => format!(", in {}", text::millis(ms)),
            None => ", given in the opening".to_owned(),
        };
        if let Some(credit) = game.credits_ms.get(last).copied().flatten().filter(|&ms| ms >= 1.0) {
            frame.caption += &format!(" and {} of lag", text::millis(credit));
        }
        frame.info = text::info_fields(game, last);
        Ok(frame)
    }

    fn show_result(&mut self, game: &Game) {
        for (seat, &score) in self.seats.iter_mut().zip(&game.scores) {
            if seat.to_move && game.reason == Reason::Timeout.as_str() {
                seat.clock = text::millis(0.0);
            }
            seat.to_move = false;
            seat.score = text::points(score);
        }
    }
}

/// The one frame of a game in play.
pub(super) fn live(game: &LiveGame) -> Result<String> {
    let left_ms: Vec<_> = game.time_left_ms.iter().map(|&ms| ms as f64).collect();
    markup(&Frame::new(&game.game, &game.bots, &game.moves, &left_ms)?)
}

/// The number of the last frame of `game`.
pub(super) fn last(game: &Game) -> usize {
    if game.is_attempt() {
        game.moves.first().map_or(0, String::len)
    } else {
        game.moves.len()
    }
}

/// The markup of each frame of `game` from number `from` on. There are none while its level is hidden.
pub(super) fn stored(game: &Game, from: usize) -> Result<Box<dyn Iterator<Item = Result<String>> + '_>> {
    if game.is_attempt() {
        let Some(start) = game.start_position() else {
            return Ok(Box::new(std::iter::empty()));
        };
        return Ok(Box::new(solution_frames::frames(
            &start,
            game.moves.first().map_or("", String::as_str),
            from,
        )?));
    }
    let mut replay = Replay::new(game, from)?;
    Ok(Box::new((from..=game.moves.len()).map(move |ply| {
        if replay.plies() < ply {
            replay.advance()?;
        }
        markup(&Frame::stored(game, &replay)?)
    })))
}
