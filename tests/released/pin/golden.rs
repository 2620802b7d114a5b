//! Reading the files in `golden/`.

use std::path::Path;

/// The lines under one `## name` heading.
#[derive(Debug, Default)]
pub struct Case {
    /// The file's name, without `.txt`.
    pub file: String,
    pub name: String,
    /// The HTTP or exit status, unless it is 200 or 0.
    pub status: Option<i32>,
    /// The names of the members whose values are not pinned, at any depth.
    pub varies: Vec<String>,
    /// In a transcript, the names of the times that are compared only after rounding.
    pub rounded: Vec<String>,
    pub lists_may_grow: bool,
    /// All the other lines.
    pub lines: Vec<String>,
}

/// The cases of `golden/{file}.txt`, in order.
pub fn cases(file: &str) -> Vec<Case> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/released/golden/{file}.txt"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut cases = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(name) = line.strip_prefix("## ") {
            cases.push(Case {
                file: file.to_owned(),
                name: name.to_owned(),
                ..Case::default()
            });
            continue;
        }
        let case = cases
            .last_mut()
            .unwrap_or_else(|| panic!("{file}.txt must begin with a `## name` heading"));
        if let Some(status) = line.strip_prefix("status: ") {
            case.status = Some(status.parse().unwrap());
        } else if let Some(names) = line.strip_prefix("varies: ") {
            case.varies = names.split(' ').map(str::to_owned).collect();
        } else if let Some(names) = line.strip_prefix("rounded: ") {
            case.rounded = names.split(' ').map(str::to_owned).collect();
        } else if line == "lists may grow" {
            case.lists_may_grow = true;
        } else {
            case.lines.push(line.to_owned());
        }
    }
    assert!(!cases.is_empty(), "{file}.txt has no case");
    cases
}
