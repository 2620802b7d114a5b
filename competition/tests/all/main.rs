//! Tournaments played by simulated bots on a simulated clock, and the statistics against reference vectors.

mod arena;
mod formats;
mod ladder;
mod openings;
mod oracle;
mod reports;
mod requests;
mod resume;
mod screening;
mod seating;
mod sequential;
mod simulation;
mod splits;
mod table_arena;
mod testing;
mod vectors;
mod withdrawal;
