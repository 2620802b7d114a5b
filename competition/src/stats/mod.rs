//! Ratings and tests, as pure functions of counts. The manual's page on statistics has the formulas.

#[cfg(test)]
mod agreement;
mod covariance;
mod elimination_order;
mod factor;
pub(crate) mod fit;
mod groups;
mod inverse;
mod likelihood;
mod method;
pub(crate) mod moments;
mod newton;
pub(crate) mod pentanomial;
pub(crate) mod pool;
pub(crate) mod scale;
pub(crate) mod scoring;
mod selected_inverse;
pub(crate) mod set_sums;
#[cfg(test)]
mod shapes;
mod slow_modes;
mod sparse_inverse;
mod sparse_matrix;
mod split_model;
pub(crate) mod sprt;
pub(crate) mod student;
pub(crate) mod table;
