//! `fairply show`.

mod board;
mod compact;

use std::ops::Range;

use anyhow::Result;
use fairply_competition::{game_seed, wording::short_time};
use fairply_games::sokoban::Direction;
use fairply_match::Catalogue;
use fairply_protocol::{Reason, printable};
use fairply_runner::{CommandLine, Launch};
use fairply_store::{Attempt, Game, Replay, ReportOptions};

use crate::{
    failure::usage,
    game_args::install_referees,
    notes::warn,
    output::{json_line, say, short_id},
    source::{Source, SourceArgs},
};

/// An attempt with more pushes than this shows only its first and last boards.
const MAX_BOARDS: u32 = 200;
const MAX_LEGAL_LISTED: usize = 60;

/// Print one game board by board, and why it ended
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply show 9c41d7e2
  fairply show 9c41d7e2 --compact
  fairply show 9c41d7e2 --ply 12
  fairply show 9c41d7e2 --json
  fairply show 9c41d7e2 --turn 12 --with-start | FAIRPLY_STDIO=1 python3 my_bot.py")]
pub struct Args {
    /// The id of a game or an attempt, or any unique start or end of it
    #[arg(value_name = "GAME_ID")]
    id: String,
    /// Print a row for each move, with its score, its time and what was left in the bank, and only the last board
    #[arg(long, conflicts_with_all = ["ply", "turn", "json"])]
    compact: bool,
    /// Print only the board after the move of this ply, counted from 0, with that move marked
    #[arg(long, value_name = "PLY", conflicts_with_all = ["turn", "json"])]
    ply: Option<usize>,
    /// Print only the `turn` message of this ply, to feed to a bot in a debugger
    #[arg(long, value_name = "PLY")]
    turn: Option<usize>,
    /// Before that `turn`, print the `game_start` that an SDK bot builds its position from
    #[arg(long, requires = "turn")]
    with_start: bool,
    /// For --turn in a game of your own: the command line of its referee, which plays the game again
    #[arg(long, value_name = "COMMAND", requires = "turn")]
    referee: Option<CommandLine>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args) -> Result<()> {
    let flags = args.source.as_flags();
    let referees = install_referees(args.referee.map(Launch::new))?;
    let source = args.source.open()?;
    let game = source.game(&args.id)?;
    match (args.turn, Attempt::of(&game)) {
        (Some(ply), _) => print_turn(&source, &game, referees.catalogue(), ply, args.with_start),
        (None, Some(attempt)) if args.json => json_line(&attempt),
        (None, None) if args.json => json_line(&game),
        (None, Some(_)) if args.ply.is_some() => Err(usage(
            "an attempt at a level has no plies; drop --ply, or use --compact for its first and last boards",
        )),
        (None, Some(attempt)) => print_attempt(&game, &attempt, args.compact),
        (None, None) => match args.ply {
            Some(ply) => print_ply(&game, ply),
            None => print_game(&game, &flags, args.compact),
        },
    }
}

fn print_ply(game: &Game, ply: usize) -> Result<()> {
    let board = board::after(game, ply)?;
    print_move(game, ply)?;
    board.lines().try_for_each(line)
}

/// Prints what the seat to move at `ply` would be sent if it reconnected just then.
fn print_turn(source: &Source, game: &Game, games: &Catalogue, ply: usize, with_start: bool) -> Result<()> {
    if !game.game.is_built_in() {
        check_replayable(game, games)?;
    }
    let seeds = if with_start {
        seeds(source, game)?
    } else {
        vec![0; game.bots.len()]
    };
    let mut replay = Replay::with_seeds(game, games, ply, seeds)?;
    let Some(seat) = replay.seat_at(ply) else {
        let first = if game.game.is_built_in() {
            0
        } else {
            game.opening_plies as usize
        };
        let has_ended = matches!(
            game.reason.parse(),
            Ok(Reason::Normal | Reason::MaxPlies | Reason::Adjudication)
        ) || replay.next_seat().is_none();
        let remedy = match game.moves.len().saturating_sub(has_ended.into()) {
            0 => "its only one is at ply 0".to_owned(),
            last => format!("choose one from {first} to {last}"),
        };
        return Err(usage(format!("this game has no turn at ply {ply}; {remedy}")));
    };
    if with_start {
        say!("{}", replay.start_message(seat))?;
    }
    Ok(say!("{}", replay.turn_message(seat))?)
}

/// A `turn` is not stored, so the referee must play the game again.
fn check_replayable(game: &Game, games: &Catalogue) -> Result<()> {
    let name = game.game.name();
    if games.default_game().is_none_or(|installed| installed.name() != name) {
        return Err(usage(format!(
            "only the referee of {name} knows its turns; give it with --referee"
        )));
    }
    if game.deal.is_none() {
        return Err(usage(
            "the game's `secret` is needed, which only the admin gets; read the database with --db",
        ));
    }
    Ok(())
}

/// The `seed` that each seat was given.
fn seeds(source: &Source, game: &Game) -> Result<Vec<u32>> {
    let tournament = source.tournament(Some(&game.tournament_id), &ReportOptions::default())?;
    let Some(seed) = tournament.seed else {
        warn("the tournament's seed is hidden while it runs, so `seed` is 0");
        return Ok(vec![0; game.bots.len()]);
    };
    Ok(game
        .seats()
        .map(|seat| game_seed(seed, &game.bots, game.pair, seat))
        .collect())
}

fn line(text: &str) -> Result<()> {
    Ok(say!("{}", printable(text))?)
}

fn print_game(game: &Game, flags: &str, is_compact: bool) -> Result<()> {
    let players: Vec<_> = game
        .seats()
        .map(|seat| format!("{} (seat {seat})", game.bot(seat)))
        .collect();
    line(&format!(
        "{}: {}, {}",
        game.game,
        players.join(" against "),
        game.clock_text()
    ))?;
    line(&format!(
        "game {}, finished {} UTC",
        game.id,
        short_time(&game.finished_at)
    ))?;
    if let Some(fen) = &game.start {
        line(&format!("from {fen}"))?;
    }
    let next_legal = if is_compact {
        print_compact(game)?
    } else if game.game.is_built_in() {
        print_boards(game)?
    } else {
        print_frames(game)?;
        None
    };
    say!("")?;
    line(&format!(
        "{}, {} ({}): {}",
        game.verdict("wins"),
        game.result,
        game.reason,
        game.detail
    ))?;
    if !game.game.is_built_in() {
        print_placings(game)?;
    }
    if let Some(legal) =
        next_legal.filter(|_| !matches!(game.reason.parse(), Ok(Reason::MaxPlies | Reason::Adjudication)))
    {
        print_legal(&legal)?;
        line(&format!(
            "Its `turn` message: fairply show {} --turn {}{flags}",
            short_id(&game.id),
            game.moves.len()
        ))?;
    }
    print_log(game.log_bot(), game.log.as_deref())?;
    if let Some(other) = &game.other_game_id {
        let which = if game.bots.len() == 2 {
            "The other game of the pair"
        } else {
            "The next game of the set"
        };
        line(&format!("{which}: fairply show {}{flags}", short_id(other)))?;
    }
    Ok(())
}

/// Prints each move and the position after it, and gives the legal moves of the last position unless the game is over.
fn print_boards(game: &Game) -> Result<Option<Vec<String>>> {
    let mut replay = Replay::new(game, 0)?;
    say!("\n{}", replay.state().rules().render())?;
    while replay.plies() < game.moves.len() {
        let first = replay.plies();
        replay.advance()?;
        print_moves(game, first..replay.plies())?;
        say!("{}", replay.state().rules().render())?;
    }
    Ok(next_legal(&replay))
}

/// The same as [`print_boards`] for any game, with a table of the moves and only the last board.
fn print_compact(game: &Game) -> Result<Option<Vec<String>>> {
    say!("\n{}\n", compact::table(game)?.aligned())?;
    if let Ok(board) = board::after(game, game.moves.len().saturating_sub(1)) {
        board.lines().try_for_each(line)?;
    }
    let replay = game.game.is_built_in().then(|| Replay::new(game, game.moves.len()));
    Ok(replay.transpose()?.as_ref().and_then(next_legal))
}

fn next_legal(replay: &Replay) -> Option<Vec<String>> {
    replay.state().rules().legal(replay.next_seat()?)
}

/// Prints the moves of a referee's game, with its frames between them.
fn print_frames(game: &Game) -> Result<()> {
    let mut printed = 0;
    for frame in &game.frames {
        let ply = (frame.ply as usize).clamp(printed, game.moves.len());
        print_moves(game, printed..ply)?;
        printed = ply;
        frame.render().lines().try_for_each(line)?;
    }
    if printed < game.moves.len() {
        print_moves(game, printed..game.moves.len())?;
    }
    Ok(())
}

fn print_placings(game: &Game) -> Result<()> {
    for seat in game.seats_by_place() {
        let fault = game.faults.get(seat.index()).and_then(Option::as_ref);
        line(&format!(
            "{:>2}. {} (seat {seat}), score {}{}",
            game.places[seat.index()],
            game.bot(seat),
            game.score_text(seat),
            fault.map_or(String::new(), |fault| format!(", forfeited ({fault})"))
        ))?;
    }
    Ok(())
}

fn print_moves(game: &Game, mut plies: Range<usize>) -> Result<()> {
    say!("")?;
    plies.try_for_each(|ply| print_move(game, ply))
}

fn print_move(game: &Game, ply: usize) -> Result<()> {
    let seat = game.movers[ply];
    let has_other_seats = game.bots.iter().filter(|&bot| bot == game.bot(seat)).count() > 1;
    let mover = if has_other_seats {
        format!("{} (seat {seat})", game.bot(seat))
    } else {
        game.bot(seat).to_owned()
    };
    let time = game
        .times_ms
        .get(ply)
        .copied()
        .flatten()
        .map_or("opening".to_owned(), |ms| format!("{ms:.1} ms"));
    let info = game
        .info
        .get(ply)
        .and_then(Option::as_ref)
        .map_or("", |info| info.get());
    line(format!("ply {ply}: {mover} plays {} ({time}) {info}", game.moves[ply]).trim_end())
}

fn print_legal(legal: &[String]) -> Result<()> {
    let (listed, others) = legal.split_at(legal.len().min(MAX_LEGAL_LISTED));
    let more = if others.is_empty() {
        String::new()
    } else {
        format!(" and {} more", others.len())
    };
    Ok(say!(
        "The legal moves in the last position were: {}{more}",
        listed.join(" ")
    )?)
}

fn print_attempt(stored: &Game, attempt: &Attempt, is_compact: bool) -> Result<()> {
    let Attempt {
        game,
        bot,
        level,
        title,
        clock,
        ..
    } = attempt;
    let title = if title.is_empty() || *title == level.to_string() {
        String::new()
    } else {
        format!(" ({title})")
    };
    line(&format!("{game}: {bot} on level {level}{title}, clock {clock}"))?;
    line(&format!(
        "attempt {}, finished {} UTC",
        attempt.id,
        short_time(&attempt.finished_at)
    ))?;
    if let Some(start) = stored.start_position() {
        let mut position = start.to_level()?.start();
        say!("\n{}", position.rows().join("\n"))?;
        let solution = attempt.solution.as_deref().unwrap_or_default();
        let every_push = !is_compact && attempt.pushes.is_some_and(|pushes| pushes <= MAX_BOARDS);
        let mut played = 0;
        for part in solution.split_inclusive(|letter: char| every_push && letter.is_ascii_uppercase()) {
            for direction in part.chars().filter_map(Direction::from_letter) {
                position.step(direction)?;
            }
            played += part.len();
            say!("\nmove {played}: {}\n{}", printable(part), position.rows().join("\n"))?;
        }
        if !solution.is_empty() {
            say!("\nsolution: {}", printable(solution))?;
        }
    }
    say!("")?;
    line(&format!(
        "{} ({}) after {:.1} ms: {}",
        attempt.result, attempt.reason, attempt.time_ms, attempt.detail
    ))?;
    if let Some(info) = &attempt.info {
        line(&format!("info: {info}"))?;
    }
    print_log(bot, attempt.log.as_deref())
}

fn print_log(bot: &str, log: Option<&str>) -> Result<()> {
    let Some(log) = log else { return Ok(()) };
    line(&format!("The end of the output of {bot}:"))?;
    log.lines()
        .try_for_each(|text| line(&format!("    {}", text.replace('\t', "    "))))
}
