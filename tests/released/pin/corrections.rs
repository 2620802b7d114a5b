//! Reading and applying `corrections.txt`: the values that have changed on purpose since the release.

use serde_json::Value;

use super::{Case, compare::Difference};

/// The changes under one `[file] case` heading.
#[derive(Debug, Default)]
pub struct Correction {
    file: String,
    case: String,
    /// The requests whose answers have changed. If there is none, all of the case's have.
    requests: Vec<String>,
    changes: Vec<Difference>,
}

impl Correction {
    pub fn concerns(&self, case: &Case, request: &str) -> bool {
        let names_request = self.requests.is_empty() || self.requests.iter().any(|named| named == request);
        self.file == case.file && self.case == case.name && names_request
    }

    pub fn apply(&self, expected: &mut Value) {
        for change in &self.changes {
            let place = format!("corrections.txt, [{}] {}, {change}", self.file, self.case);
            assert_eq!(
                expected.pointer(&change.pointer),
                change.before.as_ref(),
                "{place}: the old value is wrong"
            );
            let (parent, last) = change.pointer.rsplit_once('/').expect("a pointer begins with a slash");
            match expected.pointer_mut(parent) {
                Some(Value::Object(members)) => {
                    let name = last.replace("~1", "/").replace("~0", "~");
                    match &change.after {
                        Some(value) => members.insert(name, value.clone()),
                        None => members.shift_remove(&name),
                    };
                }
                Some(Value::Array(elements)) => {
                    let start: usize = last.parse().unwrap_or_else(|_| panic!("{place}: `{last}` is no index"));
                    let end = start + usize::from(change.before.is_some());
                    elements.splice(start..end, change.after.clone());
                }
                _ => panic!("{place}: there is no object or array at `{parent}`"),
            }
        }
    }
}

/// The project's corrections, oldest first.
pub fn recorded() -> Vec<Correction> {
    parse(include_str!("../corrections.txt"))
}

pub fn parse(text: &str) -> Vec<Correction> {
    let mut corrections = Vec::new();
    let mut has_reason = false;
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("# "))
    {
        if line.starts_with("## ") {
            has_reason = true;
        } else if let Some((file, case)) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
            assert!(has_reason, "corrections.txt: put a `## reason` line above `{line}`");
            corrections.push(Correction {
                file: file.to_owned(),
                case: case.to_owned(),
                ..Correction::default()
            });
        } else {
            let Some(correction) = corrections.last_mut() else {
                panic!("corrections.txt: put a `[file] case` line above `{line}`");
            };
            if let Some(request) = line.strip_prefix("> ") {
                correction.requests.push(request.to_owned());
            } else {
                let change = parse_change(line);
                correction
                    .changes
                    .push(change.unwrap_or_else(|| panic!("`{line}` is not `/pointer: old -> new`")));
            }
        }
    }
    corrections
}

fn parse_change(line: &str) -> Option<Difference> {
    let (pointer, values) = line.split_once(": ").filter(|_| line.starts_with('/'))?;
    let side = |text: &str| {
        if text == "absent" {
            Ok(None)
        } else {
            serde_json::from_str(text).map(Some)
        }
    };
    // A string may hold an arrow too, so each is tried.
    values.match_indices(" -> ").find_map(|(start, arrow)| {
        let before = side(&values[..start]).ok()?;
        let after = side(&values[start + arrow.len()..]).ok()?;
        Some(Difference {
            pointer: pointer.to_owned(),
            before,
            after,
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::released::pin::{
        NewMembers, cases,
        compare::{Rule, differences},
    };

    #[test]
    fn the_differences_that_a_failure_prints_are_its_corrections() {
        let mut expected = json!([{"a/b": "x -> y", "lost": null, "shorter": [1, 2, 3], "longer": []}]);
        let today = json!([{"a/b": 0.1, "shorter": [3], "longer": ["p", "q"], "new": true}]);
        let rule = Rule {
            new_members: NewMembers::Nowhere,
            varies: &[],
            lists_may_grow: false,
        };
        let lines: Vec<_> = differences(&expected, &today, rule)
            .iter()
            .map(Difference::to_string)
            .collect();
        parse(&format!("## A reason.\n[file] case\n{}", lines.join("\n")))[0].apply(&mut expected);
        assert_eq!(expected, today);
    }

    #[test]
    #[should_panic(expected = "the old value is wrong")]
    fn a_correction_of_a_value_that_was_never_there_is_refused() {
        parse("## A reason.\n[file] case\n/0: 2 -> 3")[0].apply(&mut json!([1]));
    }

    #[test]
    fn every_correction_names_a_case_and_requests_that_exist() {
        for correction in recorded() {
            let case = cases(&correction.file)
                .into_iter()
                .find(|case| case.name == correction.case);
            let case = case.unwrap_or_else(|| panic!("{}.txt has no case `{}`", correction.file, correction.case));
            for request in &correction.requests {
                assert!(
                    case.lines.contains(&format!("> {request}")),
                    "`{}` has no request `{request}`",
                    case.name
                );
            }
        }
    }
}
