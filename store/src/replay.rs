//! Playing a stored game again, with its stored times, through the same `Match` that judged it.

use std::time::Duration;

use fairply_match::{Catalogue, LengthLimits, Match, Moment, RefereeLink, SeatId, SeatSetup, Setup, TimeControl};

use crate::{
    columns::parse,
    error::{Error, Result, corrupt},
    game::Game,
};

/// A stored game after some of its moves.
pub struct Replay<'a> {
    game: &'a Game,
    /// By seat.
    seeds: Vec<u32>,
    state: Match,
    referee: Option<Box<dyn RefereeLink>>,
    now: Moment,
}

impl<'a> Replay<'a> {
    /// A built-in `game` after its first `plies` moves, or after all of them if it has fewer.
    pub fn new(game: &'a Game, plies: usize) -> Result<Self> {
        Self::with_seeds(game, &Catalogue::default(), plies, vec![0; game.bots.len()])
    }

    /// The same for any of `games`, with the `seeds` that the seats were given. It stops before a simultaneous step that
    /// would take it past `plies`. A referee's game starts after its opening, and blocks while the referee answers.
    pub fn with_seeds(game: &'a Game, games: &Catalogue, plies: usize, seeds: Vec<u32>) -> Result<Self> {
        let game_type = games
            .parse(game.game.as_str())
            .map_err(|error| Error::Unreadable(format!("the game cannot be replayed: {error}")))?;
        if game.level.is_some() && game.start.is_none() {
            return Err(Error::Conflict(
                "the level is hidden until the contest is over; ask again then".into(),
            ));
        }
        let referee = game_type.referee().map(|game| game.launch()).transpose();
        let referee = referee.map_err(|fault| Error::Unavailable(fault.0))?;
        let plies = plies.min(game.moves.len());
        let opening_plies = match referee {
            Some(_) => game.opening_plies as usize,
            None => plies.min(game.opening_plies as usize),
        };
        let seat = |(seat, &seed): (SeatId, &u32)| {
            Ok(SeatSetup {
                player: game.bot(seat).to_owned(),
                time: TimeControl::unenforced(parse("a clock", game.clock_of(seat))?),
                seed,
            })
        };
        let start = game.start_position();
        let setup = Setup {
            id: game.id.clone(),
            seats: game.seats().zip(&seeds).map(seat).collect::<Result<_>>()?,
            start: start.as_ref(),
            opening: &game.moves[..opening_plies],
            deal: game.deal.unwrap_or_default(),
            limits: LengthLimits::NONE,
            ..Setup::default()
        };
        let mut replay = Self {
            game,
            seeds,
            state: game_type.new_match(setup).map_err(|error| corrupt("a game", error))?,
            referee,
            now: Moment::default(),
        };
        replay.consult_referee()?;
        let _ = replay.state.start(replay.now);
        while replay.plies() + replay.state.waiting().len().max(1) <= plies {
            replay.advance()?;
        }
        Ok(replay)
    }

    fn consult_referee(&mut self) -> Result<()> {
        let Some(referee) = &mut self.referee else {
            return Ok(());
        };
        let consulted = self.state.consult(&mut **referee, || self.now);
        consulted.map_err(|fault| Error::Unavailable(fault.0))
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

    /// The seat that was asked for `ply`, if that is in the next step.
    pub fn seat_at(&self, ply: usize) -> Option<SeatId> {
        let mut asked = self.state.waiting().iter().filter(|_| !self.state.is_over());
        asked.find(|&seat| self.state.ply_of(seat) as usize == ply)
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
            *self = Self::with_seeds(self.game, &Catalogue::default(), before + 1, self.seeds.clone())?;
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
        if self.referee.is_some() {
            return Err(Error::Conflict(format!(
                "this referee does not play the game as it was stored: {why}"
            )));
        }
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
        self.consult_referee()
    }
}
