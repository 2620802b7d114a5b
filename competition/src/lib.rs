//! Schedules, ratings and standings of fairply (internal).
