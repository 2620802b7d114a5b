//! The record of a game: its moves, who made them, their times and what the bots said about them.

use crate::{clock::Timing, seat::SeatId};

/// Moves in their canonical form. They are lines in one buffer, so that adding one seldom allocates.
#[derive(Debug, Default)]
pub struct MoveList(String);

impl MoveList {
    /// Adds a move.
    pub fn push(&mut self, text: &str) {
        self.0.push_str(text);
        self.0.push('\n');
    }

    /// Adds the move that `write` appends to its argument. If it fails, it must append nothing.
    pub fn push_with<E>(&mut self, write: impl FnOnce(&mut String) -> Result<(), E>) -> Result<(), E> {
        write(&mut self.0)?;
        self.0.push('\n');
        Ok(())
    }

    /// The moves, in order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('\n')
    }

    /// The moves after the first `bytes` bytes, which is a size that it once had.
    pub(crate) fn after(&self, bytes: usize) -> impl Iterator<Item = &str> {
        self.0[bytes..].split_terminator('\n')
    }

    /// Its size, which marks the end of the moves so far.
    pub(crate) fn bytes(&self) -> usize {
        self.0.len()
    }

    /// The last move.
    pub fn last(&self) -> Option<&str> {
        let lines = self.0.strip_suffix('\n')?;
        let start = lines
            .bytes()
            .rposition(|byte| byte == b'\n')
            .map_or(0, |line_end| line_end + 1);
        Some(&lines[start..])
    }

    /// A hash of the moves, which is the same in every release.
    pub fn hash(&self) -> u64 {
        self.iter().fold(0, crate::key::stable_hash)
    }

    /// A copy of each move.
    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(str::to_owned).collect()
    }
}

/// A point in a [`Transcript`].
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mark {
    plies: usize,
    bytes: usize,
}

/// What has happened in a game so far.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Every move, the opening included.
    pub moves: MoveList,
    /// The seat that made each move.
    pub movers: Vec<SeatId>,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// One for each move after the opening. The solver of a puzzle is ranked by its time too, so the turn that it
    /// failed has one as well.
    pub timings: Vec<Timing>,
    /// JSON objects, by the same index as `timings`. The list stops at the last turn that has one.
    pub infos: Vec<Option<String>>,
}

impl Transcript {
    /// With room for a game of the usual length.
    pub(crate) fn new() -> Self {
        const USUAL_PLIES: usize = 32;
        Self {
            moves: MoveList(String::with_capacity(4 * USUAL_PLIES)),
            movers: Vec::with_capacity(USUAL_PLIES),
            timings: Vec::with_capacity(USUAL_PLIES),
            ..Self::default()
        }
    }

    /// The number of moves, the opening included.
    pub fn plies(&self) -> u32 {
        self.movers.len() as u32
    }

    /// The `info` of a turn, counted from the end of the opening.
    pub fn info(&self, turn: usize) -> Option<&str> {
        self.infos.get(turn)?.as_deref()
    }

    /// Whether `seat` has made a move since the opening.
    pub fn has_moved(&self, seat: SeatId) -> bool {
        self.movers[self.opening_plies as usize..].contains(&seat)
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark {
            plies: self.movers.len(),
            bytes: self.moves.bytes(),
        }
    }

    /// Each ply since `mark`.
    pub(crate) fn since(&self, mark: Mark) -> impl Iterator<Item = (SeatId, &str)> {
        self.movers[mark.plies..]
            .iter()
            .copied()
            .zip(self.moves.after(mark.bytes))
    }

    pub(crate) fn add_turn(&mut self, timing: Timing, info: Option<String>) {
        if info.is_some() {
            self.infos.resize(self.timings.len(), None);
            self.infos.push(info);
        }
        self.timings.push(timing);
    }
}
