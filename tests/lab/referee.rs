//! Referees for tests: small ones in sh, and those in Python.

use crate::support::Scratch;

/// The command line of the referee that [`with_referee`] writes.
pub const REFEREE: &str = "sh referee.sh";

/// A scratch folder with a referee that is made of the parts in `referee.sh`, as `changes` leaves them.
pub fn with_referee(changes: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "referee.sh",
        format!("{}\n{changes}\nserve\n", include_str!("referee.sh")),
    );
    scratch
}

/// The command line of a Python referee of this project.
pub fn python_referee(path: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    format!("env 'PYTHONPATH={root}/bot-sdk/python/src' python3 -B '{root}/{path}'")
}
