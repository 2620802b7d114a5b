//! Testing a program against the protocol, step by step.

mod checker;
mod exercise;

use anyhow::{Result, ensure};
use checker::{Checker, StepResult};
use exercise::Exercise;
use fairply_match::{GameType, built_in_games, two_player_games};
use fairply_protocol::{Clock, Hello};
use serde::Serialize;

use crate::{launch::Launch, log::Log, observer::Observer};

const SECOND_GAME: &str = "plays a second game";

/// What to test.
#[derive(Debug)]
pub struct Check {
    /// The program.
    pub launch: Launch,
    /// The games. With none, it is tested in all that it claims.
    pub games: Vec<GameType>,
    /// The short clock that it must keep.
    pub clock: Clock,
}

/// How one step went.
#[derive(Debug, Serialize)]
pub struct CheckStep<'a> {
    /// Its number, from 1.
    pub step: usize,
    /// What it tests.
    pub name: &'a str,
    /// Whether it passed.
    pub ok: bool,
    /// A note if it passed, and the likely cause if it failed.
    pub detail: &'a str,
    /// If it failed, the last lines exchanged.
    pub lines: &'a [String],
    /// If it failed, the end of the program's other output.
    pub log: &'a str,
}

impl Check {
    /// Takes the steps until one fails, and has each one reported as it ends. Gives the number of steps.
    pub fn run(&self, report: &dyn Fn(&CheckStep) -> Result<()>, observer: &dyn Observer) -> Result<usize> {
        let mut steps = Steps { report, taken: 0 };
        let mut checker = match Checker::start(&self.launch) {
            Ok(checker) => checker,
            Err(error) => {
                return steps
                    .finish("starts", Err(error.cause), &[], &error.log)
                    .map(|()| steps.taken);
            }
        };
        steps.take("starts", &mut checker, |_| Ok(String::new()))?;
        let mut games = Vec::new();
        steps.take("says hello", &mut checker, |checker| {
            let (hello, player) = checker.hello(&self.launch, observer)?;
            games = games_to_check(&hello, &self.games)?;
            Ok(format!("as {player}"))
        })?;
        let exercise = |game, second_seat| Exercise {
            game,
            clock: self.clock,
            second_seat,
        };
        for game in &games {
            let name = format!("moves legally in {game}");
            steps.take(&name, &mut checker, |checker| {
                exercise(game, false).check_moves(checker)
            })?;
        }
        steps.take("keeps a short clock", &mut checker, |checker| {
            exercise(&games[0], false).check_clock(checker)
        })?;
        steps.take(SECOND_GAME, &mut checker, |checker| {
            exercise(&games[0], true).check_moves(checker)
        })?;
        steps.take("exits at end of input", &mut checker, Checker::finish)?;
        Ok(steps.taken)
    }
}

/// The games that were `asked` for, or else all that the bot claims and that this release has rules for.
fn games_to_check(hello: &Hello, asked: &[GameType]) -> Result<Vec<GameType>, String> {
    let is_claimed = |game: &GameType| game.is_played_by(hello.games.as_deref());
    if let Some(game) = asked.iter().find(|game| !is_claimed(game)) {
        return Err(format!(
            "its hello does not claim {0}; list \"{0}\" in `games`",
            game.name()
        ));
    }
    if !asked.is_empty() {
        return Ok(asked.to_vec());
    }
    let names = hello
        .games
        .clone()
        .unwrap_or_else(|| two_player_games().map(str::to_owned).collect());
    let games: Vec<GameType> = names
        .iter()
        .filter_map(|name| name.parse().ok())
        .filter(is_claimed)
        .collect();
    if games.is_empty() {
        let known: Vec<_> = built_in_games().collect();
        return Err(format!(
            "its hello claims no known game; `games` lists names out of: {}",
            known.join(", ")
        ));
    }
    Ok(games)
}

/// Numbers and reports the steps.
struct Steps<'a> {
    report: &'a dyn Fn(&CheckStep) -> Result<()>,
    taken: usize,
}

impl Steps<'_> {
    fn take(&mut self, name: &str, checker: &mut Checker, step: impl FnOnce(&mut Checker) -> StepResult) -> Result<()> {
        match step(checker) {
            Ok(note) => self.finish(name, Ok(note), &[], &Log::default()),
            Err(cause) => {
                // Whichever step comes after the first game is the one to find this out.
                let name = if checker.left_after_a_game { SECOND_GAME } else { name };
                self.finish(name, Err(cause), &checker.last_lines(), &checker.log())
            }
        }
    }

    /// Reports one step, and fails if it did.
    fn finish(&mut self, name: &str, result: StepResult, lines: &[String], log: &Log) -> Result<()> {
        self.taken += 1;
        let (Ok(detail) | Err(detail)) = &result;
        (self.report)(&CheckStep {
            step: self.taken,
            name,
            ok: result.is_ok(),
            detail,
            lines,
            log: &log.text(),
        })?;
        ensure!(result.is_ok(), "the bot failed step {}: {name}", self.taken);
        Ok(())
    }
}
