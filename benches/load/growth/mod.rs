//! Everything that a user can make larger, at a usual size and at ten times it.
//!
//! Each is measured through play, start-up, the commands that read, every SQL view, every route and every page.

mod dimension;
mod figures;

use std::{path::Path, time::Duration};

use anyhow::Result;
pub use dimension::Dimension;

/// Figures whose larger value is below this many of their units are left out, unless all are wanted.
const NOTABLE: f64 = 20.0;

pub async fn sweep(dimensions: &[Dimension], dir: &Path, time: Duration, shows_all: bool) -> Result<()> {
    println!("A request that was refused has NaN.");
    for &dimension in dimensions {
        let sizes = [1, 10].map(|factor| factor * dimension.usual_size());
        println!("{:<72}{:>10}{:>10}", format!("{dimension:?}"), sizes[0], sizes[1]);
        let usual = figures::measure(dimension, sizes[0], tempfile::tempdir_in(dir)?.path(), time).await?;
        let tenfold = figures::measure(dimension, sizes[1], tempfile::tempdir_in(dir)?.path(), time).await?;
        for ((what, usual), (_, tenfold)) in usual.into_iter().zip(tenfold) {
            if shows_all || what.contains("µs") || usual.max(tenfold) >= NOTABLE || (usual + tenfold).is_nan() {
                println!("  {what:<70}{usual:>10.1}{tenfold:>10.1}");
            }
        }
    }
    Ok(())
}
