//! Asking a referee under test, and asking it the same again.

use std::time::Instant;

use fairply_match::{Answer, REFEREE_TIMEOUT, RefereeFault};
use fairply_protocol::{format_duration, shortened};
use serde_json::Value;

use crate::check::checker::Checker;

/// A `start` or a `moves`, and what the referee answered.
#[derive(Debug, Clone)]
pub struct Exchange {
    pub request: Value,
    /// Without its `game_id`.
    pub answer: Value,
}

/// All that was said about one game.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    pub exchanges: Vec<Exchange>,
    /// Whether the referee still kept the game at the end, and so was sent `stop`.
    pub was_stopped: bool,
}

impl Recording {
    pub fn add(&mut self, request: &str, answer: &Answer) {
        self.exchanges.push(Exchange {
            request: serde_json::from_str(request).expect("a request is JSON"),
            answer: content_of(answer),
        });
    }
}

fn content_of(answer: &Answer) -> Value {
    let mut content: Value = serde_json::from_str(answer.line()).unwrap_or_default();
    if let Some(fields) = content.as_object_mut() {
        fields.remove("game_id");
    }
    content
}

/// An id that no game of this process has had.
pub fn new_game_id(checker: &mut Checker) -> String {
    checker.games += 1;
    format!("check-{}", checker.games)
}

/// Sends `request`, and waits for the answer, which must be about `game_id`.
pub fn ask(checker: &mut Checker, game_id: &str, request: String) -> Result<Answer, String> {
    checker.send(request);
    let deadline = Instant::now() + REFEREE_TIMEOUT;
    while Instant::now() < deadline {
        let line = checker.receive(deadline).map_err(|error| {
            format!("{error} before it answered. A referee stays alive from game to game, until its input ends")
        })?;
        match line.and_then(Answer::read) {
            Some(answer) if answer.game_id() == Some(game_id) => return Ok(answer),
            Some(answer) => return Err(format!("{}\nOnly `start` and `moves` get an answer", answer.unasked())),
            None => {}
        }
    }
    let silence = || RefereeFault::silence(&format_duration(REFEREE_TIMEOUT)).0;
    Err(checker.find_unsent_answer().unwrap_or_else(silence))
}

pub fn stop(checker: &mut Checker, game_id: &str) {
    checker.send(fairply_protocol::ToReferee::Stop { game_id }.to_json());
}

/// Playing recorded games again under new ids, and expecting the same answers.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    /// What is done to each request before it is sent.
    pub change: &'a dyn Fn(&mut Value),
    /// What to do about another answer.
    pub remedy: &'a str,
}

impl<'a> Replay<'a> {
    /// With the requests as they were.
    pub fn exact(remedy: &'a str) -> Self {
        Self {
            change: &|_| {},
            remedy,
        }
    }

    /// Plays the games one after the other.
    pub fn each<'r>(self, checker: &mut Checker, games: impl IntoIterator<Item = &'r Recording>) -> Result<(), String> {
        games.into_iter().try_for_each(|game| self.together(checker, &[game]))
    }

    /// Plays the games at the same time, a step of each in turn.
    pub fn together(self, checker: &mut Checker, games: &[&Recording]) -> Result<(), String> {
        let ids: Vec<_> = games.iter().map(|_| new_game_id(checker)).collect();
        let longest = games.iter().map(|game| game.exchanges.len()).max();
        for step in 0..longest.unwrap_or(0) {
            for (game, id) in games.iter().zip(&ids) {
                let Some(exchange) = game.exchanges.get(step) else {
                    continue;
                };
                self.repeat(checker, id, exchange)?;
                if game.was_stopped && step + 1 == game.exchanges.len() {
                    stop(checker, id);
                }
            }
        }
        Ok(())
    }

    /// Sends one request again, in the game `game_id`.
    pub fn repeat(self, checker: &mut Checker, game_id: &str, exchange: &Exchange) -> Result<(), String> {
        let mut request = exchange.request.clone();
        request["game_id"] = game_id.into();
        (self.change)(&mut request);
        let answer = ask(checker, game_id, in_wire_order(&request));
        let answer = content_of(&answer.map_err(|cause| format!("{cause}\n{}", self.remedy))?);
        match first_difference(&exchange.answer, &answer, String::new()) {
            None => Ok(()),
            Some(difference) => Err(format!("its last answer {difference}.\n{}", self.remedy)),
        }
    }
}

/// `request` with its fields in the order that an arbiter sends them, so that only the intended change is tested.
fn in_wire_order(request: &Value) -> String {
    const ORDER: [&str; 10] = [
        "type", "game_id", "seats", "options", "seed", "secret", "moves", "seat", "move", "fault",
    ];
    match request {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(in_wire_order)).join(",")),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| ORDER.iter().position(|known| known == key).unwrap_or(ORDER.len()));
            let write = |(key, value): (&String, &Value)| match key.as_str() {
                "moves" => format!("\"moves\":{}", in_wire_order(value)),
                _ => format!("{}:{value}", Value::from(key.as_str())),
            };
            format!("{{{}}}", Vec::from_iter(fields.into_iter().map(write)).join(","))
        }
        other => other.to_string(),
    }
}

/// The first field at or below `path` in which two answers differ, with both of its values.
fn first_difference(before: &Value, now: &Value, path: String) -> Option<String> {
    match (before, now) {
        _ if before == now => None,
        (Value::Object(old), Value::Object(new)) => {
            let keys = old.keys().chain(new.keys()).map(String::as_str);
            let mut keys = ["type"].into_iter().chain(keys);
            keys.find_map(|key| first_difference(&before[key], &now[key], format!("{path}.{key}")))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let mut pairs = old.iter().zip(new).enumerate();
            pairs.find_map(|(index, (old, new))| first_difference(old, new, format!("{path}[{index}]")))
        }
        _ => {
            let [before, now] = [before, now].map(|value| shortened(&value.to_string(), 200));
            let field = path.trim_start_matches('.');
            Some(format!(
                "has {now} for `{field}`, where the same game had {before} before"
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_difference_names_its_field() {
        let answer = |card| json!({"type": "ask", "turns": [{"seat": 0, "state": {"card": card}}]});
        assert_eq!(first_difference(&answer("K"), &answer("K"), String::new()), None);
        assert_eq!(
            first_difference(&answer("K"), &answer("J"), String::new()).unwrap(),
            r#"has "J" for `turns[0].state.card`, where the same game had "K" before"#
        );
    }
}
