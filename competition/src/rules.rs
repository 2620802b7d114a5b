//! The rules of a tournament, fixed when it is created.

use std::time::Duration;

use fairply_match::{Adjudication, Catalogue, GameKey, GameType, SeatId, TimeControl};
use fairply_protocol::{Clock, RankBy, RefereeHello};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    error::{RulesError, refuse},
    format::Format,
    parameters::Tuning,
    stats::{scoring::Scoring, sprt::Sprt},
};

/// Everything that decides a tournament's games. Databases hold this as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// What people call it.
    pub name: String,
    /// The game.
    pub game: GameKey,
    /// How many seats the game has.
    pub seats: usize,
    /// What the game's referee said about it, unless it is built in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub referee: Option<RefereeHello>,
    /// Whether all the games of a set have the same `secret`.
    #[serde(default)]
    pub duplicate: bool,
    /// Who meets whom.
    pub format: Format,
    /// Each seat's time, unless there are `own_times`.
    pub clock: Clock,
    /// How far past its time a move may come.
    #[serde(rename = "margin_ms", with = "milliseconds")]
    pub margin: Duration,
    /// The most that a move is credited for network delay. See [`Self::lag_credit`].
    #[serde(rename = "max_lag_ms", with = "milliseconds")]
    pub max_lag: Duration,
    /// Whether `max_lag` was asked for. Rules that were stored without this did so if theirs is not the default.
    #[serde(default)]
    pub max_lag_chosen: bool,
    /// How long an owed game waits for an absent bot.
    #[serde(rename = "absence_ms", with = "milliseconds")]
    pub absence: Duration,
    /// The source of the openings, generated levels and each game's seed.
    pub seed: u64,
    /// Whether the seed was drawn rather than given, and so is secret until the end.
    pub seed_drawn: bool,
    /// The sets that two bots share, the deals of a referee's contest, or the most that a test plays.
    /// `None` where there is no such limit.
    pub pairs: Option<u64>,
    /// The rounds of a Swiss or a knockout, and otherwise 1.
    pub rounds: u32,
    /// The challengers of a gauntlet, and otherwise 0.
    pub challengers: usize,
    /// The test of the first entrant against the second.
    pub sprt: Option<Sprt>,
    /// The length of a random opening, or of the book's longest.
    pub opening_plies: u32,
    /// The entries of its [`Book`](crate::openings::Book). It is 0 for openings that are drawn as they are needed.
    pub book_size: u64,
    /// Whether that book holds random openings, and was not given.
    #[serde(default)]
    pub book_drawn: bool,
    /// How many distinct openings there are, if counting enough for the pairs came to the last of them.
    pub distinct_openings: Option<u64>,
    /// Whether a pair on a repeated opening counts as evidence.
    pub count_repeats: bool,
    /// The distinct openings of a book that was given, of which only those that can be played are kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub openings_in_file: Option<u64>,
    /// By starting rank, each entrant's time. It is empty if all have `clock` and `margin`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_times: Vec<OwnTime>,
    /// What ends a game early.
    #[serde(default, skip_serializing_if = "Adjudication::is_off")]
    pub adjudication: Adjudication,
    /// The parameters that its two entrants, which are one bot, play to tune.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// A ladder's deadline: RFC 3339, in UTC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closes_at: Option<String>,
    /// How many milliseconds an entrant may keep the others waiting before it is withdrawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drop_absent_ms: Option<u64>,
    /// Whether it is one game with a guest. That counts in no rating, and is in no list of tournaments.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_friendly: bool,
    /// What was changed or left out when the request was settled.
    pub warnings: Vec<String>,
}

/// One entrant's time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnTime {
    /// Its clock.
    pub clock: Clock,
    /// How far past its time a move may come.
    #[serde(rename = "margin_ms", with = "milliseconds")]
    pub margin: Duration,
}

/// The most that a move is credited for network delay, unless more is asked for.
pub(crate) const DEFAULT_MAX_LAG: Duration = Duration::from_millis(100);
/// The moves over which a bank is taken to be spent, to judge how long one move has.
const MOVES_IN_A_BANK: u32 = 40;

/// How far past its time a move may come, unless the rules say otherwise.
pub const DEFAULT_MARGIN: Duration = Duration::from_millis(25);

impl Rules {
    /// The time of the entrant with this starting `rank`.
    pub fn time_control(&self, rank: usize) -> TimeControl {
        let own = self.own_times.get(rank);
        TimeControl {
            clock: own.map_or(self.clock, |own| own.clock),
            margin: own.map_or(self.margin, |own| own.margin),
        }
    }

    /// Whether each entrant plays alone, as in a contest and on the ladder of a game of one seat.
    pub fn is_contest(&self) -> bool {
        self.seats == 1
    }

    /// The format by which it is scheduled and ranked. A ladder of one seat is a contest that stays open.
    pub(crate) fn played_as(&self) -> Format {
        if self.is_contest() {
            Format::Contest
        } else {
            self.format
        }
    }

    /// Whether some entrants have another clock than others.
    pub fn has_time_odds(&self) -> bool {
        self.own_times.iter().any(|own| own.clock != self.clock)
    }

    /// Whether it is a sequential test of two bots that each play alone, and so each in a pairing of its own.
    pub(crate) fn is_test_of_one_seat(&self) -> bool {
        self.seats == 1 && self.sprt.is_some()
    }

    /// How its game is rated. A referee's game of one seat has only scores to go by.
    pub fn scoring(&self) -> Scoring {
        let rank_by = match &self.referee {
            Some(_) if self.seats == 1 => RankBy::Score,
            Some(hello) => hello.rank_by,
            None => RankBy::Place,
        };
        Scoring {
            seats: self.seats,
            rank_by,
        }
    }

    /// What the advantage of a set goes by. Tuning counts wins and losses, even in a game that is ranked by score.
    pub fn scoring_of_advantages(&self) -> Scoring {
        match self.tuning {
            Some(_) => Scoring::default(),
            None => self.scoring(),
        }
    }

    /// How many entrants sit at one table, when there are `entrants` in all. It is less than the seats if they are too
    /// few, and the last one then fills the rest.
    pub(crate) fn table_size(&self, entrants: usize) -> usize {
        match self.format {
            Format::Ladder => self.seats,
            Format::Gauntlet => self.seats.min(entrants.saturating_sub(self.challengers) + 1),
            _ => self.seats.min(entrants),
        }
    }

    /// Whether `entrants` bots are dealt to tables of more than two, most of which play only a set or a few.
    pub(crate) fn deals_tables(&self, entrants: usize) -> bool {
        self.seats > 2 && (self.format == Format::Ladder || entrants > self.seats)
    }

    /// The openings of a book that was given.
    pub(crate) fn given_openings(&self) -> Option<u64> {
        (self.book_size > 0 && !self.book_drawn && !self.game.is_sokoban())
            .then(|| self.openings_in_file.unwrap_or(self.book_size))
    }

    /// Its game among `games`, to play on with. A referee must be for the rules that the tournament began under.
    pub fn find_game(&self, games: &Catalogue) -> Result<GameType, RulesError> {
        let name = self.game.name();
        let found = games.parse(self.game.as_str());
        let Some(before) = &self.referee else {
            return found.map_err(|why| RulesError(why.to_string()));
        };
        let installed = games
            .referees()
            .find(|referee| referee.hello.name.eq_ignore_ascii_case(name));
        let Some(now) = installed.map(|referee| &referee.hello) else {
            refuse!("it is played by a referee of {name}, and there is none; give it with --referee");
        };
        let remedy = "go back to the earlier referee, or start anew, under another name for a ladder";
        if now.version != before.version {
            let [before, now] = [before, now].map(|hello| hello.version.as_deref().unwrap_or("none"));
            refuse!("it began under version `{before}` of {name}, and the referee's version is now `{now}`; {remedy}");
        }
        let kind = |hello: &RefereeHello| {
            (
                hello.chance,
                hello.hidden,
                hello.lists_moves,
                hello.rank_by,
                hello.worst_score,
            )
        };
        let keeps_options = before
            .options
            .iter()
            .all(|(key, default)| now.options.get(key) == Some(default));
        match found {
            Ok(game) if game.seats() == self.seats && kind(now) == kind(before) && keeps_options => Ok(game),
            _ => refuse!("the hello of {name} now describes another game than it began with; {remedy}"),
        }
    }

    /// Credits every bot with up to `max_lag` of network delay, whatever the clock and wherever the bot is.
    pub fn choose_max_lag(&mut self, max_lag: Duration) {
        self.max_lag = max_lag;
        self.max_lag_chosen = true;
    }

    /// The most that one move is credited for network delay. A bot can fake its delay by answering pings late, so by
    /// default this is at most a fifth of a move's time, and nothing for a bot that `is_local`.
    pub fn lag_credit(&self, is_local: bool) -> Duration {
        if self.max_lag_chosen || self.max_lag != DEFAULT_MAX_LAG {
            return self.max_lag;
        }
        let move_time = match self.clock.increment() {
            _ if is_local => Duration::ZERO,
            Some(increment) => self.clock.initial() / MOVES_IN_A_BANK + increment,
            None => self.clock.initial(),
        };
        (move_time / 5).min(DEFAULT_MAX_LAG)
    }
}

/// The `seed` that the bot in `seat` is given, when `players`, by seat, play a game of the set with this number.
///
/// It is a one-way hash, so that a bot cannot work back to the tournament's seed and the openings to come.
pub fn game_seed(tournament_seed: u64, players: &[impl AsRef<str>], set_number: u64, seat: SeatId) -> u32 {
    let mut text = format!("{tournament_seed} {set_number} {seat}");
    for player in players {
        text.extend(["\n", player.as_ref()]);
    }
    text.make_ascii_lowercase();
    let digest = Sha256::digest(text);
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

/// A number below 2^53 for a referee, from which nobody can work back to the tournament's seed.
pub(crate) fn referee_number(tournament_seed: u64, purpose: std::fmt::Arguments<'_>) -> u64 {
    let digest = Sha256::digest(format!("{tournament_seed} {purpose}"));
    u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes")) >> 11
}

mod milliseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(duration.as_millis() as u64)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        u64::deserialize(deserializer).map(Duration::from_millis)
    }
}
