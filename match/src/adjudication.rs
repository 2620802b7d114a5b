//! Ending a game of two seats early, by the scores that its bots report.

use fairply_games::DrawFacts;
use serde::{Deserialize, Serialize};

use crate::{evaluation::Evaluation, seat::SeatId};

/// The rules that may end a game early. Scores are in the bots' own units, which in chess are centipawns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Adjudication {
    /// When a seat loses.
    pub resign: Option<ResignRule>,
    /// When the scores make a draw.
    pub draw: Option<DrawRule>,
    /// The game is drawn once each seat has made this many moves after the opening.
    pub max_moves: Option<u32>,
}

/// A seat loses once its own score has been at most `-score` for `movecount` of its moves running.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResignRule {
    /// How many moves.
    pub movecount: u32,
    /// How far behind.
    pub score: f64,
    /// Whether the other seat's score must have been at least `score` for as long.
    #[serde(default)]
    pub twosided: bool,
}

/// From move `movenumber` on, the game is drawn once both scores have been within `score` of 0 for `movecount` moves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DrawRule {
    /// The moves that both seats must have made, the opening included.
    #[serde(default)]
    pub movenumber: u32,
    /// How many moves of each seat.
    pub movecount: u32,
    /// How close to 0.
    pub score: f64,
}

impl Adjudication {
    /// Whether it has no rule.
    pub fn is_off(&self) -> bool {
        *self == Self::default()
    }
}

/// What an [`Adjudicator`] decides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Ruling {
    /// `None` for a draw.
    pub loser: Option<SeatId>,
    /// It completes a sentence that starts with the loser, or is a whole one for a draw.
    pub why: String,
}

/// Follows the scores of one game.
#[derive(Debug)]
pub(crate) struct Adjudicator {
    rules: Adjudication,
    seats: [Streaks; 2],
}

/// A seat's moves, and for how many of the last its score was losing, winning and level.
#[derive(Debug, Clone, Copy, Default)]
struct Streaks {
    moves: u32,
    losing: u32,
    winning: u32,
    level: u32,
}

impl Adjudicator {
    /// `None` if there is nothing to follow.
    pub fn new(rules: Adjudication) -> Option<Box<Self>> {
        let seats = Default::default();
        (!rules.is_off()).then(|| Box::new(Self { rules, seats }))
    }

    /// Notes a move of `seat`, which came with `info` and has led to `facts`.
    pub fn record(&mut self, seat: SeatId, info: Option<&str>, facts: DrawFacts) {
        let score = info.and_then(|info| Evaluation::of(info).score_or_mate());
        let resign = self.rules.resign.zip(score);
        let is_level = self
            .rules
            .draw
            .zip(score)
            .is_some_and(|(rule, score)| score.abs() <= rule.score);
        if facts.made_progress || !is_level {
            for streaks in &mut self.seats {
                streaks.level = 0;
            }
        }
        let extended = |streak: u32, goes_on: bool| if goes_on { streak + 1 } else { 0 };
        let own = &mut self.seats[seat.index()];
        *own = Streaks {
            moves: own.moves + 1,
            losing: extended(own.losing, resign.is_some_and(|(rule, score)| score <= -rule.score)),
            winning: extended(own.winning, resign.is_some_and(|(rule, score)| score >= rule.score)),
            level: extended(own.level, is_level),
        };
    }

    /// How the game ends now, if it does. Only a seat that has just `moved` resigns.
    pub fn ruling(&self, moved: impl Iterator<Item = SeatId>, facts: DrawFacts) -> Option<Ruling> {
        let resignations: Vec<_> = moved.filter_map(|seat| self.resignation(seat)).collect();
        if let [only] = &resignations[..] {
            return Some(only.clone());
        }
        let both = |holds: &dyn Fn(&Streaks) -> bool| self.seats.iter().all(holds);
        let draw = self.rules.draw.filter(|rule| facts.full_moves >= rule.movenumber);
        let why = match (draw, self.rules.max_moves) {
            (Some(DrawRule { movecount, score, .. }), _) if both(&|seat| seat.level >= movecount) => {
                format!("Both scores were within {score} of 0 for {}.", moves(movecount))
            }
            (_, Some(limit)) if both(&|seat| seat.moves >= limit) => format!("Each seat has made {}.", moves(limit)),
            _ => return None,
        };
        Some(Ruling { loser: None, why })
    }

    fn resignation(&self, seat: SeatId) -> Option<Ruling> {
        let ResignRule {
            movecount,
            score,
            twosided,
        } = self.rules.resign?;
        let other_agrees = !twosided || self.seats[1 - seat.index()].winning >= movecount;
        (self.seats[seat.index()].losing >= movecount && other_agrees).then(|| Ruling {
            loser: Some(seat),
            why: format!("had a score of -{score} or less for {}.", moves(movecount)),
        })
    }
}

fn moves(count: u32) -> String {
    format!("{count} move{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The ply after which the game ends and its loser, when the seats report `scores` in turn. `x` marks a capture.
    fn ending(rules: Value, scores: &str) -> Option<(u32, Option<u8>)> {
        let mut adjudicator = Adjudicator::new(serde_json::from_value(rules).unwrap()).unwrap();
        scores.split(' ').zip(1..).find_map(|(word, plies)| {
            let info = match word.trim_start_matches('x') {
                "none" => "{}".to_owned(),
                mate if mate.starts_with('M') => format!(r#"{{"mate":{}}}"#, &mate[1..]),
                score => format!(r#"{{"score":{score}}}"#),
            };
            let facts = DrawFacts {
                made_progress: word.starts_with('x'),
                ..DrawFacts::after_plies(plies)
            };
            let seat = SeatId((plies as u8 + 1) % 2);
            adjudicator.record(seat, Some(&info), facts);
            let ruling = adjudicator.ruling([seat].into_iter(), facts)?;
            Some((plies, ruling.loser.map(|seat| seat.0)))
        })
    }

    #[test]
    fn a_seat_resigns_by_its_own_scores_and_a_move_without_one_starts_the_count_again() {
        let rules = || json!({"resign": {"movecount": 2, "score": 400}});
        assert_eq!(ending(rules(), "0 -400 0 M-3"), Some((4, Some(1))));
        assert_eq!(
            ending(rules(), "-400 0 -399 0 -400 0 none 0 -400 0 -900"),
            Some((11, Some(0)))
        );
        assert_eq!(ending(rules(), "M2 400 M1 400"), None);
    }

    #[test]
    fn a_two_sided_resignation_needs_the_other_seat_to_agree() {
        let rules = || json!({"resign": {"movecount": 2, "score": 400, "twosided": true}});
        assert_eq!(ending(rules(), "399 -500 400 -500 400 -500"), Some((6, Some(1))));
        assert_eq!(ending(rules(), "-500 -500 -500 -500 -500"), None);
    }

    #[test]
    fn a_draw_waits_for_its_move_number_and_a_capture_starts_the_count_again() {
        let rules = |movenumber| json!({"draw": {"movenumber": movenumber, "movecount": 2, "score": 10}});
        assert_eq!(ending(rules(0), "10 -10 0 0"), Some((4, None)));
        assert_eq!(ending(rules(3), "0 0 0 0 0 0 0"), Some((6, None)));
        assert_eq!(ending(rules(0), "0 0 11 0 0 0 0"), Some((7, None)));
        assert_eq!(ending(rules(0), "0 0 x0 0 0 0"), Some((6, None)));
        assert_eq!(ending(rules(0), "0 0 0 none 0 0 M1 0"), None);
    }

    #[test]
    fn the_limit_on_moves_counts_both_seats() {
        assert_eq!(
            ending(json!({"max_moves": 2}), "none none none none none"),
            Some((4, None))
        );
    }
}
