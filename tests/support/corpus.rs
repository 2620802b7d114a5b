//! Public test data, which is not part of the project. The tests of several crates include this file.

use std::{io::Write, path::PathBuf};

/// The file at `path` in the folder that `FAIRPLY_CORPUS` names. If it is missing, this says where to get it, and the test
/// is to skip it.
pub fn public_file(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("FAIRPLY_CORPUS").map(PathBuf::from);
    let file = folder.map(|folder| folder.join(path)).filter(|file| file.is_file());
    if file.is_none() {
        let advice = "docs/internals/testing.md says where it comes from";
        // The test harness would hide what `eprintln!` prints.
        let _ = writeln!(
            std::io::stderr(),
            "skipped: {path} is not in the folder that FAIRPLY_CORPUS names; {advice}"
        );
    }
    file
}
