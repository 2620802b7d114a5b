//! What the arbiter sends to bots, byte for byte.

use crate::{
    released::{
        database,
        pin::{self, Report},
        replay::replay,
    },
    support::Scratch,
};

#[test]
fn each_game_is_sent_as_it_was() {
    replay_file("wire-games", Scratch::new);
}

#[test]
fn forfeits_errors_and_reconnects_are_sent_as_they_were() {
    replay_file("wire-faults", Scratch::new);
}

#[test]
fn a_released_database_keeps_its_tokens_openings_and_seeds() {
    replay_file("wire-resumed", database::scratch_with_copy);
}

/// Each transcript has an arbiter of its own, in a folder from `new_folder`.
fn replay_file(file: &str, new_folder: fn() -> Scratch) {
    let mut report = Report::new();
    for case in pin::cases(file) {
        let folder = new_folder();
        replay(&case, &folder.serve(&[]), &mut report);
    }
    report.assert_empty();
}
