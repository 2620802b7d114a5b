//! The messages that a bot sends.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::RawValue;

use crate::excerpt;

/// One message from a bot. It borrows from the text that it was read from.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(description = "One message from a bot."))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
}

/// The bot can think about this game now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ready {
    /// The game.
    pub game_id: String,
}

/// Output of a launched program that seems to hold a move, but is not a message. It is quoted in a loss on time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Unreadable {
    /// The start of the line, and what is wrong with it.
    pub why: String,
}

/// The answer to the `turn` with this `game_id` and `ply`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Move<'a> {
    /// The game.
    #[serde(borrow)]
    pub game_id: Cow<'a, str>,
    /// The ply of the `turn`.
    pub ply: u32,
    /// The move. A JSON integer is read as its digits.
    #[serde(rename = "move", borrow, deserialize_with = "text_or_integer")]
    #[cfg_attr(feature = "schema", schemars(extend("type" = ["string", "integer"])))]
    pub text: Cow<'a, str>,
    /// A small object to store with the move.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(extend("type" = ["object", "null"])))]
    pub info: Option<&'a RawValue>,
}

/// Gives a game up.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

/// Text that is not a message, with what was wrong and what was expected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub String);

impl<'a> FromBot<'a> {
    /// Reads one message, ignoring fields that it does not know.
    pub fn parse(text: &'a str) -> Result<Self, Malformed> {
        match &*message_type(text)? {
            "move" => {
                let reply: Move = fields("move", text)?;
                if reply.info.is_some_and(|info| !info.get().starts_with('{')) {
                    return Err(Malformed(r#"bad `move` message: `info` must be an object, as in {"depth":3}"#.into()));
                }
                Ok(Self::Move(reply))
            }
            "hello" => fields("hello", text).map(Self::Hello),
            "resign" => fields("resign", text).map(Self::Resign),
            "leave" => Ok(Self::Leave),
            "ready" => fields("ready", text).map(Self::Ready),
            "unreadable" => fields("unreadable", text).map(Self::Unreadable),
            other => Err(Malformed(format!("unknown type `{}`; send hello, move, resign or leave", excerpt(other)))),
        }
    }

    /// The message as it goes on the wire.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("messages hold only text, numbers and lists")
    }
}

/// The `type` of a message. It is read first because a tagged enum would hide which field was at fault.
pub(crate) fn message_type(text: &str) -> Result<Cow<'_, str>, Malformed> {
    #[derive(Deserialize)]
    struct Typed<'a> {
        #[serde(rename = "type", borrow)]
        kind: Cow<'a, str>,
    }
    let expected = |fault: &str| Malformed(format!("expected one JSON object with a `type`: {fault}"));
    // serde would also fill a struct from an array.
    if !text.trim_start().starts_with('{') {
        return Err(expected(&format!("got `{}`", excerpt(text))));
    }
    serde_json::from_str(text).map(|typed: Typed| typed.kind).map_err(|error| expected(&brief(&error)))
}

/// Reads a message's fields. Only a message that fails pays for finding the field's name.
pub(crate) fn fields<'a, T: Deserialize<'a>>(kind: &str, text: &'a str) -> Result<T, Malformed> {
    serde_json::from_str(text).or_else(|_| {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|error| Malformed(format!("bad `{kind}` message: {}", brief(&error))))
    })
}

/// serde quotes the offending value, which may be as long as the message.
fn brief(error: &impl ToString) -> String {
    let text = error.to_string();
    let short =
        if text.len() > 240 { format!("{}…{}", crate::head(&text, 120), crate::tail(&text, 100)) } else { text };
    crate::printable(&short).into_owned()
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
        assert_eq!(message.unwrap().to_json(), r#"{"type":"move","game_id":"g","ply":2,"move":"4"}"#);
    }

    #[test]
    fn malformed_messages_say_what_was_wrong() {
        for (text, fault) in [
            ("e2e4", "got `e2e4`"),
            (r#"["leave"]"#, "one JSON object"),
            (r#"{"type":"leave"} x"#, "trailing characters"),
            (r#"{"type":"dance"}"#, "unknown type `dance`"),
            (r#"{"type":"move","game_id":"g","move":"1"}"#, "missing field `ply`"),
            (r#"{"type":"move","game_id":"g","ply":"2","move":"1"}"#, "ply: invalid type"),
            (r#"{"type":"move","game_id":"g","ply":2,"move":1.5}"#, "move: invalid type"),
            (r#"{"type":"move","game_id":"g","ply":2,"move":"1","info":7}"#, "`info` must be an object"),
        ] {
            let message = FromBot::parse(text).unwrap_err().0;
            assert!(message.contains(fault), "{text}: {message}");
        }
    }

    #[test]
    fn a_huge_value_is_not_echoed() {
        let text = format!(r#"{{"type":"move","game_id":"g","move":"1","ply":"{}"}}"#, "9".repeat(100_000));
        assert!(FromBot::parse(&text).unwrap_err().0.len() < 300);
    }
}
