//! Flags that take `KEY=VALUE` words, as other runners of engines have them.

use std::str::FromStr;

use anyhow::Result;
use fairply_protocol::excerpt;

use crate::failure::usage;

/// The words of one such flag. A reader takes each key that it knows, and then calls [`finish`](Self::finish).
#[derive(Debug, Clone)]
pub struct Keys {
    flag: String,
    given: Vec<(String, String)>,
}

impl Keys {
    pub fn new(flag: &str, words: &[String]) -> Result<Self> {
        let mut keys = Self {
            flag: flag.to_owned(),
            given: Vec::new(),
        };
        for word in words {
            let Some((key, value)) = word.split_once('=').filter(|(key, _)| !key.is_empty()) else {
                return Err(usage(format!(
                    "{flag} was given `{}`, which is not KEY=VALUE; put quotes round a word that has spaces, and put \
                     any other argument before {flag}",
                    excerpt(word)
                )));
            };
            if keys.has(key) {
                return Err(usage(format!(
                    "{flag} was given `{}` twice; give it once",
                    excerpt(key)
                )));
            }
            keys.given.push((key.to_owned(), value.to_owned()));
        }
        Ok(keys)
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.iter().any(|(given, _)| given.eq_ignore_ascii_case(key))
    }

    /// Adds the keys of `defaults` that it lacks.
    pub fn add_missing(&mut self, defaults: &Self) {
        let missing: Vec<_> = defaults
            .given
            .iter()
            .filter(|(key, _)| !self.has(key))
            .cloned()
            .collect();
        if !missing.is_empty() {
            self.flag = format!("{} or {}", self.flag, defaults.flag);
        }
        self.given.splice(..0, missing);
    }

    /// The keys that have not been taken, as words.
    pub fn words(&self) -> Vec<String> {
        self.given.iter().map(|(key, value)| format!("{key}={value}")).collect()
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        let index = self
            .given
            .iter()
            .position(|(given, _)| given.eq_ignore_ascii_case(key))?;
        Some(self.given.remove(index).1)
    }

    /// Takes each key that starts with `prefix`, and gives the rest of it with its value.
    pub fn take_prefixed(&mut self, prefix: &str) -> Vec<(String, String)> {
        let has_prefix = |key: &str| {
            key.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        let taken = self.given.extract_if(.., |(key, _)| has_prefix(key));
        taken
            .map(|(key, value)| (key[prefix.len()..].to_owned(), value))
            .collect()
    }

    /// Takes `key` as `read` reads it. `allowed` describes what that accepts.
    pub fn take_with<T>(
        &mut self,
        key: &str,
        allowed: &str,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.take(key) else { return Ok(None) };
        let refusal = || {
            usage(format!(
                "{} cannot have `{key}={}`; use {allowed}",
                self.flag,
                excerpt(&text)
            ))
        };
        read(text.trim()).map(Some).ok_or_else(refusal)
    }

    pub fn take_parsed<T: FromStr>(&mut self, key: &str, allowed: &str) -> Result<Option<T>> {
        self.take_with(key, allowed, |text| text.to_ascii_lowercase().parse().ok())
    }

    /// Refuses any key that is left. `known` lists those that there are.
    pub fn finish(self, known: &str) -> Result<()> {
        match self.given.first() {
            None => Ok(()),
            Some((key, _)) => Err(usage(format!(
                "{} has no key `{}`; use {known}",
                self.flag,
                excerpt(key)
            ))),
        }
    }
}
