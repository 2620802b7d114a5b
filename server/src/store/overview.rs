//! Queries that only the web view needs.
