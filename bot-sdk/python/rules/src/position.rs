//! A position of any two-player game.

use fairply_games::{AnyGame, Seat, Spec};
use pyo3::{prelude::*, pybacked::PyBackedStr, types::PyBytes};

use crate::{IllegalMove, value_error};

/// The position of the two-player game `game` after `moves`. In chess they may be played from the FEN `start`.
#[pyclass(module = "fairply_rules", eq)]
#[derive(Clone)]
pub struct Position {
    spec: Spec,
    position: Box<dyn AnyGame>,
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (game, moves = Vec::new(), start = None), text_signature = "(game, moves=(), start=None)")]
    fn new(game: &str, moves: Vec<PyBackedStr>, start: Option<&str>) -> PyResult<Self> {
        let spec: Spec = game.parse().map_err(value_error)?;
        let mut position = spec.start().ok_or_else(|| {
            value_error(format!(
                "{spec} is not a two-player game; use turn.level() or Sokoban(rows)"
            ))
        })?;
        if let Some(start) = start {
            position = position.starting_at(start).map_err(value_error)?;
        }
        let mut this = Self { spec, position };
        moves.iter().try_for_each(|text| this.play(text))?;
        Ok(this)
    }

    /// The game's canonical spec.
    #[getter]
    fn game(&self) -> &str {
        self.spec.as_str()
    }

    /// The number of plies played so far.
    #[getter]
    fn ply(&self) -> u32 {
        self.position.ply()
    }

    /// The seat whose turn it is.
    #[getter]
    fn to_move(&self) -> usize {
        self.position.to_move().index()
    }

    /// The legal moves, in the arbiter's order. There is none once the game is over.
    fn legal(&self) -> Vec<String> {
        self.position.legal()
    }

    /// Plays a move. An illegal one raises `IllegalMove` and changes nothing.
    #[pyo3(signature = (text, /))]
    fn play(&mut self, text: &str) -> PyResult<()> {
        self.position
            .try_play(text)
            .map_err(|why| IllegalMove::new_err(why.to_string()))
    }

    /// A new position, with a move played.
    #[pyo3(signature = (text, /))]
    fn after(&self, text: &str) -> PyResult<Self> {
        let mut next = self.clone();
        next.play(text).map(|()| next)
    }

    /// An independent copy.
    fn copy(&self) -> Self {
        self.clone()
    }

    /// Whether the game is over.
    fn is_over(&self) -> bool {
        self.position.is_over()
    }

    /// `1-0`, `0-1` or `1/2-1/2`, or `None` while the game goes on.
    fn outcome(&self) -> Option<&'static str> {
        self.position.ending().map(|ending| ending.outcome.as_str())
    }

    /// 1 if `seat` won, -1 if it lost and 0 for a draw, or `None` while the game goes on.
    fn value(&self, seat: usize) -> PyResult<Option<i32>> {
        let seat = Seat::BOTH
            .get(seat)
            .ok_or_else(|| value_error(format!("there is no seat {seat}; use 0 or 1")))?;
        Ok(self.position.ending().map(|ending| ending.outcome.value_for(*seat)))
    }

    /// The position as a turn's `state` gives it.
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?
            .call_method1("loads", (PyBytes::new(py, &self.state_json()),))
    }

    /// A 64-bit hash of the state and the seat to move, the same on every machine. It leaves out the ply.
    fn key(&self) -> u64 {
        self.position.key()
    }

    fn __hash__(&self) -> u64 {
        self.key()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        self.clone()
    }

    fn __str__(&self) -> String {
        self.position.render()
    }

    fn __repr__(&self) -> String {
        format!("<Position at ply {} of {}>", self.ply(), self.spec)
    }
}

impl Position {
    fn state_json(&self) -> Vec<u8> {
        let mut json = Vec::new();
        self.position.write_state(&mut json);
        json
    }
}

/// The ply counts, since under a ply limit it decides what the position is worth.
impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        (self.key(), self.ply(), &self.spec) == (other.key(), other.ply(), &other.spec)
            && self.state_json() == other.state_json()
    }
}
