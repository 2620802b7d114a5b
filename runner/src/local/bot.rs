//! A bot in a process of its own, which is asked for its moves directly.

use std::time::Instant;

use fairply_arbiter::Limits;
use fairply_match::SeatId;
use fairply_protocol::{
    ErrorCode, ErrorMessage, FromArbiter, FromBot, Hello, Player, Reason, Welcome, format_duration,
};

use super::{blocking::BlockingProcess, timed_match::LocalMatch};
use crate::{launch::Launch, observer::Observer, process_error::ProcessError};

/// A bot that has said `hello`. Dropping it ends its process.
pub struct LocalBot {
    process: BlockingProcess,
    name: String,
    hello: Hello,
}

impl LocalBot {
    /// Starts the program, and welcomes it as `name` or else under its own.
    pub fn start(launch: &Launch, name: Option<Player>) -> Result<Self, ProcessError> {
        let mut process = BlockingProcess::launch(launch)?;
        let (hello, own_name) = process.hello()?;
        let name = String::from(name.unwrap_or(own_name));
        process.send(FromArbiter::Welcome(Welcome::new(name.clone(), Vec::new())).to_json());
        Ok(Self { process, name, hello })
    }

    /// The name that it plays under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `games` of its `hello`.
    pub fn games(&self) -> Option<&[String]> {
        self.hello.games.as_deref()
    }

    /// Tells it that it has `seat` in `game`.
    pub fn join(&mut self, game: &mut LocalMatch, seat: SeatId) {
        self.process.send(game.start_message(seat));
        if self.hello.ready == Some(true) {
            // If it has died or is slow, its first turn shows that.
            let _ = self.process.receive(Instant::now() + Limits::default().ready_timeout);
        }
    }

    /// Has it move for `seat`, or forfeit. If it crashes, the `observer` gets its log, which its opponent must not see.
    pub fn take_turn(&mut self, game: &mut LocalMatch, seat: SeatId, observer: &dyn Observer) {
        let ply = game.state().ply_of(seat);
        self.process.send(game.begin_turn(seat));
        let allowed = format_duration(game.state().time_allowed(seat));
        let deadline = game.deadline(seat);
        let mut remark = String::new();
        while Instant::now() < deadline {
            let line = match self.process.receive(deadline) {
                Ok(Some(line)) => line,
                Ok(None) => break,
                Err(error) => return crash(game, seat, &error.cause, &error.log.text(), observer),
            };
            match answer_turn(game, seat, &line, observer) {
                Ok(true) => return self.pass_on_warnings(observer),
                Ok(false) => {}
                Err((code, message)) => {
                    remark = format!(" Its last message was refused: {message}.");
                    let error = ErrorMessage {
                        code: code.as_str().to_owned(),
                        message,
                        game_id: None,
                    };
                    self.process.send(FromArbiter::Error(error).to_json());
                }
            }
        }
        let legal = game.state().rules().legal(seat).unwrap_or_default();
        if let Some(why) = self.process.take_unreadable(ply, &legal) {
            remark = format!(" Meanwhile {why}.");
        }
        let detail = format!("{} did not move within {allowed}.{remark}", game.state().player(seat));
        game.forfeit(seat, Reason::Timeout, detail);
    }

    fn pass_on_warnings(&mut self, observer: &dyn Observer) {
        while let Some(warning) = self.process.take_warning() {
            observer.warn(&format!("{}: {warning}", self.name));
        }
    }

    /// Tells it how `game` ended for `seat`.
    pub fn tell_result(&mut self, game: &LocalMatch, seat: SeatId) {
        if let Some(result) = game.state().result() {
            self.process.send(game.state().over_message(&result, seat));
        }
    }

    /// Tells it how `game` ended for `seat`, and lets it exit.
    pub fn finish(mut self, game: &LocalMatch, seat: SeatId) {
        self.tell_result(game, seat);
        self.process.finish();
    }
}

/// Gives `game` one message of `seat`, and tells whether that ended its turn.
fn answer_turn(
    game: &mut LocalMatch,
    seat: SeatId,
    line: &str,
    observer: &dyn Observer,
) -> Result<bool, (ErrorCode, String)> {
    match FromBot::parse(line).map_err(|malformed| (ErrorCode::Malformed, malformed.0))? {
        FromBot::Move(reply) if reply.game_id != game.state().id() => {
            return Err((
                ErrorCode::Stale,
                format!("the turn is for game `{}`", game.state().id()),
            ));
        }
        FromBot::Move(reply) => {
            game.play(seat, reply.ply, &reply.text, reply.info)
                .map_err(|why| (ErrorCode::Stale, why))?;
        }
        FromBot::Resign(resign) if resign.crashed == Some(true) => {
            crash(
                game,
                seat,
                "it says so itself",
                &resign.log.unwrap_or_default(),
                observer,
            );
        }
        FromBot::Resign(_) => game.forfeit(seat, Reason::Resign, format!("{} resigned.", game.state().player(seat))),
        FromBot::Hello(_) | FromBot::Leave | FromBot::Ready(_) | FromBot::Unreadable(_) => return Ok(false),
    }
    Ok(true)
}

fn crash(game: &mut LocalMatch, seat: SeatId, cause: &str, log: &str, observer: &dyn Observer) {
    for line in log.lines() {
        observer.note(line);
    }
    game.forfeit(
        seat,
        Reason::Crash,
        format!("{} crashed: {cause}.", game.state().player(seat)),
    );
}
