//! A stored game, as the API and the command line give it.

use std::time::Duration;

use fairply_competition::wording;
use fairply_match::{Deal, GameKey, PlyFrame, ResultLabel, SeatId, Start, Stats};
use fairply_protocol::Clock;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// One finished game. An attempt at a Sokoban level is a game of one seat, whose one move is the solution.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Game {
    /// The game's id.
    pub id: String,
    /// Its tournament or ladder.
    pub tournament_id: String,
    /// Shared with the other games of its set, which have the same opening.
    pub pair_id: String,
    /// The canonical spec.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub game: GameKey,
    /// The players, by seat.
    pub bots: Vec<String>,
    /// `1-0`, `0-1` or `1/2-1/2`. In Sokoban it is `solved` or `unsolved`, and with other than two seats `ranked`.
    pub result: String,
    /// Why it ended.
    pub reason: String,
    /// A sentence for a person.
    pub detail: String,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// Every move, the opening included.
    pub moves: Vec<String>,
    /// The time charged for each move; null in the opening. An attempt has its one entry even if it has no move.
    pub times_ms: Vec<Option<f64>>,
    /// The time not charged, for lag and for stalls of the arbiter.
    pub credits_ms: Vec<Option<f64>>,
    /// What the bot said about each move. Over HTTP, all are null until the pair is over.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Option<Object>>))]
    pub info: Vec<Option<Box<RawValue>>>,
    /// The time control. If there are `clocks`, it is that of seat 0.
    pub clock: String,
    /// The index of the opening, from 0.
    pub pair: u64,
    /// Whether these bots had met on this opening before, in this same tournament.
    pub repeat: bool,
    /// The next game of the set, or else its first, once that has been played.
    pub other_game_id: Option<String>,
    /// The end of the output of a program that forfeited. Over HTTP, only its owner and the admin get it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    /// RFC 3339, in UTC.
    pub finished_at: String,
    /// The seat that made each move.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<u8>))]
    pub movers: Vec<SeatId>,
    /// By seat. 1 is the best, and seats that tie share a place.
    pub places: Vec<u8>,
    /// By seat. A built-in game gives 1 for a win or a solved level, ½ for a draw, and otherwise 0.
    pub scores: Vec<f64>,
    /// By seat, why it forfeited, or null.
    #[serde(default)]
    pub faults: Vec<Option<String>>,
    /// The seat that `log` is from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<u8>))]
    pub log_seat: Option<SeatId>,
    /// The first 32 KiB of the move or the solution that was refused, if a seat forfeited by one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused_move: Option<String>,
    /// Whether its moves, frames and `detail` are withheld, as in a hidden game whose set is not over.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    /// The replay of a referee's game: objects with a `ply`, and any of `text`, `board`, `svg` and `state`. Lists of
    /// games leave it out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Object>))]
    pub frames: Vec<PlyFrame>,
    /// The `seed` and the `secret` that its referee was given. Only the admin gets them, and not in lists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub deal: Option<Deal>,
    /// The number of its level in the level file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    /// The level's title. While the contest runs, it is empty for all but the admin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The position that it started from, unless that is the game's own: a FEN, or a level as lines of XSB. While a
    /// contest runs, only the admin gets this, the moves and the `info`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// What the rules measured, such as the `moves` and `pushes` of a solution.
    #[serde(default, skip_serializing_if = "Stats::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub stats: Stats,
    /// The time controls, by seat. It is left out if all are the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clocks: Vec<String>,
    /// What its tournament is called.
    #[serde(default)]
    pub tournament_name: String,
    /// Its place in the order of storing.
    #[serde(skip)]
    pub seq: i64,
    /// Whether `info` is being withheld from this reader.
    #[serde(skip)]
    pub info_is_hidden: bool,
}

/// Games, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GamePage {
    /// This page.
    pub games: Vec<Game>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

impl Game {
    /// Whether it is an attempt at a Sokoban level.
    pub fn is_attempt(&self) -> bool {
        self.game.is_sokoban()
    }

    /// Whether it is an attempt that solved its level.
    pub fn is_solved(&self) -> bool {
        self.result == ResultLabel::Solved.as_str()
    }

    /// The player in `seat`.
    pub fn bot(&self, seat: SeatId) -> &str {
        &self.bots[seat.index()]
    }

    /// Its seats, in order.
    pub fn seats(&self) -> impl Iterator<Item = SeatId> + use<> {
        SeatId::all(self.bots.len())
    }

    /// The seat that placed above all the others, if it had any to play against.
    pub fn winner(&self) -> Option<SeatId> {
        let best: Vec<_> = self.seats().filter(|seat| self.places[seat.index()] == 1).collect();
        match best[..] {
            [only] if self.bots.len() > 1 => Some(only),
            _ => None,
        }
    }

    /// The player that `log` is from. An arbiter of an earlier release does not say, but there it is the loser.
    pub fn log_bot(&self) -> &str {
        let last_placed = self.seats().max_by_key(|seat| self.places[seat.index()]);
        self.bot(self.log_seat.or(last_placed).unwrap_or(SeatId(0)))
    }

    /// The score of `seat`, to four places.
    pub fn score_text(&self, seat: SeatId) -> String {
        // Adding 0 turns a negative zero into a plain one.
        ((self.scores[seat.index()] * 1e4).round() / 1e4 + 0.0).to_string()
    }

    /// Its seats from the first place to the last.
    pub fn seats_by_place(&self) -> Vec<SeatId> {
        let mut seats: Vec<_> = self.seats().collect();
        seats.sort_by_key(|seat| self.places[seat.index()]);
        seats
    }

    /// Who won, in a few words.
    pub fn verdict(&self, wins: &str) -> String {
        let best = self.seats().filter(|seat| self.places[seat.index()] == 1);
        let best: Vec<_> = best.map(|seat| self.bot(seat)).collect();
        match (self.winner(), self.bots.len()) {
            (Some(winner), _) => format!("{} {wins}", self.bot(winner)),
            (None, 1) => format!("A score of {}", self.score_text(SeatId(0))),
            (None, seats) if best.len() == seats => "A draw".to_owned(),
            (None, _) => format!("A tie between {}", best.join(" and ")),
        }
    }

    /// The time control of `seat`.
    pub fn clock_of(&self, seat: SeatId) -> &str {
        self.clocks.get(seat.index()).unwrap_or(&self.clock)
    }

    /// Its clock, or each bot's if they differ, in a few words.
    pub fn clock_text(&self) -> String {
        wording::clocks(&self.clock, self.bots.iter().zip(&self.clocks))
    }

    /// Each ply that `seat` was timed for, with what its `clock` then left for its next move.
    pub fn times_left(&self, seat: SeatId, clock: Clock) -> impl Iterator<Item = (usize, Duration)> {
        let turns = self.movers.iter().zip(&self.times_ms).enumerate();
        let used = turns.filter_map(move |(ply, (&mover, &ms))| Some((ply, ms.filter(|_| mover == seat)?)));
        used.zip(0..).scan(clock.initial(), move |left, ((ply, ms), made)| {
            *left = clock.after_nth_move(made, *left, Duration::from_secs_f64(ms / 1000.0));
            Some((ply, *left))
        })
    }

    /// The time charged for all its turns.
    pub fn total_time_ms(&self) -> f64 {
        self.times_ms.iter().flatten().sum()
    }

    /// The position that it started from, if that was not the game's own and may be seen.
    pub fn start_position(&self) -> Option<Start> {
        Some(Start {
            number: self.level.unwrap_or(0),
            title: self.title.clone().unwrap_or_default(),
            position: self.start.clone()?,
        })
    }
}
