//! One connection of a worker: it takes orders, and shows that it is alive.

use std::{collections::HashMap, sync::Arc, time::Duration};

use fairply_arbiter::{FromWorker, JobId, ToWorker};
use fairply_submission::Archive;
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::jobs::{Assignment, Worker};
use crate::bridge::Endpoint;

/// The most messages that wait to be sent to the arbiter.
pub(super) const MAX_REPORTS: usize = 1024;

/// The time between heartbeats while it has a job. A forfeit waits for the next, and a gap shows a stall.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// The same while it has none, which keeps a proxy from closing the connection.
const IDLE_HEARTBEAT: Duration = Duration::from_secs(1);

/// Why [`take_orders`] returned.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SessionEnd {
    /// The arbiter let it go, or is gone.
    Closed,
    /// It has had no job for as long as it was to wait.
    Idle,
}

/// How a job that goes on is reached.
struct Running {
    archives: mpsc::Sender<Archive>,
    stop: CancellationToken,
}

/// Carries out `orders`, and connects the processes of each set to `endpoint`. Returning kills them all.
pub(super) async fn take_orders(
    worker: &Arc<Worker>,
    endpoint: &Endpoint,
    mut orders: mpsc::Receiver<ToWorker>,
    reports: mpsc::Sender<FromWorker>,
    max_idle: Option<Duration>,
) -> SessionEnd {
    let mut jobs = HashMap::<JobId, Running>::new();
    let mut tasks = JoinSet::new();
    let mut last_beat = Instant::now();
    let mut last_busy = Instant::now();
    loop {
        let next_beat = last_beat + if jobs.is_empty() { IDLE_HEARTBEAT } else { HEARTBEAT };
        let order = tokio::select! {
            order = orders.recv() => order,
            Some(_) = tasks.join_next() => continue,
            () = sleep_until(next_beat) => {
                last_beat = Instant::now();
                let _ = reports.try_send(FromWorker::Heartbeat);
                if jobs.is_empty() && max_idle.is_some_and(|max_idle| last_busy.elapsed() >= max_idle) {
                    return SessionEnd::Idle;
                }
                continue;
            }
        };
        last_busy = Instant::now();
        let mut assign = |job| {
            let (archives, received) = mpsc::channel(1);
            let stop = CancellationToken::new();
            jobs.insert(
                job,
                Running {
                    archives,
                    stop: stop.clone(),
                },
            );
            Assignment {
                worker: worker.clone(),
                job,
                reports: reports.clone(),
                archives: received,
                stop,
            }
        };
        match order {
            None => return SessionEnd::Closed,
            Some(ToWorker::Build {
                job,
                program,
                trials,
                core,
            }) => {
                tasks.spawn(assign(job).build(program, trials, core));
            }
            Some(ToWorker::Play { job, seats }) => {
                tasks.spawn(assign(job).play(seats, endpoint.clone()));
            }
            Some(ToWorker::Archive { job, filename, bytes }) => {
                if let Some(running) = jobs.get(&job) {
                    let _ = running.archives.try_send(Archive { filename, bytes });
                }
            }
            Some(ToWorker::Stop { job }) => {
                if let Some(running) = jobs.remove(&job) {
                    running.stop.cancel();
                }
            }
        }
    }
}
