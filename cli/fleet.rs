//! Launching the bots of a `run`.
