//! One game, from launching its players to its result.

use std::io::{self, Write};

use anyhow::Result;
use fairply_bots::lab::{Position, RefereePosition};
use fairply_competition::wording::counted;
use fairply_games::Rng;
use fairply_match::{Deal, GameType, LengthLimits, SeatId, Setup, Start};
use fairply_protocol::Clock;
use fairply_runner::{HeldNotes, LocalMatch, Referees};

use super::{
    clock, person, record,
    screen::Screen,
    seat::{Seat, seat_setups},
    who::Who,
};
use crate::{
    failure::usage,
    game_args::{START_IS_FOR_CHESS, play_error},
    notes::{Terminal, warn},
    output::{Stdout, json_line},
};

/// Sets the deal's random numbers apart from those that the bots are given.
const DEAL_STREAM: u64 = 1 << 63;

/// What a game is played with.
pub struct Plan<'a> {
    pub game: &'a GameType,
    pub referees: &'a Referees,
    /// By seat.
    pub players: &'a [Who],
    /// The position and the opening, as they were typed.
    pub start: Option<&'a str>,
    pub moves: &'a str,
    pub clock: Clock,
    pub seed: u64,
    pub json: bool,
}

impl Plan<'_> {
    /// The start position, and the opening's moves, which must be legal and leave the game unfinished.
    fn opening(&self, deal: Deal) -> Result<(Option<Start>, Vec<String>)> {
        match self.game.referee() {
            None => {
                let position = Position::from_start(&self.game.key().as_str().parse()?, self.start, self.moves);
                let position = position.and_then(Position::unfinished).map_err(usage)?;
                Ok((position.start(), position.moves().to_vec()))
            }
            Some(_) if self.start.is_some() => Err(usage(START_IS_FOR_CHESS)),
            Some(_) if self.moves.trim().is_empty() => Ok((None, Vec::new())),
            Some(game) => {
                let position = RefereePosition::new(game, deal, self.moves).map_err(play_error)?;
                Ok((None, position.into_opening().map_err(usage)?))
            }
        }
    }
}

/// A game in progress.
pub struct TerminalGame<'a> {
    plan: Plan<'a>,
    game: LocalMatch,
    seats: Vec<Seat>,
    screen: Screen,
    /// The logs of bots that have crashed, which may tell what those saw.
    crash_logs: HeldNotes,
}

impl<'a> TerminalGame<'a> {
    /// Launches the bots and the referee, and plays the opening.
    pub fn new(plan: Plan<'a>) -> Result<Self> {
        let deal = LocalMatch::draw_deal(&mut Rng::new(plan.seed ^ DEAL_STREAM));
        let (start, opening) = plan.opening(deal)?;
        let seats = plan.players.iter().map(|who| Seat::new(who, plan.game, plan.referees));
        let mut seats = seats.collect::<Result<Vec<_>>>()?;
        let setup = Setup {
            id: LocalMatch::GAME_ID.to_owned(),
            seats: seat_setups(&seats, plan.clock, &mut Rng::new(plan.seed)),
            start: start.as_ref(),
            opening: &opening,
            deal,
            limits: LengthLimits {
                info_size: usize::MAX,
                ..LengthLimits::default()
            },
            ..Setup::default()
        };
        let mut game = LocalMatch::new(plan.game, setup)?;
        for (id, seat) in game.state().seats().zip(&mut seats) {
            match &mut seat.bot {
                Some(bot) => bot.join(&mut game, id),
                None => game.allow_retries(id),
            }
        }
        let is_person: Vec<_> = seats.iter().map(Seat::is_person).collect();
        let out: Box<dyn Write> = match plan.json {
            false => Box::new(Stdout),
            true if is_person.contains(&true) => Box::new(io::stderr()),
            true => Box::new(io::sink()),
        };
        Ok(Self {
            screen: Screen::new(out, game.state(), is_person, plan.seed),
            plan,
            game,
            seats,
            crash_logs: HeldNotes::default(),
        })
    }

    /// Plays to the end, and prints as it goes.
    pub fn play(mut self) -> Result<()> {
        self.screen.print_start(self.game.state())?;
        loop {
            let next = self.game.next_seat()?;
            if next.is_none() || !self.screen.conceals() {
                self.crash_logs.release(&Terminal::plain());
            }
            self.screen.print_news(self.game.state())?;
            let Some(seat) = next else { break };
            self.take_turn(seat)?;
        }
        let state = self.game.state();
        let result = state.result().expect("a match that waits for no seat is over");
        self.screen.print_result(state, &result)?;
        if self.plan.game.referee().is_some() {
            self.screen.print_places(state, &result)?;
        }
        self.warn_of_short_searches();
        for (id, seat) in state.seats().zip(self.seats) {
            if let Some(bot) = seat.bot {
                bot.finish(&self.game, id);
            }
        }
        if self.plan.json {
            json_line(&record::to_json(state, &result, self.plan.seed))?;
        }
        Ok(())
    }

    fn take_turn(&mut self, id: SeatId) -> Result<()> {
        let seat = &mut self.seats[id.index()];
        let Some(bot) = &mut seat.bot else {
            return person::take_turn(self.plan.game, &mut self.game, id, &mut self.screen.out);
        };
        let state = self.game.state();
        let choice = state
            .rules()
            .legal(id)
            .filter(|legal| legal.len() > 1)
            .map(|_| state.ply_of(id));
        bot.take_turn(&mut self.game, id, &self.crash_logs);
        seat.choices
            .extend(choice.filter(|_| self.game.state().fault(id).is_none()));
        Ok(())
    }

    fn warn_of_short_searches(&self) {
        let state = self.game.state();
        for (id, seat) in state.seats().zip(&self.seats) {
            let was_cut_short =
                |ply: &&u32| clock::was_cut_short(&record::info(state, **ply), seat.searches_to_the_end);
            let cut_short = seat.choices.iter().filter(was_cut_short).count();
            if cut_short > 0 {
                warn(&format!(
                    "the clock cut the search of {} short in {}, so it may have missed better ones; give it a longer \
                     --clock, or --clock none, with which a large game can take hours",
                    state.player(id),
                    counted(cut_short as u64, "move")
                ));
            }
        }
    }
}
