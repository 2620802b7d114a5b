//! The games that a program under test is given.

use std::time::{Duration, Instant};

use fairply_games::{AnyGame, Outcome, Rng, Spec, sokoban::Level};
use fairply_protocol::{Clock, FromArbiter, FromBot, GameOver, GameStart, Reason, Turn, format_duration};
use fairply_server::Limits;
use serde_json::value::{RawValue, to_raw_value};

use super::{
    Verdict,
    examiner::{Examiner, last_line},
};

/// The opponent resigns once a game has lasted this long, so that a bot that uses all its time is checked quickly.
const GAME_LENGTH: Duration = Duration::from_millis(400);
/// What a tournament allows by default beyond `time_ms`.
const MARGIN: Duration = Duration::from_millis(25);
/// How long past its time an answer is waited for, to tell slowness from silence.
const TOLERANCE: Duration = Duration::from_secs(3);
const LEVEL: [&str; 4] = ["######", "#@   #", "# $ .#", "######"];

/// One game against a random opponent, or one small level.
#[derive(Clone, Copy)]
pub struct Exercise<'a> {
    pub game: &'a Spec,
    pub clock: Clock,
    /// Whether the bot comes in after an opening, in seat 1.
    pub second_seat: bool,
    /// Whether a late move fails.
    pub strict: bool,
}

/// The bot's side of one game.
struct Sitting<'a> {
    examiner: &'a mut Examiner,
    start: GameStart,
    time: Duration,
    answers: u32,
    slowest: Duration,
    late: Option<String>,
}

impl Exercise<'_> {
    pub fn set(self, examiner: &mut Examiner) -> Verdict {
        self.play(examiner)?
    }

    /// Like [`set`](Self::set), but a game with a late move is played once more.
    pub fn set_with_second_try(self, examiner: &mut Examiner) -> Verdict {
        self.play(examiner)?.or_else(|_| self.set(examiner))
    }

    /// The inner verdict fails only for lateness, after which the bot is ready for another game.
    fn play(self, examiner: &mut Examiner) -> Result<Verdict, String> {
        examiner.games += 1;
        let start = GameStart {
            game_id: format!("check-{}", examiner.games),
            game: self.game.to_string(),
            seat: 0,
            opponent: None,
            clock: self.clock,
            moves: Vec::new(),
            seed: examiner.games,
        };
        let time = self.clock.initial();
        let mut sitting = Sitting { examiner, start, time, answers: 0, slowest: Duration::ZERO, late: None };
        let note = match self.game.start() {
            Some(position) => sitting.play(position, self.second_seat)?,
            None => sitting.solve()?,
        };
        Ok(match sitting.late {
            _ if !self.strict => Ok(note),
            Some(cause) => Err(cause),
            None => Ok(format!("slowest move {} ms under {}", sitting.slowest.as_millis(), self.clock)),
        })
    }
}

impl Sitting<'_> {
    fn play(&mut self, mut position: Box<dyn AnyGame>, second_seat: bool) -> Verdict {
        let mut rng = Rng::new(self.start.seed.into());
        let mut opened = position.clone();
        if let Some(opening) = opened.play_random(&mut rng).filter(|_| second_seat && !opened.is_over()) {
            (position, self.start.moves, self.start.seat) = (opened, vec![opening], 1);
        }
        self.start.opponent = Some("random".into());
        self.examiner.start_game(&self.start)?;
        let (began, mut last_move) = (Instant::now(), self.start.moves.last().cloned());
        while !position.is_over() && (self.answers == 0 || began.elapsed() < GAME_LENGTH) {
            let state = to_raw_value(&position.state()).map_err(|error| error.to_string())?;
            let text = self.ask(position.ply(), state, Some(position.legal()), last_move)?;
            let mut played = String::new();
            position.try_play_noted(&text, &mut played).map_err(|why| format!("{why}. Send one of `legal`"))?;
            last_move = position.play_random(&mut rng).or(Some(played));
        }
        match position.ending() {
            Some(ending) => {
                let reason = if ending.by_ply_limit { Reason::MaxPlies } else { Reason::Normal };
                self.end(ending.outcome.as_str(), reason, ending.detail, last_move);
            }
            None => {
                let won = Outcome::Win(position.to_move());
                self.end(won.as_str(), Reason::Resign, "The opponent resigned.".into(), last_move);
            }
        }
        Ok(format!("{} move{}", self.answers, if self.answers == 1 { "" } else { "s" }))
    }

    fn solve(&mut self) -> Verdict {
        let level = Level::from_rows("check", &LEVEL).expect("the built-in level is valid");
        self.examiner.start_game(&self.start)?;
        let solution = self.ask(0, to_raw_value(&level).map_err(|error| error.to_string())?, None, None)?;
        level.judge(&solution).map_err(|why| format!("its solution is refused: {why}"))?;
        self.end("solved", Reason::Normal, "Solved.".into(), Some(solution));
        Ok("solved".into())
    }

    /// Sends a turn, and gives the text of the move that answers it.
    fn ask(
        &mut self,
        ply: u32,
        state: Box<RawValue>,
        legal: Option<Vec<String>>,
        last_move: Option<String>,
    ) -> Verdict {
        let GameStart { game_id, game, seat, opponent, clock, .. } = self.start.clone();
        let time_ms = self.time.as_millis() as u64;
        let opponent_time_ms = opponent.map(|_| clock.initial().as_millis() as u64);
        let turn = Turn { game_id, game, ply, seat, state, legal: legal.clone(), last_move, time_ms, opponent_time_ms };
        self.examiner.send(FromArbiter::Turn(turn));
        let (asked, patience) = (Instant::now(), self.time + TOLERANCE);
        let line = match self.examiner.receive_answer(asked + patience) {
            Ok(Some(line)) => line,
            Ok(None) => return Err(self.examiner.explain_silence(patience, ply, &legal.unwrap_or_default())),
            Err(fault) if self.answers == 0 && self.examiner.games > 1 && self.examiner.exited_cleanly() => {
                self.examiner.left_after_a_game = true;
                return Err(format!("{fault}. A bot stays alive from game to game, so read on after `game_over`"));
            }
            Err(fault) => return Err(format!("{fault} in the middle of a game")),
        };
        self.count(asked.elapsed());
        self.move_in(&line, ply)
    }

    fn count(&mut self, used: Duration) {
        if used > self.time + MARGIN {
            self.late = Some(format!(
                "a move took {} ms where `time_ms` allowed {}. Stop thinking a little before that has passed",
                used.as_millis(),
                format_duration(self.time)
            ));
        }
        (self.answers, self.slowest) = (self.answers + 1, self.slowest.max(used));
        self.time = self.start.clock.after_move(self.time, used);
    }

    fn move_in(&self, line: &str, ply: u32) -> Verdict {
        let game_id = &self.start.game_id;
        let limit = Limits::default().message_size;
        if line.len() > limit {
            return Err(format!("its answer is over {limit} bytes (limit `message_size`). Put less in `info`"));
        }
        match FromBot::parse(line).map_err(|malformed| malformed.to_string())? {
            FromBot::Move(reply) if reply.game_id == *game_id && reply.ply == ply => Ok(reply.text.into_owned()),
            FromBot::Move(reply) => Err(format!(
                "the move is for game_id `{}` and ply {}, but the turn has `{game_id}` and {ply}. Answer each `turn` \
                 once, and copy both from it",
                reply.game_id, reply.ply
            )),
            FromBot::Resign(resign) => {
                Err(resign.log.as_deref().map_or("it resigned, and so showed no move", last_line).to_owned())
            }
            _ => Err("the answer to a `turn` must be a `move`".into()),
        }
    }

    fn end(&mut self, result: &str, reason: Reason, detail: String, last_move: Option<String>) {
        let (game_id, result, reason) = (self.start.game_id.clone(), Some(result.into()), reason.to_string());
        self.examiner.send(FromArbiter::GameOver(GameOver { game_id, result, reason, detail, last_move }));
    }
}
