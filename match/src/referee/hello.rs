//! Checking a referee's `hello`.

use fairply_protocol::{PROTOCOL, RankBy, RefereeHello, short_excerpt};
use serde_json::Value;

use super::{
    answer::{MAX_SCORE, RefereeFault},
    spec::{MAX_PLIES_OPTION, SEATS_OPTION},
};
use crate::{built_in::built_in_games, seat::MAX_SEATS};

const MAX_NAME_LENGTH: usize = 64;
const MAX_VERSION_LENGTH: usize = 256;
const MAX_OPTIONS: usize = 256;
const MAX_OPENING_PLIES: u32 = 500;

/// Reads a referee's first message. An error names the field, and quotes the line.
pub fn read_referee_hello(line: &str) -> Result<RefereeHello, RefereeFault> {
    let hello = RefereeHello::parse(line).map_err(|malformed| malformed.0);
    hello
        .and_then(|hello| check(&hello).map(|()| hello))
        .map_err(|why| RefereeFault::quoting(&format!("the referee's hello cannot be used: {why}"), line))
}

fn check(hello: &RefereeHello) -> Result<(), String> {
    if hello.role != "referee" {
        return Err(r#"`role` must be "referee"; if this program is a bot, give it as one"#.into());
    }
    if hello.protocol != PROTOCOL {
        return Err(format!("`protocol` is {}; send {PROTOCOL}", hello.protocol));
    }
    check_name(&hello.name)?;
    let is_bad_version = |version: &String| version.len() > MAX_VERSION_LENGTH || version.contains(char::is_control);
    if hello.version.as_ref().is_some_and(is_bad_version) {
        return Err(format!(
            "`version` must be one line of at most {MAX_VERSION_LENGTH} bytes"
        ));
    }
    let is_allowed = |&seats: &u8| (1..=MAX_SEATS).contains(&seats.into());
    if hello.seats.is_empty() || !hello.seats.iter().all(is_allowed) {
        return Err(format!(
            "`seats` must list one or more numbers from 1 to {MAX_SEATS}, as in [2] or [4,3,2]"
        ));
    }
    if hello.rank_by == RankBy::Score && hello.worst_score.is_none() {
        return Err(
            "`worst_score` is missing; a game that is ranked by score needs one, for a seat that forfeits".into(),
        );
    }
    if hello.worst_score.is_some_and(|score| score.abs() > MAX_SCORE) {
        return Err(format!("`worst_score` must be within {MAX_SCORE:e} of 0"));
    }
    if hello.opening_plies.is_some_and(|plies| plies > MAX_OPENING_PLIES) {
        return Err(format!("`opening_plies` must be at most {MAX_OPENING_PLIES}"));
    }
    if hello.slots == 0 {
        return Err("`slots` is 0; it must be at least 1".into());
    }
    check_options(hello)
}

/// Whether `text` can name a game or an option. It is part of a spec, which is matched without regard to case.
pub fn is_spec_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    (1..=MAX_NAME_LENGTH).contains(&text.len()) && !text.starts_with('-') && text.chars().all(is_allowed)
}

fn check_name(name: &str) -> Result<(), String> {
    if !is_spec_name(name) {
        return Err(format!(
            "`name` is `{}`; use 1 to {MAX_NAME_LENGTH} of the letters a to z, digits, `_` and `-`",
            short_excerpt(name)
        ));
    }
    if built_in_games().any(|known| known.eq_ignore_ascii_case(name)) {
        return Err(format!("`name` is `{name}`, which is a built-in game; choose another"));
    }
    Ok(())
}

fn check_options(hello: &RefereeHello) -> Result<(), String> {
    if hello.options.len() > MAX_OPTIONS {
        return Err(format!("`options` may have {MAX_OPTIONS} members at most"));
    }
    let mut taken = vec![SEATS_OPTION, MAX_PLIES_OPTION];
    for (key, default) in &hello.options {
        let field = format!("`options.{}`", short_excerpt(key));
        if !is_spec_name(key) {
            return Err(format!(
                "{field} must be named with the letters a to z, digits, `_` and `-`"
            ));
        }
        if let Some(other) = taken.iter().find(|other| other.eq_ignore_ascii_case(key)) {
            return Err(format!("{field} clashes with the option `{other}`; rename it"));
        }
        taken.push(key);
        match default {
            Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
            _ => return Err(format!("{field} must be a number, a text or a boolean")),
        }
    }
    Ok(())
}
