//! A form that was posted. One from another site never gets this far, as its `Origin` is refused.

use axum::extract::{FromRequest, Request};

use super::{page::ErrorPage, state::WebState};
use crate::http::{body, params::Params};

const MAX_SIZE: usize = 1 << 20;

pub(super) struct Form(pub Params);

impl FromRequest<WebState> for Form {
    type Rejection = ErrorPage;

    async fn from_request(request: Request, app: &WebState) -> Result<Self, ErrorPage> {
        let limits = app.arbiter.limits();
        let size = (limits.body_size.min(MAX_SIZE), "body_size");
        let bytes = body::read(request.into_body(), size, (limits.request_timeout, "request_timeout")).await?;
        Ok(Self(Params::of_form(&bytes)?))
    }
}
