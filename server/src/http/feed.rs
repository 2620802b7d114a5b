//! The one snapshot of the arbiter and the history that all spectators share.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use fairply_arbiter::{Arbiter, Limits, Snapshot};
use fairply_store::{Filter, Game, History, Result, Viewer};
use tokio::sync::Semaphore;

use super::cache::Cache;

/// How long a snapshot is kept. However many watch, the arbiter's lock is taken for them no more often than this.
const MAX_AGE: Duration = Duration::from_millis(200);
/// The most finished games in a snapshot.
const MAX_FINISHED: usize = 50;

#[derive(Debug)]
pub(crate) struct Feed {
    latest: Cache<(), FeedSnapshot>,
    count: Mutex<GameCount>,
    /// One for each event stream that may be open.
    pub streams: Arc<Semaphore>,
}

/// How many games of two seats are stored, up to the game numbered `seq`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct GameCount {
    pub seq: i64,
    pub games: i64,
}

#[derive(Debug)]
pub(crate) struct FeedSnapshot {
    pub taken: Instant,
    pub live: Snapshot,
    /// The games of two seats that were stored last, newest first.
    pub finished: Vec<Game>,
    /// Up to the first of `finished`.
    pub count: GameCount,
}

impl Feed {
    pub fn new(limits: &Limits) -> Self {
        let streams = Arc::new(Semaphore::new(limits.spectators.min(Semaphore::MAX_PERMITS)));
        Self {
            latest: Cache::new(|_| MAX_AGE),
            count: Mutex::default(),
            streams,
        }
    }

    pub async fn snapshot(&self, arbiter: &Arbiter, history: &History) -> Result<Arc<FeedSnapshot>> {
        let take = async {
            let taken = Instant::now();
            let live = arbiter.snapshot();
            let finished = history
                .games(&Filter::default(), None, MAX_FINISHED, &Viewer::Public)
                .await?
                .games;
            let count = self
                .count_up_to(finished.first().map_or(0, |newest| newest.seq), history)
                .await?;
            Ok(FeedSnapshot {
                taken,
                live,
                finished,
                count,
            })
        };
        self.latest.get((), take).await
    }

    /// Games are numbered without gaps, so only those that do not have two seats need to be counted.
    async fn count_up_to(&self, seq: i64, history: &History) -> Result<GameCount> {
        let count = || self.count.lock().unwrap_or_else(PoisonError::into_inner);
        let before = *count();
        let others = history.count_without_two_seats(before.seq, seq).await?;
        let now = GameCount {
            seq,
            games: before.games + (seq - before.seq) - others,
        };
        *count() = now;
        Ok(now)
    }
}
