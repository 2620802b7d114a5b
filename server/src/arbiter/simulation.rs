//! Seeded random traffic against the core.
