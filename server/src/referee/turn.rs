//! The `turn` message. It is written by hand, into one buffer, because it is the one message sent for every move.

use std::time::Duration;

use super::Position;

/// What goes into a `turn`. The id and the canonical spec need no escaping.
#[derive(Debug)]
pub(crate) struct TurnMessage<'a> {
    pub game_id: &'a str,
    pub game: &'a str,
    pub position: &'a Position,
    pub last_move: Option<&'a str>,
    pub time: Duration,
    pub opponent_time: Duration,
}

impl TurnMessage<'_> {
    pub fn to_json(&self) -> String {
        let mut out = Vec::with_capacity(384);
        for part in [r#"{"type":"turn","game_id":""#, self.game_id, r#"","game":""#, self.game, r#"","ply":"#] {
            out.extend_from_slice(part.as_bytes());
        }
        match self.position {
            Position::Game(game) => {
                value(&mut out, "", &game.ply());
                value(&mut out, r#","seat":"#, &game.to_move().index());
                out.extend_from_slice(br#","state":"#);
                game.write_state(&mut out);
                out.extend_from_slice(br#","legal":"#);
                game.write_legal(&mut out);
            }
            Position::Puzzle(level) => {
                value(&mut out, r#"0,"seat":0,"state":"#, level);
                out.extend_from_slice(br#","legal":null"#);
            }
        }
        let opponent_time = matches!(self.position, Position::Game(_)).then_some(self.opponent_time.as_millis() as u64);
        value(&mut out, r#","last_move":"#, &self.last_move);
        value(&mut out, r#","time_ms":"#, &(self.time.as_millis() as u64));
        value(&mut out, r#","opponent_time_ms":"#, &opponent_time);
        out.push(b'}');
        String::from_utf8(out).expect("only text and JSON were written")
    }
}

fn value(out: &mut Vec<u8>, before: &str, value: &impl serde::Serialize) {
    out.extend_from_slice(before.as_bytes());
    serde_json::to_writer(out, value).expect("writing to memory cannot fail");
}
