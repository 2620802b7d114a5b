//! `fairply show`.

use anyhow::Result;
use fairply_competition::{game_seed, wording::short_time};
use fairply_games::sokoban::Direction;
use fairply_protocol::{Reason, printable};
use fairply_store::{Attempt, Game, Replay, ReportOptions};

use crate::{
    failure::usage,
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
  fairply show 9c41d7e2 --json
  fairply show 9c41d7e2 --turn 12 --with-start | FAIRPLY_STDIO=1 python3 my_bot.py")]
pub struct Args {
    /// The id of a game or an attempt, or any unique start or end of it
    #[arg(value_name = "GAME_ID")]
    id: String,
    /// Print only the `turn` message of this ply, to feed to a bot in a debugger
    #[arg(long, value_name = "PLY")]
    turn: Option<usize>,
    /// Before that `turn`, print the `game_start` that an SDK bot builds its position from
    #[arg(long, requires = "turn")]
    with_start: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args) -> Result<()> {
    let flags = args.source.as_flags();
    let source = args.source.open()?;
    let game = source.game(&args.id)?;
    match (args.turn, Attempt::of(&game)) {
        (Some(ply), _) => print_turn(&source, &game, ply, args.with_start),
        (None, Some(attempt)) if args.json => json_line(&attempt),
        (None, None) if args.json => json_line(&game),
        (None, Some(attempt)) => print_attempt(&game, &attempt),
        (None, None) => print_game(&game, &flags),
    }
}

/// Prints what the seat to move at `ply` would be sent if it reconnected just then.
fn print_turn(source: &Source, game: &Game, ply: usize, with_start: bool) -> Result<()> {
    let seeds = if with_start {
        seeds(source, game)?
    } else {
        vec![0; game.bots.len()]
    };
    let mut replay = Replay::with_seeds(game, ply, seeds)?;
    let next_turn = replay.next_seat();
    let last = replay.plies() - usize::from(next_turn.is_none());
    let Some(seat) = next_turn.filter(|_| replay.plies() == ply) else {
        let remedy = match last {
            0 => "its only one is at ply 0".to_owned(),
            _ => format!("choose one from 0 to {last}"),
        };
        return Err(usage(format!("this game has no turn at ply {ply}; {remedy}")));
    };
    if with_start {
        say!("{}", replay.start_message(seat))?;
    }
    Ok(say!("{}", replay.turn_message(seat))?)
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

fn print_game(game: &Game, flags: &str) -> Result<()> {
    let players: Vec<_> = game
        .seats()
        .map(|seat| format!("{} (seat {seat})", game.bot(seat)))
        .collect();
    line(&format!(
        "{}: {}, clock {}",
        game.game,
        players.join(" against "),
        game.clock
    ))?;
    line(&format!(
        "game {}, finished {} UTC",
        game.id,
        short_time(&game.finished_at)
    ))?;
    let mut replay = Replay::new(game, 0)?;
    say!("\n{}", replay.state().rules().render())?;
    while replay.plies() < game.moves.len() {
        let first = replay.plies();
        replay.advance()?;
        say!("")?;
        for ply in first..replay.plies() {
            print_move(game, ply)?;
        }
        say!("{}", replay.state().rules().render())?;
    }
    say!("")?;
    let outcome = game
        .winner()
        .map_or("A draw".to_owned(), |winner| format!("{} wins", game.bot(winner)));
    line(&format!(
        "{outcome}, {} ({}): {}",
        game.result, game.reason, game.detail
    ))?;
    let was_stopped_by_limit = game.reason == Reason::MaxPlies.as_str();
    if let Some(seat) = replay.next_seat().filter(|_| !was_stopped_by_limit) {
        print_legal(&replay.state().rules().legal(seat).unwrap_or_default())?;
        line(&format!(
            "Its `turn` message: fairply show {} --turn {}{flags}",
            short_id(&game.id),
            game.moves.len()
        ))?;
    }
    print_log(game.log_bot(), game.log.as_deref())?;
    if let Some(other) = &game.other_game_id {
        line(&format!(
            "The other game of the pair: fairply show {}{flags}",
            short_id(other)
        ))?;
    }
    Ok(())
}

fn print_move(game: &Game, ply: usize) -> Result<()> {
    let mover = game.bot(game.movers[ply]);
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

fn print_attempt(stored: &Game, attempt: &Attempt) -> Result<()> {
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
        let every_push = attempt.pushes.is_some_and(|pushes| pushes <= MAX_BOARDS);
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
