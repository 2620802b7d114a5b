//! What an engine says about its search, which becomes the `info` of its move.

use serde::Serialize;

/// The latest of what was said about the best line.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct SearchReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// In centipawns for the mover.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<i64>,
    /// In moves. It is above 0 if the mover mates.
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pv: String,
}

impl SearchReport {
    /// Takes in the `words` that follow `info`. Once there is an exact score, its depth and its line stay with it.
    pub fn read<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let mut words = words.peekable();
        let mut line = Self::default();
        let mut is_exact = true;
        while let Some(word) = words.next() {
            match word {
                "string" => break,
                "lowerbound" | "upperbound" => is_exact = false,
                "multipv" => is_exact &= matches!(words.next(), Some("0" | "1")),
                "depth" => line.depth = words.next().and_then(|word| word.parse().ok()),
                "cp" => line.score = words.next().and_then(|word| word.parse().ok()),
                "mate" => line.mate = words.next().and_then(|word| word.parse().ok()),
                "nodes" => line.nodes = words.next().and_then(|word| word.parse().ok()),
                "pv" => {
                    while let Some(text) = words.next_if(|word| is_move(word)) {
                        line.pv.extend([if line.pv.is_empty() { "" } else { " " }, text]);
                    }
                }
                _ => {}
            }
        }
        line.nodes = line.nodes.or(self.nodes);
        self.nodes = line.nodes;
        if !is_exact {
            return;
        }
        if line.has_score() {
            line.depth = line.depth.or(self.depth);
            *self = line;
        } else if !self.has_score() {
            self.depth = line.depth.or(self.depth);
            if !line.pv.is_empty() {
                self.pv = line.pv;
            }
        }
    }

    fn has_score(&self) -> bool {
        self.score.is_some() || self.mate.is_some()
    }
}

fn is_move(word: &str) -> bool {
    matches!(word.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', rest @ ..] if rest.len() <= 1)
}
