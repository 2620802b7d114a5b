//! What a user asks for, and how it is checked and settled into [`Rules`].

mod book;
mod book_lines;
mod levels;
mod misplaced;
mod referee;

use std::{fmt::Display, ops::RangeInclusive, time::Duration};

use fairply_match::{Catalogue, GameKind, GameType};
use fairply_protocol::{Clock, Player, excerpt, parse_duration};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use self::book::OpeningChoice;
use crate::{
    competition::Competition,
    entrant::Entrant,
    error::{RulesError, refuse},
    format::Format,
    openings::Book,
    rules::{DEFAULT_MARGIN, DEFAULT_MAX_LAG, Rules},
    schedule,
    state::SavedState,
    stats::{
        scoring::Scoring,
        sprt::{Sprt, SprtModel},
    },
};

/// The most bots that a tournament with an entry list can have.
pub const MAX_ENTRANTS: usize = 2000;
/// Seeds stay below 2^53, so that every JSON reader holds them exactly.
const MAX_SEED: u64 = (1 << 53) - 1;
const MAX_PAIRS: u64 = 1_000_000_000;
/// Tables that are dealt share no more random openings than this, unless one of them needs more.
const OPENINGS_OF_TABLES: u64 = 1000;
const MAX_DEALS: usize = 100_000;
const MAX_NAME: usize = 200;

/// A tournament as it is asked for. Only `game` and `bots` are needed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The game and its options, such as `nim:heaps=7-6-5`.
    pub game: String,
    /// The entrants, as `name` or `name@version`, in the order of their starting ranks.
    pub bots: Vec<String>,
    /// `round-robin` (the default), `gauntlet`, `swiss` or `knockout`. A game of one seat has `contest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// The pairs, or sets, that two bots share (default 10), or the most that a test plays (default no limit).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<u64>,
    /// A limit for each move (default `150ms`, and `10s` in Sokoban) or a bank such as `10s+100ms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
    /// How far past its time a move may come (default `25ms`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<String>,
    /// The most that a move is credited for network delay (default: a fifth of a move's time, up to `100ms`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_lag: Option<String>,
    /// How long an owed game waits for an absent bot (default `60s`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absence: Option<String>,
    /// The source of all randomness, below 2^53. Without one, one is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The length of the random openings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening_plies: Option<u32>,
    /// An opening book: each line is a list of moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub openings: Option<Vec<String>>,
    /// Whether each line of the book starts with its number, which is then not a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbered_openings: Option<bool>,
    /// The rounds of a Swiss (default: log2 of the number of bots, rounded up).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u32>,
    /// How many of the first bots meet the others in a gauntlet (default 1).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challengers: Option<usize>,
    /// Whether pairs on a repeated opening count as evidence, for bots that randomise their play.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count_repeats: Option<bool>,
    /// Whether all the games of a set have one deal, in a referee's game of chance. Only for bots that you trust.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate: Option<bool>,
    /// A sequential test of the first of two bots against the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SprtRequest>,
    /// What people call the tournament.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The text of a contest's level file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<String>,
    /// Which of the levels to play, such as `1-20,25`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// How many levels to generate for a contest without a file, or deals to play in a referee's (default 20).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
}

/// A sequential test as it is asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SprtRequest {
    /// The gap under H0.
    pub elo0: f64,
    /// The gap under H1.
    pub elo1: f64,
    /// The chance of accepting H1 when H0 holds (default 0.05).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    /// The chance of accepting H0 when H1 holds (default 0.05).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beta: Option<f64>,
    /// The scale of the two gaps (default `logistic` for two seats ranked by place; other games have only
    /// `normalized`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<SprtModel>,
}

/// A tournament that has been checked, and is ready to start.
#[derive(Debug, Clone)]
pub struct NewTournament {
    /// Its rules.
    pub rules: Rules,
    /// Its game.
    pub game: GameType,
    /// Its openings, unless they are random.
    pub book: Book,
    /// By starting rank.
    pub entrants: Vec<Entrant>,
}

impl NewTournament {
    /// The ladder of `game`. It may count a few thousand openings, and block while a referee plays them.
    pub fn ladder(game: GameType, drawn_seed: u64) -> Result<Self, RulesError> {
        if game.seats() == 1 {
            refuse!("{game} has no ladder, as it is played alone; start a contest with `fairply tournament new`");
        }
        let mut rules = Rules::defaults(&game, Format::Ladder, drawn_seed);
        let book = Request::default().settle_openings(&mut rules, &game, None)?;
        rules.book_size = book.len() as u64;
        Ok(Self {
            rules,
            game,
            book,
            entrants: Vec::new(),
        })
    }

    /// The same with the `players` in place of its entrants, one for each.
    pub fn with_players(self, players: impl IntoIterator<Item = Player>) -> Self {
        let entrants = players.into_iter().map(Entrant::new).collect();
        Self { entrants, ..self }
    }

    /// The tournament before its first game. Starting one is resuming it from nothing.
    pub fn start(self) -> Competition {
        let saved = SavedState {
            rules: self.rules,
            entrants: self.entrants,
            pairings: Vec::new(),
            unsettled_games: Vec::new(),
        };
        Competition::for_play(saved, &self.game, self.book)
    }
}

impl Rules {
    fn defaults(game: &GameType, format: Format, drawn_seed: u64) -> Self {
        Self {
            name: format!("{game} {format}"),
            game: game.key().clone(),
            seats: game.seats(),
            referee: game.referee().map(|game| game.hello().clone()),
            duplicate: false,
            format,
            clock: Clock::PerMove {
                move_ms: if game.key().is_sokoban() { 10_000 } else { 150 },
            },
            margin: DEFAULT_MARGIN,
            max_lag: DEFAULT_MAX_LAG,
            max_lag_chosen: false,
            absence: Duration::from_secs(60),
            seed: drawn_seed & MAX_SEED,
            seed_drawn: true,
            pairs: None,
            rounds: 1,
            challengers: 0,
            sprt: None,
            opening_plies: 0,
            book_size: 0,
            book_drawn: false,
            distinct_openings: None,
            count_repeats: false,

            warnings: Vec::new(),
        }
    }
}

impl Request {
    /// Checks everything and fills in the defaults. `drawn_seed` is any random number, for a request without a seed.
    ///
    /// It counts openings or generates levels, and tries a referee's game, so it blocks for a while.
    pub fn settle(self, games: &Catalogue, drawn_seed: u64) -> Result<NewTournament, RulesError> {
        let game = games.parse(&self.game).map_err(as_is)?;
        let format = self.format(&game)?;
        self.check_options_fit(format, &game)?;
        let entrants = self.entrants(format)?;
        let mut rules = Rules::defaults(&game, format, drawn_seed);
        self.settle_common(&mut rules)?;
        rules.duplicate = self.duplicate.unwrap_or(false);
        rules.count_repeats = self.count_repeats.unwrap_or(false);
        if format != Format::Contest {
            self.settle_schedule(&mut rules, entrants.len())?;
        } else if game.referee().is_some() {
            self.settle_deals(&mut rules, entrants.len())?;
        }
        let sets = rules.pairs.map(|pairs| match schedule::of(format) {
            Some(schedule) if rules.deals_tables(entrants.len()) => schedule
                .set_count(&rules, entrants.len(), pairs)
                .min(OPENINGS_OF_TABLES)
                .max(pairs),
            _ => pairs,
        });
        let book = self.settle_openings(&mut rules, &game, sets)?;
        rules.book_size = book.len() as u64;
        Ok(NewTournament {
            rules,
            game,
            book,
            entrants,
        })
    }

    /// `sets` is how many different openings are wanted, if there is a limit.
    fn settle_openings(&self, rules: &mut Rules, game: &GameType, sets: Option<u64>) -> Result<Book, RulesError> {
        let asked = self.opening_plies.map(|plies| within("opening_plies", plies, 0..=500));
        let choice = match (&self.openings, asked) {
            (Some(_), Some(_)) => refuse!("`openings` is a book, which has its own lengths; drop `opening_plies`"),
            (Some(lines), None) => OpeningChoice::Book {
                lines,
                numbered: self.numbered_openings,
            },
            (None, asked) => OpeningChoice::Random(asked.transpose()?),
        };
        match (game.kind(), choice) {
            (GameKind::Sokoban, _) => {
                let count = within("count", self.count.unwrap_or(20), 1..=1000)?;
                rules.choose_levels(self.levels.as_deref(), count, self.level.as_deref())
            }
            (GameKind::Referee(game), _) => rules.choose_referee_openings(game, choice, sets),
            (GameKind::Compiled { start, .. }, OpeningChoice::Book { lines, numbered }) => {
                rules.read_book(start, lines, numbered)
            }
            (GameKind::Compiled { start, default_plies }, OpeningChoice::Random(asked)) => {
                rules.choose_length(start, *default_plies, asked, sets);
                Ok(Book::default())
            }
        }
    }

    fn format(&self, game: &GameType) -> Result<Format, RulesError> {
        let solo = game.seats() == 1;
        match (self.format.as_deref().map(str::parse).transpose()?, solo) {
            (None | Some(Format::Contest), true) => Ok(Format::Contest),
            (Some(format), true) => refuse!("{game} is played alone, so it has no {format}; use the format contest"),
            (Some(Format::Contest), false) => {
                let formats = if game.seats() == 2 {
                    "round-robin, gauntlet, swiss or knockout"
                } else {
                    "round-robin or gauntlet"
                };
                refuse!("a contest is for sokoban and other games of one seat; for {game} use {formats}")
            }
            (Some(format @ (Format::Swiss | Format::Knockout)), false) if game.seats() != 2 => {
                refuse!(
                    "a {format} is for two seats, and {game} has {}; use round-robin or gauntlet",
                    game.seats()
                )
            }
            (Some(Format::Ladder), false) => {
                refuse!("a ladder has no entry list; start one with `fairply serve --ladder {game}`")
            }
            (format, false) => Ok(format.unwrap_or(Format::RoundRobin)),
        }
    }

    fn entrants(&self, format: Format) -> Result<Vec<Entrant>, RulesError> {
        let given = self.bots.len();
        let fewest = if format == Format::Contest { 1 } else { 2 };
        if !(fewest..=MAX_ENTRANTS).contains(&given) {
            refuse!("a {format} needs from {fewest} to {MAX_ENTRANTS} bots, not {given}; name each one that plays");
        }
        let mut seen = HashSet::default();
        let entrant = |text: &String| {
            let player: Player = text.parse().map_err(as_is)?;
            if !seen.insert(player.clone()) {
                refuse!(
                    "`{}` is entered twice; enter each bot once, or give the two different names",
                    excerpt(text)
                );
            }
            Ok(Entrant::new(player))
        };
        self.bots.iter().map(entrant).collect()
    }

    /// The name, the seed and the clocks, which every format has.
    fn settle_common(&self, rules: &mut Rules) -> Result<(), RulesError> {
        if let Some(name) = &self.name {
            if name.trim().is_empty() || name.chars().count() > MAX_NAME || name.contains(char::is_control) {
                refuse!(
                    "`{}` cannot be the name; use 1 to {MAX_NAME} characters, on one line",
                    excerpt(name)
                );
            }
            rules.name.clone_from(name);
        }
        if let Some(seed) = self.seed {
            rules.seed = within("seed", seed, 0..=MAX_SEED)?;
            rules.seed_drawn = false;
        }
        if let Some(clock) = &self.clock {
            rules.clock = clock.parse().map_err(as_is)?;
        }
        rules.max_lag_chosen = self.max_lag.is_some();
        for (option, text, duration) in [
            ("margin", &self.margin, &mut rules.margin),
            ("max_lag", &self.max_lag, &mut rules.max_lag),
            ("absence", &self.absence, &mut rules.absence),
        ] {
            if let Some(text) = text {
                *duration = parse_duration(text).map_err(|why| RulesError(format!("{option}: {why}")))?;
            }
        }
        Ok(())
    }

    /// The length of a contest in a referee's game.
    fn settle_deals(&self, rules: &mut Rules, bots: usize) -> Result<(), RulesError> {
        rules.sprt = self.sprt.map(|sprt| sprt.settle(bots, rules.scoring())).transpose()?;
        let count = self.count.or(rules.sprt.is_none().then_some(20));
        let count = count.map(|count| within("count", count, 1..=MAX_DEALS)).transpose()?;
        rules.pairs = count.map(|count| count as u64);
        Ok(())
    }

    fn settle_schedule(&self, rules: &mut Rules, bots: usize) -> Result<(), RulesError> {
        rules.sprt = self.sprt.map(|sprt| sprt.settle(bots, rules.scoring())).transpose()?;
        let pairs = self.pairs.or(rules.sprt.is_none().then_some(10));
        rules.pairs = pairs.map(|pairs| within("pairs", pairs, 1..=MAX_PAIRS)).transpose()?;
        let halvings = bots.next_power_of_two().ilog2();
        match rules.format {
            Format::Gauntlet => rules.challengers = within("challengers", self.challengers.unwrap_or(1), 1..=bots - 1)?,
            Format::Swiss => rules.rounds = within("rounds", self.rounds.unwrap_or(halvings), 1..=100)?,
            Format::Knockout => rules.rounds = halvings,
            _ => {}
        }
        Ok(())
    }
}

impl SprtRequest {
    fn settle(self, bots: usize, scoring: Scoring) -> Result<Sprt, RulesError> {
        let Self {
            elo0,
            elo1,
            alpha,
            beta,
            model,
        } = self;
        let alpha = alpha.unwrap_or(0.05);
        let beta = beta.unwrap_or(0.05);
        let model = match model {
            _ if scoring.has_pentanomial() => model.unwrap_or_default(),
            Some(SprtModel::Logistic) => {
                refuse!(
                    "the logistic model is for two seats that are ranked by place; drop it, and give the bounds in \
                     normalized Elo"
                )
            }
            _ => SprtModel::Normalized,
        };
        if bots != 2 {
            refuse!("`sprt` tests one bot against another, but {bots} were given; give the new one, then the old one");
        }
        within("elo0", elo0, -model.limit()..=model.limit())?;
        within("elo1", elo1, -model.limit()..=model.limit())?;
        if elo0 >= elo1 {
            refuse!("`sprt` needs elo0 below elo1, but they are {elo0} and {elo1}; give the lower first, as in 0,20");
        }
        if !(alpha >= 1e-12 && beta >= 1e-12 && alpha + beta < 1.0) {
            refuse!(
                "alpha and beta are {alpha} and {beta}; use chances above 0 that add up to less than 1, as 0.05 is"
            );
        }
        Ok(Sprt {
            elo0,
            elo1,
            alpha,
            beta,
            model,
        })
    }
}

fn within<T: PartialOrd + Display>(option: &str, value: T, range: RangeInclusive<T>) -> Result<T, RulesError> {
    if !range.contains(&value) {
        refuse!(
            "`{option}` is {value}, which is out of range; use a value from {} to {}",
            range.start(),
            range.end()
        );
    }
    Ok(value)
}

/// Passes on an error that names its own cause and remedy.
fn as_is(error: impl Display) -> RulesError {
    RulesError(error.to_string())
}
