//! What waits to be stored, and what may be said only afterwards.
//!
//! The core changes its own state at once and notes the change here. Batches are written in order and never dropped,
//! so the database is always some earlier state of the core, and nothing newer than it has been announced.

use std::{collections::HashMap, time::Duration};

use fairply_match::SeatId;
use fairply_protocol::Reason;
use fairply_store::{Batch, Error, FinishedGame, Result};
use foldhash::HashSet;
use tokio::sync::oneshot;
use uuid::Uuid;

use crate::{active_set::ActiveSet, connection::ConnectionId, wakeup::Wakeup};

/// After a commit, a result may be held for a third of its game's length so that others share the next, within these.
const MIN_COMMIT_INTERVAL: Duration = Duration::from_millis(2);
const MAX_COMMIT_INTERVAL: Duration = Duration::from_millis(10);
/// With no more games than this in play, each idle slot may be an idle core, so no result is held.
const FEW_GAMES: usize = 4;

/// What one transaction writes, and who is told afterwards.
#[derive(Debug, Default)]
pub(crate) struct Commit {
    pub batch: Batch,
    pub announcements: Vec<Announcement>,
    waiters: Vec<oneshot::Sender<Result<(), String>>>,
}

/// A `game_over`, and the slots and the set that wait for it.
#[derive(Debug)]
pub(crate) struct Announcement {
    pub game: Uuid,
    pub seats: Vec<SeatAnnouncement>,
    /// Its `leg` is the game that comes next, which after a void game is the same again.
    pub set: ActiveSet,
}

/// The part of an [`Announcement`] for a seat that has a connection.
#[derive(Debug)]
pub(crate) struct SeatAnnouncement {
    pub seat: SeatId,
    pub connection: ConnectionId,
    /// There is none if the seat was never told of the game.
    pub message: Option<String>,
}

/// Totals since the arbiter started.
#[derive(Debug, Clone, Default)]
pub struct StoreCounters {
    /// Stored games, by why they ended.
    pub games: HashMap<Reason, u64>,
    /// Transactions that were stored.
    pub commits: u64,
    /// Transactions that failed and were tried again.
    pub failures: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    next: Commit,
    /// Games that are over, but hold their slots until they are stored.
    unannounced: HashSet<Uuid>,
    /// Why the last write failed, until one works.
    error: Option<String>,
    pub writer: Wakeup,
    pub counters: StoreCounters,
}

impl Journal {
    /// The next transaction, for adding to.
    pub fn batch(&mut self) -> &mut Batch {
        self.writer.request();
        &mut self.next.batch
    }

    /// Makes `announcement` once all changes so far are durable.
    pub fn announce_later(&mut self, announcement: Announcement) {
        self.writer.request();
        self.unannounced.insert(announcement.game);
        self.next.announcements.push(announcement);
    }

    /// How many games are over and not yet announced.
    pub fn unannounced(&self) -> usize {
        self.unannounced.len()
    }

    /// Whether `game` is over, and is not yet stored.
    pub fn is_unstored(&self, game: Uuid) -> bool {
        self.unannounced.contains(&game)
    }

    /// Why nothing can be stored just now.
    pub fn store_error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// Refuses a change that could not be stored.
    pub fn check(&self) -> Result<()> {
        match &self.error {
            Some(error) => Err(Error::Unavailable(error.clone())),
            None => Ok(()),
        }
    }

    /// Answers once all changes so far are durable, or with the store's error as soon as there is one.
    pub fn when_stored(&mut self) -> oneshot::Receiver<Result<(), String>> {
        let (answer, receiver) = oneshot::channel();
        match &self.error {
            Some(error) => {
                let _ = answer.send(Err(error.clone()));
            }
            None => {
                self.writer.request();
                self.next.waiters.push(answer);
            }
        }
        receiver
    }

    /// Whether to put the next commit off. Much of its cost is the same however little is in it, but each result that
    /// waits idles its slots. So the wait is short beside the games themselves, and idles a third of the slots at most.
    pub fn should_wait_for_more(&self, games_in_play: usize, since_last_commit: Duration) -> bool {
        let Commit { batch, waiters, .. } = &self.next;
        let can_wait = |game: &FinishedGame| {
            let length = game.finished_at.duration_since(game.started_at).unsigned_abs();
            since_last_commit < MIN_COMMIT_INTERVAL.max(length / 3)
        };
        since_last_commit < MAX_COMMIT_INTERVAL
            && games_in_play > FEW_GAMES.max(2 * self.unannounced())
            && waiters.is_empty()
            && batch.games.iter().all(can_wait)
    }

    /// Hands over what is to be written, if there is anything.
    pub fn take_commit(&mut self) -> Option<Commit> {
        self.writer.take().then(|| std::mem::take(&mut self.next))
    }

    /// Writing `commit` failed, and will be tried again. Until it works, no game starts.
    pub fn commit_failed(&mut self, commit: &mut Commit, error: String) {
        if self.error.as_ref() != Some(&error) {
            tracing::error!("results cannot be stored, so new games wait: {error}");
        }
        for waiter in commit.waiters.drain(..).chain(self.next.waiters.drain(..)) {
            let _ = waiter.send(Err(error.clone()));
        }
        self.counters.failures += 1;
        self.error = Some(error);
    }

    /// `commit` is durable. Its announcements are the caller's to make.
    pub fn committed(&mut self, commit: &mut Commit) {
        if self.error.take().is_some() {
            tracing::info!("results are being stored again");
        }
        self.counters.commits += 1;
        for game in &commit.batch.games {
            *self.counters.games.entry(game.result.reason).or_default() += 1;
        }
        for announcement in &commit.announcements {
            self.unannounced.remove(&announcement.game);
        }
        for waiter in commit.waiters.drain(..) {
            let _ = waiter.send(Ok(()));
        }
    }
}
