//! Database schema of fairply (internal).
