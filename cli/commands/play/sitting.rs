//! The course of one game.

use std::{
    io::{self, Write},
    str::FromStr,
    time::{Duration, Instant},
};

use anyhow::Result;
use fairply_bots::lab::Position;
use fairply_competition::wording::counted;
use fairply_games::{Outcome, Rng, Seat};
use fairply_protocol::{Clock, Reason, excerpt, printable};
use fairply_server::Limits;
use serde_json::{Value, json};

use super::{Answer, Launched, clock, person};
use crate::{
    fleet::{BotArg, warn},
    output::{Stdout, json_line},
};

/// Who takes a seat.
#[derive(Debug, Clone)]
pub enum Who {
    Person,
    Bot(BotArg),
}

impl FromStr for Who {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("me") { Ok(Self::Person) } else { text.parse().map(Self::Bot) }
    }
}

/// A game in progress.
pub struct Sitting {
    position: Position,
    /// `None` for a person.
    bots: [Option<Launched>; 2],
    names: [String; 2],
    clock: Clock,
    seed: u64,
    json: bool,
    /// For each move: its time and its `info`, or `None` if it was given in advance.
    notes: Vec<Option<(f64, Value)>>,
    screen: Box<dyn Write>,
    /// By seat, whether only the clock stops its search before the end of the game.
    searches_to_the_end: [bool; 2],
    /// By seat, the moves for which the clock cut its search short.
    cut_short: [u64; 2],
}

impl Sitting {
    /// Launches the bots and seats them at the unfinished `position`.
    pub fn new(position: Position, players: &[Who; 2], clock: Clock, seed: u64, json: bool) -> Result<Self> {
        let launch = |who: &Who| match who {
            Who::Person => Ok(None),
            Who::Bot(bot) => Launched::start(bot, position.spec()).map(Some),
        };
        let mut bots = [launch(&players[0])?, launch(&players[1])?];
        let mut names = bots.each_ref().map(|bot| bot.as_ref().map_or("me", Launched::name).to_owned());
        if names[0].eq_ignore_ascii_case(&names[1]) {
            names[1] += " #2";
        }
        let mut rng = Rng::new(seed);
        for (seat, bot) in Seat::BOTH.into_iter().zip(&mut bots) {
            let seed = rng.next_u64() as u32;
            if let Some(bot) = bot {
                bot.sit(&position, seat, &names[seat.other().index()], clock, seed);
            }
        }
        let screen: Box<dyn Write> = match json {
            false => Box::new(Stdout),
            true if bots.iter().any(Option::is_none) => Box::new(io::stderr()),
            true => Box::new(io::sink()),
        };
        let searches_to_the_end = players.each_ref().map(|who| clock::searches_to_the_end(who, position.spec()));
        let notes = vec![None; position.moves().len()];
        Ok(Self { position, bots, names, clock, seed, json, notes, screen, searches_to_the_end, cut_short: [0; 2] })
    }

    /// Plays to the end, and prints as it goes.
    pub fn play(mut self) -> Result<()> {
        let [first, second] = self.names.each_ref().map(|name| printable(name));
        writeln!(
            self.screen,
            "{}: {first} (seat 0) against {second} (seat 1), seed {}",
            self.position.spec(),
            self.seed
        )?;
        let opening_plies = self.notes.len();
        let (outcome, reason, detail) = self.play_moves()?;
        let verdict = match outcome {
            Outcome::Win(seat) => format!("{} wins.", self.names[seat.index()]),
            Outcome::Draw => "A draw.".to_owned(),
        };
        writeln!(self.screen, "{outcome}: {}", printable(&format!("{verdict} {detail}")))?;
        for (name, moves) in self.names.iter().zip(self.cut_short).filter(|&(_, moves)| moves > 0) {
            warn(&format!(
                "the clock cut the search of {name} short in {}, so it may have missed better ones; give it a longer \
                 --clock, or --clock none, with which a large game can take hours",
                counted(moves, "move")
            ));
        }
        for bot in self.bots.into_iter().flatten() {
            bot.finish(&self.position, outcome.as_str(), reason, &detail);
        }
        if !self.json {
            return Ok(());
        }
        let (times, info): (Vec<_>, Vec<_>) = self.notes.into_iter().map(Option::unzip).unzip();
        json_line(&json!({
            "game": self.position.spec(), "bots": self.names, "seed": self.seed, "result": outcome.as_str(),
            "reason": reason.as_str(), "detail": detail, "opening_plies": opening_plies,
            "moves": self.position.moves(), "times_ms": times, "info": info,
        }))
    }

    fn play_moves(&mut self) -> Result<(Outcome, Reason, String)> {
        let mut allowed = [self.clock.initial(); 2];
        loop {
            writeln!(self.screen, "\n{}\n", self.position.game().render())?;
            if let Some(ending) = self.position.game().ending() {
                let reason = if ending.by_ply_limit { Reason::MaxPlies } else { Reason::Normal };
                return Ok((ending.outcome, reason, ending.detail));
            }
            let max_plies = Limits::default().plies;
            if self.position.moves().len() >= max_plies && self.position.game().can_be_endless() {
                let detail = format!("The game was stopped after {max_plies} plies (limit `plies`).");
                return Ok((Outcome::Draw, Reason::MaxPlies, detail));
            }
            let has_choice = self.position.game().legal().len() > 1;
            let (seat, began) = (self.position.game().to_move(), Instant::now());
            let answer = match &mut self.bots[seat.index()] {
                Some(bot) => bot.ask(&self.position, allowed),
                None => person::ask(&self.position, &mut self.screen)?,
            };
            let used = began.elapsed();
            allowed[seat.index()] = self.clock.after_move(allowed[seat.index()], used);
            let (reason, why) = match answer {
                Answer::GivesUp(reason, why) => (reason, why),
                Answer::Move { text, info } => match self.position.play(&text) {
                    Err(illegal) => (Reason::IllegalMove, format!("broke the rules: {illegal}.")),
                    Ok(()) => {
                        let cut_short =
                            has_choice && clock::was_cut_short(&info, self.searches_to_the_end[seat.index()]);
                        self.cut_short[seat.index()] += u64::from(cut_short);
                        self.note_move(seat, used, info)?;
                        continue;
                    }
                },
            };
            return Ok((Outcome::Win(seat.other()), reason, format!("{} {why}", self.names[seat.index()])));
        }
    }

    fn note_move(&mut self, seat: Seat, used: Duration, info: Value) -> Result<()> {
        let (ply, time_ms) = (self.notes.len(), used.as_micros() as f64 / 1000.0);
        write!(
            self.screen,
            "{}. {} plays {}",
            ply + 1,
            printable(&self.names[seat.index()]),
            self.position.moves()[ply]
        )?;
        if self.bots[seat.index()].is_some() {
            let fields = info.as_object().into_iter().flatten().take(8);
            let fields: String = fields.map(|(key, value)| excerpt(&format!(", {key} {value}"))).collect();
            write!(self.screen, " ({time_ms:.1} ms{fields})")?;
        }
        self.notes.push(Some((time_ms, info)));
        Ok(writeln!(self.screen)?)
    }
}
