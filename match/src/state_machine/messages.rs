//! What the seats of a match are sent. In a hidden game a seat is told no move.

use fairply_protocol::{FromArbiter, GameOver, GameStart, Reason};

use super::state::{Match, Phase};
use crate::{clock::Moment, result::GameResult, seat::SeatId};

/// A longer move is not repeated in `game_over`, which must stay within a bot's message size.
const MAX_ECHO_LENGTH: usize = 64 << 10;

impl Match {
    /// The `game_start` for `seat`, with the moves so far.
    pub fn start_message(&mut self, seat: SeatId) -> String {
        self.seats[seat.index()].told = self.transcript.mark();
        let moves = if self.is_hidden() {
            Vec::new()
        } else {
            self.transcript.moves.to_vec()
        };
        FromArbiter::GameStart(GameStart {
            game_id: self.id_of(seat).to_owned(),
            game: self.game().as_str().to_owned(),
            seat: seat.0,
            opponent: self.opponent_of(seat).map(|next| self.player(next).to_owned()),
            clock: self.clock(seat),
            moves,
            seed: self.seed(seat),
            seats: self.seats.len() as u8,
            players: self.seats.iter().map(|seat| seat.player.clone()).collect(),
            start: self.rules.start().map(str::to_owned),
            clocks: self.differing_clocks(),
            options: self.options.get(seat.index()).cloned().unwrap_or_default(),
        })
        .to_json()
    }

    /// The `turn` for `seat`, with the time really left at `now`.
    ///
    /// It is written by hand, into one buffer, because it is the one message that is sent for every move. The id and the
    /// canonical spec need no escaping.
    pub fn turn_message(&self, now: Moment, seat: SeatId) -> String {
        let time_ms = |seat| self.time_left(now, seat).as_millis() as u64;
        let mut out = Vec::with_capacity(448);
        out.extend_from_slice(br#"{"type":"turn","game_id":""#);
        out.extend_from_slice(self.id_of(seat).as_bytes());
        out.extend_from_slice(br#"","game":""#);
        out.extend_from_slice(self.game().as_str().as_bytes());
        write_member(&mut out, r#"","ply":"#, &self.ply_of(seat));
        write_member(&mut out, r#","seat":"#, &seat);
        out.extend_from_slice(br#","state":"#);
        self.rules().write_view(Some(seat), &mut out);
        out.extend_from_slice(br#","legal":"#);
        self.rules().write_legal(seat, &mut out);
        write_member(&mut out, r#","last_move":"#, &self.last_move());
        write_member(&mut out, r#","time_ms":"#, &time_ms(seat));
        write_member(
            &mut out,
            r#","opponent_time_ms":"#,
            &self.opponent_of(seat).map(time_ms),
        );
        out.extend_from_slice(br#","new_moves":["#);
        if !self.is_hidden() {
            self.write_new_moves(seat, &mut out);
        }
        out.push(b']');
        if let Some(moves) = self.clock(seat).moves_to_go(self.seats[seat.index()].clock.moves) {
            write_member(&mut out, r#","moves_to_go":"#, &moves);
        }
        out.push(b'}');
        String::from_utf8(out).expect("only text and JSON were written")
    }

    fn write_new_moves(&self, seat: SeatId, out: &mut Vec<u8>) {
        let told = self.seats[seat.index()].told;
        for (index, (mover, text)) in self.transcript.since(told).enumerate() {
            write_member(out, if index == 0 { r#"{"seat":"# } else { r#",{"seat":"# }, &mover);
            write_member(out, r#","move":"#, &text);
            out.push(b'}');
        }
    }

    fn last_move(&self) -> Option<&str> {
        self.transcript.moves.last().filter(|_| !self.is_hidden())
    }

    /// The `game_over` that announces `result` to `seat`.
    pub fn over_message(&self, result: &GameResult, seat: SeatId) -> String {
        let state = match &self.phase {
            Phase::Over(Some(ending)) => ending.states.get(seat.index()).cloned(),
            _ => None,
        };
        let mut faults = Vec::new();
        if result.seats.iter().any(|seat| seat.fault.is_some()) {
            faults.extend(
                result
                    .seats
                    .iter()
                    .map(|seat| seat.fault.map(|reason| reason.to_string())),
            );
        }
        FromArbiter::GameOver(GameOver {
            result: Some(result.label.as_str().to_owned()),
            places: result.seats.iter().map(|seat| seat.place).collect(),
            scores: result.seats.iter().map(|seat| seat.score).collect(),
            faults,
            state,
            ..self.game_over(seat, result.reason, self.detail_for(seat, result))
        })
        .to_json()
    }

    /// A seat that has forfeited is told why. That may quote its move, so in a hidden game no other seat is.
    fn detail_for(&self, seat: SeatId, result: &GameResult) -> String {
        if let Some(fault) = &self.seats[seat.index()].fault {
            return fault.detail.clone();
        }
        let forfeited = self.seats().filter(|&other| self.fault(other).is_some());
        let names: Vec<_> = forfeited.map(|other| self.player(other)).collect();
        if self.is_hidden() && !names.is_empty() {
            return format!("{} forfeited.", names.join(" and "));
        }
        result.detail.clone()
    }

    /// The `game_over` of a game that counts nowhere.
    pub fn void_message(&self, seat: SeatId, detail: &str) -> String {
        FromArbiter::GameOver(self.game_over(seat, Reason::Void, detail.to_owned())).to_json()
    }

    fn game_over(&self, seat: SeatId, reason: Reason, detail: String) -> GameOver {
        let last_move = self.last_move().filter(|text| text.len() <= MAX_ECHO_LENGTH);
        GameOver {
            game_id: self.id_of(seat).to_owned(),
            result: None,
            reason: reason.as_str().to_owned(),
            detail,
            last_move: last_move.map(str::to_owned),
            places: Vec::new(),
            scores: Vec::new(),
            faults: Vec::new(),
            state: None,
        }
    }
}

#[inline(always)]
fn write_member(out: &mut Vec<u8>, key: &str, value: &impl serde::Serialize) {
    out.extend_from_slice(key.as_bytes());
    serde_json::to_writer(out, value).expect("writing to memory cannot fail");
}
