//! The JSON and CSV of the commands, the HTTP routes and the SQL views.

use serde_json::{Map, Value};

use crate::released::{
    database,
    pin::{self, Case, NewMembers, Report},
    requests::Requester,
};

#[test]
fn the_views_keep_their_columns_and_rows() {
    check_file(&Requester::new(), "views", NewMembers::Nowhere);
}

#[test]
fn standings_ratings_and_records_keep_their_values() {
    check_file(&Requester::new(), "reports", NewMembers::Anywhere);
}

#[test]
fn games_and_attempts_keep_their_values_and_reading_them_changes_nothing() {
    let requester = Requester::new();
    check_file(&requester, "history", NewMembers::Anywhere);
    let after_reading = std::fs::read(requester.user_folder.dir().join("released.db")).unwrap();
    assert!(
        after_reading == database::FULL,
        "a command that only reads has changed the database"
    );
}

#[test]
fn changes_and_refusals_keep_their_replies() {
    check_file(&Requester::new(), "changes", NewMembers::Anywhere);
}

#[test]
fn commands_that_play_or_compute_keep_their_output() {
    check_file(&Requester::new(), "play", NewMembers::Anywhere);
}

pub fn check_file(requester: &Requester, file: &str, new_json_members: NewMembers) {
    let mut report = Report::new();
    for case in pin::cases(file) {
        check_case(requester, &case, new_json_members, &mut report);
    }
    report.assert_empty();
}

/// A case is some `> request` lines, and then the text with which the release answered each of them.
fn check_case(requester: &Requester, case: &Case, new_json_members: NewMembers, report: &mut Report) {
    let requests: Vec<_> = case.lines.iter().map_while(|line| line.strip_prefix("> ")).collect();
    let is_csv = requests[0].contains("--csv") || requests[0].contains(".csv?");
    let read = if is_csv { read_csv } else { read_json_lines };
    let released = read(&case.lines[requests.len()..].join("\n")).unwrap();

    let mut answers = Vec::new();
    for request in requests {
        let answer = requester.ask(request);
        if answer.status != case.status {
            let statuses = format!("the status {:?}, not {:?}", answer.status, case.status);
            report.fail(
                case,
                &format!("`{request}` gave {statuses}: {}{}", answer.text, answer.stderr),
            );
            continue;
        }
        match read(&answer.text) {
            Ok(today) => answers.push((request, today)),
            Err(error) => report.fail(case, &format!("`{request}` gave text that cannot be read: {error}")),
        }
    }
    let new_members = if is_csv { NewMembers::AtTheEnd } else { new_json_members };
    report.compare_each(case, &released, &answers, new_members);
}

/// An array with an element for each line.
fn read_json_lines(text: &str) -> anyhow::Result<Value> {
    let lines: Result<Vec<Value>, _> = text.lines().map(serde_json::from_str).collect();
    Ok(lines?.into())
}

/// An array with an object for each row, whose members are the header's names and the cells' texts.
fn read_csv(text: &str) -> anyhow::Result<Value> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers()?.clone();
    let mut rows = Vec::new();
    for record in reader.records() {
        let row: Map<_, _> = header
            .iter()
            .zip(&record?)
            .map(|(name, cell)| (name.to_owned(), cell.into()))
            .collect();
        rows.push(Value::Object(row));
    }
    Ok(rows.into())
}
