//! Sokoban as rules for a match: one seat makes one move, which is the whole solution.

use fairply_games::sokoban::Level;
use fairply_protocol::Reason;

use crate::{
    properties::Properties,
    result::Stats,
    rules::{Ending, GameRules, SeatMove, Step},
    seat::{SeatId, SeatSet},
    transcript::MoveList,
};

#[derive(Debug)]
pub(crate) struct SokobanRules {
    pub level: Level,
    pub max_solution_moves: usize,
}

impl GameRules for SokobanRules {
    fn properties(&self) -> Properties {
        Properties {
            is_puzzle: true,
            ..Properties::default()
        }
    }

    fn begin(&mut self) -> Step {
        Step::Ask(SeatSet::only(SeatId(0)))
    }

    fn apply(&mut self, moves: &[SeatMove<'_>], played: &mut MoveList) -> Step {
        let SeatMove { seat, text, .. } = moves[0];
        match self.level.judge_within(text, self.max_solution_moves) {
            Ok(solution) => {
                played.push(&solution.lurd);
                Step::Over(Ending {
                    scores: vec![1.0],
                    reason: Reason::Normal,
                    detail: format!("Solved in {} moves and {} pushes.", solution.moves, solution.pushes),
                    stats: Stats::from([("moves".into(), solution.moves), ("pushes".into(), solution.pushes)]),
                    states: Vec::new(),
                })
            }
            Err(error) => {
                let reason = if error.is_incomplete() {
                    Reason::Incomplete
                } else {
                    Reason::IllegalMove
                };
                let limit = if error.is_too_long() {
                    " (limit `solution_moves`)"
                } else {
                    ""
                };
                Step::Illegal {
                    seat,
                    reason,
                    why: format!("{error}{limit}"),
                }
            }
        }
    }

    fn write_view(&self, _viewer: Option<SeatId>, out: &mut Vec<u8>) {
        serde_json::to_writer(out, &self.level).expect("writing to memory cannot fail");
    }

    fn legal(&self, _seat: SeatId) -> Option<Vec<String>> {
        None
    }

    fn render(&self) -> String {
        self.level.to_string()
    }

    fn describe_illegal(&self, player: &str, _ply: u32, why: &str) -> String {
        format!("The solution of {player} was refused: {why}")
    }
}
