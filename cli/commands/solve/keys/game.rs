//! A person's game on a collection of levels, apart from any terminal.

use std::collections::BTreeMap;

use fairply_games::sokoban::{Direction, Level, LevelError, Position};

use crate::level_file::{label, length};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Arrow(Direction),
    Undo,
    Restart,
    Next,
    Previous,
    Quit,
}

impl Key {
    pub fn from_char(key: char) -> Option<Self> {
        Some(match key.to_ascii_lowercase() {
            'u' | 'z' | '\u{8}' | '\u{7f}' => Self::Undo,
            'r' => Self::Restart,
            'n' => Self::Next,
            'p' => Self::Previous,
            'q' => Self::Quit,
            _ => return None,
        })
    }

    /// The keys in what a terminal would send, for input that comes through a pipe.
    pub fn from_bytes(mut bytes: &[u8]) -> impl Iterator<Item = Self> {
        let next = move || {
            let (key, rest) = match bytes {
                [0x1b, b'[' | b'O', code, rest @ ..] => (
                    b"DACB"
                        .iter()
                        .position(|arrow| arrow == code)
                        .map(|index| Self::Arrow(Direction::ALL[index])),
                    rest,
                ),
                [byte, rest @ ..] => (Self::from_char(char::from(*byte)), rest),
                [] => return None,
            };
            bytes = rest;
            Some(key)
        };
        std::iter::from_fn(next).flatten()
    }
}

pub struct Game<'a> {
    levels: &'a [Result<Level, LevelError>],
    number: usize,
    level: &'a Level,
    pub position: Position,
    lurd: String,
    /// The report of each level solved, kept so that going on to the next loses nothing.
    solved: BTreeMap<usize, String>,
}

impl<'a> Game<'a> {
    pub fn new(levels: &'a [Result<Level, LevelError>], number: usize, level: &'a Level) -> Self {
        Self {
            levels,
            number,
            level,
            position: level.start(),
            lurd: String::new(),
            solved: BTreeMap::new(),
        }
    }

    pub fn press(&mut self, key: Key) {
        match key {
            Key::Arrow(direction) if !self.position.is_solved() => self.step(direction),
            Key::Arrow(_) | Key::Quit => {}
            Key::Undo => self.keep_moves(self.lurd.len().saturating_sub(1)),
            Key::Restart => self.keep_moves(0),
            Key::Next => self.go_to(self.number + 1..=self.levels.len()),
            Key::Previous => self.go_to((1..self.number).rev()),
        }
        if self.position.is_solved() {
            self.solved.insert(self.number, self.report());
        }
    }

    fn step(&mut self, direction: Direction) {
        self.lurd
            .extend(self.position.step(direction).map(|step| step.letter(direction)));
    }

    fn keep_moves(&mut self, count: usize) {
        let moves = std::mem::take(&mut self.lurd);
        self.position = self.level.start();
        for direction in moves.chars().take(count).filter_map(Direction::from_letter) {
            self.step(direction);
        }
    }

    /// Starts the first valid level of `numbers`, if there is one.
    fn go_to(&mut self, mut numbers: impl Iterator<Item = usize>) {
        if let Some(found) = numbers.find_map(|number| Some((number, self.levels[number - 1].as_ref().ok()?))) {
            (self.number, self.level) = found;
            self.keep_moves(0);
        }
    }

    /// The level, how it stands and the moves so far.
    pub fn status(&self) -> String {
        let pushes = self.lurd.bytes().filter(u8::is_ascii_uppercase).count();
        let state = if self.position.is_solved() {
            "solved in"
        } else {
            "unsolved after"
        };
        format!(
            "{}: {state} {}",
            label(self.number, self.level),
            length(self.lurd.len(), pushes)
        )
    }

    fn report(&self) -> String {
        format!("{}\n{}", self.status(), self.lurd).trim_end().to_owned()
    }

    /// The last board, and the moves of every level solved or in hand.
    pub fn summary(mut self) -> String {
        let current = self.report();
        self.solved.entry(self.number).or_insert(current);
        format!(
            "{}\n\n{}",
            self.position,
            self.solved.into_values().collect::<Vec<_>>().join("\n")
        )
    }
}
