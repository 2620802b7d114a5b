//! Screening openings with house bots or programs.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use fairply_bots::{
    Strategy,
    lab::{Position, balance::Study, check_searchable, play_fixtures},
};
use fairply_competition::{Fixture, Places, ScreenedBook, Screeners, Screening};
use fairply_games::{Game, Isolation};
use fairply_match::{GameKind, GameType};
use fairply_protocol::Clock;
use fairply_runner::{LocalGames, Observer, Referees, Unheard};

use crate::{bot_args::BotArg, failure::usage, game_args::built_in_spec, notes::Terminal};

/// The bots that screen unless others are named, the cheapest first. They differ in kind as well as in strength, so that a
/// book suits bots that are like none of them.
const FOR_BUILT_IN_GAMES: [&str; 8] = [
    "ab:nodes=40",
    "ab:nodes=120",
    "mcts:playouts=100",
    "ab:nodes=350",
    "ab:nodes=800",
    "ab:nodes=2000",
    "ab:nodes=5000",
    "ab:nodes=12000",
];
/// In Isolation, more search helps about as little from any opening, while a better evaluation shows from some.
const FOR_ISOLATION: [&str; 6] = [
    "ab:nodes=1000,eval=aggressive",
    "ab:nodes=1000",
    "ab:nodes=2000,eval=weighted",
    "ab:nodes=3000",
    "ab:nodes=5000,eval=share",
    "ab:nodes=8000,eval=open",
];
const FOR_REFEREES: [&str; 4] = ["random", "mcts:playouts=5", "mcts:playouts=15", "mcts:playouts=50"];
/// An opening may have this many times the plies of the game's random ones.
const LENGTH_FACTOR: u32 = 3;

/// A screening as it is asked for.
#[derive(Debug, Default)]
pub struct BookRequest {
    /// With their clocks. Without any, house bots screen.
    pub bots: Vec<(BotArg, Option<Clock>)>,
    pub count: usize,
    pub max_plies: Option<u32>,
    pub seed: u64,
    /// How long it may go on for.
    pub time: Option<Duration>,
}

impl BookRequest {
    /// The book for `game`, and the names of the bots that screened it. It calls `on_start` once all is checked.
    pub fn screen(
        mut self,
        game: &GameType,
        referees: &Referees,
        on_start: impl FnOnce(),
    ) -> Result<(ScreenedBook, Vec<String>)> {
        Screening::check(game).map_err(usage)?;
        if self.bots.is_empty() {
            self.bots = house_bots(game)?;
        }
        let start = |(bot, _): &(BotArg, _)| Ok(bot.start_local(game, referees)?.name().to_owned());
        let names = self.bots.iter().map(start).collect::<Result<Vec<_>>>()?;
        let usual_plies = match game.kind() {
            GameKind::Compiled { default_plies, .. } => *default_plies,
            _ => game.referee().map_or(0, |game| game.default_opening_plies()),
        };
        let screening = Screening {
            bots: names.len(),
            count: self.count,
            max_plies: self.max_plies.unwrap_or(LENGTH_FACTOR * usual_plies.max(2)),
            has_time_limit: self.time.is_some(),
            seed: self.seed,
        };
        let mut session = Session {
            players: self.players(game, referees)?,
            terminal: Terminal::counting("openings tried"),
            candidates: self.time.is_none().then(|| screening.candidates() as u64),
            deadline: self.time.map(|time| Instant::now() + time),
            has_warned: false,
        };
        on_start();
        let book = screening.run(game, &mut session);
        session.terminal.clear();
        let book = book?;
        if book.openings.is_empty() {
            bail!(
                "in each of the {} openings that were tried, every game of {game} ended alike; screen with bots that \
                 differ more in strength, as in `fairply lab book {game} --bot random --bot mcts`",
                book.candidates
            );
        }
        Ok((book, names))
    }

    fn players(&self, game: &GameType, referees: &Referees) -> Result<Players> {
        let fixed = |(bot, clock): &(BotArg, Option<Clock>)| bot.fixed_strategy().filter(|_| clock.is_none());
        let strategies = self.bots.iter().map(fixed).collect::<Option<Vec<_>>>();
        let start = built_in_spec(game).and_then(|spec| Study::start(&spec).ok());
        if let Some((start, strategies)) = start.zip(strategies) {
            return Ok(Players::InProcess(start, strategies));
        }
        let launch = |(bot, clock): &(BotArg, _)| Ok((bot.launch_with(referees)?, bot.clock_or_default(*clock)));
        let bots = self.bots.iter().map(launch).collect::<Result<_>>()?;
        Ok(Players::Launched(LocalGames::new(game.clone(), bots, 0)))
    }
}

fn house_bots(game: &GameType) -> Result<Vec<(BotArg, Option<Clock>)>> {
    let specs = match game.referee() {
        None if game.name() == Isolation::NAME => &FOR_ISOLATION[..],
        None => &FOR_BUILT_IN_GAMES[..],
        Some(game) => {
            let remedy = "make a book with bots of your own, by `fairply lab book --bot BOT --bot BOT`";
            check_searchable(game, remedy).map_err(usage)?;
            &FOR_REFEREES[..]
        }
    };
    // One random game of chess has hundreds of moves.
    specs
        .iter()
        .filter(|spec| !(game.key().is_chess() && spec.starts_with("mcts")))
        .map(|spec| Ok((spec.parse().map_err(usage)?, None)))
        .collect()
}

enum Players {
    /// A short search takes less time than a message to another process.
    InProcess(Position, Vec<Strategy>),
    Launched(LocalGames),
}

/// One screening, as the person at the terminal sees it.
struct Session {
    players: Players,
    terminal: Terminal,
    /// How many will be tried, unless the time may end it sooner.
    candidates: Option<u64>,
    deadline: Option<Instant>,
    has_warned: bool,
}

impl Screeners for Session {
    type Error = anyhow::Error;

    fn play(&mut self, fixtures: &[Fixture]) -> Result<Vec<Places>> {
        let games = match &mut self.players {
            Players::InProcess(start, strategies) => return Ok(play_fixtures(start, strategies, fixtures)),
            Players::Launched(games) => games.play(fixtures, &Unheard)?,
        };
        let results = || games.iter().map(|game| &game.result);
        if let Some(forfeit) = results().find(|result| result.reason.is_forfeit() && !self.has_warned) {
            self.has_warned = true;
            self.terminal.warn(&format!(
                "a forfeit counts as a loss, so it misleads the screening; try the bot with `fairply check`:\n{}",
                forfeit.detail
            ));
        }
        Ok(results()
            .map(|result| result.seats.iter().map(|seat| seat.place).collect())
            .collect())
    }

    fn goes_on(&mut self, tried: usize) -> bool {
        self.terminal.progress(tried as u64, self.candidates);
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }
}
