//! Reading a message in either direction: first its `type`, then the fields of that type.

use std::borrow::Cow;

use serde::Deserialize;

use crate::text::{excerpt, head, printable, tail};

/// Text that is not a message, with what was wrong and what was expected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub String);

/// The `type` of a message. It is read first because a tagged enum would hide which field was at fault.
pub(crate) fn message_type(text: &str) -> Result<Cow<'_, str>, Malformed> {
    #[derive(Deserialize)]
    struct Typed<'a> {
        #[serde(rename = "type", borrow)]
        kind: Cow<'a, str>,
    }
    let malformed = |cause: &str| Malformed(format!("expected one JSON object with a `type`: {cause}"));
    // serde would also fill a struct from an array.
    if !text.trim_start().starts_with('{') {
        return Err(malformed(&format!("got `{}`", excerpt(text))));
    }
    match serde_json::from_str::<Typed>(text) {
        Ok(typed) => Ok(typed.kind),
        Err(error) => Err(malformed(&shorten_error(&error))),
    }
}

/// Reads the fields of a message of the type `kind`.
pub(crate) fn parse_fields<'a, T: Deserialize<'a>>(kind: &str, text: &'a str) -> Result<T, Malformed> {
    if let Ok(message) = serde_json::from_str(text) {
        return Ok(message);
    }
    // Tracking the path is slow, so only a bad message is read again to name the field.
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| Malformed(format!("bad `{kind}` message: {}", shorten_error(&error))))
}

/// The error's text without its middle. serde quotes the offending value, which may be as long as the message.
fn shorten_error(error: &impl ToString) -> String {
    let mut text = error.to_string();
    if text.len() > 240 {
        text = format!("{}…{}", head(&text, 120), tail(&text, 100));
    }
    printable(&text).into_owned()
}
