//! A Sokoban level in play.

use std::hash::{DefaultHasher, Hash, Hasher};

use fairply_games::sokoban::{Direction, Level, Position};
use pyo3::prelude::*;

use crate::{IllegalMove, value_error};

type Cell = (usize, usize);

/// A Sokoban position, from rows of XSB. A move is one of the letters `l u r d`, and a cell is `(row, column)`.
#[pyclass(module = "fairply_rules", eq)]
#[derive(Clone, PartialEq)]
pub struct Sokoban(Position);

#[pymethods]
impl Sokoban {
    #[new]
    fn new(rows: Vec<String>) -> PyResult<Self> {
        Level::from_rows("", &rows)
            .map(|level| Self(level.start()))
            .map_err(value_error)
    }

    /// The legal moves, in upper case where they push a box.
    fn legal(&self) -> Vec<char> {
        let letter = |direction| self.0.clone().step(direction).ok().map(|step| step.letter(direction));
        Direction::ALL.into_iter().filter_map(letter).collect()
    }

    /// Plays one or more moves, in either case. An illegal one raises `IllegalMove` and changes nothing.
    #[pyo3(signature = (text, /))]
    fn play(&mut self, text: &str) -> PyResult<()> {
        self.after(text).map(|next| *self = next)
    }

    /// A new position, with one or more moves played.
    #[pyo3(signature = (text, /))]
    fn after(&self, text: &str) -> PyResult<Self> {
        let mut next = self.clone();
        for (number, letter) in (1..).zip(text.chars().filter(|letter| !letter.is_whitespace())) {
            let illegal = |why: &str| IllegalMove::new_err(format!("move {number}, {letter:?}, {why}"));
            let direction = Direction::from_letter(letter).ok_or_else(|| illegal("is none of l, u, r and d"))?;
            next.0
                .step(direction)
                .map_err(|blocked| illegal(&blocked.to_string()))?;
        }
        Ok(next)
    }

    /// An independent copy.
    fn copy(&self) -> Self {
        self.clone()
    }

    /// Whether every box is on a goal.
    fn is_over(&self) -> bool {
        self.0.is_solved()
    }

    /// `solved`, or `None` while a box is off goal.
    fn outcome(&self) -> Option<&'static str> {
        self.is_over().then_some("solved")
    }

    /// The player's cell.
    fn player(&self) -> Cell {
        self.0.player()
    }

    /// The cells of the boxes, in reading order.
    fn boxes(&self) -> Vec<Cell> {
        self.0.boxes().collect()
    }

    /// The cells of the goals, in reading order.
    fn goals(&self) -> Vec<Cell> {
        self.0.goals().collect()
    }

    /// The cells that the player could walk to with the boxes taken away, in reading order.
    fn playable(&self) -> Vec<Cell> {
        self.0.playable().collect()
    }

    /// The position as rows of XSB.
    fn rows(&self) -> Vec<String> {
        self.0.rows()
    }

    /// A 64-bit hash of the position.
    fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        hasher.finish()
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
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Sokoban({:?})", self.rows())
    }
}
