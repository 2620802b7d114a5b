//! The arbiter's limits, by name.

use std::{str::FromStr, time::Duration};

use fairply_arbiter::Limits;
use fairply_protocol::{excerpt, parse_duration, parse_size};

#[derive(Debug, Clone, Copy)]
enum Field {
    Count(fn(&mut Limits) -> &mut usize),
    Size(fn(&mut Limits) -> &mut usize),
    Time(fn(&mut Limits) -> &mut Duration),
}

const FIELDS: [(&str, Field); 28] = [
    ("message_size", Field::Size(|limits| &mut limits.message_size)),
    ("hello_timeout", Field::Time(|limits| &mut limits.hello_timeout)),
    ("ping_timeout", Field::Time(|limits| &mut limits.ping_timeout)),
    ("slots", Field::Count(|limits| &mut limits.slots)),
    ("connections", Field::Count(|limits| &mut limits.connections)),
    ("versions_per_day", Field::Count(|limits| &mut limits.versions_per_day)),
    ("errors", Field::Count(|limits| &mut limits.errors)),
    ("unread_output", Field::Size(|limits| &mut limits.unread_output)),
    ("body_size", Field::Size(|limits| &mut limits.body_size)),
    ("request_timeout", Field::Time(|limits| &mut limits.request_timeout)),
    ("spectators", Field::Count(|limits| &mut limits.spectators)),
    ("entrants", Field::Count(|limits| &mut limits.entrants)),
    ("ladder_players", Field::Count(|limits| &mut limits.ladder_players)),
    ("query_timeout", Field::Time(|limits| &mut limits.query_timeout)),
    ("ready_timeout", Field::Time(|limits| &mut limits.ready_timeout)),
    ("plies", Field::Count(|limits| &mut limits.plies)),
    ("solution_moves", Field::Count(|limits| &mut limits.solution_moves)),
    ("players", Field::Count(|limits| &mut limits.players)),
    ("fits", Field::Count(|limits| &mut limits.fits)),
    ("unsent_responses", Field::Size(|limits| &mut limits.unsent_responses)),
    ("send_timeout", Field::Time(|limits| &mut limits.send_timeout)),
    ("referee_timeout", Field::Time(|limits| &mut limits.referee_timeout)),
    (
        "referee_processes",
        Field::Count(|limits| &mut limits.referee_processes),
    ),
    ("frames_size", Field::Size(|limits| &mut limits.frames_size)),
    ("submission_size", Field::Size(|limits| &mut limits.submission_size)),
    ("upload_timeout", Field::Time(|limits| &mut limits.upload_timeout)),
    ("worker_timeout", Field::Time(|limits| &mut limits.worker_timeout)),
    ("guest_timeout", Field::Time(|limits| &mut limits.guest_timeout)),
];

fn names() -> String {
    FIELDS.map(|(name, _)| name).join(", ")
}

pub fn help() -> String {
    format!(
        "Set a limit, as in slots=16 or message_size=64KiB (repeatable). They are: {}",
        names()
    )
}

/// Each limit's name, and its default as people write it.
#[cfg(test)]
pub fn defaults() -> [(&'static str, String); FIELDS.len()] {
    let mut limits = Limits::default();
    FIELDS.map(|(name, field)| {
        let default = match field {
            Field::Count(field) => field(&mut limits).to_string(),
            Field::Size(field) => format!("{}MiB", *field(&mut limits) as f64 / f64::from(1 << 20)),
            Field::Time(field) => fairply_protocol::format_duration(*field(&mut limits)),
        };
        (name, default)
    })
}

/// A new value for one limit.
#[derive(Debug, Clone)]
pub struct Limit {
    field: Field,
    /// A count, bytes or milliseconds.
    value: u32,
}

impl Limit {
    pub fn new(name: &str, text: &str) -> Result<Self, String> {
        let known = FIELDS
            .into_iter()
            .find(|(known, _)| *known == name.trim().replace('-', "_"));
        let (_, field) =
            known.ok_or_else(|| format!("there is no limit `{}`; use one of: {}", excerpt(name), names()))?;
        let value = match field {
            Field::Count(_) => text
                .trim()
                .parse()
                .map_err(|_| format!("`{}` is not a whole number", excerpt(text)))?,
            Field::Size(_) => text
                .trim()
                .parse()
                .or_else(|_| parse_size(text))
                .map_err(|why| why.to_string())?,
            Field::Time(_) => parse_duration(text).map_err(|why| why.to_string())?.as_millis() as u64,
        };
        match u32::try_from(value) {
            Ok(value) if value > 0 => Ok(Self { field, value }),
            _ => Err(format!(
                "`{}` is out of range; a limit is above 0 and below 4 billion",
                excerpt(text)
            )),
        }
    }

    pub fn apply(&self, limits: &mut Limits) {
        match self.field {
            Field::Count(field) | Field::Size(field) => *field(limits) = self.value as usize,
            Field::Time(field) => *field(limits) = Duration::from_millis(self.value.into()),
        }
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in slots=16")?;
        Self::new(name, value)
    }
}
