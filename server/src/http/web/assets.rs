//! Styles and scripts, from inside the binary.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::{
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};

use super::page;

macro_rules! embedded {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../../assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = embedded![
    "boards.css",
    "boards.js",
    "connection.js",
    "figures.css",
    "icon.svg",
    "live.js",
    "patch.js",
    "play.css",
    "play.js",
    "replay.js",
    "site.css",
    "theme.js",
];

pub(super) async fn serve(Path(name): Path<String>, headers: HeaderMap) -> Response {
    let Some(&(_, text)) = ASSETS.iter().find(|(known, _)| *known == name) else {
        return page::not_found().await.into_response();
    };
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let tag = format!("\"{:x}\"", hasher.finish());
    // A proxy that compresses puts `W/` in front.
    if headers
        .get(header::IF_NONE_MATCH)
        .is_some_and(|known| known.as_bytes().ends_with(tag.as_bytes()))
    {
        return (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response();
    }
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    ([(header::CONTENT_TYPE, kind), (header::ETAG, &tag)], text).into_response()
}
