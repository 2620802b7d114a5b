//! `fairply lab book`.

use std::{fs::File, io::Write, path::PathBuf, time::Duration};

use anyhow::Result;
use fairply_competition::wording::counted;
use fairply_protocol::{Clock, parse_duration, printable};

use crate::{
    books::BookRequest,
    bot_args::{BotArg, EngineArgs},
    failure::usage,
    game_args::{GameArg, RefereeArg, choose_game},
    notes::note,
    output::Stdout,
};

/// Make a book of openings in which skill decides the game, and not the seat
///
/// Bots of different strengths play each candidate from every seat. The book has the openings in which the stronger
/// bots led by most, with the best first. With bots of a fixed size and no --time, a seed gives the same book on
/// any machine.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab book connect4:width=8 --output book.txt
  fairply lab book isolation --bot ./old --bot ./new --clock 10ms --time 30m --output book.txt
  fairply lab book --referee \"python3 referee.py\" --count 200 > book.txt")]
pub struct Args {
    /// The game and its options [default: the referee's]
    #[arg(required_unless_present = "referee")]
    game: Option<GameArg>,
    #[command(flatten)]
    referee: RefereeArg,
    /// A house bot or a command line to screen with; give the fastest first (repeatable) [default: house bots of fixed
    /// sizes]
    #[arg(long = "bot", value_name = "BOT")]
    bots: Vec<BotArg>,
    /// The time of each bot that you name [default: 150ms, or no limit for a house bot of a fixed depth or size]
    #[arg(long)]
    clock: Option<Clock>,
    /// The most openings in the book. Twenty times as many are tried
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The most moves in an opening [default: three times those of the game's random openings, and at least 6]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=500))]
    opening_plies: Option<u32>,
    /// Stop soon after this long, with the best openings so far
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    time: Option<Duration>,
    /// Decides the candidates and every tie-break
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the book to this file instead of printing it
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    engines: EngineArgs,
}

pub fn run(args: Args) -> Result<()> {
    let referees = args.referee.install()?;
    let game = choose_game(args.game.as_ref(), &referees)?;
    let mut bots = Vec::from_iter(args.bots.into_iter().map(|bot| (bot, args.clock)));
    for engine in args.engines.read(game.key())? {
        bots.push((engine.bot, engine.time.clock_or(args.clock)?.or(args.clock)));
    }
    if bots.is_empty() && args.clock.is_some() {
        return Err(usage(
            "the house bots that screen have fixed sizes and no clock; leave --clock out, or give a --bot",
        ));
    }
    // A file that cannot be written shows before minutes are spent, and one that exists is kept until the end.
    let cannot_write = |path: &PathBuf, why| usage(format!("cannot write {}: {why}; check --output", path.display()));
    if let Some(path) = &args.output {
        let is_new = !path.exists();
        let opened = File::options().create(true).append(true).open(path).map(drop);
        let checked = opened.and_then(|()| if is_new { std::fs::remove_file(path) } else { Ok(()) });
        checked.map_err(|why| cannot_write(path, why))?;
    }
    let request = BookRequest {
        bots,
        count: args.count as usize,
        max_plies: args.opening_plies,
        seed: args.seed,
        time: args.time,
    };
    let (book, names) = request.screen(&game, &referees, || note(&format!("screening openings of {game}")))?;
    let account = format!(
        "{} of {game}: the best of {} in {}, with seed {}",
        counted(book.openings.len() as u64, "opening"),
        counted(book.candidates as u64, "candidate"),
        counted(book.games as u64, "game"),
        args.seed
    );
    let text = format!(
        "# {}\n# Screened by {}\n{}\n",
        printable(&account),
        printable(&names.join(" / ")),
        book.openings.join("\n")
    );
    match &args.output {
        Some(path) => std::fs::write(path, text).map_err(|why| cannot_write(path, why))?,
        None => Stdout.write_all(text.as_bytes())?,
    }
    let file = args.output.map_or("FILE".to_owned(), |path| path.display().to_string());
    note(&account);
    note(&format!(
        "play them with: --openings {} --openings-order weighted",
        fairply_runner::quoted(&file)
    ));
    Ok(())
}
