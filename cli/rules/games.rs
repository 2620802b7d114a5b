//! The flags that set how each game of a tournament starts, is timed and may end.

use std::path::PathBuf;

use anyhow::Result;
use fairply_competition::{BookLines, OpeningsOrder, Request};
use fairply_match::{DrawRule, GameKey, GameType, ResignRule};
use fairply_runner::{Referees, StoredBook, read_book};

use crate::{books, failure::usage, keys::Keys, notes::note};

/// The rules that `tune` shares with any tournament.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct GameRuleArgs {
    /// The source of all randomness, to repeat a tournament [default: random, and recorded]
    #[arg(long, value_name = "N", help_heading = "Rules")]
    pub seed: Option<u64>,
    /// What to call the tournament
    #[arg(long, help_heading = "Rules")]
    pub name: Option<String>,

    /// A limit for each move, a bank such as 10s+100ms, 1:30+1 or 40/60, or inf [default: 150ms; sokoban: 10s]
    #[arg(long, help_heading = "Time")]
    pub clock: Option<String>,
    /// How far past its time a move may come [default: 25ms]
    #[arg(long, value_name = "TIME", help_heading = "Time")]
    pub margin: Option<String>,
    /// The most that a move is credited for network delay [default: a fifth of its time up to 100ms; 0 on this machine]
    #[arg(long, value_name = "TIME", help_heading = "Time")]
    pub max_lag: Option<String>,
    /// How long the second game of a pair waits for an absent bot [default: 60s, or in `run` as long as a restart may take]
    #[arg(long, value_name = "TIME", help_heading = "Time")]
    pub absence: Option<String>,

    /// The length of the random openings, or the most moves to keep of a book's [default: the game's own, or more if
    /// the pairs need more openings]
    #[arg(long, value_name = "N", help_heading = "Openings")]
    pub opening_plies: Option<u32>,
    /// An opening book: one list of moves to a line, or in chess EPD, FEN or PGN. It may be zipped or gzipped.
    /// `balanced` is a book in which skill decides, for any game without chance
    #[arg(long, value_name = "FILE", value_parser = crate::fastchess_flags::path(), help_heading = "Openings")]
    pub openings: Option<PathBuf>,
    /// The order of the book's openings: sequential, random by the seed, or weighted towards its first lines [default:
    /// sequential; for `balanced`, weighted]
    #[arg(long, value_name = "ORDER", requires = "openings", help_heading = "Openings")]
    pub openings_order: Option<OpeningsOrder>,
    /// Each line of the book starts with its number; =false says that a leading 1, 2, 3 are moves
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(requires = "openings", help_heading = "Openings")]
    pub numbered_openings: Option<bool>,
    /// In a referee's game of chance, give all the games of a set one deal; only for bots that you trust to forget it
    #[arg(long, help_heading = "Openings")]
    pub duplicate: bool,

    /// A bot loses once its own score has been at most -S for N moves: movecount=N score=S [twosided=true]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., help_heading = "Adjudication")]
    pub resign: Vec<String>,
    /// From move M on, a draw once both scores have been within S of 0 for N moves: movenumber=M movecount=N score=S
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., help_heading = "Adjudication")]
    pub draw: Vec<String>,
    /// A draw once each bot has made this many moves after the opening
    #[arg(long, value_name = "N", help_heading = "Adjudication")]
    pub max_moves: Option<u32>,
}

impl GameRuleArgs {
    /// A request for `game` with these rules, short of the book.
    pub fn request(&self, game: &str) -> Result<Request> {
        let is_balanced = self.wants_balanced();
        if is_balanced && (self.opening_plies.is_some() || self.numbered_openings.is_some()) {
            return Err(usage(
                "--openings balanced takes neither --opening-plies nor --numbered-openings; drop them, or make a book of \
                 shorter openings with `fairply lab book --opening-plies`",
            ));
        }
        Ok(Request {
            game: game.to_owned(),
            seed: self.seed,
            name: self.name.clone(),
            clock: self.clock.clone(),
            margin: self.margin.clone(),
            max_lag: self.max_lag.clone(),
            absence: self.absence.clone(),
            opening_plies: self.opening_plies,
            openings_order: self.openings_order.or(is_balanced.then_some(OpeningsOrder::Weighted)),
            numbered_openings: self.numbered_openings.or(is_balanced.then_some(false)),
            keeps_whole_book: is_balanced,
            duplicate: self.duplicate.then_some(true),
            resign: (!self.resign.is_empty())
                .then(|| resign_rule(&self.resign))
                .transpose()?,
            draw: (!self.draw.is_empty()).then(|| draw_rule(&self.draw)).transpose()?,
            max_moves: self.max_moves,
            ..Request::default()
        })
    }

    /// Whether `--openings` asks for fairply's own book. A file of that name comes first.
    pub fn wants_balanced(&self) -> bool {
        let is_balanced = |path: &PathBuf| path.as_os_str().eq_ignore_ascii_case("balanced") && !path.is_file();
        self.openings.as_ref().is_some_and(is_balanced)
    }

    /// Whether its book for `game` has yet to be made.
    pub fn screens(&self, game: &GameType) -> bool {
        self.wants_balanced() && books::made_before(game).is_none()
    }

    /// The lines of the book, if there is one.
    pub fn book<'a>(&self, game: &'a GameType, referees: &'a Referees) -> Option<BookLines<'a>> {
        match self.wants_balanced() {
            true => Some(books::balanced(game, referees)),
            false => self.file_book(game.key()),
        }
    }

    /// The same, except that `request` gets random openings in place of a book that would have to be screened.
    pub fn book_for_dry_run<'a>(
        &self,
        game: &'a GameType,
        referees: &'a Referees,
        request: &mut Request,
    ) -> Option<BookLines<'a>> {
        if !self.screens(game) {
            return self.book(game, referees);
        }
        note("a dry run screens no openings, so these figures are for random ones");
        (request.openings_order, request.numbered_openings) = (None, None);
        None
    }

    /// The lines of the book, if it is a file.
    pub fn file_book(&self, game: &GameKey) -> Option<BookLines<'static>> {
        self.book_file().map(|path| read_book(path, game.is_chess()))
    }

    pub fn book_file(&self) -> Option<&PathBuf> {
        self.openings.as_ref().filter(|_| !self.wants_balanced())
    }

    /// What is needed to read the book's file again.
    pub fn stored_book(&self) -> Result<Option<StoredBook>> {
        let path = self.book_file().map(std::path::absolute).transpose()?;
        Ok(path.map(|path| StoredBook {
            path,
            order: self.openings_order,
            numbered: self.numbered_openings,
            plies: self.opening_plies,
        }))
    }

    /// The words that give another run the same conditions. A book is shuffled, so that its openings are others.
    pub fn words_for_another_run(&self) -> Vec<String> {
        let book = self.openings.as_ref().map(|path| path.display().to_string());
        let is_weighted = self.wants_balanced() || self.openings_order == Some(OpeningsOrder::Weighted);
        let order = if is_weighted { "weighted" } else { "random" };
        let flags = [
            ("--clock", Vec::from_iter(self.clock.clone())),
            ("--margin", Vec::from_iter(self.margin.clone())),
            (
                "--openings-order",
                Vec::from_iter(book.as_ref().map(|_| order.to_owned())),
            ),
            ("--openings", Vec::from_iter(book)),
            (
                "--opening-plies",
                Vec::from_iter(self.opening_plies.map(|plies| plies.to_string())),
            ),
            ("--resign", self.resign.clone()),
            ("--draw", self.draw.clone()),
            (
                "--max-moves",
                Vec::from_iter(self.max_moves.map(|moves| moves.to_string())),
            ),
        ];
        let mut words = Vec::new();
        for (flag, values) in flags.into_iter().filter(|(_, values)| !values.is_empty()) {
            words.push(flag.to_owned());
            words.extend(values);
        }
        words.extend(
            self.numbered_openings
                .map(|numbered| format!("--numbered-openings={numbered}")),
        );
        words.extend(self.duplicate.then(|| "--duplicate".to_owned()));
        words
    }
}

const COUNT: &str = "a whole number";

fn resign_rule(words: &[String]) -> Result<ResignRule> {
    let mut keys = Keys::new("--resign", words)?;
    let movecount = keys.take_parsed("movecount", COUNT)?.unwrap_or(1);
    let score = take_score(&mut keys)?;
    let twosided = keys.take_parsed("twosided", "true or false")?.unwrap_or(false);
    keys.finish("movecount, score or twosided")?;
    Ok(ResignRule {
        movecount,
        score: score.ok_or_else(|| usage("--resign needs a score, as in: --resign movecount=3 score=400"))?,
        twosided,
    })
}

fn draw_rule(words: &[String]) -> Result<DrawRule> {
    let mut keys = Keys::new("--draw", words)?;
    let rule = DrawRule {
        movenumber: keys.take_parsed("movenumber", COUNT)?.unwrap_or(0),
        movecount: keys.take_parsed("movecount", COUNT)?.unwrap_or(1),
        score: take_score(&mut keys)?.unwrap_or(0.0),
    };
    keys.finish("movenumber, movecount or score")?;
    Ok(rule)
}

fn take_score(keys: &mut Keys) -> Result<Option<f64>> {
    keys.take_with(
        "score",
        "a number without a sign, which in chess is centipawns",
        |text| {
            text.parse()
                .ok()
                .filter(|score: &f64| score.is_finite() && *score >= 0.0)
        },
    )
}
