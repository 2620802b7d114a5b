//! A worker's connection to the arbiter, in this process or behind a socket.

use std::time::Instant;

use fairply_store::{History, Result, Submission, TokenHash, Viewer};
use tokio::sync::mpsc;

use crate::{
    handle::Arbiter,
    lobby::Launchable,
    worker_messages::{FromWorker, JobId, Program, ToWorker},
    workers::WorkerId,
};

/// The most messages that wait for one core of a worker. A job needs three.
const QUEUE_FOR_A_CORE: usize = 64;

/// A worker's connection. Dropping it makes the worker's games void.
#[derive(Debug)]
pub struct WorkerSession {
    arbiter: Arbiter,
    id: WorkerId,
}

impl WorkerSession {
    /// Takes in a worker that has `cores`, and gives the messages for it. Those end when the arbiter lets it go.
    pub fn open(
        arbiter: &Arbiter,
        name: String,
        token: Option<TokenHash>,
        cores: usize,
    ) -> (Self, mpsc::Receiver<ToWorker>) {
        let (outbox, orders) = mpsc::channel(QUEUE_FOR_A_CORE * cores.max(1));
        let core = &mut *arbiter.core();
        if token.is_some() {
            tracing::info!(worker = name, cores, "a worker has connected");
        }
        let id = core.lobby.workers.add(name, token, cores, outbox);
        core.dispatch.request();
        let arbiter = arbiter.clone();
        (Self { arbiter, id }, orders)
    }

    /// Hands the arbiter one message.
    pub fn send(&self, message: FromWorker) {
        if let FromWorker::Fetch { job, program } = message {
            return self.fetch(job, program);
        }
        let is_news = !matches!(message, FromWorker::Heartbeat);
        let core = &mut *self.arbiter.core();
        core.with_workers(Instant::now(), |events| events.on_message(self.id, message));
        if is_news {
            core.dispatch.request();
        }
    }

    /// A worker gets only the archives of the jobs that it has been given.
    fn fetch(&self, job: JobId, program: String) {
        let (outbox, bot) = {
            let workers = &self.arbiter.core().lobby.workers;
            let own_job = workers.job(job).filter(|job| job.worker == self.id);
            let own_program = own_job.and_then(|job| job.programs.iter().find(|own| own.id == program));
            let Some((worker, own_program)) = workers.get(self.id).zip(own_program) else {
                return;
            };
            (worker.outbox.clone(), own_program.bot.clone())
        };
        let arbiter = self.arbiter.clone();
        let worker = self.id;
        self.arbiter.shared.background.spawn(async move {
            match read_archive(&arbiter.shared.history, &program).await {
                Ok((Submission { filename, .. }, bytes)) => {
                    drop(outbox.send(ToWorker::Archive { job, filename, bytes }).await)
                }
                Err(error) => {
                    let why = format!("the archive cannot be read: {error}");
                    let declined = FromWorker::Declined {
                        job,
                        bot,
                        why,
                        is_unbuildable: false,
                    };
                    arbiter
                        .core()
                        .with_workers(Instant::now(), |events| events.on_message(worker, declined));
                }
            }
        });
    }
}

async fn read_archive(history: &History, id: &str) -> Result<(Submission, Vec<u8>)> {
    let submission = history.submission(id, &Viewer::Admin).await?;
    let bytes = history.archive(&submission).await?;
    Ok((submission, bytes))
}

impl Drop for WorkerSession {
    fn drop(&mut self) {
        let core = &mut *self.arbiter.core();
        core.with_workers(Instant::now(), |events| events.lose(self.id, "has left"));
        core.dispatch.request();
    }
}

impl Arbiter {
    /// Makes a `program` present that the worker in this process knows already, and that plays `games`.
    pub fn add_program(&self, program: Program, games: Vec<String>) {
        let bot = program.bot.clone();
        let launchable = Launchable {
            program,
            games: Some(games),
            handed_in_at: None,
        };
        let core = &mut *self.core();
        core.with_workers(Instant::now(), |events| events.add_launchable(bot, launchable));
        core.dispatch.request();
    }
}
