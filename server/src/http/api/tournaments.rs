//! Tournaments and ladders: making, reading and steering them.

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use fairply_competition::{Request, Tournament};
use fairply_protocol::Player;
use serde::Serialize;

use fairply_store::{Attempt, Error, Grades, RatingPoint, ReportOptions, Viewer};

use crate::http::{
    body::read_json,
    error::ApiError,
    guard::{AdminOnly, AdminReads},
    params::Params,
    state::AppState,
};

type Answer<T> = Result<Json<T>, ApiError>;

#[derive(Debug, serde::Deserialize)]
#[cfg_attr(test, derive(utoipa::IntoParams))]
pub(super) struct Id {
    /// The tournament's id, a unique start or end of it, or its name.
    id: String,
}

#[derive(Debug, serde::Deserialize)]
#[cfg_attr(test, derive(utoipa::IntoParams))]
pub(super) struct IdAndBot {
    /// The tournament's id, a unique start or end of it, or its name.
    id: String,
    /// The entrant. On a ladder, a bare name stands for all its versions.
    name: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct Tournaments {
    tournaments: Vec<Tournament>,
    /// The `cursor` of the next page, if there is one.
    next: Option<String>,
}

fn parse<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<T, Error> {
    text.parse().map_err(|error: T::Err| Error::Invalid(error.to_string()))
}

async fn as_admin_sees(app: &AppState, id: &str) -> Answer<Tournament> {
    Ok(Json(
        app.tournament(app.history.find(id).await?, &ReportOptions::default(), &Viewer::Admin)
            .await?,
    ))
}

/// Tournaments and ladders, newest first.
#[cfg_attr(test, utoipa::path(get, path = "/tournaments", operation_id = "list_tournaments",
    params(
        ("limit" = Option<usize>, Query, description = "Tournaments in a page: 100 by default, 1,000 at most"),
        ("cursor" = Option<String>, Query, description = "The `next` of the page before"),
    ),
    responses((status = 200, body = Tournaments, description = "One page"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn list(State(app): State<AppState>, viewer: Viewer, mut params: Params) -> Answer<Tournaments> {
    let (cursor, limit) = params.page(100)?;
    params.finish()?;
    let page = app.history.tournaments(cursor.as_deref(), limit).await?;
    // One turn for the whole page, or every reader in the queue would be holding a part of one.
    let reporter = app.clone();
    let reports = app.readers.fit(async move {
        let mut tournaments = Vec::new();
        for entry in page.tournaments {
            tournaments.push(
                reporter
                    .tournament(entry.seq, &ReportOptions::default(), &viewer)
                    .await?,
            );
        }
        Ok(tournaments)
    });
    Ok(Json(Tournaments {
        tournaments: reports.await?,
        next: page.next,
    }))
}

/// Starts a tournament. Its bots need not be connected yet.
#[cfg_attr(test, utoipa::path(post, path = "/tournaments", operation_id = "create_tournament", request_body = Request,
    security(("admin" = [])),
    responses((status = 201, body = Tournament, description = "Stored"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn create(
    State(app): State<AppState>,
    _: AdminOnly,
    body: Body,
) -> Result<impl IntoResponse, ApiError> {
    let request: Request = read_json(body, app.arbiter.limits(), r#"{"game":"nim","bots":["ada","bo"]}"#).await?;
    let id = app.arbiter.create(request).await?;
    let location = [(header::LOCATION, format!("/api/v1/tournaments/{id}"))];
    Ok((StatusCode::CREATED, location, as_admin_sees(&app, &id).await?))
}

/// One tournament, with its standings.
#[cfg_attr(test, utoipa::path(get, path = "/tournaments/{id}", operation_id = "show_tournament",
    params(
        Id,
        ("anchor" = Option<String>, Query, description = "`BOT=ELO` fixes that bot's rating"),
        ("all_versions" = Option<bool>, Query, description = "On a ladder, show old versions too"),
        ("until" = Option<String>, Query, description = "Show a ladder as it stood at this time"),
    ),
    responses((status = 200, body = Tournament, description = "It"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn show(
    State(app): State<AppState>,
    viewer: Viewer,
    Path(Id { id }): Path<Id>,
    mut params: Params,
) -> Answer<Tournament> {
    let options = params.report_options()?;
    params.finish()?;
    Ok(Json(
        app.tournament_in_turn(app.history.find(&id).await?, options, viewer)
            .await?,
    ))
}

/// Cancels a tournament. Its finished games stay, and those in play are void.
#[cfg_attr(test, utoipa::path(delete, path = "/tournaments/{id}", operation_id = "cancel_tournament", params(Id),
    security(("admin" = [])),
    responses((status = 200, body = Tournament, description = "Cancelled"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn cancel(State(app): State<AppState>, _: AdminOnly, Path(Id { id }): Path<Id>) -> Answer<Tournament> {
    app.arbiter.cancel(&id).await?;
    as_admin_sees(&app, &id).await
}

/// Shuts a ladder, as `finished`, until it is reopened. A restart leaves it shut. Games in play are void.
#[cfg_attr(test, utoipa::path(post, path = "/tournaments/{id}/close", operation_id = "close_ladder", params(Id),
    security(("admin" = [])),
    responses((status = 200, body = Tournament, description = "Closed"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn close(State(app): State<AppState>, _: AdminOnly, Path(Id { id }): Path<Id>) -> Answer<Tournament> {
    app.arbiter.close(&id).await?;
    as_admin_sees(&app, &id).await
}

/// Opens a ladder that was closed or cancelled.
#[cfg_attr(test, utoipa::path(post, path = "/tournaments/{id}/reopen", operation_id = "reopen_ladder", params(Id),
    security(("admin" = [])),
    responses((status = 200, body = Tournament, description = "Open"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn reopen(State(app): State<AppState>, _: AdminOnly, Path(Id { id }): Path<Id>) -> Answer<Tournament> {
    app.arbiter.reopen(&id).await?;
    as_admin_sees(&app, &id).await
}

/// Withdraws a bot. It loses what is left of its begun pairs, and starts no more.
#[cfg_attr(test, utoipa::path(delete, path = "/tournaments/{id}/bots/{name}", params(IdAndBot), security(("admin" = [])), responses(
    (status = 200, body = Tournament, description = "Withdrawn"),
    (status = "4XX", body = ApiError, description = "Refused"),
)))]
pub(super) async fn withdraw(
    State(app): State<AppState>,
    _: AdminOnly,
    Path(path): Path<IdAndBot>,
) -> Answer<Tournament> {
    withdraw_all(&app, &path.id, &[parse(&path.name)?]).await
}

#[derive(Debug, serde::Deserialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Withdrawal {
    /// The entrants. On a ladder, a bare name stands for all its versions.
    #[cfg_attr(test, schema(value_type = Vec<String>))]
    bots: Vec<Player>,
}

/// Withdraws several bots in one step, so that no round is paired between them. If one is unknown, none is withdrawn.
#[cfg_attr(test, utoipa::path(post, path = "/tournaments/{id}/withdraw", params(Id), request_body = Withdrawal,
    security(("admin" = [])),
    responses((status = 200, body = Tournament, description = "Withdrawn"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn withdraw_many(
    State(app): State<AppState>,
    _: AdminOnly,
    Path(Id { id }): Path<Id>,
    body: Body,
) -> Answer<Tournament> {
    let Withdrawal { bots } = read_json(body, app.arbiter.limits(), r#"{"bots":["ada","bo"]}"#).await?;
    withdraw_all(&app, &id, &bots).await
}

async fn withdraw_all(app: &AppState, id: &str, names: &[Player]) -> Answer<Tournament> {
    let cause = if names.iter().any(|name| name.version().is_none()) {
        "the admin withdrew it"
    } else {
        "the admin withdrew this version"
    };
    app.arbiter.withdraw(id, names, cause).await?;
    as_admin_sees(app, id).await
}

/// A row for each person on the class list, with how their bot did.
#[cfg_attr(test, utoipa::path(get, path = "/tournaments/{id}/grades", security(("admin" = [])),
    params(
        Id,
        ("anchor" = Option<String>, Query, description = "`BOT=ELO` fixes that bot's rating"),
        ("until" = Option<String>, Query, description = "Grade a ladder as it stood at this time"),
    ),
    responses((status = 200, body = Grades, description = "In the list's order"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn grades(
    State(app): State<AppState>,
    _: AdminReads,
    Path(Id { id }): Path<Id>,
    mut params: Params,
) -> Answer<Grades> {
    let options = ReportOptions {
        anchor: params.take("anchor")?,
        until: params.take("until")?,
        all_versions: false,
    };
    params.finish()?;
    Ok(Json(app.history.grades(app.history.find(&id).await?, &options).await?))
}

/// Takes a withdrawal back.
#[cfg_attr(test, utoipa::path(put, path = "/tournaments/{id}/bots/{name}", params(IdAndBot), security(("admin" = [])), responses(
    (status = 200, body = Tournament, description = "Reinstated"),
    (status = "4XX", body = ApiError, description = "Refused"),
)))]
pub(super) async fn reinstate(
    State(app): State<AppState>,
    _: AdminOnly,
    Path(path): Path<IdAndBot>,
) -> Answer<Tournament> {
    app.arbiter.reinstate(&path.id, &parse(&path.name)?).await?;
    as_admin_sees(&app, &path.id).await
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct Attempts {
    attempts: Vec<Attempt>,
}

/// A contest's attempts, without their boards and solutions, which `/games/{id}` has.
#[cfg_attr(test, utoipa::path(get, path = "/tournaments/{id}/attempts", params(Id), responses(
    (status = 200, body = Attempts, description = "By level"),
    (status = "4XX", body = ApiError, description = "Refused"),
)))]
pub(super) async fn attempts(
    State(app): State<AppState>,
    viewer: Viewer,
    Path(Id { id }): Path<Id>,
) -> Answer<Attempts> {
    Ok(Json(Attempts {
        attempts: app
            .history
            .attempts(app.history.find(&id).await?, 0..i64::MAX, &viewer)
            .await?,
    }))
}

/// A game's ladder, as a tournament.
#[cfg_attr(test, utoipa::path(get, path = "/ladders/{game}",
    params(
        ("game" = String, Path, description = "The game's spec"),
        ("anchor" = Option<String>, Query, description = "`BOT=ELO` fixes that bot's rating"),
        ("all_versions" = Option<bool>, Query, description = "Show old versions too"),
        ("until" = Option<String>, Query, description = "Show it as it stood at this time"),
    ),
    responses((status = 200, body = Tournament, description = "It"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn ladder(
    State(app): State<AppState>,
    viewer: Viewer,
    Path(game): Path<String>,
    mut params: Params,
) -> Answer<Tournament> {
    let options = params.report_options()?;
    params.finish()?;
    Ok(Json(
        app.tournament_in_turn(
            app.history.find_ladder(&app.history.game_key(&game).await?).await?,
            options,
            viewer,
        )
        .await?,
    ))
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct RatingHistory {
    points: Vec<RatingPoint>,
}

/// A ladder's ratings over time.
#[cfg_attr(test, utoipa::path(get, path = "/ladders/{game}/history",
    params(
        ("game" = String, Path, description = "The game's spec"),
        ("bot" = Option<String>, Query, description = "Only this player, or all versions of this name"),
    ),
    responses((status = 200, body = RatingHistory, description = "Oldest first"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn rating_history(
    State(app): State<AppState>,
    Path(game): Path<String>,
    mut params: Params,
) -> Answer<RatingHistory> {
    let game = app.history.game_key(&game).await?;
    let bot = params.take("bot")?;
    params.finish()?;
    app.history.find_ladder(&game).await?;
    Ok(Json(RatingHistory {
        points: app.history.rating_history(Some(&game), bot.as_ref()).await?,
    }))
}
