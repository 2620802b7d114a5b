//! Taking out of the arbiter's messages what differs from run to run.

use serde_json::{Value, json};

const WELCOME_MEMBERS: [&str; 5] = ["type", "protocol", "name", "server", "resumed"];

/// Times that vary are rounded up to this. The transcripts' banks and increments are multiples of it, and no test takes
/// so long, so what a clock starts with and gains is still pinned.
const TIME_STEP_MS: u64 = 5 * 60 * 1000;

/// Masks the messages of one run of a transcript.
pub struct Masks<'a> {
    /// The members that hold a time of which some has been used.
    varying_times: &'a [String],
    /// The ids of the games, in the order in which they began.
    pub game_ids: Vec<String>,
}

impl<'a> Masks<'a> {
    pub fn new(varying_times: &'a [String]) -> Self {
        Self {
            varying_times,
            game_ids: Vec::new(),
        }
    }

    /// Text is taken as JSON only if writing that JSON gives the same bytes, and otherwise stays a string. So two
    /// messages with the same members in the same order had the same bytes.
    pub fn apply(&mut self, text: &str) -> Value {
        let mut message = match serde_json::from_str::<Value>(text) {
            Ok(message) if serde_json::to_string(&message).unwrap() == text => message,
            _ => return text.into(),
        };
        let Some(members) = message.as_object_mut() else {
            return message;
        };
        match members.get("type").and_then(Value::as_str) {
            Some("welcome") => members.retain(|name, _| WELCOME_MEMBERS.contains(&name.as_str())),
            Some("game_start") => self.learn_id(&members["game_id"]),
            _ => {}
        }
        for (name, value) in members {
            match (name.as_str(), &mut *value) {
                ("game_id", id) => self.mask_id(id),
                ("resumed", Value::Array(ids)) => {
                    for id in ids {
                        self.learn_id(id);
                        self.mask_id(id);
                    }
                }
                ("server", Value::String(server)) if server.starts_with("fairply ") => *server = "fairply *".into(),
                ("detail", Value::String(detail)) => mask_time_waited(detail),
                (_, time) if self.varying_times.contains(name) => round_up(time),
                _ => {}
            }
        }
        message
    }

    fn learn_id(&mut self, id: &Value) {
        if let Some(id) = id.as_str()
            && !self.game_ids.iter().any(|known| known == id)
        {
            self.game_ids.push(id.to_owned());
        }
    }

    fn mask_id(&self, id: &mut Value) {
        if let Some(index) = self.game_ids.iter().position(|known| id == known) {
            *id = json!(format!("game {index}"));
        }
    }
}

fn round_up(time: &mut Value) {
    if let Some(milliseconds) = time.as_u64() {
        *time = json!(milliseconds.next_multiple_of(TIME_STEP_MS));
    }
}

/// As in "ada had not moved after 78 ms".
fn mask_time_waited(detail: &mut String) {
    if let Some((start, rest)) = detail.split_once(" had not moved after ") {
        let end = rest.trim_start_matches(|character: char| character.is_ascii_digit());
        *detail = format!("{start} had not moved after *{end}");
    }
}
