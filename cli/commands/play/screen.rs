//! Printing a game as it goes.

use std::io::{self, Write};

use fairply_match::{GameResult, Match, SeatId};
use fairply_protocol::{excerpt, printable};

use super::record;
use crate::output::Table;

/// The most fields of a move's `info` that are printed.
const MAX_INFO_FIELDS: usize = 8;

/// What is shown of one game. A move is shown once its step is over.
pub struct Screen {
    pub out: Box<dyn Write>,
    /// By seat, whether a person has it.
    is_person: Vec<bool>,
    /// Whether a person plays a hidden game, so that the moves, the frames and the seed wait for its end.
    conceals: bool,
    seed: u64,
    /// The plies that have been printed.
    shown: u32,
    /// The plies that had been played at the last look.
    seen: u32,
    /// By seat, the plies that had been played when it forfeited.
    out_since: Vec<Option<u32>>,
}

impl Screen {
    pub fn new(out: Box<dyn Write>, state: &Match, is_person: Vec<bool>, seed: u64) -> Self {
        Self {
            out,
            conceals: state.is_hidden() && is_person.contains(&true),
            is_person,
            seed,
            shown: state.transcript().plies(),
            seen: state.transcript().plies(),
            out_since: state.seats().map(|_| None).collect(),
        }
    }

    pub fn conceals(&self) -> bool {
        self.conceals
    }

    pub fn print_start(&mut self, state: &Match) -> io::Result<()> {
        let players: Vec<_> = state
            .seats()
            .map(|seat| format!("{} (seat {seat})", state.player(seat)))
            .collect();
        let title = format!("{}: {}", state.game(), players.join(" against "));
        if self.conceals {
            return writeln!(self.out, "{}\n", printable(&title));
        }
        writeln!(self.out, "{}, seed {}", printable(&title), self.seed)?;
        self.print_board(state)
    }

    /// Prints what has happened since the last call, as far as it may be seen yet.
    pub fn print_news(&mut self, state: &Match) -> io::Result<()> {
        for seat in state.seats().filter(|&seat| state.fault(seat).is_some()) {
            self.out_since[seat.index()].get_or_insert(self.seen);
        }
        let transcript = state.transcript();
        self.seen = transcript.plies();
        if self.conceals && !state.is_over() || self.shown == self.seen && !self.conceals {
            return Ok(());
        }
        let plies = (0..).zip(&transcript.movers).zip(transcript.moves.iter());
        for ((ply, &seat), text) in plies.skip(self.shown as usize) {
            let remark = self.remark(state, seat, ply);
            let line = format!("{ply}. {} plays {text}", state.player(seat));
            writeln!(self.out, "{}{remark}", printable(&line))?;
        }
        self.shown = self.seen;
        self.print_board(state)
    }

    fn remark(&self, state: &Match, seat: SeatId, ply: u32) -> String {
        if let Some(reason) = state.fault(seat)
            && self.out_since[seat.index()].is_some_and(|since| ply >= since)
        {
            return format!(" (the default, as it has forfeited: {reason})");
        }
        if self.is_person[seat.index()] {
            return String::new();
        }
        let info = record::info(state, ply);
        let fields = info.as_object().into_iter().flatten().take(MAX_INFO_FIELDS);
        let fields: String = fields
            .map(|(key, value)| excerpt(&format!(", {key} {value}")))
            .collect();
        format!(" ({:.1} ms{fields})", record::time_ms(state, ply).unwrap_or_default())
    }

    fn print_board(&mut self, state: &Match) -> io::Result<()> {
        let board = state.rules().render();
        let lines: Vec<_> = board.split('\n').map(printable).collect();
        writeln!(self.out, "\n{}\n", lines.join("\n"))
    }

    pub fn print_result(&mut self, state: &Match, result: &GameResult) -> io::Result<()> {
        let best: Vec<_> = state
            .seats()
            .filter(|seat| result.seats[seat.index()].place == 1)
            .collect();
        let outcome = match best[..] {
            _ if result.seats.len() == 1 => String::new(),
            [winner] => format!("{} wins. ", state.player(winner)),
            _ if best.len() == result.seats.len() => "A draw. ".to_owned(),
            _ => format!("{} seats share first place. ", best.len()),
        };
        writeln!(
            self.out,
            "{}: {}",
            result.label,
            printable(&format!("{outcome}{}", result.detail))
        )
    }

    /// Prints each seat's place and score, and the seed if it was held back.
    pub fn print_places(&mut self, state: &Match, result: &GameResult) -> io::Result<()> {
        let mut table = Table::new(["seat", "player", "place", "score"]);
        for (id, seat) in state.seats().zip(&result.seats) {
            table.row([
                id.to_string(),
                state.player(id).to_owned(),
                seat.place.to_string(),
                seat.score.to_string(),
            ]);
        }
        writeln!(self.out, "\n{}", table.aligned())?;
        if self.conceals {
            writeln!(self.out, "\nThe seed was {}.", self.seed)?;
        }
        Ok(())
    }
}
