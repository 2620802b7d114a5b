//! The `info` that a bot sends with a move.

use std::collections::BTreeMap;

use fairply_protocol::{Reason, head, strict_json};
use serde_json::value::RawValue;

/// An `info` in the form that is stored.
#[derive(Debug)]
pub(crate) struct Info {
    /// A JSON object on one line.
    pub json: String,
    /// Whether it says that the clock cut short a search of fixed depth.
    pub truncated: bool,
}

impl Info {
    /// What marks a move that was played for a seat, because it had forfeited for `reason`.
    pub fn of_default_move(reason: Reason) -> Self {
        Self {
            json: format!(r#"{{"note":"the arbiter's default move","fault":"{reason}"}}"#),
            truncated: false,
        }
    }

    pub fn new(sent: &RawValue, max_size: usize) -> Self {
        Self {
            json: fit(&strict_json(sent.get()), max_size),
            truncated: says_truncated(sent.get()),
        }
    }
}

fn says_truncated(info: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Flag {
        truncated: bool,
    }
    info.contains("\"truncated\"") && serde_json::from_str(info).is_ok_and(|flag: Flag| flag.truncated)
}

/// `info` on one line and within `max_size` bytes. A larger one keeps its shortest fields, and the start of a long text.
fn fit(info: &str, max_size: usize) -> String {
    // Inside a JSON string a line end is escaped, so a bare one is only white space.
    let one_line = |json: &str| json.replace(['\n', '\r'], " ");
    if info.len() <= max_size {
        return one_line(info);
    }
    let mut fields = Vec::from_iter(serde_json::from_str::<BTreeMap<String, &RawValue>>(info).unwrap_or_default());
    fields.sort_by_key(|(key, value)| key.len() + value.get().len());
    let mut kept = r#"{"cut":true"#.to_owned();
    for (key, value) in fields.into_iter().filter(|(key, _)| key != "cut") {
        let key = format!(",{}:", serde_json::Value::from(key));
        let room = max_size.saturating_sub(kept.len() + key.len() + 1);
        if value.get().len() <= room {
            kept.extend([key, one_line(value.get())]);
            continue;
        }
        // Escapes make a text longer than its bytes, by six times at most.
        let text: String = serde_json::from_str(value.get()).unwrap_or_default();
        let starts = (1..=6).map(|factor| serde_json::Value::from(head(&text, room.saturating_sub(2) / factor)));
        if let Some(start) = starts
            .map(|start| start.to_string())
            .find(|start| (3..=room).contains(&start.len()))
        {
            kept.extend([key, start]);
        }
        break;
    }
    kept + "}"
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const MAX_INFO_SIZE: usize = 1024;

    #[test]
    fn a_long_info_is_cut_to_a_small_object_that_keeps_its_figures() {
        for note in ["é".repeat(5000), "\u{1}".repeat(5000)] {
            let cut = fit(
                &json!({"note": note, "depth": 7, "score": -0.5}).to_string(),
                MAX_INFO_SIZE,
            );
            assert!(cut.len() <= MAX_INFO_SIZE);
            let cut: Value = serde_json::from_str(&cut).unwrap();
            assert_eq!(
                (&cut["depth"], &cut["score"], &cut["cut"]),
                (&json!(7), &json!(-0.5), &json!(true))
            );
            assert!(note.starts_with(cut["note"].as_str().unwrap()));
        }
        assert_eq!(
            fit(&json!({"pv": vec![1; 2000]}).to_string(), MAX_INFO_SIZE),
            r#"{"cut":true}"#
        );
    }

    #[test]
    fn info_stays_on_one_line() {
        assert_eq!(fit("{\r\n\"note\":\"a\\nb\"}", MAX_INFO_SIZE), "{  \"note\":\"a\\nb\"}");
    }

    #[test]
    fn only_a_true_flag_marks_a_search_as_truncated() {
        assert!(says_truncated(r#"{"depth":3,"truncated":true}"#));
        assert!(!says_truncated(r#"{"truncated":false}"#));
        assert!(!says_truncated(r#"{"note":"truncated"}"#));
    }
}
