//! The frozen database of schema 2. README.md lists what is in it.

use crate::{
    released::{answers::check_file, pin::NewMembers, requests::Requester},
    support::Scratch,
};

const DATABASE: &[u8] = include_bytes!("schema-2.sqlite");
/// The token whose hash it holds for `ada`.
const ADA_TOKEN: &str = "fp_582e9481293c083a330a84ca1623e6ddc42419c7";

fn scratch_with_copy() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fairply.db", DATABASE);
    scratch
}

#[test]
fn its_views_reports_and_games_keep_their_values() {
    check_file(&Requester::of(DATABASE), "schema-2", NewMembers::Anywhere);
}

#[test]
fn its_unfinished_tournament_is_played_to_the_end() {
    let scratch = scratch_with_copy();
    let served = scratch.serve(&[]);
    assert_eq!(served.get("/tournaments/unfinished")["games_played"], 2);
    let _bots = ["ab1", "ab3"].map(|bot| scratch.spawn(&["bot", bot, "--server", &served.url]));
    assert_eq!(served.finished("unfinished")["games_played"], 6);
}

#[test]
fn its_code_goes_to_the_holder_of_its_token() {
    let scratch = scratch_with_copy();
    let served = scratch.serve(&[]);
    let export = [
        "submissions",
        "--export",
        "code",
        "--server",
        &served.url,
        "--token",
        ADA_TOKEN,
    ];
    scratch.ok(&export);
    let files = Vec::from_iter(std::fs::read_dir(scratch.dir().join("code")).unwrap().flatten());
    let [archive] = &files[..] else { panic!("{files:?}") };
    assert_eq!(archive.metadata().unwrap().len(), 545);
}
