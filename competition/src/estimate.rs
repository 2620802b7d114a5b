//! How large a tournament is before it starts.

use fairply_match::{GameKind, TimeControl};
use fairply_protocol::Clock;
use serde::Serialize;

use crate::{
    format::Format,
    request::NewTournament,
    schedule::{self, knockout::MAX_EXTRA_PAIRS},
    warnings::openings_warning,
};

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

impl NewTournament {
    /// What is known to be amiss before its first game.
    pub fn warnings(&self) -> Vec<String> {
        let too_few_openings = openings_warning(&self.rules, std::iter::empty());
        self.rules.warnings.iter().cloned().chain(too_few_openings).collect()
    }

    /// How many games its bots play, and how long they take if every bot uses all its time.
    pub fn estimate(&self) -> Estimate {
        let rules = &self.rules;
        let schedule = schedule::of(rules.format);
        let openings = rules
            .distinct_openings
            .filter(|_| rules.sprt.is_some() && !rules.count_repeats);
        let sets = match rules.format {
            Format::Contest => rules.pairs.or(Some(rules.book_size)),
            _ => rules.pairs.into_iter().chain(openings).min(),
        };
        let extra_sets = if rules.format == Format::Knockout {
            MAX_EXTRA_PAIRS
        } else {
            0
        };
        let games = |extra_sets| {
            let sets = schedule?.set_count(rules, self.entrants.len(), sets? + extra_sets);
            Some(sets * rules.scoring().games_in_a_set() as u64)
        };
        let longest_game_s = self.longest_game();
        let longest_s = games(extra_sets)
            .zip(longest_game_s)
            .map(|(games, seconds)| games as f64 * seconds);
        Estimate {
            games: games(0),
            most_games: games(extra_sets),
            longest_game_s,
            longest_s,
        }
    }

    fn longest_game(&self) -> Option<f64> {
        let rules = &self.rules;
        let opening = if rules.book_size == 0 { rules.opening_plies } else { 0 };
        let plies = match self.game.kind() {
            GameKind::Sokoban => 1.0,
            GameKind::Referee(game) => match game.spec().max_plies {
                0 => return None,
                plies => f64::from(plies),
            },
            GameKind::Compiled { start, .. } => match start.max_plies_possible() {
                u32::MAX => return None,
                plies => f64::from(plies.saturating_sub(opening)),
            },
        };
        let plies = rules
            .adjudication
            .max_moves
            .map_or(plies, |moves| plies.min(2.0 * f64::from(moves)));
        let longest = |rank| {
            let TimeControl { clock, margin } = rules.time_control(rank);
            most_thinking(clock, plies, rules.seats as f64) + plies * (margin + rules.lag_credit(false)).as_secs_f64()
        };
        (0..self.entrants.len().max(1)).map(longest).reduce(f64::max)
    }
}

/// The seconds that `seats` can use under `clock` in a game of `plies`.
fn most_thinking(clock: Clock, plies: f64, seats: f64) -> f64 {
    let initial = clock.initial().as_secs_f64();
    let Some(increment) = clock.increment() else {
        return plies * initial;
    };
    let first_moves = plies.min(seats);
    let later_periods = clock.moves_to_go(0).map_or(0.0, |moves| plies / f64::from(moves));
    (first_moves + later_periods) * initial + (plies - first_moves) * increment.as_secs_f64()
}
