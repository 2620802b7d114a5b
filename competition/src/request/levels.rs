//! Choosing a contest's levels.

use std::sync::Arc;

use fairply_games::sokoban::{LevelList, generate, read_levels};
use fairply_match::Start;

use crate::{
    error::{RulesError, refuse},
    openings::{Book, BookEntry},
    rules::Rules,
    wording::counted,
};

/// How many refused levels are named one by one.
const MAX_NAMED: usize = 10;

impl Rules {
    /// Takes the levels of `file`, or else generates `count`, and keeps those in the `list`.
    pub(super) fn choose_levels(
        &mut self,
        file: Option<&str>,
        count: usize,
        list: Option<&str>,
    ) -> Result<Book, RulesError> {
        let levels = match file {
            Some(text) => {
                read_levels(text.as_bytes()).map_err(|why| RulesError(format!("cannot read the levels: {why}")))?
            }
            None => generate(self.seed, count).into_iter().map(Ok).collect(),
        };
        let numbers = match list {
            Some(list) => list.parse::<LevelList>().and_then(|list| list.select(levels.len())),
            None => Ok((1..=levels.len()).collect()),
        };
        let mut book = Vec::new();
        let mut refused = Vec::new();
        for number in numbers.map_err(|why| RulesError(why.to_string()))? {
            match &levels[number - 1] {
                Ok(level) => book.push(BookEntry {
                    start: Some(Arc::new(Start::of_level(number as u32, level))),
                    moves: String::new(),
                }),
                Err(why) => refused.push(why),
            }
        }
        if let Some(first) = refused.first().filter(|_| book.is_empty()) {
            refuse!("no level can be played ({first}); mend the file, or choose other levels");
        }
        self.warnings
            .extend(refused.iter().take(MAX_NAMED).map(|why| format!("skipped {why}")));
        if refused.len() > MAX_NAMED {
            self.warnings.push(format!(
                "skipped {}",
                counted((refused.len() - MAX_NAMED) as u64, "more faulty level")
            ));
        }
        Ok(book.into())
    }
}
