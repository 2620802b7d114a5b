//! The spec of a referee's game, which is checked against the options in its `hello`.

use fairply_games::{SpecError, options::Options};
use fairply_protocol::RefereeHello;
use serde_json::{Map, Number, Value};

use crate::key::GameKey;

pub(super) const SEATS_OPTION: &str = "seats";
pub(super) const MAX_PLIES_OPTION: &str = "max_plies";
const DEFAULT_MAX_PLIES: u32 = 10_000;
const MAX_TEXT_LENGTH: usize = 256;

/// What a spec says about a referee's game. Reading it takes the referee's `hello`, but not the program.
#[derive(Debug, Clone, PartialEq)]
pub struct RefereeSpec {
    /// The canonical spec.
    pub key: GameKey,
    /// How many seats play.
    pub seats: usize,
    /// The plies after which all seats are level, or 0 for no limit.
    pub max_plies: u32,
    /// Whether every turn has `legal`.
    pub lists_moves: bool,
    /// Every option of the referee's own.
    pub options: Map<String, Value>,
}

impl RefereeSpec {
    /// Reads `text`, the part of a spec after the colon.
    pub fn parse(hello: &RefereeHello, text: Option<&str>) -> Result<Self, SpecError> {
        let mut given = Options::new(&hello.name.to_ascii_lowercase(), text)?;
        let counts: Vec<_> = hello.seats.iter().map(|&seats| (seats.to_string(), seats)).collect();
        let choices: Vec<_> = counts.iter().map(|(name, seats)| (name.as_str(), *seats)).collect();
        let seats = given.choice(SEATS_OPTION, &choices)?;
        let max_plies = given.number(MAX_PLIES_OPTION, DEFAULT_MAX_PLIES, 0..=u32::MAX)?;
        let mut options = Map::new();
        for (key, default) in &hello.options {
            options.insert(
                key.clone(),
                read_option(&mut given, &key.to_ascii_lowercase(), default)?,
            );
        }
        Ok(Self {
            key: GameKey::new(&given.finish()?),
            seats: seats.into(),
            max_plies,
            lists_moves: hello.lists_moves,
            options,
        })
    }
}

/// The value of the option `key`, which has the type of its `default`.
fn read_option(given: &mut Options, key: &str, default: &Value) -> Result<Value, SpecError> {
    match default {
        Value::Bool(default) => given.flag(key, *default).map(Value::Bool),
        Value::Number(default) => {
            let number = given.get(key, "a number", |text| read_number(text, default))?;
            let changed = number.filter(|number| number != default);
            if let Some(number) = &changed {
                given.set_canonical(key, number);
            }
            Ok(Value::Number(changed.unwrap_or_else(|| default.clone())))
        }
        _ => {
            let allowed = format_args!("up to {MAX_TEXT_LENGTH} bytes of text, without commas, quotes or backslashes");
            let text = given.get_as_typed(key, allowed, |text| is_option_text(text).then(|| text.to_owned()))?;
            let changed = text.filter(|text| default != text);
            if let Some(text) = &changed {
                given.set_canonical(key, text);
            }
            Ok(changed.map_or_else(|| default.clone(), Value::String))
        }
    }
}

/// A whole number is given to the referee as one, unless the `default` is written with a fraction.
fn read_number(text: &str, default: &Number) -> Option<Number> {
    const MAX_EXACT: f64 = (1_u64 << 53) as f64;
    let number: f64 = text.parse().ok()?;
    if number.fract() != 0.0 || default.is_f64() {
        Number::from_f64(number)
    } else {
        (number.abs() < MAX_EXACT).then(|| Number::from(number as i64))
    }
}

/// A canonical spec is split at its commas, and is written into messages without escaping.
fn is_option_text(text: &str) -> bool {
    text.len() <= MAX_TEXT_LENGTH && !text.contains(|c: char| c.is_control() || ",[]\"\\".contains(c))
}
