//! The players of a game, once they have been launched.

use anyhow::Result;
use fairply_games::Rng;
use fairply_match::{GameType, SeatSetup, TimeControl};
use fairply_protocol::Clock;
use fairply_runner::{LocalBot, LocalMatch, Referees};

use super::{clock, who::Who};

pub struct Seat {
    /// `None` for a person.
    pub bot: Option<LocalBot>,
    own_clock: Option<Clock>,
    /// Whether only the clock stops its search before the end of the game.
    pub searches_to_the_end: bool,
    /// The plies at which it had more than one legal move.
    pub choices: Vec<u32>,
}

impl Seat {
    pub fn new(who: &Who, game: &GameType, referees: &Referees) -> Result<Self> {
        let (bot, own_clock) = match who {
            Who::Person => (None, None),
            Who::Bot(bot, clock) => (Some(bot.start_local(game, referees)?), *clock),
        };
        Ok(Self {
            bot,
            own_clock,
            searches_to_the_end: clock::searches_to_the_end(who),
            choices: Vec::new(),
        })
    }

    pub fn is_person(&self) -> bool {
        self.bot.is_none()
    }
}

/// Namesakes are numbered.
pub fn seat_setups(seats: &[Seat], clock: Clock, rng: &mut Rng) -> Vec<SeatSetup> {
    let mut setups: Vec<SeatSetup> = Vec::new();
    for seat in seats {
        let (mut player, time) = match &seat.bot {
            Some(bot) => (
                bot.name().to_owned(),
                LocalMatch::time_control(seat.own_clock.unwrap_or(clock)),
            ),
            None => ("me".to_owned(), TimeControl::unenforced(clock)),
        };
        if setups
            .iter()
            .any(|earlier| earlier.player.eq_ignore_ascii_case(&player))
        {
            player = format!("{player} #{}", setups.len() + 1);
        }
        setups.push(SeatSetup {
            player,
            time,
            seed: rng.next_u64() as u32,
        });
    }
    setups
}
