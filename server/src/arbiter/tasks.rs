//! The loops that act for the core: its heartbeat, its writer and its watch on the tokens.

use std::{
    convert::Infallible,
    time::{Duration, Instant, SystemTime},
};

use fairply_competition::Refit;
use tokio::time::{sleep, timeout};

use super::Arbiter;
use crate::{store::Writer, time::LONG_STALL};

/// How long a few results wait for others. Much of the cost of a commit is the same however little is in it.
const GATHER: Duration = Duration::from_millis(1);
const RETRY_STORE: Duration = Duration::from_millis(250);
const CHECK_TOKENS: Duration = Duration::from_millis(250);

/// Steps the core on time, and whenever it asks. This must be a task on the thread that reads the sockets.
pub(crate) async fn keep_time(arbiter: Arbiter) -> Infallible {
    let shared = &arbiter.shared;
    let mut last_step = SystemTime::now();
    loop {
        let (next_in, refits) = {
            let (mut core, now) = (arbiter.core(), Instant::now());
            if std::mem::replace(&mut last_step, SystemTime::now()).elapsed().is_ok_and(|gap| gap > LONG_STALL) {
                core.resumed_from_suspend();
            }
            (core.step(now), core.refits_due(now))
        };
        for (seq, refit) in refits {
            shared.background.spawn(run_refit(arbiter.clone(), seq, refit));
        }
        let _ = timeout(next_in, shared.signals.step.notified()).await;
    }
}

/// Fits a ladder's ratings on a thread of its own. A panic there costs that one fit.
async fn run_refit(arbiter: Arbiter, seq: i64, refit: Refit) {
    match tokio::task::spawn_blocking(move || refit.run()).await {
        Ok(refitted) => arbiter.core().apply_refit(seq, refitted),
        Err(_) => arbiter.core().refit_failed(seq),
    }
}

/// Commits the journal in groups: what comes in during one commit shares the next one's `fsync`.
pub(crate) async fn write_journal(arbiter: &Arbiter, writer: &mut Writer) -> Infallible {
    loop {
        arbiter.shared.signals.write.notified().await;
        if arbiter.core().expects_more_results() {
            sleep(GATHER).await;
        }
        let Some(mut journal) = arbiter.core().take_journal() else { continue };
        while let Err(error) = writer.commit(&journal.batch).await {
            arbiter.core().store_failed(&mut journal, error.to_string());
            arbiter.shared.changes.send_replace(());
            sleep(RETRY_STORE).await;
        }
        arbiter.core().stored(journal);
        arbiter.shared.changes.send_replace(());
    }
}

/// Notices tokens that another process has added or revoked.
pub(crate) async fn watch_tokens(arbiter: Arbiter) -> Infallible {
    loop {
        sleep(CHECK_TOKENS).await;
        arbiter.refresh_tokens().await;
    }
}
