//! How a [`Request`] is checked and settled into [`Rules`].

mod book;
mod book_lines;
mod chess;
mod fields;
mod levels;
mod misplaced;
mod referee;
mod selection;
mod two_seats;

use std::{fmt::Display, ops::RangeInclusive, time::Duration};

use fairply_match::{Catalogue, GameKind, GameType};
use fairply_protocol::{Clock, Player, excerpt, parse_duration};
use foldhash::HashSet;

use self::book::{GivenBook, OpeningChoice};
pub(crate) use self::book_lines::book_line;
pub use self::{
    book::{BookLines, hold_lines},
    fields::{BotTimeRequest, Request, SprtRequest},
    selection::OpeningsOrder,
};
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
pub(crate) const MAX_PAIRS: u64 = 1_000_000_000;
/// Tables that are dealt share no more random openings than this, unless one of them needs more.
const OPENINGS_OF_TABLES: u64 = 1000;
pub(crate) const MAX_DEALS: usize = 100_000;
const MAX_NAME: usize = 200;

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
    /// The ladder of `game`. With one seat, it has the levels or the count of deals that `contest` asks for.
    ///
    /// It may count a few thousand openings, and block while a referee plays them.
    pub fn ladder(game: GameType, contest: &Request, drawn_seed: u64) -> Result<Self, RulesError> {
        let mut rules = Rules::defaults(&game, Format::Ladder, drawn_seed);
        if rules.is_contest() && game.referee().is_some() {
            contest.settle_deals(&mut rules, 0)?;
        }
        let sets = rules.pairs;
        let book = contest.settle_openings(&mut rules, &game, None, sets)?;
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
            openings_in_file: None,
            own_times: Vec::new(),
            adjudication: Default::default(),
            tuning: None,
            closes_at: None,
            drop_absent_ms: None,
            is_friendly: false,
            warnings: Vec::new(),
        }
    }
}

impl Request {
    /// Checks everything and fills in the defaults. `drawn_seed` is any random number, for a request without a seed.
    ///
    /// It counts openings or generates levels, and tries a referee's game, so it blocks for a while.
    pub fn settle(mut self, games: &Catalogue, drawn_seed: u64) -> Result<NewTournament, RulesError> {
        let book = self.openings.take();
        let book = book.map(|lines| Box::new(lines.into_iter().map(Ok)) as BookLines);
        self.settle_with_book(games, drawn_seed, book)
    }

    /// Like [`settle`](Self::settle), with a `book` in place of `openings`.
    pub fn settle_with_book(
        self,
        games: &Catalogue,
        drawn_seed: u64,
        book: Option<BookLines<'_>>,
    ) -> Result<NewTournament, RulesError> {
        let game = games.parse(&self.game).map_err(as_is)?;
        let format = self.format(&game)?;
        self.check_options_fit(format, &game, book.is_some())?;
        let entrants = self.entrants(format)?;
        let mut rules = Rules::defaults(&game, format, drawn_seed);
        self.settle_common(&mut rules)?;
        self.settle_own_times(&mut rules, &entrants)?;
        self.settle_adjudication(&mut rules)?;
        rules.tuning.clone_from(&self.tuning);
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
        let book = self.settle_openings(&mut rules, &game, book, sets)?;
        rules.book_size = book.len() as u64;
        Ok(NewTournament {
            rules,
            game,
            book,
            entrants,
        })
    }

    /// `sets` is how many different openings are wanted, if there is a limit.
    pub(crate) fn settle_openings(
        &self,
        rules: &mut Rules,
        game: &GameType,
        book: Option<BookLines<'_>>,
        sets: Option<u64>,
    ) -> Result<Book, RulesError> {
        let asked = self.opening_plies.map(|plies| within("opening_plies", plies, 0..=500));
        let asked = asked.transpose()?;
        let sets = sets.filter(|_| !self.keeps_whole_book);
        let mut choice = match book {
            Some(lines) => OpeningChoice::Book(GivenBook {
                lines,
                numbered: self.numbered_openings,
                order: self.openings_order.unwrap_or_default(),
                max_plies: asked.map_or(usize::MAX, |plies| plies as usize),
            }),
            None => OpeningChoice::Random(asked),
        };
        let of_chess = match (game.key().chess(), &mut choice) {
            (Some(chess), OpeningChoice::Book(book)) => rules.read_chess_book(&chess, book, sets)?,
            (Some(chess), _) if chess.is_960() => Some(rules.draw_960_openings(&chess, asked, sets)),
            _ => None,
        };
        if let Some(book) = of_chess {
            return Ok(book);
        }
        match game.kind() {
            GameKind::Sokoban => {
                let count = within("count", self.count.unwrap_or(20), 1..=1000)?;
                rules.choose_levels(self.levels.as_deref(), count, self.level.as_deref())
            }
            GameKind::Referee(game) => rules.choose_referee_openings(game, choice, sets),
            GameKind::Compiled { start, default_plies } => match choice {
                OpeningChoice::Book(book) => rules.read_book(start, book, sets),
                OpeningChoice::Random(asked) => {
                    rules.choose_length(start, *default_plies, asked, sets);
                    Ok(Book::default())
                }
            },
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
        if let Some(text) = &self.drop_absent {
            let wait = parse_duration(text).map_err(|why| RulesError(format!("drop_absent: {why}")))?;
            rules.drop_absent_ms = Some(wait.as_millis() as u64);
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

pub(crate) fn within<T: PartialOrd + Display>(
    option: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, RulesError> {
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
