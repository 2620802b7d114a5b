//! `fairply play`: one game in the terminal.

mod clock;
mod game;
mod person;
mod record;
mod screen;
mod seat;
mod web;
mod who;

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use clock::ClockArg;
use fairply_competition::wording::counted;
use fairply_games::{Metric, Spec};
use fairply_match::GameType;
use fairply_runner::Referees;
use game::{Plan, TerminalGame};
use who::Who;

use super::solve::keys;
use crate::{
    bot_args::{BotKind, EngineArgs},
    failure::usage,
    game_args::{GameArg, RefereeArg, built_in_spec, choose_game},
};

/// Play one game in the terminal, move by move, or in a browser
///
/// Nothing is stored. A person has no clock, and a bot may overstep its own by a second. Sokoban has one player:
/// `me`, with the arrow keys, or a house solver. In a referee's game, the last player takes the seats that are left.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply play nim:heaps=1-2-3 mm ab2
  fairply play connect4 me ab4
  fairply play chess me \"python3 my_bot.py\" --web
  fairply play isolation \"python3 my_bot.py\" mcts --clock 1s
  fairply play chess me --engine cmd=./my-engine st=1
  fairply play sokoban --levels levels/examples.xsb me
  fairply play --referee \"python3 kuhn.py\" me random")]
pub struct Args {
    /// The game and its options, such as nim:heaps=1-2-3. With --referee it may be left out
    game: String,
    // Before `players`, whose places it needs to see.
    #[command(flatten)]
    engines: EngineArgs,
    /// The players by seat, each a house bot, a command line, or `me` for a person at the keyboard
    #[arg(required_unless_present_any = ["referee", "engine"], value_name = "BOT")]
    players: Vec<Who>,
    #[command(flatten)]
    referee: RefereeArg,
    /// The bots' time: a limit for each move, a bank such as 10s+100ms, or none [default: 150ms]
    #[arg(long)]
    clock: Option<ClockArg>,
    /// In chess, start from this position
    #[arg(long, value_name = "FEN")]
    start: Option<String>,
    /// Start after these moves, separated by spaces
    #[arg(long)]
    moves: Option<String>,
    /// Decides the bots' random choices, and a referee's deal [default: a new one, which is printed]
    #[arg(long)]
    seed: Option<u64>,
    /// Print the finished game as JSON, and nothing else
    #[arg(long)]
    json: bool,
    /// Play in a browser, by clicking the board, from the game's own start. The bot's clock is then 1s by default
    #[arg(long, conflicts_with_all = ["json", "start", "moves", "seed", "engine", "levels", "level"])]
    web: bool,
    #[command(flatten)]
    sokoban: keys::Args,
}

pub fn run(mut args: Args) -> Result<()> {
    let referees = args.referee.install()?;
    let game = take_game(&mut args, &referees)?;
    if args.web {
        return web::serve(&game, &args.players, args.clock, &referees);
    }
    let clock = args.clock.unwrap_or_default();
    add_engines(&mut args, &game)?;
    if let Some(spec) = built_in_spec(&game)
        && let Some(metric) = spec.sokoban_metric()
    {
        return sokoban(args, &spec, metric);
    }
    if args.sokoban.levels.is_some() || args.sokoban.level.is_some() {
        return Err(usage(format!(
            "--levels and --level are for sokoban; leave them out for {}",
            game.name()
        )));
    }
    let players = fill_seats(args.players, &game)?;
    clock.check(&players)?;
    let plan = Plan {
        game: &game,
        referees: &referees,
        players: &players,
        start: args.start.as_deref(),
        moves: args.moves.as_deref().unwrap_or_default(),
        clock: clock.0,
        // The standard library seeds each `RandomState` from the system.
        seed: args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32),
        json: args.json,
    };
    TerminalGame::new(plan)?.play()
}

/// The game that the first argument names. With a referee, one that names no game is the first player.
fn take_game(args: &mut Args, referees: &Referees) -> Result<GameType> {
    let typed: GameArg = args.game.parse().map_err(usage)?;
    match referees.catalogue().default_game() {
        Some(game) if !typed.is_among(referees.catalogue()) => {
            let neither = |why| usage(format!("{why}. The referee's game is {game}, if that was meant"));
            args.players.insert(0, args.game.parse().map_err(neither)?);
            for engine in &mut args.engines.engines {
                engine.after += 1;
            }
            Ok(game)
        }
        _ => choose_game(Some(&typed), referees),
    }
}

/// Puts each engine among the players where it was typed. A `me` after an engine's keys is a player too.
fn add_engines(args: &mut Args, game: &GameType) -> Result<()> {
    let is_me = |word: &mut String| word.eq_ignore_ascii_case("me");
    let typed = args.engines.engines.iter_mut();
    let places: Vec<_> = typed.map(|it| (it.after, it.words.pop_if(is_me).is_some())).collect();
    for ((after, is_before_me), engine) in places.into_iter().zip(args.engines.read(game.key())?).rev() {
        if is_before_me {
            args.players.insert(after, Who::Person);
        }
        let clock = engine.time.clock_without_margin(args.clock.map(|clock| clock.0))?;
        args.players.insert(after, Who::Bot(Box::new(engine.bot), clock));
    }
    Ok(())
}

fn fill_seats(mut players: Vec<Who>, game: &GameType) -> Result<Vec<Who>> {
    let seats = game.seats();
    if game.referee().is_none() && players.len() != seats {
        return Err(usage(format!(
            "{game} takes two players, as in: fairply play {game} me ab"
        )));
    }
    let Some(last) = players.last().filter(|_| players.len() <= seats).cloned() else {
        return Err(usage(format!(
            "{game} has {}; name a player for each, or fewer and the last takes the rest",
            counted(seats as u64, "seat")
        )));
    };
    players.resize(seats, last);
    Ok(players)
}

fn sokoban(args: Args, spec: &Spec, metric: Metric) -> Result<()> {
    if args.json || args.clock.is_some() || args.start.is_some() || args.moves.is_some() || args.seed.is_some() {
        return Err(usage(
            "--json, --clock, --start, --moves and --seed are for two-player games; `fairply solve` takes the first two",
        ));
    }
    let solver = match args.players.as_slice() {
        [Who::Person] => None,
        [Who::Bot(bot, _)] => match &bot.kind {
            BotKind::House(house) => house.check(spec).map(|()| house.solver()).map_err(usage)?,
            BotKind::Program(_) => return Err(usage("a program solves levels in `fairply run --game sokoban`")),
        },
        _ => return Err(usage("sokoban takes one player, as in: fairply play sokoban me")),
    };
    keys::play(args.sokoban, solver, metric)
}
