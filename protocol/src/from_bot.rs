//! The messages that a bot sends.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::RawValue;

use crate::{
    parse::{Malformed, message_type, parse_fields},
    text::excerpt,
};

/// One message from a bot. It borrows from the text that it was read from.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(description = "One message from a bot."))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromBot<'a> {
    /// The first message.
    Hello(Hello),
    /// The answer to a `turn`.
    Move(Move<'a>),
    /// Gives a game up.
    Resign(Resign),
    /// Asks for no new pairs.
    Leave,
    /// The bot can think about a game that has been started.
    Ready(Ready),
    /// A launcher's report of output that seems to hold a move, but is not a message.
    Unreadable(Unreadable),
}

/// Who is connecting, and what it plays.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Hello {
    /// The protocol's version.
    pub protocol: u32,
    /// The bot's name.
    pub name: String,
    /// The bot's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The name's token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    /// The names of the games that it plays. Without them, all that send a `legal` list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub games: Option<Vec<String>>,
    /// How many games this connection plays at once. Without it, one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slots: Option<u64>,
    /// Any text that the process keeps across its reconnects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// Set by a launcher, which starts the program afresh when the arbiter closes the connection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launched: Option<bool>,
    /// Whether it answers each `game_start` with `ready`, for which the arbiter then waits before any clock runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// Set by a launcher that starts a new process for each game. The arbiter closes the connection after one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_game: Option<bool>,
}

/// The bot can think about this game now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ready {
    /// The game.
    pub game_id: String,
}

/// Output of a launched program that seems to hold a move, but is not a message. It is quoted in a loss on time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Unreadable {
    /// The start of the line, and what is wrong with it.
    pub why: String,
}

/// The answer to the `turn` with this `game_id` and `ply`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Move<'a> {
    /// The game.
    #[serde(borrow)]
    pub game_id: Cow<'a, str>,
    /// The ply of the `turn`.
    pub ply: u32,
    /// The move. A JSON integer is read as its digits.
    #[serde(rename = "move", borrow, deserialize_with = "text_or_integer")]
    #[cfg_attr(test, schemars(extend("type" = ["string", "integer"])))]
    pub text: Cow<'a, str>,
    /// A small object to store with the move.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(extend("type" = ["object", "null"])))]
    pub info: Option<&'a RawValue>,
}

/// Gives a game up.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Resign {
    /// The game.
    pub game_id: String,
    /// Whether the program died.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crashed: Option<bool>,
    /// Its exit status and the end of its stderr.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// Whether a signal to stop ended the program, as it does when its machine shuts down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signalled: Option<bool>,
}

impl<'a> FromBot<'a> {
    /// Reads one message, ignoring fields that it does not know.
    pub fn parse(text: &'a str) -> Result<Self, Malformed> {
        // Nearly every message is a move that starts with its type, and so need not be read twice.
        if text.starts_with(r#"{"type":"move","#)
            && let Ok(reply) = serde_json::from_str(text)
        {
            return Self::checked_move(reply);
        }
        match &*message_type(text)? {
            "move" => Self::checked_move(parse_fields("move", text)?),
            "hello" => parse_fields("hello", text).map(Self::Hello),
            "resign" => parse_fields("resign", text).map(Self::Resign),
            "leave" => Ok(Self::Leave),
            "ready" => parse_fields("ready", text).map(Self::Ready),
            "unreadable" => parse_fields("unreadable", text).map(Self::Unreadable),
            other => Err(Malformed(format!(
                "unknown type `{}`; send hello, move, resign or leave",
                excerpt(other)
            ))),
        }
    }

    fn checked_move(reply: Move<'a>) -> Result<Self, Malformed> {
        if reply.info.is_some_and(|info| !info.get().starts_with('{')) {
            return Err(Malformed(
                r#"bad `move` message: `info` must be an object, as in {"depth":3}"#.into(),
            ));
        }
        Ok(Self::Move(reply))
    }

    /// The message as it goes on the wire.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("messages hold only text, numbers and lists")
    }
}

fn text_or_integer<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Cow<'de, str>, D::Error> {
    struct Text;
    impl<'de> de::Visitor<'de> for Text {
        type Value = Cow<'de, str>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a move as a string")
        }
        fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
            Ok(Cow::Borrowed(text))
        }
        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(Cow::Owned(text.to_owned()))
        }
        fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
            Ok(Cow::Owned(number.to_string()))
        }
        fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
            Ok(Cow::Owned(number.to_string()))
        }
    }
    deserializer.deserialize_any(Text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_move_counts_as_its_digits_and_unknown_fields_are_ignored() {
        let message = FromBot::parse(r#"{"ply":2,"extra":[1],"move":4,"game_id":"g","info":null,"type":"move"}"#);
        assert_eq!(
            message.unwrap().to_json(),
            r#"{"type":"move","game_id":"g","ply":2,"move":"4"}"#
        );
    }

    #[test]
    fn malformed_messages_say_what_was_wrong() {
        for (text, fault) in [
            ("e2e4", "got `e2e4`"),
            (r#"["leave"]"#, "one JSON object"),
            (r#"{"type":"leave"} x"#, "trailing characters"),
            (r#"{"type":"dance"}"#, "unknown type `dance`"),
            (r#"{"type":"move","game_id":"g","move":"1"}"#, "missing field `ply`"),
            (
                r#"{"type":"move","game_id":"g","ply":"2","move":"1"}"#,
                "ply: invalid type",
            ),
            (
                r#"{"type":"move","game_id":"g","ply":2,"move":1.5}"#,
                "move: invalid type",
            ),
            (
                r#"{"type":"move","game_id":"g","ply":2,"move":"1","info":7}"#,
                "`info` must be an object",
            ),
        ] {
            let message = FromBot::parse(text).unwrap_err().0;
            assert!(message.contains(fault), "{text}: {message}");
        }
    }

    #[test]
    fn a_huge_value_is_not_echoed() {
        let text = format!(
            r#"{{"type":"move","game_id":"g","move":"1","ply":"{}"}}"#,
            "9".repeat(100_000)
        );
        assert!(FromBot::parse(&text).unwrap_err().0.len() < 300);
    }
}
