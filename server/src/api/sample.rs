//! The one look at the arbiter and the history that all spectators share.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use super::Site;
use crate::{Limits, Result, arbiter::Glance, memo::Memo, store::overview::Finished};

/// How long a sample serves. However many watch, the arbiter's lock is taken for them no more often than this.
const LIFE: Duration = Duration::from_millis(200);
/// The most finished games in a sample.
const MOST_FINISHED: u32 = 50;

#[derive(Debug)]
pub(super) struct Sampler {
    latest: Memo<(), Sample>,
    /// One for each event stream that may be open.
    pub places: Arc<Semaphore>,
}

impl Sampler {
    pub fn new(limits: &Limits) -> Self {
        let places = Arc::new(Semaphore::new(limits.spectators.min(Semaphore::MAX_PERMITS)));
        Self { latest: Memo::new(|_| LIFE), places }
    }
}

#[derive(Debug)]
pub(crate) struct Sample {
    pub taken: Instant,
    pub glance: Glance,
    /// The games stored last, newest first.
    pub finished: Vec<Finished>,
}

impl Site {
    pub async fn sample(&self) -> Result<Arc<Sample>> {
        let take = async {
            let taken = Instant::now();
            let glance = self.arbiter.core().glance(taken);
            Ok(Sample { taken, glance, finished: self.history.latest_games(MOST_FINISHED).await? })
        };
        self.sampler.latest.get((), take).await
    }
}
