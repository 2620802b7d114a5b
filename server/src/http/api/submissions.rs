//! Handing code in, and reading it back. Each submission is for its owner and the admin alone.

use axum::{
    Json,
    body::{Body, Bytes},
    extract::{FromRequestParts, Path, State},
    http::{StatusCode, header, request::Parts},
    response::IntoResponse,
};
use fairply_store::{Submission, Viewer};
use fairply_submission::Archive;
use serde::Serialize;

use crate::http::{error::ApiError, params::Params, state::AppState, upload};

/// The holder of a bot's token or of the admin's.
pub(super) struct SignedIn(Viewer);

fn unauthorized(message: &str) -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message)
}

impl FromRequestParts<AppState> for SignedIn {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &AppState) -> Result<Self, ApiError> {
        match Viewer::from_request_parts(parts, app).await {
            Ok(Viewer::Public) if parts.headers.contains_key(header::AUTHORIZATION) => Err(unauthorized(
                "that is no bot's token here; check that you copied all of it, or ask the operator for a new one",
            )),
            Ok(Viewer::Public) => Err(unauthorized(
                "this needs your bot's token; give it with --token, or as `Authorization: Bearer`",
            )),
            Ok(viewer) => Ok(Self(viewer)),
        }
    }
}

#[derive(Debug, serde::Deserialize)]
#[cfg_attr(test, derive(utoipa::IntoParams))]
pub(super) struct Id {
    /// The submission's id, a unique end of it, or its `name@version`.
    id: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct Submissions {
    submissions: Vec<Submission>,
}

/// Hands in the next version of the token's bot. The body is a `.zip`, a `.tar.gz`, or one source file.
#[cfg_attr(test, utoipa::path(post, path = "/submissions", operation_id = "create_submission", security(("bot" = [])),
    params(("filename" = Option<String>, Query, description = "What the file is called. One source file needs this")),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 201, body = Submission, description = "Stored"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn create(
    State(app): State<AppState>,
    SignedIn(viewer): SignedIn,
    mut params: Params,
    body: Body,
) -> Result<impl IntoResponse, ApiError> {
    let filename = params
        .take("filename")
        .and_then(|filename| params.finish().map(|()| filename));
    let as_it_came = async |bytes: Bytes| {
        Ok(Archive {
            filename: filename?,
            bytes: bytes.into(),
        })
    };
    let submission = upload::receive(&app, &viewer, body, as_it_came).await?;
    let location = [(header::LOCATION, format!("/api/v1/submissions/{}", submission.id))];
    Ok((StatusCode::CREATED, location, Json(submission)))
}

/// The token's submissions, or all for the admin. They are without their logs.
#[cfg_attr(test, utoipa::path(get, path = "/submissions", operation_id = "list_submissions",
    security(("bot" = []), ("admin" = [])),
    responses((status = 200, body = Submissions, description = "Newest first"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn list(
    State(app): State<AppState>,
    SignedIn(viewer): SignedIn,
) -> Result<Json<Submissions>, ApiError> {
    let submissions = app.history.submissions(&viewer).await?;
    Ok(Json(Submissions { submissions }))
}

/// One submission, with its log.
#[cfg_attr(test, utoipa::path(get, path = "/submissions/{id}", operation_id = "show_submission", params(Id),
    security(("bot" = []), ("admin" = [])),
    responses((status = 200, body = Submission, description = "It"), (status = "4XX", body = ApiError, description = "Refused")),
))]
pub(super) async fn show(
    State(app): State<AppState>,
    SignedIn(viewer): SignedIn,
    Path(Id { id }): Path<Id>,
) -> Result<Json<Submission>, ApiError> {
    Ok(Json(app.history.submission(&id, &viewer).await?))
}

/// A submission's bytes, as they came.
#[cfg_attr(test, utoipa::path(get, path = "/submissions/{id}/archive", params(Id), security(("bot" = []), ("admin" = [])),
    responses(
        (status = 200, body = String, content_type = "application/octet-stream", description = "The archive"),
        (status = "4XX", body = ApiError, description = "Refused"),
    ),
))]
pub(super) async fn archive(
    State(app): State<AppState>,
    SignedIn(viewer): SignedIn,
    Path(Id { id }): Path<Id>,
) -> Result<impl IntoResponse, ApiError> {
    let submission = app.history.submission(&id, &viewer).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, "attachment"),
    ];
    Ok((headers, app.history.archive(&submission).await?))
}
