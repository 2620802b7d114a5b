//! The frames of a game's replay: the board, the clocks and the last move, after some number of plies.

use std::time::Duration;

use askama::Template;
use fairply_arbiter::{LiveGame, NO_CLOCK};
use fairply_match::{GameKey, SeatId};
use fairply_protocol::{Clock, Reason};
use fairply_store::{Error, Game, Replay, Result};

use super::{
    board::{Board, token},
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
    token: String,
    clock: String,
    to_move: bool,
    /// Its points, in the last frame.
    score: String,
}

impl Frame {
    /// The frame after `moves`, of which those from `step` on were made at the same time.
    fn new(game: &GameKey, bots: &[String], board: Board, moves: &[String], step: usize) -> Self {
        let seat_line = |(seat, bot): (usize, &String)| SeatLine {
            bot: bot.clone(),
            token: token(game.name(), seat),
            clock: String::new(),
            to_move: false,
            score: String::new(),
        };
        let caption = match &moves[step..] {
            [] => "The start".to_owned(),
            [only] => format!("Ply {step}: {}", text::short_move(only)),
            _ => format!("Plies {step} to {}", moves.len() - 1),
        };
        Self {
            ply: moves.len(),
            seats: bots.iter().enumerate().map(seat_line).collect(),
            board,
            caption,
            info: Vec::new(),
        }
    }

    fn set_clocks(&mut self, left: impl Fn(SeatId) -> Duration, to_move: &[SeatId]) {
        for (seat, line) in SeatId::all(self.seats.len()).zip(&mut self.seats) {
            line.clock = match left(seat) {
                left if left > NO_CLOCK.initial() / 2 => "no clock".to_owned(),
                left => text::millis(left.as_secs_f64() * 1000.0),
            };
            line.to_move = to_move.contains(&seat);
        }
    }

    fn of_replay(game: &Game, replay: &Replay<'_>) -> Result<Self> {
        let moves = &game.moves[..replay.plies()];
        let step = moves.len().saturating_sub(1);
        let board = Board::after(&game.game, game.start.as_deref(), moves)?;
        let mut frame = Self::new(&game.game, &game.bots, board, moves, step);
        frame.set_clocks(|seat| replay.time_left(seat), replay.next_seat().as_slice());
        frame.describe(game, step);
        Ok(frame)
    }

    /// The frame of a referee's game at the stop with this `index`.
    fn of_referee(game: &Game, stops: &[usize], index: usize) -> Result<Self> {
        let ply = stops[index];
        let step = stops[index.saturating_sub(1)];
        let at = |ply| game.frames[..game.frames.partition_point(|frame| frame.ply as usize <= ply)].last();
        let board = Board::of_frame(at(ply), at(step));
        let mut frame = Self::new(&game.game, &game.bots, board, &game.moves[..ply], step);
        let clocks: Result<Vec<Clock>, _> = game.seats().map(|seat| game.clock_of(seat).parse()).collect();
        let clocks = clocks.map_err(|why| Error::Unreadable(format!("{why}")))?;
        let next_step = &game.movers[ply..stops.get(index + 1).copied().unwrap_or(ply)];
        frame.set_clocks(|seat| time_left(game, clocks[seat.index()], seat, ply), next_step);
        frame.describe(game, step);
        Ok(frame)
    }

    /// Adds what is stored about the moves from `step` on, and the result if they are the last.
    fn describe(&mut self, game: &Game, step: usize) {
        if self.ply == game.moves.len() {
            self.show_result(game);
        }
        let timing = |ply: usize| {
            let Some(ms) = game.times_ms.get(ply).copied().flatten() else {
                return ", given in the opening".to_owned();
            };
            let credit = game.credits_ms.get(ply).copied().flatten().filter(|&ms| ms >= 1.0);
            let lag = credit.map(|credit| format!(" and {} of lag", text::millis(credit)));
            format!(", in {}{}", text::millis(ms), lag.unwrap_or_default())
        };
        match self.ply - step {
            1 => {
                self.caption += &timing(step);
                self.info = text::info_fields(game, step);
            }
            // More moves than that lie between two frames only if those between were not kept.
            moves if moves <= game.bots.len() => {
                let field = |ply: usize| {
                    let played = text::short_move(&game.moves[ply]) + &timing(ply);
                    (format!("seat {}", game.movers[ply]), played)
                };
                self.info = (step..self.ply).map(field).collect();
            }
            _ => self.caption += ", whose frames were past the limit `frames_size`",
        }
    }

    fn show_result(&mut self, game: &Game) {
        for (seat, id) in self.seats.iter_mut().zip(game.seats()) {
            if seat.to_move && game.reason == Reason::Timeout.as_str() {
                seat.clock = text::millis(0.0);
            }
            seat.to_move = false;
            seat.score = text::score(game, id);
        }
    }
}

/// What the stored times leave `seat` for its next move after `plies` moves.
fn time_left(game: &Game, clock: Clock, seat: SeatId, plies: usize) -> Duration {
    let earlier = game.times_left(seat, clock).take_while(|&(ply, _)| ply < plies);
    earlier.last().map_or(clock.initial(), |(_, left)| left)
}

/// The position of a game in play.
pub(super) fn live_board(game: &LiveGame) -> Result<Board> {
    if game.withheld {
        Ok(Board::withheld())
    } else if game.game.is_built_in() {
        Board::after(&game.game, game.start.as_deref(), &game.moves)
    } else {
        Ok(Board::of_frame(game.frame.as_deref(), None))
    }
}

/// The one frame of a game in play.
pub(super) fn live(game: &LiveGame) -> Result<String> {
    let step = game.moves.len().saturating_sub(1);
    let mut frame = Frame::new(&game.game, &game.bots, live_board(game)?, &game.moves, step);
    frame.set_clocks(
        |seat| Duration::from_millis(game.time_left_ms[seat.index()]),
        &game.to_move,
    );
    if game.withheld {
        frame.caption.clear();
    }
    markup(&frame)
}

/// The plies at which a referee's game has a frame, with its start and its end. It is empty for any other game, which
/// has one at every ply.
pub(super) fn stops(game: &Game) -> Vec<usize> {
    if game.game.is_built_in() {
        return Vec::new();
    }
    let of_frames = game
        .frames
        .iter()
        .map(|frame| (frame.ply as usize).min(game.moves.len()));
    let mut stops: Vec<_> = [0].into_iter().chain(of_frames).chain([game.moves.len()]).collect();
    stops.dedup();
    stops
}

/// The number of the last frame of `game`.
pub(super) fn last(game: &Game) -> usize {
    if game.is_attempt() {
        solution_frames::letters(game).len()
    } else {
        game.moves.len()
    }
}

/// The markup of each frame of `game` from number `from` on. There are none while it is withheld.
pub(super) fn stored(game: &Game, from: usize) -> Result<Box<dyn Iterator<Item = Result<String>> + '_>> {
    if game.is_attempt() {
        let Some(start) = game.start_position() else {
            return Ok(Box::new(std::iter::empty()));
        };
        return Ok(Box::new(solution_frames::frames(
            &start,
            solution_frames::letters(game),
            from,
        )?));
    }
    if !game.game.is_built_in() {
        let stops = stops(game);
        let shown = stops.partition_point(|&ply| ply < from)..if game.withheld { 0 } else { stops.len() };
        return Ok(Box::new(
            shown.map(move |index| markup(&Frame::of_referee(game, &stops, index)?)),
        ));
    }
    let mut replay = Replay::new(game, from)?;
    Ok(Box::new((from..=game.moves.len()).map(move |ply| {
        if replay.plies() < ply {
            replay.advance()?;
        }
        markup(&Frame::of_replay(game, &replay)?)
    })))
}
