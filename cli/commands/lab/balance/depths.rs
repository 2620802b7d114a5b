//! The balance of built-in games, with alpha-beta searches of several depths as the players.

use std::io::IsTerminal;

use anyhow::Result;
use fairply_bots::lab::{
    Position,
    balance::{Balance, Share, Study, plot},
};
use fairply_games::Spec;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::args::Args;
use crate::{
    commands::lab::common::write_svg,
    failure::usage,
    output::{Format, Table, json_line, say},
};

/// With fewer different games than this, self-play says more about a few lines of play than about the game.
pub const FEW_GAMES: usize = 20;
const DEFAULT_DEPTHS: [u32; 4] = [1, 2, 4, 6];

pub fn run(mut args: Args, games: &[Spec]) -> Result<()> {
    if args.clock.is_some() {
        return Err(usage(
            "searches of fixed depths have no clock; leave --clock out, or give a --bot",
        ));
    }
    if args.depths.is_empty() {
        args.depths = DEFAULT_DEPTHS.into();
    }
    args.depths.sort_unstable();
    args.depths.dedup();
    // Every fault in the arguments shows before minutes are spent on games.
    let studies = games
        .iter()
        .map(|game| prepare(&args, game))
        .collect::<Result<Vec<_>>>()?;
    let folder = args.svg.as_deref().and_then(|path| path.parent());
    if let Some(folder) = folder.filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(usage(format!("there is no folder {}; check --svg", folder.display())));
    }

    let games = play(&studies, |game| match args.format {
        Format { json: true, .. } => json_line(game),
        Format { csv: true, .. } => Ok(()),
        _ => print_game(game),
    })?;
    if args.format.csv {
        lines(&games).print(args.format)?;
    } else if !args.format.json {
        summary(&games).print(args.format)?;
    }
    args.svg.map_or(Ok(()), |path| write_svg(&path, &plot(&games)))
}

fn prepare(args: &Args, game: &Spec) -> Result<(Study, Position)> {
    let start = Study::start(game).map_err(usage)?;
    let depths = args.depths.clone();
    let eval = args.evaluation.of(game)?;
    Ok((
        Study {
            depths,
            eval,
            pairs: args.pairs as usize,
            opening_plies: args.opening_plies,
            seed: args.seed,
        },
        start,
    ))
}

/// Each game is reported as it ends, so that an interrupted study is not lost.
fn play(studies: &[(Study, Position)], report: impl Fn(&Balance) -> Result<()>) -> Result<Vec<Balance>> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} pairs, {elapsed}  {wide_msg}")?;
    let total = studies.iter().map(|(study, _)| study.total_pairs() as u64).sum();
    let bar = ProgressBar::new(total)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let mut games = Vec::new();
    for (study, start) in studies {
        bar.set_message(start.spec().to_string());
        if !std::io::stderr().is_terminal() {
            crate::notes::note(&format!(
                "playing {} pairs of {} ({} of {})",
                study.total_pairs(),
                start.spec(),
                games.len() + 1,
                studies.len()
            ));
        }
        let game = study.run(start, &|| bar.inc(1));
        bar.suspend(|| report(&game))?;
        games.push(game);
    }
    Ok(games)
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn interval(Share { score, low, high }: Share) -> String {
    format!("{:>6} [{:.1}, {:.1}]", percent(score), 100.0 * low, 100.0 * high)
}

/// A row for each depth in seat 0, and a column for each in seat 1.
fn by_depths<T>(corner: &str, game: &Balance, cells: &[Vec<T>], text: impl Fn(&T) -> String) -> String {
    let columns = game.depths.iter().map(|depth| format!("against {depth}"));
    let mut table = Table::new([corner.to_owned()].into_iter().chain(columns));
    for (depth, cells) in game.depths.iter().zip(cells) {
        table.row([format!("depth {depth}")].into_iter().chain(cells.iter().map(&text)));
    }
    table.aligned()
}

fn print_game(game: &Balance) -> Result<()> {
    let Balance {
        pairs,
        opening_plies,
        games,
        distinct_games,
        ..
    } = game;
    say!("== {}", game.game)?;
    say!("{pairs} pairs a line, {opening_plies} opening plies; {distinct_games} distinct games of {games}\n")?;

    say!(
        "{}\n",
        by_depths("seat 0's score", game, &game.table, |&score| percent(score))
    )?;
    let outcomes = |[wins, draws, losses]: &[usize; 3]| format!("+{wins} ={draws} -{losses}");
    say!(
        "{}\n",
        by_depths("seat 0's wins, draws, losses", game, &game.outcomes, outcomes)
    )?;

    let mut table = Table::new(["equal skill", "seat 0's score", "draws", "mean plies", "distinct games"]);
    for line in &game.equal_skill {
        let plies = format!("{:.1}", line.mean_plies);
        let distinct = line.distinct_games.to_string();
        table.row([
            format!("depth {}", line.depth),
            interval(line.first_seat),
            percent(line.draw_rate),
            plies,
            distinct,
        ]);
    }
    say!("{}\n", table.aligned())?;

    let deepest = game.deepest();
    if !game.unequal_skill.is_empty() {
        let mut table = Table::new([&*format!("depth {}'s score", deepest.depth), "in seat 0", "in seat 1"]);
        for line in &game.unequal_skill {
            table.row(
                [format!("against {}", line.against)]
                    .into_iter()
                    .chain(line.by_seat.map(interval)),
            );
        }
        say!("{}\n", table.aligned())?;
    }
    if let Some(hidden) = game.hidden_depth {
        say!(
            "The evaluation hides the effect of depth: deeper searches score only {} against shallower ones.\n\
             With --eval null, depth {} against depth {} scores {}.\n",
            percent(hidden.with_eval),
            deepest.depth,
            game.depths[0],
            percent(hidden.without_eval)
        )?;
    }
    if deepest.distinct_games < FEW_GAMES.min(*pairs) {
        let depth = deepest.depth;
        let distinct = deepest.distinct_games;
        say!("Depth {depth} seldom meets a tie (distinct games: {distinct}); check it with --eval null.\n")?;
    }
    Ok(())
}

fn summary(games: &[Balance]) -> Table {
    let mut table = Table::new([
        "game",
        "seat 0, weak play",
        "seat 0, strong play",
        "draws",
        "seat",
        "skill",
    ]);
    for game in games {
        table.row([
            game.game.to_string(),
            interval(game.equal_skill[0].first_seat),
            interval(game.deepest().first_seat),
            percent(game.deepest().draw_rate),
            game.seat_verdict.clone(),
            game.skill_verdict
                .clone()
                .unwrap_or_else(|| "takes two depths".to_owned()),
        ]);
    }
    table
}

/// Every cell of every depth-against-depth table.
fn lines(games: &[Balance]) -> Table {
    let mut table = Table::new([
        "game",
        "depth0",
        "depth1",
        "seat0_score",
        "seat_verdict",
        "skill_verdict",
        "seat0_wins",
        "draws",
        "seat0_losses",
    ]);
    for game in games {
        for ((first, scores), outcomes) in game.depths.iter().zip(&game.table).zip(&game.outcomes) {
            for ((second, score), outcomes) in game.depths.iter().zip(scores).zip(outcomes) {
                let figures = [
                    game.game.to_string(),
                    first.to_string(),
                    second.to_string(),
                    format!("{score:.4}"),
                ];
                let verdicts = [
                    game.seat_verdict.clone(),
                    game.skill_verdict.clone().unwrap_or_default(),
                ];
                table.row(
                    figures
                        .into_iter()
                        .chain(verdicts)
                        .chain(outcomes.map(|count| count.to_string())),
                );
            }
        }
    }
    table
}
