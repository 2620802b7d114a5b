//! Asking a launched bot for one move, with no arbiter.

use std::time::Duration;

use anyhow::Result;
use fairply_bots::lab::Position;
use fairply_match::{GameResult, GameType, LengthLimits, SeatId, SeatSetup, Setup, Start, TimeControl};
use fairply_protocol::{BotOptions, Clock};
use fairply_runner::{LocalBot, LocalMatch};
use serde_json::Value;

use crate::notes::Terminal;

/// A position of a built-in game, and the terms on which its move is asked for.
pub struct Question<'a> {
    pub game: GameType,
    /// The `game_id`, which must be new to the bot.
    pub id: String,
    pub start: Option<Start>,
    pub moves: &'a [String],
    pub mover: SeatId,
    pub time: TimeControl,
    pub seed: u32,
    /// The `options` of the `game_start`.
    pub options: BotOptions,
}

/// What the bot made of a [`Question`].
pub struct Answer {
    /// Its move, or how it lost the game instead.
    pub played: Result<String, GameResult>,
    /// Null unless it gave one.
    pub info: Value,
    pub time: Duration,
}

impl<'a> Question<'a> {
    /// For the move in `position`, within `clock` and a generous margin.
    pub fn of(position: &'a Position, clock: Clock) -> Self {
        Self {
            game: GameType::from(position.spec()),
            id: LocalMatch::GAME_ID.to_owned(),
            start: position.start(),
            moves: position.moves(),
            mover: SeatId(position.game().to_move().index() as u8),
            time: LocalMatch::time_control(clock),
            seed: 0,
            options: BotOptions::new(),
        }
    }

    /// The bot is told the result if its move ends the game, and can then be asked again.
    pub fn ask(&self, bot: &mut LocalBot) -> Result<Answer> {
        let seat = |seat| SeatSetup {
            player: if seat == self.mover { bot.name() } else { "lab" }.to_owned(),
            time: self.time,
            seed: self.seed,
        };
        let setup = Setup {
            id: self.id.clone(),
            seats: SeatId::all(self.game.seats()).map(seat).collect(),
            start: self.start.as_ref(),
            opening: self.moves,
            limits: LengthLimits::NONE,
            options: vec![self.options.clone(); self.game.seats()],
            ..Setup::default()
        };
        let mut game = LocalMatch::new(&self.game, setup)?;
        bot.join(&mut game, self.mover);
        bot.take_turn(&mut game, self.mover, &Terminal::plain());
        bot.tell_result(&game, self.mover);
        let transcript = game.state().transcript();
        let result = game.state().result();
        let loss = result.filter(|result| result.seats[self.mover.index()].fault.is_some());
        let info = transcript.info(0).and_then(|info| serde_json::from_str(info).ok());
        Ok(Answer {
            played: loss.map_or_else(|| Ok(transcript.moves.last().unwrap_or_default().to_owned()), Err),
            info: info.unwrap_or_default(),
            time: transcript.timings.first().map_or(Duration::ZERO, |timing| timing.used),
        })
    }
}

impl Answer {
    /// The `depth` in its `info`.
    pub fn depth(&self) -> Option<u32> {
        self.info["depth"].as_u64()?.try_into().ok()
    }
}
