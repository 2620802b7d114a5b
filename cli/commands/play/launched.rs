//! A bot in a process of its own, asked for moves with no arbiter in between.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use fairply_bots::lab::Position;
use fairply_games::{Seat, Spec};
use fairply_protocol::{
    Clock, ErrorCode, ErrorMessage, FromArbiter, FromBot, GameOver, GameStart, Reason, Turn, Welcome, format_duration,
};
use fairply_runner::{Fault, Program};
use fairply_server::Limits;
use serde_json::Value;

use crate::{
    failure::usage,
    fleet::{BotArg, BotKind, note},
};

const GAME_ID: &str = "local";
/// Generous, as nothing is rated here and no allowance is made for a busy machine.
const MARGIN: Duration = Duration::from_secs(1);

/// What a seat does with its turn.
#[derive(Debug)]
pub enum Answer {
    /// A move that has not been checked yet, with the bot's `info` or null.
    Move { text: String, info: Value },
    /// The seat loses. The text completes a sentence that begins with its name.
    GivesUp(Reason, String),
}

/// A bot that has said `hello`. Dropping it ends its process.
pub struct Launched {
    program: Program,
    name: String,
    says_ready: bool,
}

impl Launched {
    /// Starts `bot`, and makes sure that it plays `game`.
    pub fn start(bot: &BotArg, game: &Spec) -> Result<Self> {
        if let BotKind::House(house) = &bot.kind {
            house.check(game).map_err(usage)?;
        }
        let launch = bot.launch()?;
        let failed = |fault: Fault| anyhow!("`{}` did not start: {}", launch.command, fault.with_log());
        let mut program = Program::launch(&launch).map_err(failed)?;
        let (hello, player) = program.hello().map_err(failed)?;
        let name = String::from(bot.known_name().unwrap_or(player));
        if let Some(games) = hello.games.filter(|games| !games.iter().any(|it| it.eq_ignore_ascii_case(game.name()))) {
            return Err(usage(format!("{name} does not play {}; choose one of: {}", game.name(), games.join(", "))));
        }
        program.send(&FromArbiter::Welcome(Welcome::new(name.clone(), Vec::new())));
        Ok(Self { program, name, says_ready: hello.ready == Some(true) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Begins its one game, from `position`.
    pub fn sit(&mut self, position: &Position, seat: Seat, opponent: &str, clock: Clock, seed: u32) {
        self.program.send(&FromArbiter::GameStart(GameStart {
            game_id: GAME_ID.to_owned(),
            game: position.spec().to_string(),
            seat: seat.index() as u8,
            opponent: Some(opponent.to_owned()),
            clock,
            moves: position.moves().to_vec(),
            seed,
        }));
        if self.says_ready {
            // If it has died or is slow, its first turn shows that.
            let _ = self.program.receive(Instant::now() + Limits::default().ready_timeout);
        }
    }

    /// Waits for its move. `allowed` is the most that each seat's next move may take.
    pub fn ask(&mut self, position: &Position, allowed: [Duration; 2]) -> Answer {
        let (game, seat) = (position.game(), position.game().to_move());
        self.program.send(&FromArbiter::Turn(Turn {
            game_id: GAME_ID.to_owned(),
            game: position.spec().to_string(),
            ply: game.ply(),
            seat: seat.index() as u8,
            state: serde_json::value::to_raw_value(&game.state()).expect("a JSON value can be written"),
            legal: Some(game.legal()),
            last_move: position.moves().last().cloned(),
            time_ms: allowed[seat.index()].as_millis() as u64,
            opponent_time_ms: Some(allowed[seat.other().index()].as_millis() as u64),
        }));
        let deadline = Instant::now() + allowed[seat.index()] + MARGIN;
        let mut last_refusal = String::new();
        while Instant::now() < deadline {
            let line = match self.program.receive(deadline) {
                Ok(Some(line)) => line,
                Ok(None) => break,
                Err(fault) => return crash(&fault.cause, &fault.log.text()),
            };
            match Self::read(&line, game.ply()) {
                Ok(Some(answer)) => return answer,
                Ok(None) => {}
                Err((code, message)) => {
                    last_refusal = format!(" Its last message was refused: {message}.");
                    let error = ErrorMessage { code: code.as_str().to_owned(), message, game_id: None };
                    self.program.send(&FromArbiter::Error(error));
                }
            }
        }
        if let Some(why) = self.program.take_unreadable(game.ply(), &game.legal()) {
            last_refusal = format!(" Meanwhile {why}.");
        }
        let time = format_duration(allowed[seat.index()]);
        Answer::GivesUp(Reason::Timeout, format!("did not move within {time}.{last_refusal}"))
    }

    fn read(line: &str, ply: u32) -> Result<Option<Answer>, (ErrorCode, String)> {
        match FromBot::parse(line).map_err(|malformed| (ErrorCode::Malformed, malformed.0))? {
            FromBot::Move(reply) if reply.game_id == GAME_ID && reply.ply == ply => {
                let info = reply.info.and_then(|info| serde_json::from_str(info.get()).ok()).unwrap_or_default();
                Ok(Some(Answer::Move { text: reply.text.into_owned(), info }))
            }
            FromBot::Move(_) => Err((ErrorCode::Stale, format!("the turn is for game `{GAME_ID}`, ply {ply}"))),
            FromBot::Resign(resign) if resign.crashed == Some(true) => {
                Ok(Some(crash("it says so itself", &resign.log.unwrap_or_default())))
            }
            FromBot::Resign(_) => Ok(Some(Answer::GivesUp(Reason::Resign, "resigned.".to_owned()))),
            FromBot::Hello(_) | FromBot::Leave | FromBot::Ready(_) | FromBot::Unreadable(_) => Ok(None),
        }
    }

    /// Tells it how the game ended, and lets it exit.
    pub fn finish(mut self, position: &Position, result: &str, reason: Reason, detail: &str) {
        self.program.send(&FromArbiter::GameOver(GameOver {
            game_id: GAME_ID.to_owned(),
            result: Some(result.to_owned()),
            reason: reason.to_string(),
            detail: detail.to_owned(),
            last_move: position.moves().last().cloned(),
        }));
        self.program.finish();
    }
}

/// The log goes to stderr and stays out of the result, which the opponent is sent too.
fn crash(cause: &str, log: &str) -> Answer {
    log.lines().for_each(note);
    Answer::GivesUp(Reason::Crash, format!("crashed: {cause}."))
}
