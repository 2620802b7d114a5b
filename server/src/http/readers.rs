//! What readers over HTTP may cost, however many they are: no time of the threads that let bots in, a few fits at
//! once, and a bounded amount of memory.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, Uri, header, response::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tokio::{
    runtime,
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_util::task::AbortOnDropHandle;

use fairply_arbiter::Limits;
use fairply_store::{Error, Result};

use super::{cache::Cache, error::ApiError};

/// A response below this size is always sent, as it costs no more than its connection does.
const SMALL_RESPONSE: usize = 64 << 10;

/// Two requests with the same address, the same token and the same cookies get the same answer.
type RequestKey = (Uri, Option<HeaderValue>, Vec<HeaderValue>);

#[derive(Debug)]
pub(crate) struct Readers {
    threads: runtime::Handle,
    fits: Arc<Semaphore>,
    /// One for each byte that may wait to be sent.
    unsent: Arc<Semaphore>,
    max_unsent: u32,
    answers: Cache<RequestKey, (Parts, Bytes)>,
}

/// A response's body, which counts as unsent until the last connection that shares it is done with it.
struct CountedBody {
    body: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for CountedBody {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

impl Readers {
    pub fn new(limits: &Limits, threads: runtime::Handle) -> Self {
        let max_unsent = limits
            .unsent_responses
            .min(Semaphore::MAX_PERMITS)
            .try_into()
            .unwrap_or(u32::MAX);
        Self {
            threads,
            fits: Arc::new(Semaphore::new(limits.fits.min(Semaphore::MAX_PERMITS))),
            unsent: Arc::new(Semaphore::new(max_unsent as usize)),
            max_unsent,
            answers: Cache::new(|_| Duration::ZERO),
        }
    }

    /// Runs `work` on the readers' threads. It ends if its reader hangs up.
    pub async fn run<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Result<T> {
        AbortOnDropHandle::new(self.threads.spawn(work)).await.map_err(failed)
    }

    /// Runs `work`, which fits ratings, when its turn comes. Once begun it keeps its turn even if its reader hangs up,
    /// because a fit cannot be stopped.
    pub async fn fit<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        let turn = self.fits.clone().acquire_owned().await.map_err(failed)?;
        let fit = self.threads.spawn(async move {
            let _turn = turn;
            work.await
        });
        fit.await.map_err(failed)?
    }

    /// The whole of `response`, or a refusal if too much is waiting for slow readers already.
    async fn buffer(&self, response: Response) -> Result<(Parts, Bytes)> {
        let size = response.body().size_hint().lower();
        let permits = if size < SMALL_RESPONSE as u64 {
            0
        } else {
            size.min(self.max_unsent.into()) as u32
        };
        let Ok(permit) = self.unsent.clone().try_acquire_many_owned(permits) else {
            let message = "too much is waiting for slow readers (limit `unsent_responses`); try again shortly";
            return whole(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "limit", message).into_response()).await;
        };
        let (parts, body) = whole(response).await?;
        Ok((parts, Bytes::from_owner(CountedBody { body, _permit: permit })))
    }
}

async fn whole(response: Response) -> Result<(Parts, Bytes)> {
    let (parts, body) = response.into_parts();
    Ok((parts, axum::body::to_bytes(body, usize::MAX).await.map_err(failed)?))
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("the arbiter could not finish the request: {why}"))
}

/// Answers a request on the readers' threads. Readers who ask the same thing at the same time share one answer.
///
/// It is for routes whose responses have an end.
pub(crate) async fn answer(
    State(readers): State<Arc<Readers>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if request.method() != Method::GET {
        return Ok(readers.run(next.run(request)).await?);
    }
    let key = (
        request.uri().clone(),
        request.headers().get(header::AUTHORIZATION).cloned(),
        request.headers().get_all(header::COOKIE).iter().cloned().collect(),
    );
    let work = async { readers.buffer(readers.run(next.run(request)).await?).await };
    let (parts, body) = &*readers.answers.get_current(key, work).await?;
    Ok(Response::from_parts(parts.clone(), Body::from(body.clone())))
}
