//! One game, printed move by move.

use std::io::{self, Write};

use anyhow::Result;
use fairply_bots::lab::Position;
use fairply_competition::wording::counted;
use fairply_games::{Rng, Spec};
use fairply_match::{GameResult, LengthLimits, SeatId, SeatSetup, Setup, TimeControl};
use fairply_protocol::{Clock, excerpt, printable};
use fairply_runner::{LocalBot, LocalMatch};
use serde_json::{Value, json};

use super::{clock, person, who::Who};
use crate::{
    notes::{Terminal, warn},
    output::{Stdout, json_line},
};

/// The most fields of a move's `info` that are printed.
const MAX_INFO_FIELDS: usize = 8;

/// A game in progress.
pub struct TerminalGame {
    spec: Spec,
    game: LocalMatch,
    seats: Vec<Seat>,
    seed: u64,
    json: bool,
    screen: Box<dyn Write>,
}

struct Seat {
    /// `None` for a person.
    bot: Option<LocalBot>,
    /// Whether only the clock stops its search before the end of the game.
    searches_to_the_end: bool,
    /// The moves for which the clock cut its search short.
    cut_short: u64,
}

impl Seat {
    fn new(who: &Who, game: &Spec) -> Result<Self> {
        let bot = match who {
            Who::Person => None,
            Who::Bot(bot) => Some(bot.start_local(game)?),
        };
        Ok(Self {
            bot,
            searches_to_the_end: clock::searches_to_the_end(who, game),
            cut_short: 0,
        })
    }
}

fn seat_setups(seats: &[Seat], clock: Clock, seed: u64) -> Vec<SeatSetup> {
    let mut rng = Rng::new(seed);
    let mut setups: Vec<SeatSetup> = Vec::new();
    for seat in seats {
        let (mut player, time) = match &seat.bot {
            Some(bot) => (bot.name().to_owned(), LocalMatch::time_control(clock)),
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

impl TerminalGame {
    /// Launches the bots and seats them at the unfinished `position`.
    pub fn new(position: &Position, players: &[Who], clock: Clock, seed: u64, json: bool) -> Result<Self> {
        let spec = position.spec().clone();
        let mut seats = players
            .iter()
            .map(|who| Seat::new(who, &spec))
            .collect::<Result<Vec<_>>>()?;
        let setup = Setup {
            id: LocalMatch::GAME_ID.to_owned(),
            seats: seat_setups(&seats, clock, seed),
            opening: position.moves(),
            limits: LengthLimits {
                info_size: usize::MAX,
                ..LengthLimits::default()
            },
            ..Setup::default()
        };
        let mut game = LocalMatch::new(&(&spec).into(), setup)?;
        for (id, seat) in game.state().seats().zip(&mut seats) {
            if let Some(bot) = &mut seat.bot {
                bot.join(&mut game, id);
            }
        }
        let screen: Box<dyn Write> = match json {
            false => Box::new(Stdout),
            true if seats.iter().any(|seat| seat.bot.is_none()) => Box::new(io::stderr()),
            true => Box::new(io::sink()),
        };
        Ok(Self {
            spec,
            game,
            seats,
            seed,
            json,
            screen,
        })
    }

    /// Plays to the end, and prints as it goes.
    pub fn play(mut self) -> Result<()> {
        let state = self.game.state();
        let players: Vec<_> = state
            .seats()
            .map(|seat| format!("{} (seat {seat})", printable(state.player(seat))))
            .collect();
        writeln!(
            self.screen,
            "{}: {}, seed {}",
            self.spec,
            players.join(" against "),
            self.seed
        )?;
        self.print_board()?;
        while let Some(seat) = self.game.next_seat() {
            self.take_turn(seat)?;
        }
        let result = self
            .game
            .state()
            .result()
            .expect("a match that waits for no seat is over");
        self.print_result(&result)?;
        for (id, seat) in self.game.state().seats().zip(self.seats.drain(..)) {
            if let Some(bot) = seat.bot {
                bot.finish(&self.game, id);
            }
        }
        if self.json {
            json_line(&self.to_json(&result))
        } else {
            Ok(())
        }
    }

    fn take_turn(&mut self, id: SeatId) -> Result<()> {
        let turn = self.game.state().transcript().timings.len();
        let has_choice = self.game.state().rules().legal(id).is_some_and(|legal| legal.len() > 1);
        match &mut self.seats[id.index()].bot {
            Some(bot) => bot.take_turn(&mut self.game, id, &Terminal::plain()),
            None => person::take_turn(&self.spec, &mut self.game, id, &mut self.screen)?,
        }
        if self.game.state().fault(id).is_some() {
            return Ok(());
        }
        let info = self.info(turn);
        let seat = &mut self.seats[id.index()];
        seat.cut_short += u64::from(has_choice && clock::was_cut_short(&info, seat.searches_to_the_end));
        self.print_move(id, turn, &info)?;
        self.print_board()
    }

    fn info(&self, turn: usize) -> Value {
        let info = self.game.state().transcript().info(turn);
        info.and_then(|info| serde_json::from_str(info).ok())
            .unwrap_or_default()
    }

    fn time_ms(&self, turn: usize) -> f64 {
        self.game.state().transcript().timings[turn].used.as_micros() as f64 / 1000.0
    }

    fn print_board(&mut self) -> Result<()> {
        Ok(writeln!(self.screen, "\n{}\n", self.game.state().rules().render())?)
    }

    fn print_move(&mut self, seat: SeatId, turn: usize, info: &Value) -> Result<()> {
        let state = self.game.state();
        let text = state.transcript().moves.last().unwrap_or_default();
        write!(
            self.screen,
            "{}. {} plays {text}",
            state.transcript().plies(),
            printable(state.player(seat))
        )?;
        if self.seats[seat.index()].bot.is_some() {
            let fields = info.as_object().into_iter().flatten().take(MAX_INFO_FIELDS);
            let fields: String = fields
                .map(|(key, value)| excerpt(&format!(", {key} {value}")))
                .collect();
            let time_ms = self.time_ms(turn);
            write!(self.screen, " ({time_ms:.1} ms{fields})")?;
        }
        Ok(writeln!(self.screen)?)
    }

    fn print_result(&mut self, result: &GameResult) -> Result<()> {
        let state = self.game.state();
        let best: Vec<_> = state
            .seats()
            .filter(|seat| result.seats[seat.index()].place == 1)
            .collect();
        let outcome = match best[..] {
            [winner] => format!("{} wins.", state.player(winner)),
            _ => "A draw.".to_owned(),
        };
        writeln!(
            self.screen,
            "{}: {}",
            result.label,
            printable(&format!("{outcome} {}", result.detail))
        )?;
        for (id, seat) in state.seats().zip(&self.seats).filter(|(_, seat)| seat.cut_short > 0) {
            warn(&format!(
                "the clock cut the search of {} short in {}, so it may have missed better ones; give it a longer \
                 --clock, or --clock none, with which a large game can take hours",
                state.player(id),
                counted(seat.cut_short, "move")
            ));
        }
        Ok(())
    }

    fn to_json(&self, result: &GameResult) -> Value {
        let state = self.game.state();
        let transcript = state.transcript();
        let opening = transcript.opening_plies as usize;
        let turns = || (0..transcript.plies() as usize).map(|ply| ply.checked_sub(opening));
        json!({
            "game": self.spec,
            "bots": Vec::from_iter(state.seats().map(|seat| state.player(seat))),
            "seed": self.seed,
            "result": result.label.as_str(),
            "reason": result.reason.as_str(),
            "detail": result.detail,
            "opening_plies": opening,
            "moves": transcript.moves.to_vec(),
            "times_ms": Vec::from_iter(turns().map(|turn| turn.map(|turn| self.time_ms(turn)))),
            "info": Vec::from_iter(turns().map(|turn| turn.map(|turn| self.info(turn)))),
        })
    }
}
