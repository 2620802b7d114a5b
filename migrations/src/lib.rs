//! The database schema of fairply, as a crate so that packaging carries the SQL files.
//!
//! This crate is internal to fairply. A released migration is never edited: its checksum is in users' databases.

/// The name and the SQL of each migration. The first makes schema 1, the second schema 2, and so on.
pub const MIGRATIONS: &[(&str, &str)] = &[
    ("history", include_str!("../0001_history.sql")),
    ("seats", include_str!("../0002_seats.sql")),
];

/// Makes one connection see a database of schema 1 as one of the latest schema, without changing the file.
pub const READ_SCHEMA_1: &str = include_str!("../read_schema_1.sql");
