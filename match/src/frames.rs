//! What spectators see of a referee's game. The frames are stored, and are its replay.

use std::sync::Arc;

use fairply_protocol::Frame;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// What a frame counts for, beside its contents.
const FRAME_OVERHEAD: usize = 32;

/// A referee's frame, or the `state` that stands in for one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PlyFrame {
    /// The plies that had been played.
    pub ply: u32,
    /// Lines of text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Rows of letters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<Vec<String>>,
    /// An image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
    /// The first turn's `state`, if the referee sent none of the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Box<RawValue>>,
}

impl PlyFrame {
    /// `None` if there is nothing to show.
    pub(crate) fn new(ply: u32, Frame { text, board, svg }: Frame, state: Option<&RawValue>) -> Option<Self> {
        let is_empty = text.is_none() && board.is_none() && svg.is_none();
        let state = if is_empty { Some(state?.to_owned()) } else { None };
        Some(Self {
            ply,
            text,
            board,
            svg,
            state,
        })
    }

    /// What a terminal can show of it, as lines. They are the referee's text, so they may hold control characters.
    pub fn render(&self) -> String {
        let rows = self.board.iter().flatten().map(String::as_str);
        let state = self.state.as_deref().map(RawValue::get);
        let lines: Vec<_> = rows.chain(self.text.as_deref()).chain(state).collect();
        lines.join("\n")
    }

    fn size(&self) -> usize {
        let texts = self.board.iter().flatten().chain(&self.text).chain(&self.svg);
        let state = self.state.as_ref().map_or(0, |state| state.get().len());
        FRAME_OVERHEAD + state + texts.map(|text| text.len() + 3).sum::<usize>()
    }
}

/// The frames of one game: all that fit a size, and then only the latest.
#[derive(Debug)]
pub(crate) struct Frames {
    kept: Vec<Arc<PlyFrame>>,
    /// The size of all that were pushed, up to the first that did not fit.
    size: usize,
    max_size: usize,
}

impl Frames {
    pub fn new(max_size: usize) -> Self {
        Self {
            kept: Vec::new(),
            size: 0,
            max_size,
        }
    }

    pub fn max_size(&self) -> usize {
        self.max_size
    }

    pub fn push(&mut self, frame: PlyFrame) {
        if self.size > self.max_size {
            self.kept.pop();
        } else {
            self.size += frame.size();
        }
        self.kept.push(Arc::new(frame));
    }

    pub fn as_slice(&self) -> &[Arc<PlyFrame>] {
        &self.kept
    }
}
