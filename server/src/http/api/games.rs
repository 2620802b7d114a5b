//! The history: games, and figures drawn from them.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::header,
    response::IntoResponse,
};
use fairply_competition::RatingList;
use futures::{StreamExt, stream};
use serde::Serialize;

use fairply_store::{Attempt, Error, Filter, Game, GamePage, PAGE_LIMIT, Record, Viewer, games_csv, games_pgn};

use crate::http::{error::ApiError, params::Params, state::AppState};

/// Stored games, newest first.
#[cfg_attr(test, utoipa::path(get, path = "/games", operation_id = "list_games",
    params(
        Filter,
        ("limit" = Option<usize>, Query, description = "Games in a page: 100 by default, 1,000 at most"),
        ("cursor" = Option<String>, Query, description = "The `next` of the page before"),
    ),
    responses((status = 200, body = GamePage, description = "One page"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn list(
    State(app): State<AppState>,
    viewer: Viewer,
    mut params: Params,
) -> Result<Json<GamePage>, ApiError> {
    let filter = params.filter()?;
    let (cursor, limit) = params.page(100)?;
    params.finish()?;
    Ok(Json(
        app.history.games(&filter, cursor.as_deref(), limit, &viewer).await?,
    ))
}

/// Every matching game as CSV, newest first.
#[cfg_attr(test, utoipa::path(get, path = "/games.csv", operation_id = "export_games", params(Filter), responses(
    (status = 200, body = String, content_type = "text/csv", description = "A line for each game"),
    (status = "4XX", body = ApiError, description = "Refused"),
)))]
pub(super) async fn export(State(app): State<AppState>, params: Params) -> Result<impl IntoResponse, ApiError> {
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"games.csv\""),
    ];
    let write = |games: &[Game], is_first| Ok(games_csv(games, is_first));
    Ok((headers, download(app, params, write).await?))
}

/// Every matching game of chess as PGN, newest first.
#[cfg_attr(test, utoipa::path(get, path = "/games.pgn", operation_id = "export_pgn", params(Filter), responses(
    (status = 200, body = String, content_type = "application/x-chess-pgn", description = "Other games are left out"),
    (status = "4XX", body = ApiError, description = "Refused"),
)))]
pub(super) async fn export_pgn(State(app): State<AppState>, params: Params) -> Result<impl IntoResponse, ApiError> {
    let headers = [
        (header::CONTENT_TYPE, "application/x-chess-pgn; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"games.pgn\""),
    ];
    Ok((headers, download(app, params, |games, _| games_pgn(games)).await?))
}

/// Gives the bytes of one page of games, and is told whether that is the first.
type WritePage = fn(&[Game], bool) -> Result<Vec<u8>, Error>;

/// Sends a page at a time, so that neither memory nor a read transaction lasts as long as the download.
async fn download(app: AppState, mut params: Params, write: WritePage) -> Result<Body, ApiError> {
    let filter = params.filter()?;
    params.finish()?;
    let (first, next) = export_page(&app, &filter, None, write).await?;
    let rest = stream::try_unfold(next, move |cursor| {
        let app = app.clone();
        let filter = filter.clone();
        async move {
            match cursor {
                Some(_) => export_page(&app, &filter, cursor, write).await.map(Some),
                None => Ok(None),
            }
        }
    });
    Ok(Body::from_stream(stream::iter([Ok(first)]).chain(rest)))
}

/// One page of an export, and the cursor of the next.
async fn export_page(
    app: &AppState,
    filter: &Filter,
    cursor: Option<String>,
    write: WritePage,
) -> Result<(Vec<u8>, Option<String>), Error> {
    let history = app.history.clone();
    let filter = filter.clone();
    let work = async move {
        let page = history
            .games(&filter, cursor.as_deref(), PAGE_LIMIT, &Viewer::Public)
            .await?;
        Ok((write(&page.games, cursor.is_none())?, page.next))
    };
    app.readers.run(work).await?
}

/// A game, in the shape that its reader expects.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
#[serde(untagged)]
#[cfg_attr(test, schema(as = Played))]
pub(super) enum GameOrAttempt {
    Game(Box<Game>),
    Attempt(Box<Attempt>),
}

/// One game, or one attempt in a contest.
#[cfg_attr(test, utoipa::path(get, path = "/games/{id}", operation_id = "show_game",
    params(
        ("id" = String, Path, description = "Its id, or a unique start or end of it"),
        ("seats" = Option<String>, Query, description = "With `any`, an attempt comes as a game of one seat, as in a list"),
    ),
    responses((status = 200, body = GameOrAttempt, description = "It"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn show(
    State(app): State<AppState>,
    viewer: Viewer,
    Path(id): Path<String>,
    mut params: Params,
) -> Result<Json<GameOrAttempt>, ApiError> {
    let takes_any_game = match params.take::<String>("seats")?.as_deref() {
        None => false,
        Some(Filter::ANY_SEATS) => true,
        Some(_) => return Err(Error::Invalid("for one game, `seats` can only be `any`".into()).into()),
    };
    let game = app.history.game(&id, &viewer).await?;
    Ok(Json(match Attempt::of(&game) {
        Some(attempt) if !takes_any_game => GameOrAttempt::Attempt(Box::new(attempt)),
        _ => GameOrAttempt::Game(Box::new(game)),
    }))
}

/// One rating list from all the matching pairs of one `game`, across tournaments.
#[cfg_attr(test, utoipa::path(get, path = "/ratings",
    params(Filter, ("anchor" = Option<String>, Query, description = "`BOT=ELO` fixes that bot's rating")),
    responses((status = 200, body = RatingList, description = "Best first"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn ratings(State(app): State<AppState>, mut params: Params) -> Result<Json<RatingList>, ApiError> {
    let filter = params.filter()?;
    let anchor = params.take("anchor")?;
    params.finish()?;
    let history = app.history.clone();
    Ok(Json(
        app.readers
            .fit(async move { history.ratings(&filter, anchor).await })
            .await?,
    ))
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct Records {
    records: Vec<Record>,
}

/// The head-to-head record of one `bot` against each opponent.
#[cfg_attr(test, utoipa::path(get, path = "/records", params(Filter), responses(
    (status = 200, body = Records, description = "Most games first"),
    (status = "4XX", body = ApiError, description = "Refused"),
)))]
pub(super) async fn record(State(app): State<AppState>, mut params: Params) -> Result<Json<Records>, ApiError> {
    let filter = params.filter()?;
    params.finish()?;
    Ok(Json(Records {
        records: app.history.record(&filter).await?,
    }))
}
