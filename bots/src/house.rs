//! House bots by name: reading a spec, and putting the bot on a client.

use std::{fmt, str::FromStr};

use fairply_games::{
    Spec, SpecError,
    options::{Options, split_name},
    two_player_games,
};
use fairply_match::GameType;
use fairply_protocol::short_excerpt;
use fairply_sdk::Client;
use fairply_solvers::SolverSpec;

use crate::{
    catalogue::{self, Kind},
    eval::Eval,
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

impl HouseBot {
    /// Whether `text` begins with a house bot's name, and so is not a command line. Its options may still be wrong.
    pub fn is_house_bot(text: &str) -> bool {
        catalogue::find(&split_name(text).0).is_some()
    }

    /// The house bot that `text` may be a mistyping of.
    pub fn suggestion(text: &str) -> Option<&'static str> {
        catalogue::nearest(&split_name(text).0)
    }

    /// The names of the games that it plays.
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

    /// Refuses a built-in game that it cannot play.
    pub fn check_game(&self, game: &GameType) -> Result<(), SpecError> {
        match game.referee() {
            Some(_) => Ok(()),
            None => self.check(&game.key().as_str().parse()?),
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

    /// Registers its players with `client`.
    pub fn install(&self, client: Client) -> Client {
        match &self.algorithm {
            Algorithm::Player(strategy) => sdk_bot::install(*strategy, client),
            Algorithm::Solver(solver) => solver.install(client),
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
