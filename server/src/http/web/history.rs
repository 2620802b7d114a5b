//! The history page: stored games under the API's filters.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::IntoResponse};
use fairply_protocol::Reason;

use fairply_store::{Filter, Game, GamePage, Viewer};

use super::{
    page::{Page, render},
    state::WebState,
    text,
};
use crate::http::{error::status_of, params::Params};

const GAMES_IN_A_PAGE: usize = 50;
const RESULTS: [(&str, &str); 7] = [
    ("win", "the bot won"),
    ("loss", "the bot lost"),
    ("draw", "a draw"),
    ("1-0", "seat 0 won"),
    ("0-1", "seat 1 won"),
    ("solved", "solved"),
    ("unsolved", "not solved"),
];

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage {
    filter: Filter,
    games: Vec<Game>,
    /// Why there are no games, or what was ignored.
    notice: Option<String>,
    csv: String,
    newest: Option<String>,
    older: Option<String>,
}

/// An entry of a menu: its value, its label, and whether it is chosen.
type Choice = (String, String, bool);

impl HistoryPage {
    const SECTION: &str = "games";

    /// A value that was typed into the address is added, so that the form always shows the filter in force.
    fn choices(known: impl Iterator<Item = (&'static str, String)>, chosen: Option<&str>) -> Vec<Choice> {
        let mut choices = Vec::from_iter(known.map(|(value, label)| (value.to_owned(), label, chosen == Some(value))));
        let typed = chosen.filter(|_| !choices.iter().any(|choice| choice.2));
        choices.extend(typed.map(|value| (value.to_owned(), value.to_owned(), true)));
        choices
    }

    fn has_many_seats(&self) -> bool {
        self.games.iter().any(|game| game.bots.len() > 2)
    }

    fn results(&self) -> Vec<Choice> {
        Self::choices(
            RESULTS.into_iter().map(|(value, label)| (value, label.into())),
            self.filter.result.as_deref(),
        )
    }

    fn reasons(&self) -> Vec<Choice> {
        let reasons = Reason::STORED.into_iter().map(Reason::as_str);
        Self::choices(
            reasons.map(|reason| (reason, text::reason(reason))),
            self.filter.reason.as_deref(),
        )
    }
}

pub(super) async fn page(State(app): State<WebState>, mut params: Params) -> Page {
    let filter = params.filter()?;
    let cursor = params.take::<String>("cursor")?;
    // Sites add parameters of their own to a shared link, so an unknown one is named and not refused.
    let ignored = params
        .finish()
        .err()
        .map(|error| format!("Part of the address was ignored: {error}"));
    let (status, found, notice) = match app
        .history
        .games(
            &filter.with_any_seats_by_default(),
            cursor.as_deref(),
            GAMES_IN_A_PAGE,
            &Viewer::Public,
        )
        .await
    {
        Ok(found) => (StatusCode::OK, found, ignored),
        Err(error) => (status_of(&error).0, GamePage::default(), Some(error.to_string())),
    };
    let query = filter.pairs();
    let page = HistoryPage {
        csv: text::link("/api/v1/games.csv", &filter.with_any_seats_by_default().pairs()),
        newest: cursor.map(|_| text::link("/games", &query)),
        older: found
            .next
            .map(|next| text::link("/games", &[query.clone(), vec![("cursor", next)]].concat())),
        games: found.games,
        filter,
        notice,
    };
    Ok((status, render(&page)?).into_response())
}
