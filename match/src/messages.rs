//! What the seats of a match are sent.

use fairply_protocol::{FromArbiter, GameOver, GameStart, Reason};

use crate::{clock::Moment, result::GameResult, seat::SeatId, state_machine::Match};

/// A longer move is not repeated in `game_over`, which must stay within a bot's message size.
const MAX_ECHO_LENGTH: usize = 64 << 10;

impl Match {
    /// The `game_start` for `seat`, with the moves so far.
    pub fn start_message(&self, seat: SeatId) -> String {
        FromArbiter::GameStart(GameStart {
            game_id: self.id().to_owned(),
            game: self.game().as_str().to_owned(),
            seat: seat.0,
            opponent: self.opponent_of(seat).map(|next| self.player(next).to_owned()),
            clock: self.clock(seat),
            moves: self.transcript().moves.to_vec(),
            seed: self.seed(seat),
        })
        .to_json()
    }

    /// The `turn` for `seat`, with the time really left at `now`.
    ///
    /// It is written by hand, into one buffer, because it is the one message that is sent for every move. The id and the
    /// canonical spec need no escaping.
    pub fn turn_message(&self, now: Moment, seat: SeatId) -> String {
        let time_ms = |seat| self.time_left(now, seat).as_millis() as u64;
        let mut out = Vec::with_capacity(384);
        for part in [
            r#"{"type":"turn","game_id":""#,
            self.id(),
            r#"","game":""#,
            self.game().as_str(),
            "\"",
        ] {
            out.extend_from_slice(part.as_bytes());
        }
        write_member(&mut out, r#","ply":"#, &self.ply_of(seat));
        write_member(&mut out, r#","seat":"#, &seat);
        out.extend_from_slice(br#","state":"#);
        self.rules().write_view(Some(seat), &mut out);
        out.extend_from_slice(br#","legal":"#);
        self.rules().write_legal(seat, &mut out);
        write_member(&mut out, r#","last_move":"#, &self.transcript().moves.last());
        write_member(&mut out, r#","time_ms":"#, &time_ms(seat));
        write_member(
            &mut out,
            r#","opponent_time_ms":"#,
            &self.opponent_of(seat).map(time_ms),
        );
        out.push(b'}');
        String::from_utf8(out).expect("only text and JSON were written")
    }

    /// The `game_over` that announces `result`.
    pub fn over_message(&self, result: &GameResult) -> String {
        self.game_over(Some(result.label().as_str()), result.reason, &result.detail)
    }

    /// The `game_over` of a game that counts nowhere.
    pub fn void_message(&self, detail: &str) -> String {
        self.game_over(None, Reason::Void, detail)
    }

    fn game_over(&self, result: Option<&str>, reason: Reason, detail: &str) -> String {
        let last_move = self
            .transcript()
            .moves
            .last()
            .filter(|text| text.len() <= MAX_ECHO_LENGTH);
        FromArbiter::GameOver(GameOver {
            game_id: self.id().to_owned(),
            result: result.map(str::to_owned),
            reason: reason.as_str().to_owned(),
            detail: detail.to_owned(),
            last_move: last_move.map(str::to_owned),
        })
        .to_json()
    }
}

fn write_member(out: &mut Vec<u8>, key: &str, value: &impl serde::Serialize) {
    out.extend_from_slice(key.as_bytes());
    serde_json::to_writer(out, value).expect("writing to memory cannot fail");
}
