//! The books of `--openings balanced`: those that come with fairply, and those that are screened when they are wanted.

mod screen;

use std::{iter, time::Duration};

use anyhow::Result;
use fairply_competition::{BookLines, wording::counted};
use fairply_match::GameType;
use fairply_runner::Referees;
pub use screen::BookRequest;

use crate::notes::note;

/// By the canonical spec of its game, what `fairply lab book` made of it with the flags in docs/internals/measurements.md.
const MADE_BEFORE: [(&str, &str); 3] = [
    ("connect4", include_str!("connect4.txt")),
    ("isolation", include_str!("isolation.txt")),
    ("sith-vs-rebels", include_str!("sith-vs-rebels.txt")),
];
/// A tournament of any other game waits for its book, so that is smaller.
const SCREENED_OPENINGS: usize = 500;
const SCREENING_TIME: Duration = Duration::from_secs(60);

/// The text of the book that comes with fairply for `game`, if one does.
pub fn made_before(game: &GameType) -> Option<&'static str> {
    let found = MADE_BEFORE.iter().find(|(spec, _)| *spec == game.key().as_str());
    found.map(|(_, book)| *book)
}

/// The lines of a book for `game` in which skill decides, with the best first. Any screening waits until the first line
/// is read, by when the other rules have been checked.
pub fn balanced<'a>(game: &'a GameType, referees: &'a Referees) -> BookLines<'a> {
    if let Some(book) = made_before(game) {
        return Box::new(book.lines().map(|line| Ok(line.to_owned())));
    }
    Box::new(
        iter::once_with(|| screen(game, referees)).flat_map(|screened| match screened {
            Ok(lines) => Vec::from_iter(lines.into_iter().map(Ok)),
            Err(why) => vec![Err(format!("{why:#}"))],
        }),
    )
}

fn screen(game: &GameType, referees: &Referees) -> Result<Vec<String>> {
    let request = BookRequest {
        count: SCREENED_OPENINGS,
        time: Some(SCREENING_TIME),
        ..BookRequest::default()
    };
    let announce = || note(&format!("screening openings of {game}, for about a minute at most"));
    let (book, _) = request.screen(game, referees, announce)?;
    note(&format!(
        "kept {} of {}; `fairply lab book` can try more, and saves its book",
        book.openings.len(),
        counted(book.candidates as u64, "opening")
    ));
    Ok(book.openings)
}
