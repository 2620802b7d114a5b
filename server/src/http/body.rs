//! Reading the body of a request, within limits.

use std::time::Duration;

use axum::{
    body::{Body, Bytes},
    http::StatusCode,
};
use fairply_arbiter::Limits;
use fairply_protocol::{excerpt, format_duration, head};
use fairply_store::Error;
use futures::StreamExt;
use serde::de::DeserializeOwned;

use super::error::ApiError;

/// The whole of `body`. Each limit comes with its name.
pub(super) async fn read(
    body: Body,
    (size, size_name): (usize, &str),
    (max_wait, wait_name): (Duration, &str),
) -> Result<Bytes, ApiError> {
    match tokio::time::timeout(max_wait, axum::body::to_bytes(body, size)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) => {
            let message = format!("the body was cut off, or is over {size} bytes (limit `{size_name}`); send less");
            Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "limit", message))
        }
        Err(_) => {
            let message = format!(
                "no whole body within {} (limit `{wait_name}`)",
                format_duration(max_wait)
            );
            Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "limit", message))
        }
    }
}

/// Reads up to `size` bytes of `body`, for at most `max_wait`, and keeps none.
pub(super) async fn discard(body: Body, size: usize, max_wait: Duration) {
    let mut chunks = body
        .into_data_stream()
        .take_until(Box::pin(tokio::time::sleep(max_wait)));
    let mut read = 0;
    while read <= size
        && let Some(Ok(chunk)) = chunks.next().await
    {
        read += chunk.len();
    }
}

/// The JSON object in `body`. A refusal shows the `example`.
pub(super) async fn read_json<T: DeserializeOwned>(body: Body, limits: &Limits, example: &str) -> Result<T, ApiError> {
    let bytes = read(
        body,
        (limits.body_size, "body_size"),
        (limits.request_timeout, "request_timeout"),
    )
    .await?;
    let refuse = |why: &str| {
        ApiError::from(Error::Invalid(format!(
            "{}; the body is one JSON object such as {example}",
            head(why, 600)
        )))
    };
    let text = str::from_utf8(&bytes)
        .map_err(|_| refuse("the body is not UTF-8"))?
        .trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with('{') {
        return Err(refuse(&format!("got `{}`", excerpt(text))));
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| refuse(&error.to_string()))?;
    json.end().map_err(|error| refuse(&error.to_string()))?;
    Ok(value)
}
