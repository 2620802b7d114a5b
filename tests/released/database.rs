//! The database that has some of everything. README.md lists what is in it.

use crate::support::Scratch;

pub const FULL: &[u8] = include_bytes!("schema-1-full.sqlite");

/// The token whose hash it holds for `ada`.
pub const ADA_TOKEN: &str = "fp_8d38287394738ecbcf8b8059bf33caac07ab8a6e";

/// A folder with a copy of it as the default database.
pub fn scratch_with_copy() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fairply.db", FULL);
    scratch
}
