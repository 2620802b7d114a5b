//! The rules, specs and level files, through the public interface.

mod chess;
mod chess_books;
mod conformance;
#[path = "../../../tests/support/corpus.rs"]
mod corpus;
mod golden;
mod sokoban_files;
mod sokoban_rules;
mod specs;
mod vectors;
