//! The games that a program under test is given.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use fairply_arbiter::Limits;
use fairply_competition::DEFAULT_MARGIN;
use fairply_games::Rng;
use fairply_match::{GameKind, GameType, Match, RefereeGame, SeatId, SeatSetup, Setup, Start, TimeControl};
use fairply_protocol::{Clock, FromBot, Reason, format_duration};

use super::checker::{Checker, StepResult, last_line};
use crate::local::{LocalMatch, draw_opening};

/// A game is cut short once it has lasted this long, so that a bot that uses all its time is checked quickly.
const MAX_GAME_TIME: Duration = Duration::from_millis(400);

/// How long past its time an answer is waited for, to tell slowness from silence.
const TOLERANCE: Duration = Duration::from_secs(3);
/// Black is to move, may capture in passing, and may castle on one side only.
const FEN: &str = "r3k2r/ppp1qppp/2n2n2/8/3pP3/2N2N2/PPPB1PPP/R2QK2R b Kq e3 0 12";
const LEVEL: &str = "######\n#@   #\n# $ .#\n######";

/// One game against random opponents, or one small level.
#[derive(Clone, Copy)]
pub struct Exercise<'a> {
    pub game: &'a GameType,
    pub clock: Clock,
    /// Whether the bot comes in after an opening, in the last seat.
    pub second_seat: bool,
}

/// How the bot did in a game in which it broke no rule.
#[derive(Default)]
struct Performance {
    moves: u32,
    slowest: Duration,
    /// Whether any move came with a `score` or a `mate`.
    has_score: bool,
    /// The account of a move that a tournament would have counted as late.
    lateness: Option<String>,
}

impl Exercise<'_> {
    /// Passes if the bot moves legally, in time or not.
    pub fn check_moves(self, checker: &mut Checker) -> StepResult {
        let Performance { moves, has_score, .. } = self.play(checker)?;
        let remark = match checker.is_engine() && !has_score {
            true => ", with no exact score, which adjudication needs",
            false => "",
        };
        Ok(match (self.game.kind(), moves) {
            (GameKind::Sokoban, _) => "solved".to_owned(),
            (_, 1) => format!("1 move{remark}"),
            _ => format!("{moves} moves{remark}"),
        })
    }

    /// Passes if the bot moves in time too. It gets a second try, as the machine may have paused.
    pub fn check_clock(self, checker: &mut Checker) -> StepResult {
        let mut performance = self.play(checker)?;
        if performance.lateness.is_some() {
            performance = self.play(checker)?;
        }
        match performance.lateness {
            Some(cause) => Err(cause),
            None => Ok(format!(
                "slowest move {} ms, with a clock of {}",
                performance.slowest.as_millis(),
                self.clock
            )),
        }
    }

    fn play(self, checker: &mut Checker) -> Result<Performance, String> {
        checker.games += 1;
        let mut rng = Rng::new(checker.games.into());
        let (mut game, bot) = self
            .set_up(checker.games, &mut rng)
            .map_err(|cause| referee_failed(checker, cause))?;
        checker.start_game(&mut game, bot)?;
        let began = Instant::now();
        let mut performance = Performance::default();
        while let Some(seat) = game.next_seat().map_err(|cause| referee_failed(checker, cause))? {
            if game.state().fault(bot).is_some() {
                game.forfeit(seat, Reason::Resign, "The opponent resigned.".into());
                continue;
            }
            let is_long = began.elapsed() > MAX_GAME_TIME;
            // A referee's game may go on after the other seats have resigned, or have no other seat.
            if is_long && self.game.referee().is_some() && performance.moves > 0 {
                checker.send(
                    game.state()
                        .void_message(bot, "The check has seen enough of this game."),
                );
                return Ok(performance);
            }
            if seat == bot {
                take_turn(checker, &mut game, bot, &mut performance)?;
            } else if is_long && self.game.referee().is_none() {
                game.forfeit(seat, Reason::Resign, "The opponent resigned.".into());
            } else {
                let text = random_move(game.state(), seat, &mut rng);
                game.begin_turn(seat);
                game.play(seat, game.state().ply_of(seat), &text, None)?;
            }
        }
        let result = game.state().result().expect("a match that waits for no seat is over");
        if game.state().fault(bot).is_some() {
            let remedy = if self.game.lists_moves() && result.reason == Reason::IllegalMove && !checker.is_engine() {
                ". Send one of `legal`"
            } else {
                ""
            };
            return Err(format!("{}{remedy}", result.detail));
        }
        checker.send(game.state().over_message(&result, bot));
        Ok(performance)
    }

    /// The game with this `number`, and the bot's seat in it.
    fn set_up(self, number: u32, rng: &mut Rng) -> anyhow::Result<(LocalMatch, SeatId)> {
        let plies = self.game.referee().map_or(1, RefereeGame::default_opening_plies);
        let fen = (self.second_seat && self.game.key().is_chess()).then(|| Start::at(FEN.to_owned()));
        let plies = if self.second_seat && fen.is_none() { plies } else { 0 };
        let (opening, random_opening) = draw_opening(self.game, plies, rng);
        let level = matches!(self.game.kind(), GameKind::Sokoban).then(|| Start {
            number: 1,
            title: "check".into(),
            position: LEVEL.into(),
        });
        let bot = SeatId(match self.game.referee() {
            Some(_) if self.second_seat => self.game.seats() - 1,
            _ if fen.is_some() => 1,
            _ => opening.len(),
        } as u8);
        let seat = |seat: SeatId| SeatSetup {
            player: if seat == bot { "the bot" } else { "random" }.to_owned(),
            time: TimeControl {
                clock: self.clock,
                margin: TOLERANCE,
            },
            seed: number,
        };
        let setup = Setup {
            id: format!("check-{number}"),
            seats: SeatId::all(self.game.seats()).map(seat).collect(),
            start: level.as_ref().or(fen.as_ref()),
            opening: &opening,
            random_opening,
            deal: self
                .game
                .referee()
                .map(|_| LocalMatch::draw_deal(rng))
                .unwrap_or_default(),
            ..Setup::default()
        };
        Ok((LocalMatch::new(self.game, setup)?, bot))
    }
}

/// One of the moves that are listed for `seat`, or else its default.
pub fn random_move(state: &Match, seat: SeatId, rng: &mut Rng) -> String {
    match state.rules().legal(seat) {
        Some(mut legal) => legal.swap_remove(rng.below(legal.len())),
        None => state.rules().default_move(seat),
    }
}

fn referee_failed(checker: &mut Checker, cause: impl Display) -> String {
    checker.host_has_failed = true;
    format!("the referee is at fault, so check it alone, with `fairply check --referee`:\n{cause}")
}

/// Sends the bot its turn, and plays its answer. Anything but a move for that very turn fails the step.
fn take_turn(
    checker: &mut Checker,
    game: &mut LocalMatch,
    seat: SeatId,
    performance: &mut Performance,
) -> Result<(), String> {
    let ply = game.state().ply_of(seat);
    let allowed = game.state().time_allowed(seat);
    checker.send(game.begin_turn(seat));
    let asked_at = Instant::now();
    let line = match checker.receive_answer(game.deadline(seat)) {
        Ok(Some(line)) => line,
        Ok(None) => {
            let legal = game.state().rules().legal(seat).unwrap_or_default();
            return Err(checker.explain_silence(allowed + TOLERANCE, ply, &legal));
        }
        Err(error) if performance.moves == 0 && checker.games > 1 && checker.exited_cleanly() => {
            checker.left_after_a_game = true;
            return Err(format!(
                "{error}. A bot stays alive from game to game, so read on after `game_over`"
            ));
        }
        Err(error) => return Err(format!("{error} in the middle of a game")),
    };
    let used = asked_at.elapsed();
    let text = read_move(&line, game.state().id(), ply)?;
    game.play(seat, ply, &text, None)?;
    performance.moves += 1;
    performance.has_score |= line.contains(r#""score":"#) || line.contains(r#""mate":"#);
    performance.slowest = performance.slowest.max(used);
    if used > allowed + DEFAULT_MARGIN {
        performance.lateness = Some(format!(
            "a move took {} ms where `{}` allowed {}. Stop thinking a little before that has passed",
            used.as_millis(),
            if checker.is_engine() { "go" } else { "time_ms" },
            format_duration(allowed)
        ));
    }
    Ok(())
}

fn read_move(line: &str, game_id: &str, ply: u32) -> Result<String, String> {
    let limit = Limits::default().message_size;
    if line.len() > limit {
        return Err(format!(
            "its answer is over {limit} bytes (limit `message_size`). Put less in `info`"
        ));
    }
    match FromBot::parse(line).map_err(|malformed| malformed.to_string())? {
        FromBot::Move(reply) if reply.game_id == game_id && reply.ply == ply => Ok(reply.text.into_owned()),
        FromBot::Move(reply) => Err(format!(
            "the move is for game_id `{}` and ply {}, but the turn has `{game_id}` and {ply}. Answer each `turn` \
             once, and copy both from it",
            reply.game_id, reply.ply
        )),
        FromBot::Resign(resign) => Err(resign
            .log
            .as_deref()
            .map_or("it resigned, and so showed no move", last_line)
            .to_owned()),
        _ => Err("the answer to a `turn` must be a `move`".into()),
    }
}
