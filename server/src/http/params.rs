//! A request's query. A name that no handler takes is refused, or a mistyped filter would silently match everything.

use std::{
    any::Any,
    fmt::Display,
    num::ParseIntError,
    str::{FromStr, ParseBoolError},
};

use axum::{
    extract::{FromRequestParts, Query},
    http::request::Parts,
};
use fairply_protocol::excerpt;

use fairply_store::{Error, Filter, PAGE_LIMIT, ReportOptions, Result};

use super::error::ApiError;

#[derive(Debug)]
pub(crate) struct Params {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let Query(given) = Query::try_from_uri(&parts.uri).map_err(|error| Error::Invalid(error.body_text()))?;
        Ok(Self {
            given,
            known: Vec::new(),
        })
    }
}

impl Params {
    /// The fields of a form that was posted.
    pub fn of_form(body: &[u8]) -> Result<Self> {
        let given = serde_urlencoded::from_bytes(body).map_err(|why| Error::Invalid(why.to_string()))?;
        Ok(Self {
            given,
            known: Vec::new(),
        })
    }

    /// Every value of `name`, which may be given many times.
    pub fn take_all(&mut self, name: &'static str) -> Vec<String> {
        self.known.push(name);
        let values = self.given.extract_if(.., |(key, _)| key == name);
        values
            .map(|(_, value)| value)
            .filter(|value| !value.is_empty())
            .collect()
    }

    /// The value of `name`, which must be given.
    pub fn need<T: FromStr<Err: Display + 'static>>(&mut self, name: &'static str) -> Result<T> {
        let missing = || Error::Invalid(format!("`{name}` is missing; choose one"));
        self.take(name)?.ok_or_else(missing)
    }

    /// The value of `name`. An empty one, as a form sends for a blank field, counts as none.
    pub fn take<T: FromStr<Err: Display + 'static>>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.known.push(name);
        let mut values = self
            .given
            .extract_if(.., |(key, _)| key == name)
            .map(|(_, value)| value);
        let value = values.next().filter(|value| !value.is_empty());
        if values.next().is_some() {
            return Err(Error::Invalid(format!("`{name}` is given twice; give it once")));
        }
        let parse = |text: String| {
            text.parse()
                .map_err(|why| Error::Invalid(format!("{name}={}: {}", excerpt(&text), in_plain_words(&why))))
        };
        value.map(parse).transpose()
    }

    pub fn filter(&mut self) -> Result<Filter> {
        let mut filter = Filter::default();
        for (name, value) in filter.fields() {
            *value = self.take(name)?;
        }
        filter.exclude_tournament = self.take_all(Filter::EXCLUDE_TOURNAMENT);
        Ok(filter)
    }

    pub fn report_options(&mut self) -> Result<ReportOptions> {
        Ok(ReportOptions {
            anchor: self.take("anchor")?,
            all_versions: self.take("all_versions")?.unwrap_or(false),
            until: self.take("until")?,
        })
    }

    /// `cursor` and `limit`. A limit of 0, or one past the largest page, asks for the largest.
    pub fn page(&mut self, default_limit: usize) -> Result<(Option<String>, usize)> {
        let limit = self.take("limit")?.unwrap_or(default_limit);
        Ok((
            self.take("cursor")?,
            if limit == 0 { PAGE_LIMIT } else { limit.min(PAGE_LIMIT) },
        ))
    }

    /// Refuses whatever has not been taken.
    pub fn finish(self) -> Result<()> {
        self.given.first().map_or(Ok(()), |(name, _)| {
            let name = excerpt(name);
            let known = self.known.join(", ");
            Err(Error::Invalid(format!(
                "there is no parameter `{name}`; use one of: {known}"
            )))
        })
    }
}

/// The standard library's errors are written for programmers.
fn in_plain_words(why: &(impl Display + 'static)) -> String {
    match why as &dyn Any {
        why if why.is::<ParseIntError>() => "write a whole number from 0 up, such as 12".to_owned(),
        why if why.is::<ParseBoolError>() => "write true or false".to_owned(),
        _ => why.to_string(),
    }
}
