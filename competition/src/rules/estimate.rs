//! How large a tournament is before it starts.

use std::time::Duration;

use fairply_protocol::Clock;
use serde::Serialize;

use super::{Format, Rules};
use crate::schedule::{self, MOST_EXTRA_PAIRS};

/// The size of a tournament. A figure is `None` where nothing bounds it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    /// The games, or attempts, planned. A sequential test may stop sooner.
    pub games: Option<u64>,
    /// The same with every extra pair that a knockout may need.
    pub most_games: Option<u64>,
    /// The longest that one game can take, in seconds.
    pub longest_game_s: Option<f64>,
    /// The longest that all can take, one at a time, in seconds.
    pub longest_s: Option<f64>,
}

impl Rules {
    /// How many games `entrants` bots play, and how long they take if every bot uses all its time.
    pub fn estimate(&self, entrants: usize) -> Estimate {
        let encounters = schedule::of(self.format).map(|schedule| schedule.encounters(self, entrants));
        let openings = self.distinct_openings.filter(|_| self.sprt.is_some() && !self.count_repeats);
        let each = match self.format {
            Format::Contest => Some(self.levels.len() as u64),
            _ => self.pairs.into_iter().chain(openings).min().map(|pairs| 2 * pairs),
        };
        let extra = if self.format == Format::Knockout { 2 * MOST_EXTRA_PAIRS } else { 0 };
        let total = |extra| Some(encounters? * (each? + extra));
        let longest_game_s = self.longest_game();
        let longest_s = total(extra).zip(longest_game_s).map(|(games, seconds)| games as f64 * seconds);
        Estimate { games: total(0), most_games: total(extra), longest_game_s, longest_s }
    }

    fn longest_game(&self) -> Option<f64> {
        let opening = if self.book.is_empty() { self.opening_plies } else { 0 };
        let plies = match self.game.start().map(|start| start.max_plies_possible()) {
            None => 1.0,
            Some(u32::MAX) => return None,
            Some(plies) => f64::from(plies.saturating_sub(opening)),
        };
        let clock = match self.clock {
            Clock::Bank { increment_ms, .. } => {
                plies.min(2.0) * self.clock.initial().as_secs_f64()
                    + (plies - 2.0).max(0.0) * Duration::from_millis(increment_ms).as_secs_f64()
            }
            _ => plies * self.clock.initial().as_secs_f64(),
        };
        Some(clock + plies * (self.margin + self.lag_credit(false)).as_secs_f64())
    }
}
