//! The commands and flags of the released `--help`.
//!
//! Arguments are read from the left, so a `--help` at the end succeeds only if all before it were accepted, and nothing
//! is run. A flag that has become a hidden alias still passes. Some values, such as formats and filters, are read only
//! when the command runs, so the other golden files use those.

use crate::{
    released::pin::{self, Report},
    support::Scratch,
};

#[test]
fn every_released_command_and_flag_is_accepted() {
    let scratch = Scratch::new();
    let mut report = Report::new();
    for case in pin::cases("flags") {
        let bare = String::new();
        for flag in case.lines.iter().chain([&bare]) {
            let line = format!("{} {flag} --help", case.name);
            let output = scratch.output(&line.split_whitespace().collect::<Vec<_>>());
            if !output.status.success() {
                report.fail(&case, &format!("`{line}`: {}", String::from_utf8_lossy(&output.stderr)));
            }
        }
    }
    report.assert_empty();
    for flag in ["--version", "-V"] {
        assert!(scratch.ok(&[flag]).starts_with("fairply "));
    }
    for asking in ["-h", "help"] {
        assert!(scratch.ok(&[asking]).contains("Usage"));
    }
}

#[test]
fn help_does_not_excuse_an_unknown_command_flag_or_value() {
    let scratch = Scratch::new();
    scratch.fails(2, &["lab", "missing", "--help"]);
    scratch.fails(2, &["run", "--missing", "--help"]);
    scratch.fails(2, &["run", "--pairs", "many", "--help"]);
}
