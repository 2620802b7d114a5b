//! Randomness that differs from one process to the next.

use std::hash::{BuildHasher, RandomState};

/// A text for `hello`'s `instance` that no other process has.
pub fn new_instance() -> String {
    format!("{:016x}-{}", random(), std::process::id())
}

/// The standard library keys its hashers from the operating system's randomness.
pub(super) fn random() -> u64 {
    RandomState::new().hash_one(())
}
