//! Playing a stored game again, with its stored times, through the same `Match` that judged it.

use std::time::Duration;

use fairply_match::{GameType, LengthLimits, Match, Moment, SeatId, SeatSetup, Setup, TimeControl};

use crate::{
    columns::parse,
    error::{Error, Result, corrupt},
    game::Game,
};

/// A stored game after some of its moves.
#[derive(Debug)]
pub struct Replay<'a> {
    game: &'a Game,
    /// By seat.
    seeds: Vec<u32>,
    state: Match,
    now: Moment,
}

impl<'a> Replay<'a> {
    /// `game` after its first `plies` moves, or after all of them if it has fewer.
    pub fn new(game: &'a Game, plies: usize) -> Result<Self> {
        Self::with_seeds(game, plies, vec![0; game.bots.len()])
    }

    /// The same, with the `seeds` that the seats were given.
    pub fn with_seeds(game: &'a Game, plies: usize, seeds: Vec<u32>) -> Result<Self> {
        let game_type = GameType::find(&game.game)
            .map_err(|error| Error::Unreadable(format!("this release cannot replay the game: {error}")))?;
        if game.level.is_some() && game.start.is_none() {
            return Err(Error::Conflict(
                "the level is hidden until the contest is over; ask again then".into(),
            ));
        }
        let plies = plies.min(game.moves.len());
        let time = TimeControl::unenforced(parse("a clock", &game.clock)?);
        let seat = |(player, &seed): (&String, &u32)| SeatSetup {
            player: player.clone(),
            time,
            seed,
        };
        let start = game.start_position();
        let setup = Setup {
            id: game.id.clone(),
            seats: game.bots.iter().zip(&seeds).map(seat).collect(),
            start: start.as_ref(),
            opening: &game.moves[..plies.min(game.opening_plies as usize)],
            limits: LengthLimits::NONE,
            ..Setup::default()
        };
        let mut state = game_type.new_match(setup).map_err(|error| corrupt("a game", error))?;
        let now = Moment::default();
        let _ = state.start(now);
        let mut replay = Self {
            game,
            seeds,
            state,
            now,
        };
        while replay.plies() < plies {
            replay.advance()?;
        }
        Ok(replay)
    }

    /// The moves that have been played.
    pub fn plies(&self) -> usize {
        self.state.transcript().plies() as usize
    }

    /// The match as it stood then.
    pub fn state(&self) -> &Match {
        &self.state
    }

    /// The `game_start` that `seat` would be sent if it reconnected just then.
    pub fn start_message(&mut self, seat: SeatId) -> String {
        self.state.start_message(seat)
    }

    /// The most that the next move of `seat` could take.
    pub fn time_left(&self, seat: SeatId) -> Duration {
        self.state.time_left(self.now, seat)
    }

    /// The seat that was asked next. `None` once the rules have ended the game.
    pub fn next_seat(&self) -> Option<SeatId> {
        self.state.waiting().first().filter(|_| !self.state.is_over())
    }

    /// The `turn` of a seat that was asked.
    pub fn turn_message(&self, seat: SeatId) -> String {
        self.state.turn_message(self.now, seat)
    }

    /// Plays the next step of the game. It is an error if there is none.
    pub fn advance(&mut self) -> Result<()> {
        let before = self.plies();
        if before < self.game.opening_plies as usize {
            // An opening is off the clock, so the match is set up again with one more move of it.
            *self = Self::with_seeds(self.game, before + 1, self.seeds.clone())?;
        } else {
            self.play_step()?;
        }
        if self.plies() > before {
            return Ok(());
        }
        let why = self
            .state
            .result()
            .map_or("the game has no more".to_owned(), |result| result.detail);
        Err(corrupt("a move", why))
    }

    fn play_step(&mut self) -> Result<()> {
        let began = self.now.running;
        for seat in self.state.waiting().iter() {
            let ply = self.state.ply_of(seat);
            let Some(text) = self.game.moves.get(ply as usize) else {
                break;
            };
            let used_ms = self.game.times_ms.get(ply as usize).copied().flatten().unwrap_or(0.0);
            self.now = Moment::at(began + Duration::from_micros((used_ms * 1000.0).round() as u64));
            let _ = self
                .state
                .on_move(self.now, seat, ply, text, None)
                .map_err(|stale| corrupt("a move", stale.0))?;
        }
        Ok(())
    }
}
