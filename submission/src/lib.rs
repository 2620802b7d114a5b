//! The code that someone hands in: packing it, unpacking it, and working out how to build and run it.
//!
//! This crate is internal to fairply and may change in any release. It runs nothing, and trusts nothing that it reads.
//! An [`Archive`] unpacks into [`Files`], from which [`Recipes`] make a [`Plan`].

mod archive;
mod canvas;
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
pub use canvas::{canvas_prefix, pack_hand_in};
pub use clutter::is_document;
pub use error::SubmissionError;
pub use files::{BUILD_OUTPUT, Files};
pub use pack::pack;
pub use plan::Plan;
pub use recipe::Recipes;
