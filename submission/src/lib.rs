//! The code that someone hands in: packing it, unpacking it, and working out how to build and run it.
//!
//! This crate is internal to fairply and may change in any release. It runs nothing, and trusts nothing that it reads.
//! An [`Archive`] unpacks into [`Files`], from which [`Recipes`] make a [`Plan`].

mod archive;
mod clutter;
mod entry_point;
mod error;
mod files;
mod manifest;
mod pack;
mod plan;
mod recipe;
#[cfg(test)]
mod tests;

pub use archive::{Archive, read_build_output, stem};
pub use error::SubmissionError;
pub use files::{BUILD_OUTPUT, Files};
pub use pack::pack;
pub use plan::Plan;
pub use recipe::Recipes;
