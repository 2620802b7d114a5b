//! Printing standings.
