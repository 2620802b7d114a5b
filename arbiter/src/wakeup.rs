//! Waking a task that acts for the core.

use std::sync::Arc;

use tokio::sync::Notify;

/// A request for a task to run. However often it is made, the task is woken once.
#[derive(Debug, Default)]
pub(crate) struct Wakeup {
    is_requested: bool,
    /// What the task waits on.
    pub notify: Arc<Notify>,
}

impl Wakeup {
    pub fn request(&mut self) {
        if !self.is_requested {
            self.is_requested = true;
            self.notify.notify_one();
        }
    }

    /// Whether it was requested since the last call.
    pub fn take(&mut self) -> bool {
        std::mem::take(&mut self.is_requested)
    }
}
