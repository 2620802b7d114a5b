//! The clock of a game in the terminal, which may be none, and what a clock costs a bot that searches.

use std::str::FromStr;

use anyhow::Result;
use fairply_bots::Strategy;
use fairply_protocol::{Clock, ClockError};
use serde_json::Value;

use super::who::Who;
use crate::{bot_args::BotKind, failure::usage};

/// The protocol has no game without a clock, so none is the longest that there is.
const NO_CLOCK: Clock = Clock::PerMove {
    move_ms: 24 * 3_600_000,
};

/// The value of `--clock`.
#[derive(Debug, Clone, Copy)]
pub struct ClockArg(pub Clock);

impl Default for ClockArg {
    fn default() -> Self {
        Self(Clock::PerMove { move_ms: 150 })
    }
}

impl FromStr for ClockArg {
    type Err = ClockError;

    fn from_str(text: &str) -> Result<Self, ClockError> {
        if text.trim().eq_ignore_ascii_case("none") {
            Ok(Self(NO_CLOCK))
        } else {
            text.parse().map(Self)
        }
    }
}

impl ClockArg {
    /// Refuses to leave a bot without a clock if only a clock would ever stop it.
    pub fn check(self, players: &[Who]) -> Result<()> {
        let never_stops = |who| strategy(who) == Some(Strategy::Mcts { playouts: None });
        if [NO_CLOCK, Clock::UNLIMITED].contains(&self.0) && players.iter().any(never_stops) {
            return Err(usage(
                "mcts thinks until its time is up; give it a clock, or a limit such as mcts:playouts=10000",
            ));
        }
        Ok(())
    }
}

fn strategy(who: &Who) -> Option<Strategy> {
    let Who::Bot(bot, _) = who else { return None };
    let BotKind::House(house) = &bot.kind else { return None };
    house.player_strategy()
}

/// Whether `who` searches to the end of the game unless the clock stops it.
pub fn searches_to_the_end(who: &Who) -> bool {
    let is_search = |strategy: &Strategy| matches!(strategy, Strategy::Minimax(_) | Strategy::AlphaBeta { .. });
    strategy(who)
        .filter(is_search)
        .is_some_and(|strategy| !strategy.is_fixed())
}

/// Whether a move's `info` shows that the clock stopped its search. One that reached the end of the game has a `value`.
pub fn was_cut_short(info: &Value, searches_to_the_end: bool) -> bool {
    info["truncated"] == true || searches_to_the_end && info["value"].is_null()
}
