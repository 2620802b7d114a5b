//! Every compiled game of two seats, as rules for a match.

use fairply_games::{AnyGame, DrawFacts, Seat};
use fairply_protocol::Reason;

use crate::{
    properties::Properties,
    result::Stats,
    rules::{Ending, GameRules, SeatMove, Step},
    seat::{SeatId, SeatSet},
    transcript::MoveList,
};

/// Its seats move in turn, and see the whole position.
#[derive(Debug)]
pub(crate) struct CompiledRules {
    pub position: Box<dyn AnyGame>,
    /// The position that it began from, unless that is the game's own.
    pub start: Option<String>,
}

impl CompiledRules {
    fn to_move(&self) -> SeatSet {
        SeatSet::only(SeatId(self.position.to_move().index() as u8))
    }
}

impl GameRules for CompiledRules {
    fn properties(&self) -> Properties {
        Properties {
            can_be_endless: self.position.can_be_endless(),
            ..Properties::default()
        }
    }

    fn begin(&mut self) -> Step {
        Step::Ask(self.to_move())
    }

    fn apply(&mut self, moves: &[SeatMove<'_>], played: &mut MoveList) -> Step {
        let SeatMove { seat, text, .. } = moves[0];
        if let Err(illegal) = played.push_with(|canonical| self.position.try_play_canonical(text, canonical)) {
            return Step::Illegal {
                seat,
                reason: Reason::IllegalMove,
                why: illegal.to_string(),
            };
        }
        let Some(ending) = self.position.ending() else {
            return Step::Ask(self.to_move());
        };
        let points = |seat| f64::from(ending.outcome.value_for(seat) + 1) / 2.0;
        Step::Over(Ending {
            scores: Seat::BOTH.map(points).into(),
            reason: if ending.by_ply_limit {
                Reason::MaxPlies
            } else {
                Reason::Normal
            },
            detail: ending.detail,
            stats: Stats::new(),
            states: Vec::new(),
        })
    }

    fn write_view(&self, _viewer: Option<SeatId>, out: &mut Vec<u8>) {
        self.position.write_state(out);
    }

    fn legal(&self, _seat: SeatId) -> Option<Vec<String>> {
        Some(self.position.legal())
    }

    fn write_legal(&self, _seat: SeatId, out: &mut Vec<u8>) {
        self.position.write_legal(out);
    }

    fn start(&self) -> Option<&str> {
        self.start.as_deref()
    }

    fn draw_facts(&self, _plies: u32) -> DrawFacts {
        self.position.draw_facts()
    }

    fn render(&self) -> String {
        self.position.render()
    }
}
