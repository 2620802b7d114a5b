//! How faults and limits end a game, and how its seats are placed.

use fairply_protocol::Reason;

use super::state::{Match, Phase};
use crate::{
    adjudication::Ruling,
    properties::Properties,
    result::{GameResult, ResultLabel, SeatResult, Stats},
    rules::Ending,
    seat::SeatId,
};

impl Match {
    /// Whether too few seats are left for the game to go on.
    pub(super) fn is_decided_by_faults(&self) -> bool {
        let remaining = self.seats.iter().filter(|seat| seat.fault.is_none()).count();
        remaining < self.properties.fewest_remaining(self.seats.len())
    }

    pub(super) fn ending_at_ply_limit(&self) -> Option<Ending> {
        let plies = self.transcript.plies();
        let Properties {
            max_plies,
            can_be_endless,
            ..
        } = self.properties;
        let detail = if max_plies > 0 && plies >= max_plies {
            format!("The game was stopped after {plies} plies (option `max_plies`).")
        } else if can_be_endless && plies as usize >= self.limits.plies {
            format!("The game was stopped after {plies} plies (limit `plies`).")
        } else {
            return None;
        };
        Some(Ending {
            scores: vec![self.level_score(); self.seats.len()],
            reason: Reason::MaxPlies,
            detail,
            stats: Stats::new(),
            states: Vec::new(),
        })
    }

    /// Shows the adjudicator the step that has just been recorded, and gives the ending that it rules.
    pub(super) fn adjudicate(&mut self) -> Option<Ending> {
        let adjudicator = self.adjudicator.as_mut()?;
        let facts = self.rules.draw_facts(self.transcript.plies());
        let first_turn = self.transcript.timings.len() - self.asked.len();
        for (seat, turn) in self.asked.iter().zip(first_turn..) {
            adjudicator.record(seat, self.transcript.info(turn), facts);
        }
        let Ruling { loser, why } = adjudicator.ruling(self.asked.iter(), facts)?;
        let losing_score = self.properties.worst_score.unwrap_or(0.0);
        let score = |seat| match loser {
            Some(loser) if seat == loser => losing_score,
            Some(_) => self.level_score().max(losing_score + 1.0),
            None => self.level_score(),
        };
        Some(Ending {
            scores: self.seats().map(score).collect(),
            reason: Reason::Adjudication,
            detail: loser.map_or_else(|| why.clone(), |loser| format!("{} {why}", self.player(loser))),
            stats: Stats::new(),
            states: Vec::new(),
        })
    }

    /// Whether the game ended on time, and the seat that was not late has nothing to win with.
    fn is_drawn_on_time(&self) -> bool {
        let bare_king = self.rules.draw_facts(self.transcript.plies()).bare_king;
        bare_king.is_some_and(|seat| {
            let [bare, other] = [seat, seat.other()].map(|seat| self.fault(SeatId(seat.index() as u8)));
            bare.is_none() && other == Some(Reason::Timeout)
        })
    }

    fn level_score(&self) -> f64 {
        self.properties.level_score(self.seats.len())
    }

    fn score(&self, seat: SeatId, ending: Option<&Ending>) -> f64 {
        match (self.fault(seat), self.properties.worst_score, ending) {
            (Some(_), Some(worst), _) => worst,
            (_, _, Some(ending)) => ending.scores[seat.index()],
            (Some(_), None, None) => 0.0,
            (None, Some(_), None) => self.level_score(),
            (None, None, None) => 1.0,
        }
    }

    /// Its result, once it is over.
    pub fn result(&self) -> Option<GameResult> {
        let Phase::Over(ending) = &self.phase else { return None };
        let ending = ending.as_ref();
        // Lasting longer comes first, whatever the rules say. Scores order the seats that lasted to the end.
        let merit = |seat: SeatId| match &self.seats[seat.index()].fault {
            Some(fault) => (fault.plies, 0.0),
            None => (u32::MAX, self.score(seat, ending)),
        };
        let seat_result = |seat: SeatId| SeatResult {
            place: 1 + self.seats().filter(|&other| merit(other) > merit(seat)).count() as u8,
            score: self.score(seat, ending),
            fault: self.fault(seat),
            truncated: self.seats[seat.index()].truncated,
        };
        let mut seats: Vec<_> = self.seats().map(seat_result).collect();
        let faults = self.seats.iter().filter_map(|seat| seat.fault.as_ref());
        let (reason, detail) = match faults.min_by_key(|fault| fault.plies) {
            Some(fault) => (fault.reason, &fault.detail),
            None => ending.map(|ending| (ending.reason, &ending.detail))?,
        };
        let mut detail = detail.clone();
        if reason == Reason::Timeout && self.is_drawn_on_time() {
            detail += " Its opponent has only its king, so the game is drawn.";
            for seat in &mut seats {
                seat.place = 1;
                seat.score = self.level_score();
            }
        }
        Some(GameResult {
            label: ResultLabel::of(&seats, self.properties.is_puzzle),
            seats,
            reason,
            detail,
            stats: ending.map(|ending| ending.stats.clone()).unwrap_or_default(),
        })
    }
}
