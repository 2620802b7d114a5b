//! A worker in the arbiter's own process.

use std::sync::Arc;

use fairply_arbiter::{Arbiter, Program, WorkerSession};
use fairply_match::Catalogue;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{
    builder::Builder,
    jobs::Worker,
    session::{MAX_REPORTS, take_orders},
};
use crate::{bridge::Endpoint, launch::Launch, observer::Observer};

/// It must be used within a tokio runtime. Dropping it kills its programs, and makes their games void.
pub struct LocalWorker {
    _task: AbortOnDropHandle<()>,
}

impl LocalWorker {
    /// Runs `cores` programs at once for `arbiter`: its submissions, and the `programs` that are built already.
    pub fn start(
        arbiter: Arbiter,
        builder: Builder,
        games: Catalogue,
        cores: usize,
        programs: Vec<(Program, Launch)>,
        observer: Arc<dyn Observer>,
    ) -> Self {
        let worker = Arc::new(Worker::new(builder, games, cores, programs, observer));
        let task = tokio::spawn(async move {
            // An arbiter lets go of any worker that has been silent for too long, so it may have to come back.
            while !arbiter.stopping().is_cancelled() {
                serve(&worker, &arbiter).await;
            }
        });
        Self {
            _task: AbortOnDropHandle::new(task),
        }
    }
}

async fn serve(worker: &Arc<Worker>, arbiter: &Arbiter) {
    let (session, orders) = WorkerSession::open(arbiter, "the arbiter's own".to_owned(), None, worker.cores());
    let (reports, mut unsent) = mpsc::channel(MAX_REPORTS);
    let pass_on = async {
        while let Some(message) = unsent.recv().await {
            session.send(message);
        }
    };
    let endpoint = Endpoint::Local(arbiter.clone());
    tokio::select! {
        _ = take_orders(worker, &endpoint, orders, reports, None) => {}
        () = pass_on => {}
    }
}
