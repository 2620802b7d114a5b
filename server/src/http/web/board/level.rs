//! A Sokoban level, and a solution being walked through it.

use askama::{Template, filters::HtmlSafe};
use fairply_games::sokoban::{Direction, Level, Position, Step};

/// A row and a column.
type Cell = (usize, usize);

#[derive(Debug, Template)]
#[template(path = "board/level.html")]
pub(in crate::http::web) struct LevelDrawing {
    position: Position,
    width: usize,
    height: usize,
    /// The paths of what never moves.
    floor: String,
    walls: String,
    goals: Vec<Cell>,
    /// Each box keeps its place in the list, so that a browser can slide it from one frame to the next.
    boxes: Vec<Cell>,
    pub pushes: u64,
}

impl HtmlSafe for LevelDrawing {}

impl LevelDrawing {
    pub fn new(level: &Level) -> Self {
        let position = level.start();
        let rows = level.rows();
        let square = |(row, column): Cell| format!("M{} {}h10v10h-10z", column * 10, row * 10);
        let walls = rows
            .iter()
            .enumerate()
            .flat_map(|(row, text)| text.match_indices('#').map(move |it| (row, it.0)));
        Self {
            width: rows.iter().map(String::len).max().unwrap_or(0) * 10,
            height: rows.len() * 10,
            floor: position.playable().map(square).collect(),
            walls: walls.map(square).collect(),
            goals: position.goals().collect(),
            boxes: position.boxes().collect(),
            pushes: 0,
            position,
        }
    }

    /// Makes one move of a solution that the judge has accepted.
    pub fn step(&mut self, letter: char) {
        let (row, column) = self.position.player();
        if Direction::from_letter(letter).is_some_and(|way| self.position.step(way) == Ok(Step::Push)) {
            let to = self.position.player();
            if let Some(pushed) = self.boxes.iter_mut().find(|cell| **cell == to) {
                *pushed = (2 * to.0 - row, 2 * to.1 - column);
            }
            self.pushes += 1;
        }
    }

    pub fn boxes_off_goal(&self) -> usize {
        self.position.boxes_off_goal()
    }

    fn shape(&self, cell: &Cell) -> &'static str {
        if self.goals.binary_search(cell).is_ok() {
            "box-home"
        } else {
            "box"
        }
    }

    fn place(&self, &(row, column): &Cell) -> String {
        format!("translate({} {})", column * 10 + 5, row * 10 + 5)
    }

    fn player(&self) -> String {
        self.place(&self.position.player())
    }
}
