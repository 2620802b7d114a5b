//! The one snapshot of the arbiter and the history that all spectators share.

use std::{
    cmp::Reverse,
    collections::HashMap,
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
    /// Of the games with two seats, and of the others.
    counts: Mutex<[GameCount; 2]>,
    /// One for each event stream that may be open.
    pub streams: Arc<Semaphore>,
}

/// How many games of one kind are stored, up to the game numbered `seq`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct GameCount {
    pub seq: i64,
    pub games: i64,
}

#[derive(Debug)]
pub(crate) struct FeedSnapshot {
    pub taken: Instant,
    pub live: Snapshot,
    pub two_seats: Finished,
    /// The games with another number of seats, of which released clients are not told.
    pub others: Finished,
    json: Mutex<HashMap<Part, Arc<str>>>,
}

/// What a spectator may be sent of a snapshot.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Status,
    /// The game in play at this place.
    Live(usize),
    /// The stored game with this number.
    Finished(i64),
}

/// The games of one kind that were stored last.
#[derive(Debug)]
pub(crate) struct Finished {
    /// Newest first.
    pub games: Vec<Game>,
    /// Up to the first of them.
    pub count: GameCount,
}

impl FeedSnapshot {
    /// The JSON of the `value` of `part`, which is written once for all spectators.
    pub fn json_of<T: serde::Serialize>(&self, part: Part, value: impl FnOnce() -> T) -> Arc<str> {
        let write = || {
            serde_json::to_string(&value())
                .expect("text and numbers can always be written")
                .into()
        };
        let mut written = self.json.lock().unwrap_or_else(PoisonError::into_inner);
        written.entry(part).or_insert_with(write).clone()
    }

    /// The games with any number of seats that were stored last, newest first.
    pub fn finished(&self) -> Vec<&Game> {
        let mut games: Vec<_> = self.two_seats.games.iter().chain(&self.others.games).collect();
        games.sort_by_key(|game| Reverse(game.seq));
        games
    }
}

impl Feed {
    pub fn new(limits: &Limits) -> Self {
        let streams = Arc::new(Semaphore::new(limits.spectators.min(Semaphore::MAX_PERMITS)));
        Self {
            latest: Cache::new(|_| MAX_AGE),
            counts: Mutex::default(),
            streams,
        }
    }

    pub async fn snapshot(&self, arbiter: &Arbiter, history: &History) -> Result<Arc<FeedSnapshot>> {
        let take = async {
            let taken = Instant::now();
            let live = arbiter.snapshot();
            let counts = || self.counts.lock().unwrap_or_else(PoisonError::into_inner);
            let [two_seats_before, others_before] = *counts();
            let two_seats = latest_with_two_seats(history, two_seats_before).await?;
            let others = latest_without_two_seats(history, others_before).await?;
            *counts() = [two_seats.count, others.count];
            Ok(FeedSnapshot {
                taken,
                live,
                two_seats,
                others,
                json: Mutex::default(),
            })
        };
        self.latest.get((), take).await
    }
}

/// Games are numbered without gaps, so only those that do not have two seats need to be counted.
async fn latest_with_two_seats(history: &History, before: GameCount) -> Result<Finished> {
    let games = history
        .games(&Filter::default(), None, MAX_FINISHED, &Viewer::Public)
        .await?
        .games;
    let seq = games.first().map_or(0, |newest| newest.seq);
    let added = seq - before.seq - history.count_without_two_seats(before.seq, seq).await?;
    Ok(Finished {
        games,
        count: GameCount {
            seq,
            games: before.games + added,
        },
    })
}

async fn latest_without_two_seats(history: &History, before: GameCount) -> Result<Finished> {
    let games = history.latest_without_two_seats(MAX_FINISHED).await?;
    let seq = games.first().map_or(0, |newest| newest.seq);
    let added = history.count_without_two_seats(before.seq, seq).await?;
    Ok(Finished {
        games,
        count: GameCount {
            seq,
            games: before.games + added,
        },
    })
}
