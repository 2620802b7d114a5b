//! The `name:key=value,key=value` syntax, which games and house bots share.

use std::{collections::BTreeMap, fmt::Display, ops::RangeInclusive, str::FromStr};

use fairply_protocol::short_excerpt;

/// A spec that cannot be used. The message names what is wrong and what is allowed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(String);

impl SpecError {
    /// An error with this `message`.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// `name` is none of the `known` things of its `kind`.
    #[doc(hidden)]
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        Self(format!(
            "there is no {kind} `{}`; use one of: {}",
            short_excerpt(name),
            known.join(", ")
        ))
    }
}

/// The name in lower case, and the text after its colon if it has one.
pub fn split_name(text: &str) -> (String, Option<&str>) {
    match text.split_once(':') {
        Some((name, options)) => (name.trim().to_ascii_lowercase(), Some(options)),
        None => (text.trim().to_ascii_lowercase(), None),
    }
}

/// Splits `text` at each comma that is not in square brackets, as those of `heaps=[3,4,5]` are.
fn split_options(text: &str) -> Vec<&str> {
    let mut in_brackets = false;
    let is_separator = |c| {
        match c {
            '[' => in_brackets = true,
            ']' => in_brackets = false,
            _ => {}
        }
        c == ',' && !in_brackets
    };
    text.split(is_separator).collect()
}

/// The options of one spec. The game or the bot asks for each key that it knows, and then calls
/// [`finish`](Self::finish).
#[derive(Debug)]
pub struct Options {
    /// The name of the game or the bot.
    name: String,
    /// The values keep their case.
    given: BTreeMap<String, String>,
    /// Every key asked for, with its canonical value unless that is the default.
    known: BTreeMap<String, Option<String>>,
}

impl Options {
    /// Splits `text`, the part of a spec after the colon.
    pub fn new(name: &str, text: Option<&str>) -> Result<Self, SpecError> {
        let mut given = BTreeMap::new();
        for part in text.map(split_options).unwrap_or_default() {
            let Some((key, value)) = part.split_once('=') else {
                let found = match part.trim() {
                    "" => "an empty option".to_owned(),
                    part => format!("`{}`", short_excerpt(part)),
                };
                return Err(SpecError(format!(
                    "{name} was given {found}; write options as {name}:key=value,key=value"
                )));
            };
            let key = key.trim().to_ascii_lowercase();
            if given.insert(key.clone(), value.trim().to_owned()).is_some() {
                return Err(SpecError(format!(
                    "{name} was given `{}` twice; give each option once",
                    short_excerpt(&key)
                )));
            }
        }
        Ok(Self {
            name: name.to_owned(),
            given,
            known: BTreeMap::new(),
        })
    }

    /// Whether the spec names `key`.
    pub fn has(&self, key: &str) -> bool {
        self.given.contains_key(key)
    }

    /// The value of `key` as `parse` reads it in lower case, if it was given. `allowed` describes what `parse` accepts.
    /// The canonical spec leaves the option out unless [`set_canonical`](Self::set_canonical) adds it.
    pub fn get<T>(
        &mut self,
        key: &str,
        allowed: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, SpecError> {
        self.get_as_typed(key, allowed, |text| parse(&text.to_ascii_lowercase()))
    }

    /// Like [`get`](Self::get), for a value whose case matters.
    pub fn get_as_typed<T>(
        &mut self,
        key: &str,
        allowed: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, SpecError> {
        self.known.insert(key.to_owned(), None);
        let Some(text) = self.given.get(key) else {
            return Ok(None);
        };
        match parse(text) {
            Some(value) => Ok(Some(value)),
            None => Err(self.invalid_value(key, allowed)),
        }
    }

    /// Puts `key` into the canonical spec.
    pub fn set_canonical(&mut self, key: &str, value: impl Display) {
        self.known.insert(key.to_owned(), Some(value.to_string()));
    }

    /// The error for a value of `key` that is not `allowed`.
    pub fn invalid_value(&self, key: &str, allowed: impl Display) -> SpecError {
        let value = short_excerpt(self.given.get(key).map_or("", String::as_str));
        SpecError(format!("{} does not allow `{key}={value}`; use {allowed}", self.name))
    }

    /// A whole number in `range`, if it was given.
    pub fn optional_number<T>(&mut self, key: &str, range: RangeInclusive<T>) -> Result<Option<T>, SpecError>
    where
        T: FromStr + Display + PartialOrd,
    {
        let allowed = format_args!("a whole number from {} to {}", range.start(), range.end());
        let number = self.get(key, allowed, |text| {
            whole_number(text).filter(|number| range.contains(number))
        })?;
        if let Some(number) = &number {
            self.set_canonical(key, number);
        }
        Ok(number)
    }

    /// A whole number in `range`.
    pub fn number<T>(&mut self, key: &str, default: T, range: RangeInclusive<T>) -> Result<T, SpecError>
    where
        T: FromStr + Display + PartialOrd,
    {
        match self.optional_number(key, range)? {
            Some(number) if number != default => Ok(number),
            _ => {
                // The canonical spec leaves a default out, even if it was given.
                self.known.insert(key.to_owned(), None);
                Ok(default)
            }
        }
    }

    /// One of `choices`, of which the first is the default.
    pub fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<T, SpecError> {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        let find = |text: &str| names.iter().position(|&name| name == text);
        let index = self
            .get(key, format_args!("one of: {}", names.join(", ")), find)?
            .unwrap_or(0);
        if index > 0 {
            self.set_canonical(key, names[index]);
        }
        Ok(choices[index].1)
    }

    /// `true` or `false`.
    pub fn flag(&mut self, key: &str, default: bool) -> Result<bool, SpecError> {
        let choices = if default {
            [("true", true), ("false", false)]
        } else {
            [("false", false), ("true", true)]
        };
        self.choice(key, &choices)
    }

    /// Refuses any option that nobody asked for, and gives the canonical spec.
    pub fn finish(self) -> Result<String, SpecError> {
        let Self { name, given, known } = self;
        if let Some(unknown) = given.keys().find(|key| !known.contains_key(*key)) {
            let keys: Vec<_> = known.into_keys().collect();
            let remedy = if keys.is_empty() {
                "it takes none".to_owned()
            } else {
                format!("use one of: {}", keys.join(", "))
            };
            return Err(SpecError(format!(
                "{name} has no option `{}`; {remedy}",
                short_excerpt(unknown)
            )));
        }
        let changed: Vec<_> = known
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key}={}", value?)))
            .collect();
        Ok(if changed.is_empty() {
            name
        } else {
            format!("{name}:{}", changed.join(","))
        })
    }
}

/// Digits, with no sign.
pub(crate) fn whole_number<T: FromStr>(text: &str) -> Option<T> {
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits { text.parse().ok() } else { None }
}
