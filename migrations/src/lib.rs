//! The database schema of fairply, as a crate so that packaging carries the SQL files.
//!
//! This crate is internal to fairply. A released migration is never edited: its checksum is in users' databases.

/// Every migration, embedded. The macro refuses a path without a parent, hence the detour through `src`.
pub static MIGRATOR: sqlx::migrate::Migrator = sqlx::migrate!("./src/..");
