//! The balance of any game, with a bot that plays against itself.

use std::collections::HashSet;

use anyhow::Result;
use fairply_bots::lab::{
    balance::{Measure, SeatBalance},
    check_searchable,
};
use fairply_competition::{
    Fixture,
    wording::{counted, listed},
};
use fairply_games::Rng;
use fairply_match::{GameKind, GameResult, GameType};
use fairply_protocol::printable;
use fairply_runner::{LocalGames, Referees};
use serde::Serialize;

use super::{args::Args, depths::FEW_GAMES};
use crate::{
    bot_args::BotArg,
    failure::usage,
    notes::{Terminal, warn},
    output::{Format, Table, json_line, say},
};

const DEFAULT_BOT: &str = "mcts:playouts=100";

/// What one bot found in one game.
#[derive(Serialize)]
struct Report {
    game: String,
    bot: String,
    games: usize,
    distinct_games: usize,
    mean_plies: f64,
    opening_plies: u32,
    seed: u64,
    #[serde(flatten)]
    balance: SeatBalance,
}

pub fn run(args: &Args, games: &[GameType], referees: &Referees) -> Result<()> {
    if !args.depths.is_empty() || args.evaluation.eval.is_some() || args.svg.is_some() {
        return Err(usage(
            "--depths, --eval and --svg are for alpha-beta in built-in games; leave them out with --bot or --referee",
        ));
    }
    let mut bots = args.bots.clone();
    if bots.is_empty() {
        let remedy = "name its players with --bot, as in --bot random";
        let mut of_referee = games.iter().filter_map(GameType::referee);
        of_referee
            .try_for_each(|game| check_searchable(game, remedy))
            .map_err(usage)?;
        bots.push(DEFAULT_BOT.parse().map_err(usage)?);
    }
    // Every fault in the arguments shows before minutes are spent on games.
    let pairings = games.iter().flat_map(|game| bots.iter().map(move |bot| (game, bot)));
    let studies = pairings.map(|(game, bot)| Ok((game, prepare(args, game, bot, referees)?)));
    let mut reports = Vec::new();
    for (game, (bot, study)) in studies.collect::<Result<Vec<_>>>()? {
        let report = play(args, game, bot, study)?;
        match args.format {
            Format { json: true, .. } => json_line(&report)?,
            Format { csv: true, .. } => reports.push(report),
            _ => print(&report, game)?,
        }
    }
    if args.format.csv {
        as_csv(&reports).print(args.format)?;
    }
    Ok(())
}

/// The bot's name, and what plays its games.
fn prepare(args: &Args, game: &GameType, bot: &BotArg, referees: &Referees) -> Result<(String, LocalGames)> {
    if matches!(game.kind(), GameKind::Sokoban) {
        return Err(usage(
            "sokoban has no seats to compare; `fairply solve` searches its levels",
        ));
    }
    let name = bot.start_local(game, referees)?.name().to_owned();
    let player = (bot.launch_with(referees)?, bot.clock_or_default(args.clock));
    Ok((name, LocalGames::new(game.clone(), vec![player], args.opening_plies)))
}

fn play(args: &Args, game: &GameType, bot: String, mut games: LocalGames) -> Result<Report> {
    let mut rng = Rng::new(args.seed);
    let fixture = |_| Fixture {
        opening: Vec::new(),
        bots: vec![0; game.seats()].into(),
        seed: rng.next_u64(),
    };
    // An interval takes two games.
    let fixtures = Vec::from_iter((0..(args.pairs as usize * game.seats()).max(2)).map(fixture));
    let terminal = Terminal::counting("games");
    let played = games.play(&fixtures, &terminal);
    terminal.clear();
    let played = played?;
    let distinct_games = played.iter().map(|game| game.moves_hash).collect::<HashSet<_>>().len();
    let mean_plies = played.iter().map(|game| f64::from(game.plies)).sum::<f64>() / played.len() as f64;
    let results = Vec::from_iter(played.into_iter().map(|game| game.result));
    let balance = SeatBalance::of(game, &results);
    let has_forfeit = |result: &&GameResult| result.seats.iter().any(|seat| seat.fault.is_some());
    if let Some(first) = results.iter().find(has_forfeit) {
        warn(&format!(
            "{bot} forfeited in {} of {}, which counts against those seats; try it with `fairply check`. The first time:\n{}",
            balance.forfeited_games,
            counted(results.len() as u64, "game"),
            first.detail
        ));
    }
    Ok(Report {
        game: game.to_string(),
        bot,
        games: results.len(),
        distinct_games,
        mean_plies,
        opening_plies: args.opening_plies,
        seed: args.seed,
        balance,
    })
}

fn print(report: &Report, game: &GameType) -> Result<()> {
    let Report {
        games,
        distinct_games,
        mean_plies,
        balance,
        ..
    } = report;
    say!("== {}, played by {}", printable(&report.game), printable(&report.bot))?;
    say!("{games} games of {mean_plies:.1} plies on average, with {distinct_games} distinct sequences of moves\n")?;
    let (title, scale, digits, unit) = match balance.measure {
        Measure::Share => ("share of seats beaten", 100.0, 1, "%"),
        Measure::Score => ("mean score", 1.0, 3, ""),
    };
    let interval = |sign: &str, figures: [f64; 3]| {
        let [mean, low, high] = figures.map(|figure| scale * figure);
        let sign = if mean > 0.0 { sign } else { "" };
        format!("{sign}{mean:.digits$}{unit} [{low:.digits$}, {high:.digits$}]")
    };
    let mut table = Table::new(["seat", title, "advantage", "mean place"]);
    for seat in &balance.seats {
        table.row([
            seat.seat.to_string(),
            interval("", [seat.score, seat.low, seat.high]),
            interval("+", [seat.advantage, seat.advantage_low, seat.advantage_high]),
            format!("{:.2}", seat.mean_place),
        ]);
    }
    say!("{}\n", table.aligned())?;
    let favoured: Vec<_> = balance
        .favoured_seats
        .iter()
        .map(|seat| format!("seat {seat}"))
        .collect();
    match &favoured[..] {
        _ if game.seats() == 1 => {}
        [] => say!("These games show no advantage for any seat.\n")?,
        _ => say!(
            "With this player, the game favours {}.\n",
            listed(&favoured, favoured.len())
        )?,
    }
    let has_chance = game.referee().is_some_and(|game| game.hello().chance);
    if !has_chance && *distinct_games < FEW_GAMES.min(games / 2) {
        say!("The same few games were played again and again; --opening-plies gives more variety.\n")?;
    }
    Ok(())
}

fn as_csv(reports: &[Report]) -> Table {
    let mut table = Table::new([
        "game",
        "bot",
        "games",
        "seat",
        "score",
        "low",
        "high",
        "advantage",
        "advantage_low",
        "advantage_high",
        "mean_place",
    ]);
    for report in reports {
        for seat in &report.balance.seats {
            let labels = [
                report.game.clone(),
                report.bot.clone(),
                report.games.to_string(),
                seat.seat.to_string(),
            ];
            let figures = [
                seat.score,
                seat.low,
                seat.high,
                seat.advantage,
                seat.advantage_low,
                seat.advantage_high,
                seat.mean_place,
            ];
            table.row(labels.into_iter().chain(figures.map(|figure| format!("{figure:.4}"))));
        }
    }
    table
}
