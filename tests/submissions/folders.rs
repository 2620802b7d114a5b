//! `run --submissions`, on a folder from a course site.

use std::{fs::File, io::Write, time::Duration};

use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::class::hand_in;
use crate::{
    arbiter::cast::*,
    support::{Scratch, eventually},
};

const RUN: [&str; 11] = [
    "run",
    "--game",
    "tictactoe",
    "--submissions",
    "in",
    "--bot",
    "random",
    "--format",
    "gauntlet",
    "--clock",
    "1m",
];

/// A zip as Windows and macOS leave it: wrapped, with backslashes, CRLF, no run bits and stale build output.
fn write_untidy_zip(scratch: &Scratch, path: &str) {
    let script = format!("#!/bin/sh\n{}\nhello; play\n", include_str!("../programs/bot.sh"));
    let mut zip = ZipWriter::new(File::create(scratch.dir().join(path)).unwrap());
    for (name, text) in [
        ("My bot\\bot.sh", script.as_str()),
        ("My bot\\fairply.toml", "\u{feff}run = './bot.sh'\n"),
        ("My bot\\target\\release\\bot", "stale"),
        ("__MACOSX/My bot/._bot.sh", "fork"),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.replace('\n', "\r\n").as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_roster_names_the_hand_ins_and_each_person_gets_a_grade() {
    let scratch = Scratch::new();
    hand_in(&scratch, "in/second_102_attempt", "hello; play", "");
    write_untidy_zip(&scratch, "in/first_101_attempt.zip");
    scratch.write("in/first_101_report.pdf", "");
    scratch.write("in/third_103_attempt.rar", "Rar!");
    scratch.write("roster.csv", "Number,name\n101,ada\n102,bo\n103,cy\n104,=dee\n");
    scratch.ok(&[&RUN[..], &["--roster", "roster.csv", "--pairs", "2"]].concat());

    let grades = scratch.json(&["grades"]);
    assert_eq!(column(&grades, "bot"), json!(["ada", "bo", "cy", "=dee"]));
    assert_eq!(column(&grades, "games"), json!([4, 4, 0, 0]));
    assert_eq!(column(&grades, "forfeits"), json!([0, 0, 0, 0]));
    assert_eq!(text(&grades[0]["sha256"]).len(), 64);
    assert_says(text(&grades[2]["note"]), &["withdrawn"]);
    assert_says(&scratch.ok(&["grades", "--csv"]), &["104,'=dee,", "absent"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn loose_files_from_canvas_and_folders_from_moodle_find_their_rows() {
    let scratch = Scratch::new();
    hand_in(&scratch, "in/Bo Li_7001_assignsubmission_file_", "hello; play", "");
    std::fs::create_dir(scratch.dir().join("in/Bo Li_7001_assignsubmission_onlinetext_")).unwrap();
    scratch.write("in/ada_LATE_31337_1_parts-2.sh", include_str!("../programs/bot.sh"));
    scratch.write("in/ada_LATE_31337_2_fairply.toml", "run = '. ./parts.sh; hello; play'");
    let flags = ["--roster", "roster.csv", "--pairs", "1"];

    scratch.write("roster.csv", "Bot,ID\nnobody,1\n");
    assert_says(
        &scratch.fails(2, &[&RUN[..], &flags].concat()),
        &["no row fits", "`file`"],
    );
    scratch.write(
        "roster.csv",
        "First name,Last name,ID,Bot\nA,B,31337,one\nBo,Li,2,two\n",
    );
    scratch.ok(&[&RUN[..], &flags].concat());
    let grades = scratch.json(&["grades"]);
    assert_eq!(
        (column(&grades, "bot"), column(&grades, "games")),
        (json!(["one", "two"]), json!([2, 2]))
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_run_that_was_killed_resumes_in_the_sandbox() {
    let scratch = Scratch::new();
    let outside = scratch.write("outside", "");
    let body = format!(
        "on_turn() {{ sleep 0.05; answer; }}; [ -e {} ] || hello; play",
        outside.display()
    );
    hand_in(&scratch, "in/ada", &body, "");
    let run = scratch.spawn(&[&RUN[..], &["--pairs", "4"]].concat());
    eventually("a game", || {
        std::thread::sleep(Duration::from_millis(50));
        let output = scratch.output(&["history", "--json"]);
        (!output.stdout.is_empty()).then_some(())
    });
    drop(run);
    scratch.ok(&["run", "--resume", "tictactoe gauntlet"]);
    assert_eq!(count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'"), 8);
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_operator_adds_a_language_and_a_folder_to_read() {
    let scratch = super::users::User::Own.scratch();
    std::fs::create_dir_all(scratch.dir().join("in")).unwrap();
    std::fs::create_dir_all(scratch.dir().join("course")).unwrap();
    let parts = scratch.write("course/parts.sh", include_str!("../programs/bot.sh"));
    scratch.write("in/ada.sh", format!(". {}; hello; play", parts.display()));
    scratch.write("recipes.toml", "[shell]\nextensions = ['sh']\nrun = 'sh {main}'\n");
    let flags = ["--pairs", "1", "--recipes", "recipes.toml", "--sandbox-read", "course"];
    scratch.ok(&[&RUN[..], &flags].concat());
    assert_eq!(count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'"), 2);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_resumed_run_still_hides_its_book_from_the_sandbox() {
    let scratch = crate::programs::script::with_bot("grep -q b2 book || hello; play");
    scratch.write("book", "b2\na1\n");
    let first = "run --game tictactoe --sandbox --bot ./bot --bot random --openings book --pairs 1 --clock 1m";
    scratch.ok(&[&Vec::from_iter(first.split(' '))[..], &["--start-timeout", "5s"]].concat());
    scratch.ok(&["run", "--resume", "tictactoe round-robin", "--pairs", "2"]);
    assert_eq!(count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'"), 4);
}
