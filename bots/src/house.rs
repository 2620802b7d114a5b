//! House bots by name: reading a spec, and putting the bot on a client.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use fairply_games::{
    Spec, SpecError,
    options::{Options, split_name},
    two_player_games,
};
use fairply_match::{Catalogue, GameType, RefereeGame};
use fairply_protocol::short_excerpt;
use fairply_sdk::{Client, Turn};
use fairply_solvers::SolverSpec;
use serde::Serialize;

use crate::{
    catalogue::{self, Kind},
    eval::Eval,
    referee::{install_mcts, install_random, search_obstacle},
    sdk_bot,
    search::MAX_DEPTH,
    strategy::{Lookahead, Strategy},
};

/// Far more than any clock allows.
const MAX_NODES: u64 = 1_000_000_000_000;

/// A house bot with its options, read from a spec such as `ab3` or `alphabeta:depth=6,eval=improved`.
#[derive(Debug, Clone)]
pub struct HouseBot {
    spec_text: String,
    algorithm: Algorithm,
}

#[derive(Debug, Clone)]
enum Algorithm {
    Player(Strategy),
    Solver(SolverSpec),
}

/// The referees' games that a house bot plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RefereeGames {
    /// All that list their moves. It needs no referee of its own.
    Listed,
    /// Those of them with no chance and nothing hidden. It searches with a referee of its own.
    Searchable,
}

impl HouseBot {
    /// The options that a `game_start` may set, which are all that take a number.
    pub const TUNABLE: [&str; 3] = ["depth", "nodes", "playouts"];

    /// The same bot, with these `options` in place of its own of the same names.
    pub fn with_options<'a>(&self, options: impl IntoIterator<Item = (&'a str, String)>) -> Result<Self, SpecError> {
        let (name, own) = split_name(&self.spec_text);
        let (listing, depth) = catalogue::find(&name).expect("it was found when it was parsed");
        let mut merged = BTreeMap::from_iter(depth.map(|depth| ("depth".to_owned(), depth.to_string())));
        let own = own
            .into_iter()
            .flat_map(|own| own.split(','))
            .filter_map(|it| it.split_once('='));
        merged.extend(own.map(|(key, value)| (key.trim().to_ascii_lowercase(), value.to_owned())));
        merged.extend(
            options
                .into_iter()
                .map(|(key, value)| (key.to_ascii_lowercase(), value)),
        );
        if merged.is_empty() {
            return Ok(self.clone());
        }
        let merged: Vec<_> = merged.iter().map(|(key, value)| format!("{key}={value}")).collect();
        format!("{}:{}", listing.name, merged.join(",")).parse()
    }

    /// Whether `text` begins with a house bot's name, and so is not a command line. Its options may still be wrong.
    pub fn is_house_bot(text: &str) -> bool {
        catalogue::find(&split_name(text).0).is_some()
    }

    /// The house bot that `text` may be a mistyping of.
    pub fn suggestion(text: &str) -> Option<&'static str> {
        catalogue::nearest(&split_name(text).0)
    }

    /// The names of the built-in games that it plays.
    pub fn games(&self) -> Vec<&'static str> {
        match &self.algorithm {
            Algorithm::Player(strategy) => match strategy.only_game() {
                Some(game) => vec![game],
                None => two_player_games().collect(),
            },
            Algorithm::Solver(_) => vec!["sokoban"],
        }
    }

    /// Refuses a game that it cannot play.
    pub fn check(&self, spec: &Spec) -> Result<(), SpecError> {
        let games = self.games();
        if games.contains(&spec.name()) {
            return Ok(());
        }
        Err(SpecError::new(format!(
            "`{}` cannot play {}, only {}; `fairply bots` lists the house bots and evaluations for each game",
            short_excerpt(&self.spec_text),
            spec.name(),
            games.join(", ")
        )))
    }

    /// Which of the referees' games it plays, if any.
    pub fn referee_games(&self) -> Option<RefereeGames> {
        match self.algorithm {
            Algorithm::Player(Strategy::Random) => Some(RefereeGames::Listed),
            Algorithm::Player(Strategy::Mcts { .. }) => Some(RefereeGames::Searchable),
            _ => None,
        }
    }

    /// Refuses a game that it cannot play, whether built in or a referee's.
    pub fn check_game(&self, game: &GameType) -> Result<(), SpecError> {
        let Some(hello) = game.referee().map(RefereeGame::hello) else {
            return self.check(&game.key().as_str().parse()?);
        };
        let name = game.name();
        let why = match (self.referee_games(), search_obstacle(hello)) {
            _ if !hello.lists_moves => {
                format!("which does not list its moves; use a program whose hello has \"{name}\" in `games`")
            }
            (Some(RefereeGames::Listed), _) | (Some(RefereeGames::Searchable), None) => return Ok(()),
            (Some(RefereeGames::Searchable), Some(obstacle)) => {
                format!("which {obstacle}, and so cannot be searched; use `random`, or a program")
            }
            (None, None) => "as it knows only built-in games; use `mcts`, `random` or a program".to_owned(),
            (None, Some(_)) => "as it knows only built-in games; use `random`, or a program".to_owned(),
        };
        Err(self.cannot_play(name, &why))
    }

    /// Refuses the game `name`, which is not built in and whose referee is not at hand, unless it needs none.
    pub fn check_unknown(&self, name: &str) -> Result<(), SpecError> {
        let why = match self.referee_games() {
            Some(RefereeGames::Listed) => return Ok(()),
            Some(RefereeGames::Searchable) => "which is not built in; give its --referee to search it with".to_owned(),
            None => format!(
                "only {}; `random` and `mcts` play a referee's game",
                self.games().join(", ")
            ),
        };
        Err(self.cannot_play(&short_excerpt(name), &why))
    }

    fn cannot_play(&self, game: &str, why: &str) -> SpecError {
        SpecError::new(format!(
            "`{}` cannot play {game}, {why}",
            short_excerpt(&self.spec_text)
        ))
    }

    /// How it plays, unless it is a solver.
    pub fn player_strategy(&self) -> Option<Strategy> {
        match self.algorithm {
            Algorithm::Player(strategy) => Some(strategy),
            Algorithm::Solver(_) => None,
        }
    }

    /// How it plays `spec`, which must be a two-player game that it can play.
    pub fn strategy(&self, spec: &Spec) -> Result<Strategy, SpecError> {
        self.check(spec)?;
        match self.algorithm {
            Algorithm::Player(strategy) => Ok(strategy),
            Algorithm::Solver(_) => Err(SpecError::new(format!(
                "`{self}` solves whole levels; run it with `fairply solve`"
            ))),
        }
    }

    /// Its solver, if it plays Sokoban.
    pub fn solver(&self) -> Option<&SolverSpec> {
        match &self.algorithm {
            Algorithm::Player(_) => None,
            Algorithm::Solver(solver) => Some(solver),
        }
    }

    /// Registers its players with `client`. `games` has the referees that it may search with.
    pub fn install(&self, client: Client, games: &Catalogue) -> Client {
        let strategy = match &self.algorithm {
            Algorithm::Player(strategy) => *strategy,
            Algorithm::Solver(solver) => return solver.install(client),
        };
        let bot = self.clone();
        let adjust = move |first: &Turn| {
            let given = Self::TUNABLE
                .iter()
                .filter_map(|&key| Some((key, first.option(key)?.to_string())));
            bot.with_options(given).ok()?.player_strategy()
        };
        let client = sdk_bot::install(strategy, Arc::new(adjust), client);
        match strategy {
            Strategy::Random => install_random(client),
            Strategy::Mcts { playouts } => install_mcts(playouts, games, client),
            _ => client,
        }
    }
}

impl FromStr for HouseBot {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (name, rest) = split_name(text);
        let Some((listing, depth)) = catalogue::find(&name) else {
            return Err(SpecError::unknown(
                "house bot",
                &name,
                catalogue::BOTS.iter().map(|listing| listing.name),
            ));
        };
        let spec_text = text.trim().to_owned();
        // `ab3` is `alphabeta:depth=3`, and is held to the same checks.
        let option_text = match (depth, rest) {
            (Some(depth), Some(rest)) => Some(format!("depth={depth},{rest}")),
            (Some(depth), None) => Some(format!("depth={depth}")),
            (None, rest) => rest.map(str::to_owned),
        };
        let mut options = Options::new(listing.name, option_text.as_deref())?;
        let strategy = match listing.kind {
            Kind::Random => Strategy::Random,
            Kind::Minimax => Strategy::Minimax(lookahead(&mut options)?),
            Kind::AlphaBeta => Strategy::AlphaBeta {
                lookahead: lookahead(&mut options)?,
                table: options.flag("table", true)?,
                ordering: options.flag("ordering", true)?,
            },
            Kind::Mcts => Strategy::Mcts {
                playouts: options.optional_number("playouts", 1..=i32::MAX as u64)?,
            },
            Kind::NimHeuristic => {
                let depth = Some(options.number("depth", 1, 1..=MAX_DEPTH)?);
                Strategy::alphabeta(Lookahead {
                    depth,
                    nodes: None,
                    eval: Eval::NimHeuristic,
                })
            }
            Kind::NimPerfect => Strategy::NimPerfect,
            Kind::Solver => {
                return Ok(Self {
                    spec_text,
                    algorithm: Algorithm::Solver(text.parse()?),
                });
            }
        };
        options.finish()?;
        Ok(Self {
            spec_text,
            algorithm: Algorithm::Player(strategy),
        })
    }
}

fn lookahead(options: &mut Options) -> Result<Lookahead, SpecError> {
    Ok(Lookahead {
        depth: options.optional_number("depth", 1..=MAX_DEPTH)?,
        nodes: options.optional_number("nodes", 1..=MAX_NODES)?,
        eval: options.choice("eval", &Eval::NAMED)?,
    })
}

/// The spec as it was typed.
impl fmt::Display for HouseBot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spec_text)
    }
}
