//! Whether programs have anything to do.

use std::time::Duration;

use tokio::{sync::watch, time::timeout};

/// Counts the carriers that are in a game, or have yet to make their first connection.
#[derive(Debug, Clone, Default)]
pub struct Activity(watch::Sender<usize>);

/// Counts for as long as it lives.
pub(super) struct Busy(Activity);

impl Activity {
    /// Whether any is busy.
    pub fn is_busy(&self) -> bool {
        *self.0.borrow() > 0
    }

    /// Waits until none has been busy for `period`.
    pub async fn idle_for(&self, period: Duration) {
        let mut busy = self.0.subscribe();
        while timeout(period, busy.changed()).await.is_ok() || self.is_busy() {
            let _ = busy.wait_for(|&count| count == 0).await;
        }
    }

    pub(super) fn begin(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.clone())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}
