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
use utoipa::ToSchema;

use super::{Params, Site, error::Failure};
use crate::{Error, Filter, GamePage, PAGE_LIMIT, Played, Record, Viewer, games_csv};

/// Stored games, newest first.
#[utoipa::path(get, path = "/games", operation_id = "list_games",
    params(
        Filter,
        ("limit" = Option<usize>, Query, description = "Games in a page: 100 by default, 1,000 at most"),
        ("cursor" = Option<String>, Query, description = "The `next` of the page before"),
    ),
    responses((status = 200, body = GamePage, description = "One page"), (status = "4XX", body = Failure, description = "Refused")),
)]
pub(super) async fn list(
    State(site): State<Site>,
    viewer: Viewer,
    mut params: Params,
) -> Result<Json<GamePage>, Failure> {
    let (filter, (cursor, limit)) = (params.filter()?, params.page(100)?);
    params.finish()?;
    Ok(Json(site.history.games(&filter, cursor.as_deref(), limit, &viewer).await?))
}

/// Every matching game as CSV, newest first.
#[utoipa::path(get, path = "/games.csv", operation_id = "export_games", params(Filter), responses(
    (status = 200, body = String, content_type = "text/csv", description = "A line for each game"),
    (status = "4XX", body = Failure, description = "Refused"),
))]
pub(super) async fn export(State(site): State<Site>, mut params: Params) -> Result<impl IntoResponse, Failure> {
    let filter = params.filter()?;
    params.finish()?;
    // A page at a time, so that neither memory nor a read transaction lasts as long as the download.
    let (first, next) = csv_page(&site, &filter, None).await?;
    let rest = stream::try_unfold(next, move |cursor| {
        let (site, filter) = (site.clone(), filter.clone());
        async move {
            match cursor {
                Some(_) => csv_page(&site, &filter, cursor).await.map(Some),
                None => Ok(None),
            }
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"games.csv\""),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(first)]).chain(rest))))
}

/// One page of an export, with the header if it is the first, and the cursor of the next.
async fn csv_page(site: &Site, filter: &Filter, cursor: Option<String>) -> Result<(Vec<u8>, Option<String>), Error> {
    let (history, filter) = (site.history.clone(), filter.clone());
    let work = async move {
        let page = history.games(&filter, cursor.as_deref(), PAGE_LIMIT, &Viewer::Public).await?;
        Ok((games_csv(&page.games, cursor.is_none()), page.next))
    };
    site.readers.run(work).await?
}

/// One game, or one attempt in a contest.
#[utoipa::path(get, path = "/games/{id}", operation_id = "show_game",
    params(("id" = String, Path, description = "Its id, or a unique start or end of it")),
    responses((status = 200, body = Played, description = "It"), (status = "4XX", body = Failure, description = "Refused")),
)]
pub(super) async fn show(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<String>,
) -> Result<Json<Played>, Failure> {
    Ok(Json(site.history.played(&id, &viewer).await?))
}

/// One rating list from all the matching pairs of one `game`, across tournaments.
#[utoipa::path(get, path = "/ratings",
    params(Filter, ("anchor" = Option<String>, Query, description = "`BOT=ELO` fixes that bot's rating")),
    responses((status = 200, body = RatingList, description = "Best first"), (status = "4XX", body = Failure, description = "Refused")),
)]
pub(super) async fn ratings(State(site): State<Site>, mut params: Params) -> Result<Json<RatingList>, Failure> {
    let (filter, anchor) = (params.filter()?, params.take("anchor")?);
    params.finish()?;
    let history = site.history.clone();
    Ok(Json(site.readers.fit(async move { history.ratings(&filter, anchor).await }).await?))
}

#[derive(Debug, Serialize, ToSchema)]
pub(super) struct Records {
    records: Vec<Record>,
}

/// The head-to-head record of one `bot` against each opponent.
#[utoipa::path(get, path = "/records", params(Filter), responses(
    (status = 200, body = Records, description = "Most games first"),
    (status = "4XX", body = Failure, description = "Refused"),
))]
pub(super) async fn record(State(site): State<Site>, mut params: Params) -> Result<Json<Records>, Failure> {
    let filter = params.filter()?;
    params.finish()?;
    Ok(Json(Records { records: site.history.record(&filter).await? }))
}
