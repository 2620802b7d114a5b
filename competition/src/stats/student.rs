//! Student's t distribution, which allows for a variance that was itself measured from few pairs.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Beyond this the distribution is normal to five digits, and the library's series converge badly.
const MAX_DEGREES: u64 = 100_000;
/// A large report asks for the same few quantiles for every two bots, so those below this are kept.
const CACHED_DEGREES: usize = 1024;

fn distribution(degrees: u64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees.clamp(1, MAX_DEGREES) as f64).expect("the scale and the degrees are positive")
}

/// The standard errors in half of a 95% interval, with `degrees` degrees of freedom.
pub fn critical_value(degrees: u64) -> f64 {
    static CACHE: [OnceLock<f64>; CACHED_DEGREES] = [const { OnceLock::new() }; CACHED_DEGREES];
    let compute = || distribution(degrees).inverse_cdf(0.975);
    match CACHE.get(degrees as usize) {
        Some(cached) => *cached.get_or_init(compute),
        None => compute(),
    }
}

/// The chance of a value below `t`, with `degrees` degrees of freedom.
pub(super) fn chance_below(t: f64, degrees: u64) -> f64 {
    distribution(degrees).cdf(t)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_are_those_of_the_printed_tables() {
        for (degrees, printed) in [
            (1, 12.706),
            (9, 2.262),
            (120, 1.980),
            (5000, 1.960),
            (1_000_000_000, 1.960),
        ] {
            assert!(
                (critical_value(degrees) - printed).abs() < 0.0005,
                "{degrees}: {}",
                critical_value(degrees)
            );
            assert!((chance_below(printed, degrees) - 0.975).abs() < 0.0001, "{degrees}");
        }
    }
}
