//! What a bot has been told about one game: its `game_start`, and the moves since.

use std::sync::Arc;

use fairply_protocol::{self as wire, Clock, GameStart, NewMove};

/// Fills in what an arbiter from before games of many seats leaves out.
#[derive(Debug)]
pub(crate) struct KnownGame {
    /// Its `moves` are kept up to date.
    start: Arc<GameStart>,
    /// Whether `new_moves` continues the moves of `start`. If not, two seats take turns, and `last_move` does.
    follows_new_moves: bool,
    /// How many of the moves came before or with the last turn. One more may be the bot's answer to it.
    told: usize,
    last_ply: Option<u32>,
}

impl KnownGame {
    /// The game that `start` announces to the bot called `name`.
    pub fn new(mut start: GameStart, name: &str) -> Self {
        let follows_new_moves = start.seats > 0;
        if !follows_new_moves {
            start.seats = if start.opponent.is_some() { 2 } else { 1 };
            let opponent = start.opponent.as_deref().unwrap_or_default();
            let player = |seat| if seat == start.seat { name } else { opponent }.to_owned();
            start.players = (0..start.seats).map(player).collect();
        }
        Self {
            told: start.moves.len(),
            start: Arc::new(start),
            follows_new_moves,
            last_ply: None,
        }
    }

    /// The game of a lone `turn`, such as one that is fed to a bot in a debugger.
    pub fn of_turn(turn: &wire::Turn) -> Self {
        let seats = turn
            .seat
            .saturating_add(1)
            .max(1 + u8::from(turn.opponent_time_ms.is_some()));
        let start = GameStart {
            game_id: turn.game_id.clone(),
            game: turn.game.clone(),
            seat: turn.seat,
            opponent: None,
            clock: Clock::PerMove { move_ms: turn.time_ms },
            moves: Vec::new(),
            seed: 0,
            seats,
            players: vec![String::new(); seats.into()],
            start: None,
            clocks: Vec::new(),
            options: Default::default(),
        };
        Self {
            follows_new_moves: false,
            ..Self::new(start, "")
        }
    }

    pub fn start(&self) -> &Arc<GameStart> {
        &self.start
    }

    /// Adds the move of `ply`, if it is the next one.
    pub fn record_move(&mut self, ply: u32, played: Option<&String>) {
        if let Some(played) = played
            && self.start.moves.len() == ply as usize
        {
            Arc::make_mut(&mut self.start).moves.push(played.clone());
        }
    }

    /// Adds the moves that `turn` brings, and gives it `new_moves` if it has none.
    pub fn read_turn(&mut self, turn: &mut wire::Turn) {
        if self.last_ply.replace(turn.ply) == Some(turn.ply) {
            return;
        }
        match &turn.new_moves {
            Some(new_moves) if self.follows_new_moves => {
                let moves = &mut Arc::make_mut(&mut self.start).moves;
                moves.truncate(self.told.min((turn.ply as usize).saturating_sub(new_moves.len())));
                moves.extend(new_moves.iter().map(|new| new.text.clone()));
            }
            _ => self.record_move(turn.ply.wrapping_sub(1), turn.last_move.as_ref()),
        }
        let untold = self.start.moves.iter().enumerate().skip(self.told);
        let alternating = untold.map(|(ply, text)| NewMove {
            seat: (ply % 2) as u8,
            text: text.clone(),
        });
        turn.new_moves.get_or_insert_with(|| alternating.collect());
        self.told = self.start.moves.len();
    }
}
