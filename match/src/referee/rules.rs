//! A referee program as the rules of a match. Each step is a message to send, and then an answer to take in.

use std::sync::Arc;

use fairply_protocol::{
    Ask, Frame, Over, Reason, RefereeMove, RefereeTurn, ToReferee, printable, short_excerpt, shortened,
};
use serde_json::value::RawValue;

use super::{
    answer::{Answer, RefereeFault, Ruling},
    game::{Deal, RefereeGame},
};
use crate::{
    frames::{Frames, PlyFrame},
    properties::Properties,
    result::Stats,
    rules::{Ending, GameRules, SeatMove, Step},
    seat::{SeatId, SeatSet},
    transcript::MoveList,
};

/// The most bytes of one move in free text. A referee can quote it, escapes and all, and still fit an answer.
const MAX_TEXT_OF_A_MOVE: usize = 64 << 10;
/// The most bytes of free text that one seat may play in a game.
const MAX_TEXT_OF_A_SEAT: usize = 1 << 20;
const MAX_DETAIL_LENGTH: usize = 1000;

#[derive(Debug)]
pub(crate) struct RefereeRules {
    game: RefereeGame,
    id: String,
    deal: Deal,
    /// The turns of the last `ask`, in seat order.
    turns: Vec<RefereeTurn>,
    /// The moves that the referee is judging.
    sent: Vec<(SeatId, String)>,
    /// Whether the referee keeps this game.
    is_open: bool,
    plies: u32,
    /// By seat, the bytes that it has played.
    text_played: Vec<usize>,
    frames: Frames,
}

impl RefereeRules {
    pub fn new(game: RefereeGame, id: String, deal: Deal, max_frames_size: usize) -> Self {
        Self {
            text_played: vec![0; game.spec().seats],
            game,
            id,
            deal,
            turns: Vec::new(),
            sent: Vec::new(),
            is_open: false,
            plies: 0,
            frames: Frames::new(max_frames_size),
        }
    }

    fn turn(&self, seat: SeatId) -> Option<&RefereeTurn> {
        self.turns.iter().find(|turn| turn.seat == seat.0)
    }

    fn listed(&self, seat: SeatId) -> Option<&[String]> {
        self.turn(seat)?.legal.as_deref()
    }

    /// The seats whose moves the referee has not called legal itself.
    fn refusable(&self) -> SeatSet {
        let is_listed = |seat, text| self.listed(seat).is_some_and(|legal| legal.contains(text));
        let unlisted = self.sent.iter().filter(|(seat, text)| !is_listed(*seat, text));
        unlisted.map(|&(seat, _)| seat).collect()
    }

    fn accept_moves(&mut self, played: &mut MoveList) {
        for (seat, text) in self.sent.drain(..) {
            played.push(&text);
            self.plies += 1;
            self.text_played[seat.index()] += text.len();
        }
    }

    fn add_frame(&mut self, frame: Option<Frame>, state: Option<&RawValue>) {
        if let Some(frame) = PlyFrame::new(self.plies, frame.unwrap_or_default(), state) {
            self.frames.push(frame);
        }
    }

    fn on_ask(&mut self, ask: Ask) -> Step {
        self.add_frame(ask.frame, ask.turns.first().map(|turn| &*turn.state));
        self.turns = ask.turns;
        Step::Ask(self.turns.iter().map(|turn| SeatId(turn.seat)).collect())
    }

    fn on_over(&mut self, over: Over) -> Step {
        let states = over.states.unwrap_or_default();
        self.add_frame(over.frame, states.first().map(|state| &**state));
        self.turns.clear();
        self.is_open = false;
        let detail = match over.detail {
            Some(detail) => one_line(&detail),
            None => describe_scores(&over.scores),
        };
        Step::Over(Ending {
            scores: over.scores,
            reason: Reason::Normal,
            detail,
            stats: Stats::new(),
            states,
        })
    }
}

impl GameRules for RefereeRules {
    fn properties(&self) -> Properties {
        self.game.properties()
    }

    fn begin(&mut self) -> Step {
        *self = Self::new(self.game.clone(), self.id.clone(), self.deal, self.frames.max_size());
        self.is_open = true;
        Step::Pending(self.game.start_message(&self.id, self.deal))
    }

    fn screen(&self, seat: SeatId, text: &mut String) -> Result<(), String> {
        if let Some(legal) = self.listed(seat) {
            return find_listed(legal, text).map(|listed| listed.clone_into(text));
        }
        if text.contains(['\n', '\r']) {
            return Err(format!(
                "`{}` holds a line end, and a move is one line",
                short_excerpt(text)
            ));
        }
        if text.len() > MAX_TEXT_OF_A_MOVE {
            return Err(format!("it is over {MAX_TEXT_OF_A_MOVE} bytes long"));
        }
        if self.text_played[seat.index()] + text.len() > MAX_TEXT_OF_A_SEAT {
            return Err(format!(
                "its moves in this game come to over {MAX_TEXT_OF_A_SEAT} bytes"
            ));
        }
        Ok(())
    }

    fn apply(&mut self, moves: &[SeatMove<'_>], _played: &mut MoveList) -> Step {
        self.sent = moves.iter().map(|one| (one.seat, one.text.to_owned())).collect();
        let moves = moves.iter().map(|one| RefereeMove {
            seat: one.seat.0,
            text: one.text,
            fault: one.fault.map(Reason::as_str),
        });
        let message = ToReferee::Moves {
            game_id: &self.id,
            moves: moves.collect(),
        };
        Step::Pending(message.to_json())
    }

    fn on_answer(&mut self, answer: Answer, played: &mut MoveList) -> Result<Step, RefereeFault> {
        Ok(match answer.check(self.game.spec(), self.refusable())? {
            Ruling::Ask(ask) => {
                self.accept_moves(played);
                self.on_ask(ask)
            }
            Ruling::Over(over) => {
                self.accept_moves(played);
                self.on_over(over)
            }
            Ruling::Illegal(illegal) => {
                let seat = SeatId(illegal.seat);
                let refused = self.sent.iter().find(|(mover, _)| *mover == seat);
                let text = short_excerpt(refused.map_or("", |(_, text)| text));
                Step::Illegal {
                    seat,
                    reason: Reason::IllegalMove,
                    why: format!("the referee refused `{text}`: {}", one_line(&illegal.detail)),
                }
            }
        })
    }

    fn unjudged(&self) -> &[(SeatId, String)] {
        &self.sent
    }

    fn stop_message(&self) -> Option<String> {
        self.is_open.then(|| ToReferee::Stop { game_id: &self.id }.to_json())
    }

    fn write_view(&self, viewer: Option<SeatId>, out: &mut Vec<u8>) {
        let state = viewer.and_then(|seat| self.turn(seat)).map(|turn| turn.state.get());
        out.extend_from_slice(state.unwrap_or("null").as_bytes());
    }

    fn legal(&self, seat: SeatId) -> Option<Vec<String>> {
        self.listed(seat).map(<[_]>::to_vec)
    }

    fn write_legal(&self, seat: SeatId, out: &mut Vec<u8>) {
        serde_json::to_writer(out, &self.listed(seat)).expect("writing to memory cannot fail");
    }

    fn default_move(&self, seat: SeatId) -> String {
        let default = self.turn(seat).and_then(|turn| turn.default.as_ref());
        default
            .or_else(|| self.listed(seat)?.first())
            .cloned()
            .unwrap_or_default()
    }

    fn frames(&self) -> &[Arc<PlyFrame>] {
        self.frames.as_slice()
    }

    fn render(&self) -> String {
        self.frames().last().map(|frame| frame.render()).unwrap_or_default()
    }
}

/// The move of `legal` that `text` names: exactly, or else without regard to case if that leaves one.
pub(super) fn find_listed<'a>(legal: &'a [String], text: &str) -> Result<&'a str, String> {
    let text = text.trim();
    if let Some(exact) = legal.iter().find(|listed| *listed == text) {
        return Ok(exact);
    }
    let lower = text.to_lowercase();
    let mut alike = legal.iter().filter(|listed| listed.to_lowercase() == lower);
    let text = short_excerpt(text);
    match alike.next() {
        Some(first) if alike.all(|other| other == first) => Ok(first),
        Some(_) => Err(format!(
            "`{text}` could be any of several legal moves that differ in case"
        )),
        None => Err(format!("`{text}` is not a legal move: `legal` does not list it")),
    }
}

fn one_line(detail: &str) -> String {
    printable(&shortened(detail.trim(), MAX_DETAIL_LENGTH)).into_owned()
}

fn describe_scores(scores: &[f64]) -> String {
    let scores: Vec<_> = scores.iter().map(f64::to_string).collect();
    match &scores[..] {
        [only] => format!("The score is {only}."),
        _ => format!("The scores by seat are {}.", scores.join(", ")),
    }
}
