//! The loops that act for the core: its heartbeat, its writer and its watch on the tokens.

use std::{
    convert::Infallible,
    time::{Duration, Instant, SystemTime},
};

use fairply_competition::Refit;
use fairply_store::{Error, Result, TournamentSeq, Writer};
use futures::future::LocalBoxFuture;
use tokio::time::{sleep, timeout};

use crate::{clock::LONG_STALL, handle::Arbiter};

/// How often results that wait for others look whether they have waited enough.
const GROUP_COMMIT_TICK: Duration = Duration::from_micros(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
const TOKEN_CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// The error for an arbiter whose thread has panicked.
pub fn internal_error() -> Error {
    Error::Unavailable("the arbiter stopped on an internal error; every announced game is stored, so restart it".into())
}

impl Arbiter {
    /// Plays until it is told to stop. Then it voids the games in play, stores what is finished and closes every
    /// connection. It must run on the thread that reads the sockets.
    ///
    /// `on_ready` is called once what was opened is durable. Without a `writer` it can only be read.
    pub fn run<'a>(
        &'a self,
        writer: Option<&'a mut Writer>,
        on_ready: Box<dyn FnOnce() + 'a>,
    ) -> LocalBoxFuture<'a, Result<()>> {
        Box::pin(self.play_and_store(writer, on_ready))
    }

    async fn play_and_store(&self, writer: Option<&mut Writer>, on_ready: impl FnOnce()) -> Result<()> {
        let has_writer = writer.is_some();
        let flush = async || if has_writer { self.flush().await } else { Ok(()) };
        let play = async {
            flush().await?;
            // A task of its own, so that it queues behind the sockets and is late exactly when those are.
            let heartbeat = tokio::spawn(keep_time(self.clone()));
            tokio::spawn(watch_tokens(self.clone()));
            on_ready();
            if self.stopping().run_until_cancelled(heartbeat).await.is_some() {
                return Err(internal_error());
            }
            self.core().stop(Instant::now());
            let flushed = flush().await;
            self.core().disconnect_all();
            flushed
        };
        let Some(writer) = writer else { return play.await };
        tokio::select! {
            outcome = play => outcome,
            never = write_journal(self, writer) => match never {},
        }
    }

    /// Waits until all changes so far are durable.
    async fn flush(&self) -> Result<()> {
        let stored = self.core().journal.when_stored();
        let unstored = |error| Error::Unavailable(format!("{error}; games that were not stored will be played again"));
        stored.await.map_err(|_| internal_error())?.map_err(unstored)
    }
}

/// Steps the core on time, and whenever it asks.
async fn keep_time(arbiter: Arbiter) -> Infallible {
    let dispatch = arbiter.core().dispatch.notify.clone();
    let mut last_step = SystemTime::now();
    loop {
        let (next_in, refits) = {
            let mut core = arbiter.core();
            // The monotonic clock does not show that the whole machine was suspended.
            if last_step.elapsed().is_ok_and(|gap| gap > LONG_STALL) {
                core.clock.begin_grace();
            }
            last_step = SystemTime::now();
            let now = Instant::now();
            (core.step(now), core.tournaments.refits_due(now))
        };
        for (seq, refit) in refits {
            arbiter.shared.background.spawn(run_refit(arbiter.clone(), seq, refit));
        }
        let _ = timeout(next_in, dispatch.notified()).await;
    }
}

/// Fits a ladder's ratings on a thread of its own. A panic there costs that one fit.
async fn run_refit(arbiter: Arbiter, seq: TournamentSeq, refit: Refit) {
    let fitted = tokio::task::spawn_blocking(move || refit.run()).await;
    let core = &mut *arbiter.core();
    let Some(ladder) = core.tournaments.change(seq) else {
        return;
    };
    match fitted {
        Ok(refitted) => ladder.apply_refit(refitted, &core.lobby, &mut core.journal),
        Err(_) => {
            tracing::error!(
                tournament = ladder.id,
                "a fit of the ladder's ratings failed; the next one starts anew"
            );
            ladder.competition.refit_failed();
        }
    }
    core.dispatch.request();
}

/// Commits the journal in groups: what comes in during one commit shares the next one's `fsync`.
async fn write_journal(arbiter: &Arbiter, writer: &mut Writer) -> Infallible {
    let has_changes = arbiter.core().journal.writer.notify.clone();
    let mut last_commit = Instant::now();
    loop {
        has_changes.notified().await;
        while should_wait_for_more(arbiter, last_commit.elapsed()) {
            sleep(GROUP_COMMIT_TICK).await;
        }
        let Some(mut commit) = arbiter.core().journal.take_commit() else {
            continue;
        };
        while let Err(error) = writer.commit(&commit.batch).await {
            arbiter.core().journal.commit_failed(&mut commit, error.to_string());
            arbiter.shared.commits.send_replace(());
            sleep(RETRY_INTERVAL).await;
        }
        last_commit = Instant::now();
        let ended = arbiter.core().committed(&mut commit);
        arbiter.shared.commits.send_replace(());
        if !ended.is_empty() {
            // Freeing a large schedule or book takes a while.
            arbiter.shared.background.spawn_blocking(move || drop(ended));
        }
    }
}

fn should_wait_for_more(arbiter: &Arbiter, since_last_commit: Duration) -> bool {
    let core = arbiter.core();
    core.journal
        .should_wait_for_more(core.matches.count(), since_last_commit)
}

/// Notices tokens that another process has added or revoked.
async fn watch_tokens(arbiter: Arbiter) -> Infallible {
    loop {
        sleep(TOKEN_CHECK_INTERVAL).await;
        arbiter.refresh_tokens().await;
    }
}
