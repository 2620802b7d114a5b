//! What the runner tells the person who started it.

use std::sync::{Mutex, PoisonError};

/// Is told how a long task goes. Texts may quote a program's output, and hold line ends.
pub trait Observer: Send + Sync {
    /// `done` steps are over, out of `total` if that is known.
    fn progress(&self, done: u64, total: Option<u64>);

    /// Something is worth knowing.
    fn note(&self, text: &str);

    /// Something is amiss.
    fn warn(&self, text: &str);
}

/// Keeps its notes and warnings for later.
#[derive(Debug, Default)]
pub struct HeldNotes(Mutex<Vec<String>>);

impl HeldNotes {
    /// Gives `observer` what has been kept.
    pub fn release(&self, observer: &dyn Observer) {
        for text in self.0.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            observer.note(&text);
        }
    }
}

impl Observer for HeldNotes {
    fn progress(&self, _done: u64, _total: Option<u64>) {}

    fn note(&self, text: &str) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(text.to_owned());
    }

    fn warn(&self, text: &str) {
        self.note(text);
    }
}

/// Drops all that it is told.
#[derive(Debug)]
pub struct Unheard;

impl Observer for Unheard {
    fn progress(&self, _done: u64, _total: Option<u64>) {}

    fn note(&self, _text: &str) {}

    fn warn(&self, _text: &str) {}
}
