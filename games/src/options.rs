//! The `name:key=value,key=value` syntax, which games and house bots share.

use std::{collections::BTreeMap, fmt::Display, ops::RangeInclusive, str::FromStr};

use crate::notation::excerpt;

/// A spec that cannot be used. The message names the fault and what is allowed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(String);

impl SpecError {
    /// A fault that `message` explains.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// `name` is none of the `known` things of its `kind`.
    #[doc(hidden)]
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        Self(format!("there is no {kind} `{}`; use one of: {}", excerpt(name), known.join(", ")))
    }
}

/// The name in lower case, and the text after its colon if it has one.
pub fn split_name(text: &str) -> (String, Option<&str>) {
    let (name, rest) = text.split_once(':').map_or((text, None), |(name, rest)| (name, Some(rest)));
    (name.trim().to_ascii_lowercase(), rest)
}

/// The options of one spec. Its owner asks for each key that it knows, and then calls [`finish`](Self::finish).
#[derive(Debug)]
pub struct Options {
    owner: &'static str,
    given: BTreeMap<String, String>,
    /// Every key asked for, with its canonical value unless that is the default.
    known: BTreeMap<&'static str, Option<String>>,
}

impl Options {
    /// Splits `text`, the part of a spec after the colon.
    pub fn new(owner: &'static str, text: Option<&str>) -> Result<Self, SpecError> {
        let mut given = BTreeMap::new();
        let mut in_brackets = false;
        let ends_option = |c| {
            in_brackets = (in_brackets || c == '[') && c != ']';
            c == ',' && !in_brackets
        };
        for part in text.map(|text| text.split(ends_option)).into_iter().flatten() {
            let Some((key, value)) = part.split_once('=') else {
                let found = match part.trim() {
                    "" => "an empty option".to_owned(),
                    part => format!("`{}`", excerpt(part)),
                };
                return Err(SpecError(format!(
                    "{owner} was given {found}; write options as {owner}:key=value,key=value"
                )));
            };
            let key = key.trim().to_ascii_lowercase();
            if given.insert(key.clone(), value.trim().to_ascii_lowercase()).is_some() {
                return Err(SpecError(format!("{owner} was given `{}` twice; give each option once", excerpt(&key))));
            }
        }
        Ok(Self { owner, given, known: BTreeMap::new() })
    }

    /// Whether the spec names `key`.
    pub fn has(&self, key: &str) -> bool {
        self.given.contains_key(key)
    }

    /// The value of `key` as `parse` reads it, if it was given. `allowed` describes what `parse` accepts.
    /// The canonical spec leaves the option out unless it is [`noted`](Self::note).
    pub fn get<T>(
        &mut self,
        key: &'static str,
        allowed: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, SpecError> {
        self.known.insert(key, None);
        self.given.get(key).map(|value| parse(value).ok_or_else(|| self.refuse(key, allowed))).transpose()
    }

    /// Puts `key` into the canonical spec.
    pub fn note(&mut self, key: &'static str, value: impl Display) {
        self.known.insert(key, Some(value.to_string()));
    }

    /// The error for a value of `key` that is not `allowed`.
    pub fn refuse(&self, key: &str, allowed: impl Display) -> SpecError {
        let value = excerpt(self.given.get(key).map_or("", String::as_str));
        SpecError(format!("{} does not allow `{key}={value}`; use {allowed}", self.owner))
    }

    /// A whole number in `range`, if it was given.
    pub fn optional_number<T>(&mut self, key: &'static str, range: RangeInclusive<T>) -> Result<Option<T>, SpecError>
    where
        T: FromStr + Display + PartialOrd,
    {
        let allowed = format_args!("a whole number from {} to {}", range.start(), range.end());
        let number = self.get(key, allowed, |text| whole_number(text).filter(|number| range.contains(number)))?;
        Ok(number.inspect(|number| self.note(key, number)))
    }

    /// A whole number in `range`.
    pub fn number<T>(&mut self, key: &'static str, default: T, range: RangeInclusive<T>) -> Result<T, SpecError>
    where
        T: FromStr + Display + PartialOrd,
    {
        let number = self.optional_number(key, range)?.filter(|number| *number != default);
        Ok(number.unwrap_or_else(|| {
            self.known.insert(key, None);
            default
        }))
    }

    /// One of `choices`, of which the first is the default.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<T, SpecError> {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        let find = |text: &str| names.iter().position(|&name| name == text);
        let index = self.get(key, format_args!("one of: {}", names.join(", ")), find)?.unwrap_or(0);
        if index > 0 {
            self.note(key, names[index]);
        }
        Ok(choices[index].1)
    }

    /// `true` or `false`.
    pub fn flag(&mut self, key: &'static str, default: bool) -> Result<bool, SpecError> {
        self.choice(key, &[default, !default].map(|value| (if value { "true" } else { "false" }, value)))
    }

    /// Refuses any option that nobody asked for, and gives the canonical spec.
    pub fn finish(self) -> Result<String, SpecError> {
        let Self { owner, given, known } = self;
        if let Some(unknown) = given.keys().find(|key| !known.contains_key(key.as_str())) {
            let remedy = match known.into_keys().collect::<Vec<_>>().join(", ") {
                keys if keys.is_empty() => "it takes none".to_owned(),
                keys => format!("use one of: {keys}"),
            };
            return Err(SpecError(format!("{owner} has no option `{}`; {remedy}", excerpt(unknown))));
        }
        let changed: Vec<_> = known.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?))).collect();
        Ok(if changed.is_empty() { owner.to_owned() } else { format!("{owner}:{}", changed.join(",")) })
    }
}

/// Digits, with no sign.
pub(crate) fn whole_number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}
