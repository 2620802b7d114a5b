//! The sources of the released SDKs.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use crate::support::Scratch;

/// Unpacks them into the folder `released`, laid out as the project was, and gives its path.
pub fn unpack(scratch: &Scratch) -> PathBuf {
    let archive = scratch.write("sdks.tar.gz", include_bytes!("sdks-0.1.0.tar.gz"));
    let folder = scratch.dir().join("released");
    std::fs::create_dir(&folder).unwrap();
    run_tool(Command::new("tar").arg("-xzf").arg(archive), &folder);
    folder
}

/// Runs a program that prepares the sources for use, and must succeed.
#[track_caller]
pub fn run_tool(command: &mut Command, folder: &Path) {
    let output = command
        .current_dir(folder)
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
}
