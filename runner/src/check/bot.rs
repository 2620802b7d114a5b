//! The steps that a bot is taken through.

use anyhow::Result;
use fairply_match::{GameType, built_in_games, two_player_games};
use fairply_protocol::{Clock, Hello};

use super::{
    checker::{Checker, Role},
    exercise::Exercise,
    steps::{CheckStep, SECOND_GAME, Steps},
};
use crate::{launch::Launch, observer::Observer};

/// What to test of a bot.
#[derive(Debug)]
pub struct Check {
    /// The program.
    pub launch: Launch,
    /// The games. With none, it is tested in all that it claims.
    pub games: Vec<GameType>,
    /// The short clock that it must keep.
    pub clock: Clock,
}

impl Check {
    /// Takes the steps until one fails, and has each one reported as it ends. Gives the number of steps.
    pub fn run(&self, report: &dyn Fn(&CheckStep) -> Result<()>, observer: &dyn Observer) -> Result<usize> {
        let (role, greeting, leaving) = match self.launch.is_uci() {
            true => (
                Role::Engine,
                "answers uci and isready, and has its options",
                "exits on quit",
            ),
            false => (Role::Bot, "says hello", "exits at end of input"),
        };
        let mut steps = Steps::new(role, report);
        let mut checker = steps.launch("starts", &self.launch)?;
        steps.take("starts", &mut checker, |_| Ok(String::new()))?;
        let games = steps.take_for(greeting, &mut checker, |checker| {
            let (hello, player) = checker.hello(&self.launch, observer)?;
            if let Some(warning) = checker.take_warning() {
                observer.warn(&warning);
            }
            Ok((games_to_check(&hello, &self.games)?, format!("as {player}")))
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
        if let Some(nodes) = self.launch.engine.nodes {
            steps.take("keeps to its limit on nodes", &mut checker, |checker| {
                checker.take_warning().map_or(Ok(format!("go nodes {nodes}")), Err)
            })?;
        }
        steps.take(leaving, &mut checker, Checker::finish)?;
        Ok(steps.taken)
    }
}

/// The games that were `asked` for, or else all that the bot claims and that this release has rules for.
pub(super) fn games_to_check(hello: &Hello, asked: &[GameType]) -> Result<Vec<GameType>, String> {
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
            "its hello claims no known game; `games` lists names out of: {}. A game of your own needs its --referee",
            known.join(", ")
        ));
    }
    Ok(games)
}
