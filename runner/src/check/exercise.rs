//! The games that a program under test is given.

use std::time::{Duration, Instant};

use fairply_arbiter::Limits;
use fairply_competition::DEFAULT_MARGIN;
use fairply_games::Rng;
use fairply_match::{GameKind, GameType, SeatId, SeatSetup, Setup, Start, TimeControl};
use fairply_protocol::{Clock, FromBot, Reason, format_duration};

use super::checker::{Checker, StepResult, last_line};
use crate::local::LocalMatch;

/// The opponent resigns once a game has lasted this long, so that a bot that uses all its time is checked quickly.
const MAX_GAME_TIME: Duration = Duration::from_millis(400);

/// How long past its time an answer is waited for, to tell slowness from silence.
const TOLERANCE: Duration = Duration::from_secs(3);
const LEVEL: &str = "######\n#@   #\n# $ .#\n######";

/// One game against a random opponent, or one small level.
#[derive(Clone, Copy)]
pub struct Exercise<'a> {
    pub game: &'a GameType,
    pub clock: Clock,
    /// Whether the bot comes in after an opening, in seat 1.
    pub second_seat: bool,
}

/// How the bot did in a game in which it broke no rule.
#[derive(Default)]
struct Performance {
    moves: u32,
    slowest: Duration,
    /// The account of a move that a tournament would have counted as late.
    lateness: Option<String>,
}

impl Exercise<'_> {
    /// Passes if the bot moves legally, in time or not.
    pub fn check_moves(self, checker: &mut Checker) -> StepResult {
        let moves = self.play(checker)?.moves;
        Ok(match (self.game.seats(), moves) {
            (1, _) => "solved".to_owned(),
            (_, 1) => "1 move".to_owned(),
            _ => format!("{moves} moves"),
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
                "slowest move {} ms under {}",
                performance.slowest.as_millis(),
                self.clock
            )),
        }
    }

    fn play(self, checker: &mut Checker) -> Result<Performance, String> {
        checker.games += 1;
        let mut rng = Rng::new(checker.games.into());
        let (mut game, bot) = self.set_up(checker.games, &mut rng);
        checker.start_game(&mut game, bot)?;
        let began = Instant::now();
        let mut performance = Performance::default();
        while let Some(seat) = game.next_seat() {
            if seat == bot {
                take_turn(checker, &mut game, bot, &mut performance)?;
            } else if began.elapsed() > MAX_GAME_TIME {
                game.forfeit(seat, Reason::Resign, "The opponent resigned.".into());
            } else {
                let legal = game.state().rules().legal(seat).unwrap_or_default();
                game.play(seat, game.state().ply_of(seat), &legal[rng.below(legal.len())], None)?;
            }
        }
        let result = game.state().result().expect("a match that waits for no seat is over");
        if game.state().fault(bot).is_some() {
            let lists_moves = game.state().rules().legal(bot).is_some();
            let remedy = if lists_moves && result.reason == Reason::IllegalMove {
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
    fn set_up(self, number: u32, rng: &mut Rng) -> (LocalMatch, SeatId) {
        let mut opening = Vec::new();
        let mut level = None;
        match self.game.kind() {
            GameKind::Compiled { start, .. } if self.second_seat => {
                let mut position = start.clone();
                opening.extend(position.play_random(rng).filter(|_| !position.is_over()));
            }
            GameKind::Compiled { .. } | GameKind::Referee(_) => {}
            GameKind::Sokoban => {
                level = Some(Start {
                    number: 1,
                    title: "check".into(),
                    position: LEVEL.into(),
                })
            }
        }
        let bot = SeatId(opening.len() as u8);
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
            start: level.as_ref(),
            opening: &opening,
            ..Setup::default()
        };
        (
            LocalMatch::new(self.game, setup).expect("the level and the opening are valid"),
            bot,
        )
    }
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
    let text = read_move(&line, game.state().id(), ply)?;
    game.play(seat, ply, &text, None)?;
    let used = game
        .state()
        .transcript()
        .timings
        .last()
        .map_or(Duration::ZERO, |timing| timing.used);
    performance.moves += 1;
    performance.slowest = performance.slowest.max(used);
    if used > allowed + DEFAULT_MARGIN {
        performance.lateness = Some(format!(
            "a move took {} ms where `time_ms` allowed {}. Stop thinking a little before that has passed",
            used.as_millis(),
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
