//! `lab depth` and `solve` with programs.

use serde_json::{Value, json};

use crate::{
    lab::{AMPLE, as_program},
    programs::script::with_bot,
    support::Scratch,
};

/// Answers with the first legal move and this `info`.
fn reporting(info: &str) -> Scratch {
    with_bot(&format!(
        r#"on_turn() {{ answer | sed 's/}}$/,"info":{info}}}/'; }}; hello; play"#
    ))
}

#[test]
fn a_program_that_takes_a_depth_gets_the_table_of_a_house_bot() {
    let bots = ["--bot", "mm", "--bot", &as_program("mm")];
    let args = [
        &["lab", "depth", "connect4", "--max-depth", "3", "--clock", AMPLE],
        &bots[..],
    ]
    .concat();
    let rows = Scratch::new().json(&args);
    let column = |name: &str| Value::from_iter(rows.iter().map(|row| row[name].clone()));
    assert_eq!(column("depth"), json!([1, 2, 3, 1, 2, 3]));
    // The program reports its whole search, shallower depths included.
    assert_eq!(column("nodes"), json!([8, 57, 400, 8, 65, 465]));
    assert_eq!(rows[2]["score"], rows[5]["score"]);
}

#[test]
fn a_program_that_takes_no_depth_is_given_clocks_and_one_that_reports_none_is_told_so() {
    let args = ["lab", "depth", "nim", "--bot", "./bot", "--clock", AMPLE];
    let rows = reporting(r#"{"depth":4,"nodes":99}"#).json(&args);
    assert_eq!(
        (rows.len(), &rows[0]["depth"], &rows[0]["nodes"]),
        (1, &json!(4), &json!(99))
    );
    assert!(reporting("{}").fails(1, &args).contains("reports no depth"));
}

#[test]
fn solve_judges_a_programs_solutions_and_goes_on_after_its_crash() {
    let scratch = with_bot(
        r#"on_turn() { once && exit 1; case $line in *'#@$.#'*) answer R ;; *) answer L ;; esac; }
        hello mine ',"games":["sokoban"]'; play"#,
    );
    scratch.write(
        "levels",
        "#####\n#@$.#\n#####\n\n#####\n#@$.#\n#####\n\n######\n#@ $.#\n######\n",
    );
    let lines = scratch.json(&["solve", "levels", "--bot", "./bot", "--bot", "quick", "--clock", AMPLE]);
    let column = |name: &str| Value::from_iter(lines.iter().step_by(2).map(|line| line[name].clone()));
    assert_eq!(column("bot"), json!(["mine", "mine", "mine"]));
    assert_eq!(column("status"), json!(["crash", "solved", "illegal_move"]));
    assert_eq!(column("pushes"), json!([null, 1, null]));
    assert!(lines[4]["detail"].as_str().unwrap().contains("wall"));
    assert!(lines.iter().skip(1).step_by(2).all(|line| line["status"] == "solved"));
}
