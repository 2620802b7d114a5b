//! What the runner tells the person who started it.

/// Is told how a long task goes. Texts may quote a program's output, and hold line ends.
pub trait Observer: Send + Sync {
    /// `done` steps are over, out of `total` if that is known.
    fn progress(&self, done: u64, total: Option<u64>);

    /// Something is worth knowing.
    fn note(&self, text: &str);

    /// Something is amiss.
    fn warn(&self, text: &str);
}
