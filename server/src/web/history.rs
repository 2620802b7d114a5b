//! The history page: stored games under the API's filters.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::IntoResponse};
use fairply_protocol::Reason;

use super::{
    page::{Page, render},
    text,
};
use crate::{
    Filter, Game, GamePage, Viewer,
    api::{Params, Site},
};

const GAMES_IN_A_PAGE: usize = 50;
const RESULTS: [(&str, &str); 5] = [
    ("win", "the bot won"),
    ("loss", "the bot lost"),
    ("draw", "a draw"),
    ("1-0", "seat 0 won"),
    ("0-1", "seat 1 won"),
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

    fn results(&self) -> Vec<Choice> {
        Self::choices(RESULTS.into_iter().map(|(value, label)| (value, label.into())), self.filter.result.as_deref())
    }

    fn reasons(&self) -> Vec<Choice> {
        let of_games = Reason::STORED.into_iter().filter(|&reason| reason != Reason::Incomplete).map(Reason::as_str);
        Self::choices(of_games.map(|reason| (reason, text::reason(reason))), self.filter.reason.as_deref())
    }
}

pub(super) async fn page(State(site): State<Site>, mut params: Params) -> Page {
    let (filter, cursor) = (params.filter()?, params.take::<String>("cursor")?);
    // Sites add parameters of their own to a shared link, so an unknown one is named and not refused.
    let ignored = params.finish().err().map(|error| format!("Part of the address was ignored: {error}"));
    let (status, found, notice) =
        match site.history.games(&filter, cursor.as_deref(), GAMES_IN_A_PAGE, &Viewer::Public).await {
            Ok(found) => (StatusCode::OK, found, ignored),
            Err(error) => (error.status().0, GamePage::default(), Some(error.to_string())),
        };
    let query = filter.pairs();
    let page = HistoryPage {
        csv: text::link("/api/v1/games.csv", &query),
        newest: cursor.map(|_| text::link("/games", &query)),
        older: found.next.map(|next| text::link("/games", &[query.clone(), vec![("cursor", next)]].concat())),
        games: found.games,
        filter,
        notice,
    };
    Ok((status, render(&page)?).into_response())
}
