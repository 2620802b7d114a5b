//! `fairply show`.

use anyhow::Result;
use fairply_competition::{Rules, wording::short_time};
use fairply_games::sokoban::Direction;
use fairply_protocol::{FromArbiter, GameStart, Player, printable};
use fairply_server::{Attempt, Game, Played, ReportOptions};

use crate::{
    output::{json_line, say, short_id},
    source::{Source, SourceArgs},
};

/// An attempt with more pushes than this shows only its first and last boards.
const MOST_BOARDS: u32 = 200;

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
    let played = source.played(&args.id)?;
    let Some(ply) = args.turn else {
        return match &played {
            _ if args.json => json_line(&played),
            Played::Game(game) => print_game(game, &flags),
            Played::Attempt(attempt) => print_attempt(attempt),
        };
    };
    let turn = match &played {
        Played::Game(game) => game.turn(ply)?,
        Played::Attempt(attempt) => attempt.turn(ply)?,
    };
    if args.with_start {
        say!("{}", FromArbiter::GameStart(game_start(&source, played, ply)?).to_json())?;
    }
    Ok(say!("{turn}")?)
}

/// What the seat to move at `ply` would be sent if it reconnected just then.
fn game_start(source: &Source, played: Played, ply: usize) -> Result<GameStart> {
    let game = match played {
        Played::Game(game) => game,
        Played::Attempt(Attempt { id, game, clock, .. }) => {
            let clock = clock.parse()?;
            return Ok(GameStart { game_id: id, game, seat: 0, opponent: None, clock, moves: Vec::new(), seed: 0 });
        }
    };
    let (seat, clock) = (game.positions()?[ply].to_move(), game.clock.parse()?);
    let seed = match source.tournament(Some(&game.tournament_id), &ReportOptions::default())?.seed {
        // Of a tournament's rules only the seed goes into a game's, so any rules with that seed will do.
        Some(seed) => {
            let players = game.bots.iter().map(|bot| bot.parse()).collect::<Result<Vec<Player>, _>>()?;
            Rules::ladder(game.game.parse()?, clock, seed)?.game_seed(&players, game.pair, seat.index())
        }
        None => {
            crate::fleet::warn("the tournament's seed is hidden while it runs, so `seed` is 0");
            0
        }
    };
    let (opponent, moves) = (Some(game.bots[seat.other().index()].clone()), game.moves[..ply].to_vec());
    Ok(GameStart { game_id: game.id, game: game.game, seat: seat.index() as u8, opponent, clock, moves, seed })
}

fn line(text: &str) -> Result<()> {
    Ok(say!("{}", printable(text))?)
}

fn print_game(game: &Game, flags: &str) -> Result<()> {
    let [first, second] = &game.bots;
    line(&format!("{}: {first} (seat 0) against {second} (seat 1), clock {}", game.game, game.clock))?;
    line(&format!("game {}, finished {} UTC", game.id, short_time(&game.finished_at)))?;
    let positions = game.positions()?;
    say!("\n{}", positions[0].render())?;
    for (ply, (text, boards)) in game.moves.iter().zip(positions.windows(2)).enumerate() {
        let mover = &game.bots[boards[0].to_move().index()];
        let time = game.times_ms.get(ply).copied().flatten().map_or("opening".to_owned(), |ms| format!("{ms:.1} ms"));
        let info = game.info.get(ply).and_then(Option::as_ref).map_or("", |info| info.get());
        say!("")?;
        line(format!("ply {ply}: {mover} plays {text} ({time}) {info}").trim_end())?;
        say!("{}", boards[1].render())?;
    }
    say!("")?;
    let winner = game.loser().and_then(|loser| game.bots.iter().find(|bot| *bot != loser));
    let verdict = winner.map_or("A draw".to_owned(), |winner| format!("{winner} wins"));
    line(&format!("{verdict}, {} ({}): {}", game.result, game.reason, game.detail))?;
    if let Some(last) = positions.last().filter(|last| !last.is_over()) {
        let legal = last.legal();
        let more = if legal.len() > 60 { format!(" and {} more", legal.len() - 60) } else { String::new() };
        say!("The legal moves in the last position were: {}{more}", legal[..legal.len().min(60)].join(" "))?;
        line(&format!("Its `turn` message: fairply show {} --turn {}{flags}", short_id(&game.id), game.moves.len()))?;
    }
    print_log(game.loser().unwrap_or_default(), game.log.as_deref())?;
    if let Some(other) = &game.other_game_id {
        line(&format!("The other game of the pair: fairply show {}{flags}", short_id(other)))?;
    }
    Ok(())
}

fn print_attempt(attempt: &Attempt) -> Result<()> {
    let Attempt { game, bot, level, title, clock, .. } = attempt;
    let title = if title.is_empty() || *title == level.to_string() { String::new() } else { format!(" ({title})") };
    line(&format!("{game}: {bot} on level {level}{title}, clock {clock}"))?;
    line(&format!("attempt {}, finished {} UTC", attempt.id, short_time(&attempt.finished_at)))?;
    if let Some(level) = attempt.board()? {
        let mut position = level.start();
        say!("\n{}", position.rows().join("\n"))?;
        let solution = attempt.solution.as_deref().unwrap_or_default();
        let every_push = attempt.pushes.is_some_and(|pushes| pushes <= MOST_BOARDS);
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
    line(&format!("{} ({}) after {:.1} ms: {}", attempt.result, attempt.reason, attempt.time_ms, attempt.detail))?;
    print_log(bot, attempt.log.as_deref())
}

fn print_log(bot: &str, log: Option<&str>) -> Result<()> {
    let Some(log) = log else { return Ok(()) };
    line(&format!("The end of the output of {bot}:"))?;
    log.lines().try_for_each(|text| line(&format!("    {}", text.replace('\t', "    "))))
}
