//! How a supervised process is steered and watched, and how it can end.

use std::time::Duration;

use tokio::{sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::process_error::ProcessError;

/// Steers one supervised process, or all of a supervisor's.
#[derive(Debug, Clone, Default)]
pub struct Controls {
    /// Sends `leave`: a bridged program stops once its begun pairs are over. Nothing is restarted after it.
    pub retire: CancellationToken,
    /// Stops the program now.
    pub stop: CancellationToken,
    /// Whether it has something to do.
    pub activity: Activity,
}

impl Controls {
    /// Controls for one process, which these steer and watch too.
    pub(crate) fn child(&self) -> Self {
        Self {
            retire: self.retire.child_token(),
            stop: self.stop.child_token(),
            activity: Activity {
                busy: watch::Sender::default(),
                parent: Some(self.activity.busy.clone()),
            },
        }
    }
}

/// Counts the processes that are in a game, or have yet to make their first connection.
#[derive(Debug, Clone, Default)]
pub struct Activity {
    busy: watch::Sender<usize>,
    parent: Option<watch::Sender<usize>>,
}

/// Counts as one busy process until it is dropped.
pub(crate) struct Busy(Activity);

impl Activity {
    /// Whether any is busy.
    pub fn is_busy(&self) -> bool {
        *self.busy.borrow() > 0
    }

    /// Waits until none has been busy for `period`.
    pub async fn idle_for(&self, period: Duration) {
        let mut busy = self.busy.subscribe();
        while timeout(period, busy.changed()).await.is_ok() || self.is_busy() {
            let _ = busy.wait_for(|&count| count == 0).await;
        }
    }

    pub(crate) fn begin(&self) -> Busy {
        for counter in self.counters() {
            counter.send_modify(|count| *count += 1);
        }
        Busy(self.clone())
    }

    fn counters(&self) -> impl Iterator<Item = &watch::Sender<usize>> {
        std::iter::once(&self.busy).chain(&self.parent)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        for counter in self.0.counters() {
            counter.send_modify(|count| *count -= 1);
        }
    }
}

/// What follows the end of a supervised process.
pub(crate) enum Exit {
    /// It was retired or stopped.
    Done,
    /// Another is started in its place.
    Restart,
    /// It ended before it had done any work. Another is started, unless this keeps happening.
    FailedStart(ProcessError),
}

/// Why a program is no longer restarted.
#[derive(Debug, thiserror::Error)]
pub enum GiveUp {
    /// It failed to start too many times in a row.
    #[error(transparent)]
    CannotStart(ProcessError),
    /// The arbiter refused it, or is not there.
    #[error(transparent)]
    Arbiter(#[from] fairply_sdk::Error),
}

impl From<GiveUp> for ProcessError {
    fn from(cause: GiveUp) -> Self {
        match cause {
            GiveUp::CannotStart(error) => error,
            GiveUp::Arbiter(error) => Self::new(error.to_string(), Default::default()),
        }
    }
}
