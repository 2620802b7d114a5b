//! Ratings and tests, as pure functions of counts. The manual's page on statistics has the formulas.

pub(crate) mod fit;
mod groups;
mod inverse;
mod likelihood;
pub(crate) mod moments;
mod newton;
pub(crate) mod pentanomial;
pub(crate) mod pool;
pub(crate) mod scale;
pub(crate) mod scoring;
pub(crate) mod set_sums;
mod split_model;
pub(crate) mod sprt;
pub(crate) mod student;
pub(crate) mod table;
