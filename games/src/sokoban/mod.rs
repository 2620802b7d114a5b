//! Sokoban.
