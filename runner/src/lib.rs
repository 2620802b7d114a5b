//! Launches bot programs for fairply and carries their stdio to an arbiter (internal).
