//! Taking a submission in, through the API or a form.

use axum::{
    body::{Body, Bytes},
    http::StatusCode,
};
use fairply_arbiter::Upload;
use fairply_store::{Error, Result, Submission, Viewer};
use fairply_submission::Archive;

use super::{body, error::ApiError, state::AppState};

const MAX_FILENAME_LENGTH: usize = 255;

/// Stores the archive that `read` finds in `body`, as the next version of `viewer`'s bot.
pub(super) async fn receive(
    app: &AppState,
    viewer: &Viewer,
    body: Body,
    read: impl AsyncFnOnce(Bytes) -> Result<Archive>,
) -> Result<Submission, ApiError> {
    let limits = app.arbiter.limits();
    let upload = match begin(app, viewer) {
        Ok(upload) => upload,
        Err(refusal) => {
            // A client that is still sending would never see it.
            body::discard(body, limits.submission_size, limits.upload_timeout).await;
            return Err(refusal);
        }
    };
    let _turn = app.uploads.acquire().await;
    let size = (limits.submission_size, "submission_size");
    let bytes = body::read(body, size, (limits.upload_timeout, "upload_timeout")).await?;
    let archive = read(bytes).await?;
    let is_unfit = |name: &String| name.len() > MAX_FILENAME_LENGTH || name.contains(char::is_control);
    if archive.filename.as_ref().is_some_and(is_unfit) {
        let why = format!("`filename` has over {MAX_FILENAME_LENGTH} bytes, or a control character; rename the file");
        return Err(Error::Invalid(why).into());
    }
    upload.finish(archive).await.map_err(too_often)
}

fn begin(app: &AppState, viewer: &Viewer) -> Result<Upload, ApiError> {
    let no_name =
        || ApiError::forbidden("a submission is named after its token, so the admin's will not do; use the bot's");
    Upload::begin(&app.arbiter, viewer.own_name().ok_or_else(no_name)?).map_err(too_often)
}

fn too_often(error: Error) -> ApiError {
    match error {
        Error::Limit(message) => ApiError::new(StatusCode::TOO_MANY_REQUESTS, "limit", message),
        other => other.into(),
    }
}
