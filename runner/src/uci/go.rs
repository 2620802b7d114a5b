//! The `position` and `go` commands of one game.

use std::{borrow::Cow, fmt::Write};

use fairply_protocol::{Clock, GameStart};
use serde::Deserialize;

use crate::engine::EngineSettings;

/// Beside `nodes` or `depth`, a limit of this many milliseconds a move is there only to catch a hang, and is not passed
/// on. Some engines heed only one limit.
const HANG_LIMIT_MS: u64 = 60_000;

/// What an engine needs of a `turn`. The rest is most of the message, and is not kept.
#[derive(Debug, Deserialize)]
pub(super) struct Turn<'a> {
    pub ply: u32,
    time_ms: u64,
    opponent_time_ms: u64,
    moves_to_go: Option<u32>,
    #[serde(borrow)]
    new_moves: Vec<NewMove<'a>>,
}

#[derive(Debug, Deserialize)]
struct NewMove<'a> {
    #[serde(rename = "move", borrow)]
    text: Cow<'a, str>,
}

/// A game as its engine has to be told it.
#[derive(Debug)]
pub(super) struct EngineGame {
    pub id: String,
    is_white: bool,
    own_clock: Clock,
    other_clock: Clock,
    /// The `position` command for the moves so far.
    position: String,
    has_moves: bool,
}

impl EngineGame {
    pub fn new(start: &GameStart) -> Self {
        let mut game = Self {
            id: start.game_id.clone(),
            is_white: start.seat == 0,
            own_clock: start.clock,
            other_clock: *start.clocks.get(usize::from(start.seat == 0)).unwrap_or(&start.clock),
            position: "position".to_owned(),
            has_moves: false,
        };
        match &start.start {
            Some(fen) => ["fen", fen].into_iter().for_each(|words| game.append(words)),
            None => game.append("startpos"),
        }
        for text in &start.moves {
            game.add_move(text);
        }
        game
    }

    /// Refuses a game in which nothing would end a search.
    pub fn check_limits(&self, settings: &EngineSettings) -> Result<(), String> {
        if self.own_clock == Clock::UNLIMITED && settings.nodes.is_none() && settings.depth.is_none() {
            return Err("without a clock it would think for ever; give it a depth= or nodes=".to_owned());
        }
        Ok(())
    }

    /// An arbiter must not be able to slip in a command of its own.
    fn append(&mut self, words: &str) {
        self.position.push(' ');
        self.position.extend(words.chars().filter(|c| !c.is_control()));
    }

    fn add_move(&mut self, text: &str) {
        if !std::mem::replace(&mut self.has_moves, true) {
            self.append("moves");
        }
        self.append(text);
    }

    /// Takes in the moves of `turn`, and gives the two lines that start the search.
    pub fn search(&mut self, turn: &Turn<'_>, settings: &EngineSettings) -> String {
        for new in &turn.new_moves {
            self.add_move(&new.text);
        }
        let mut lines = String::with_capacity(self.position.len() + 96);
        lines.extend([&self.position, "\ngo"]);
        for (name, limit) in self.limits(turn, settings) {
            if let Some(limit) = limit {
                write!(lines, " {name} {limit}").expect("writing to memory cannot fail");
            }
        }
        lines
    }

    /// To many engines a time of 0 means no limit, so the least is 1.
    fn limits(&self, turn: &Turn<'_>, settings: &EngineSettings) -> [(&'static str, Option<u64>); 8] {
        let side =
            |time_ms: u64, clock: Clock| (time_ms.max(1), clock.increment().unwrap_or_default().as_millis() as u64);
        let own = side(turn.time_ms, self.own_clock);
        let other = side(turn.opponent_time_ms, self.other_clock);
        let (white, black) = if self.is_white { (own, other) } else { (other, own) };
        let has_bank = self.own_clock.increment().is_some();
        let has_limits = settings.nodes.is_some() || settings.depth.is_some();
        let is_for_hangs = has_limits && self.own_clock.initial().as_millis() >= HANG_LIMIT_MS.into();
        [
            ("wtime", has_bank.then_some(white.0)),
            ("btime", has_bank.then_some(black.0)),
            ("winc", has_bank.then_some(white.1)),
            ("binc", has_bank.then_some(black.1)),
            ("movestogo", turn.moves_to_go.map(u64::from)),
            ("movetime", (!has_bank && !is_for_hangs).then_some(own.0)),
            ("depth", settings.depth.map(u64::from)),
            ("nodes", settings.nodes),
        ]
    }
}
