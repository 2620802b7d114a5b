//! Giving a tournament that has begun more pairs.

use fairply_match::GameType;

use crate::{
    error::{RulesError, refuse},
    format::Format,
    openings::Book,
    request::{BookLines, MAX_DEALS, MAX_PAIRS, Request, within},
    rules::Rules,
    state::SavedState,
    wording::counted,
};

const EXTENDED: &str = "it was extended: if that was done because of its results, a lead is less sure than its interval \
    says; --sprt allows for that";

/// The rules of a tournament that has been made longer, and all the openings that it then needs.
#[derive(Debug, Clone)]
pub struct Extension {
    /// Its new rules.
    pub rules: Rules,
    /// Its book, which begins with the one that it had.
    pub book: Book,
}

impl SavedState {
    /// Makes it `pairs` long in all. Of a book, only what could be played was kept as `book`, so it may ask
    /// `given` how the book was requested, and for its lines once more.
    pub fn extend(
        &self,
        pairs: u64,
        game: &GameType,
        book: Book,
        given: impl FnOnce() -> Option<(Request, BookLines<'static>)>,
    ) -> Result<Extension, RulesError> {
        self.check_extension(pairs)?;
        let mut rules = Rules {
            pairs: Some(pairs),
            ..self.rules.clone()
        };
        if rules.sprt.is_none() && !rules.warnings.iter().any(|warning| warning == EXTENDED) {
            rules.warnings.push(EXTENDED.to_owned());
        }
        let is_cut = rules.book_drawn || rules.openings_in_file > Some(rules.book_size);
        let unchanged = Extension { rules, book };
        if !is_cut || pairs <= unchanged.rules.book_size {
            return self.check_openings_left(unchanged);
        }
        let mut rules = Rules {
            distinct_openings: None,
            ..unchanged.rules.clone()
        };
        let (request, lines) = given().unzip();
        if lines.is_none() && !rules.book_drawn {
            refuse!("it did not note where its book is, so no more of that can be read; start a new run");
        }
        let request = request.unwrap_or(Request {
            opening_plies: Some(rules.opening_plies),
            ..Request::default()
        });
        let book = request.settle_openings(&mut rules, game, lines, Some(pairs))?;
        if !book.starts_with(&unchanged.book) {
            refuse!("the openings are no longer those that it began with; put the old book back, or start a new run");
        }
        rules.book_size = book.len() as u64;
        rules.warnings = unchanged.rules.warnings;
        self.check_openings_left(Extension { rules, book })
    }

    /// Refuses `pairs` as its new length, if that can be told without its game.
    pub fn check_extension(&self, pairs: u64) -> Result<(), RulesError> {
        let rules = &self.rules;
        let set = rules.scoring().set_noun();
        let fixed_by = match rules.format {
            _ if rules.tuning.is_some() => Some("the steps of a tuning run follow from its length"),
            _ if rules.deals_tables(self.entrants.len()) => Some("its tables were dealt for its length"),
            _ if rules.game.is_sokoban() => Some("a contest of levels has no pairs"),
            Format::Swiss | Format::Knockout => Some("its rounds were paired by their results"),
            _ => None,
        };
        if let Some(why) = fixed_by {
            refuse!("{why}; drop --pairs, or start a new run");
        }
        if let Some(verdict) = self.pairings.iter().find_map(|stats| stats.counts.verdict()) {
            refuse!(
                "its test has accepted {verdict}, and the first verdict is final; drop --pairs, or start a new run"
            );
        }
        match rules.pairs {
            None => refuse!("its test has no limit, so there is none to raise; drop --pairs"),
            Some(before) if pairs <= before => refuse!(
                "it is {} long already; --pairs is the new total, so give more than that",
                counted(before, set)
            ),
            Some(_) => {}
        }
        let most = if rules.is_contest() {
            MAX_DEALS as u64
        } else {
            MAX_PAIRS
        };
        within("pairs", pairs, 1..=most).map(drop)
    }

    /// More pairs would teach nothing if every opening has been planned for.
    fn check_openings_left(&self, extension: Extension) -> Result<Extension, RulesError> {
        let rules = &extension.rules;
        let found = self.pairings.iter().find_map(|stats| stats.counts.distinct_openings);
        match rules.distinct_openings.or(found) {
            Some(distinct) if Some(distinct) <= self.rules.pairs && !rules.count_repeats => refuse!(
                "it has only {}, so more {}s would repeat them and not count; start a new run with longer openings or a \
                 larger book",
                counted(distinct, "distinct opening"),
                rules.scoring().set_noun()
            ),
            _ => Ok(extension),
        }
    }
}
