//! What is kept of a game: its moves, their times and what the bots said about them.

use std::{collections::BTreeMap, time::Duration};

use fairply_games::{AnyGame, IllegalMove, Seat};
use fairply_protocol::{head, strict_json};
use serde_json::value::RawValue;

/// The most bytes of `info` kept for one move.
const INFO_SIZE: usize = 1024;

/// The time that one move took: `used + credit` passed between the turn and the reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Timing {
    pub used: Duration,
    pub credit: Duration,
}

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// In canonical form, separated by spaces.
    moves: String,
    opening_plies: u32,
    /// One for each ply after the opening.
    timings: Vec<Timing>,
    /// JSON objects, by ply after the opening. It stops at the last ply that has one.
    infos: Vec<Option<String>>,
    truncated: [bool; 2],
}

impl Transcript {
    pub fn new(opening: &[String]) -> Self {
        let mut moves = opening.join(" ");
        moves.reserve(96);
        Self { moves, opening_plies: opening.len() as u32, timings: Vec::with_capacity(24), ..Self::default() }
    }

    /// Plays `text` in `game`, and keeps its canonical form if it is legal.
    pub(super) fn play(&mut self, game: &mut dyn AnyGame, text: &str) -> Result<(), IllegalMove> {
        let before = self.moves.len();
        if before > 0 {
            self.moves.push(' ');
        }
        game.try_play_noted(text, &mut self.moves).inspect_err(|_| self.moves.truncate(before))
    }

    /// Completes the ply that `seat` has just played.
    pub(super) fn note(&mut self, seat: Seat, timing: Timing, info: Option<&RawValue>) {
        if let Some(info) = info {
            self.truncated[seat.index()] |= says_truncated(info.get());
            self.infos.resize(self.timings.len(), None);
            self.infos.push(Some(fit(&strict_json(info.get()))));
        }
        self.timings.push(timing);
    }

    pub fn moves(&self) -> &str {
        &self.moves
    }

    pub fn move_list(&self) -> Vec<String> {
        self.moves.split_whitespace().map(str::to_owned).collect()
    }

    pub fn last_move(&self) -> Option<&str> {
        self.moves.as_bytes().iter().rposition(|&byte| byte == b' ').map_or_else(
            || Some(self.moves.as_str()).filter(|only| !only.is_empty()),
            |space| Some(&self.moves[space + 1..]),
        )
    }

    pub fn plies(&self) -> u32 {
        self.opening_plies + self.timings.len() as u32
    }

    pub fn opening_plies(&self) -> u32 {
        self.opening_plies
    }

    pub fn timings(&self) -> &[Timing] {
        &self.timings
    }

    pub fn infos(&self) -> &[Option<String>] {
        &self.infos
    }

    /// By seat: whether the clock cut short a search of fixed depth.
    pub fn truncated(&self) -> [bool; 2] {
        self.truncated
    }
}

fn says_truncated(info: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Flag {
        truncated: bool,
    }
    info.contains("\"truncated\"") && serde_json::from_str(info).is_ok_and(|flag: Flag| flag.truncated)
}

/// `info` on one line and within [`INFO_SIZE`]. A larger one keeps its shortest fields, and the start of a long text.
fn fit(info: &str) -> String {
    // Inside a JSON string a line end is escaped, so a bare one is only white space.
    let one_line = |json: &str| json.replace(['\n', '\r'], " ");
    if info.len() <= INFO_SIZE {
        return one_line(info);
    }
    let mut fields = Vec::from_iter(serde_json::from_str::<BTreeMap<String, &RawValue>>(info).unwrap_or_default());
    fields.sort_by_key(|(key, value)| key.len() + value.get().len());
    let mut kept = r#"{"cut":true"#.to_owned();
    for (key, value) in fields.into_iter().filter(|(key, _)| key != "cut") {
        let key = format!(",{}:", serde_json::Value::from(key));
        let room = INFO_SIZE.saturating_sub(kept.len() + key.len() + 1);
        if value.get().len() <= room {
            kept.extend([key, one_line(value.get())]);
            continue;
        }
        // Escapes make a text longer than its bytes, by six times at most.
        let text: String = serde_json::from_str(value.get()).unwrap_or_default();
        let starts = (1..=6).map(|factor| serde_json::Value::from(head(&text, room.saturating_sub(2) / factor)));
        if let Some(start) = starts.map(|start| start.to_string()).find(|start| (3..=room).contains(&start.len())) {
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

    #[test]
    fn a_long_info_is_cut_to_a_small_object_that_keeps_its_figures() {
        for note in ["é".repeat(5000), "\u{1}".repeat(5000)] {
            let cut = fit(&json!({"note": note, "depth": 7, "score": -0.5}).to_string());
            assert!(cut.len() <= INFO_SIZE);
            let cut: Value = serde_json::from_str(&cut).unwrap();
            assert_eq!((&cut["depth"], &cut["score"], &cut["cut"]), (&json!(7), &json!(-0.5), &json!(true)));
            assert!(note.starts_with(cut["note"].as_str().unwrap()));
        }
        assert_eq!(fit(&json!({"pv": vec![1; 2000]}).to_string()), r#"{"cut":true}"#);
    }

    #[test]
    fn info_stays_on_one_line() {
        assert_eq!(fit("{\r\n\"note\":\"a\\nb\"}"), "{  \"note\":\"a\\nb\"}");
    }

    #[test]
    fn only_a_true_flag_marks_a_search_as_truncated() {
        assert!(says_truncated(r#"{"depth":3,"truncated":true}"#));
        assert!(!says_truncated(r#"{"truncated":false}"#));
        assert!(!says_truncated(r#"{"note":"truncated"}"#));
    }
}
