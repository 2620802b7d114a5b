//! `fairply solve`: the house Sokoban solvers, without an arbiter.

mod heatmap;
pub mod keys;
mod results;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use fairply_games::{Metric, sokoban::LevelList};
use fairply_protocol::Clock;
use fairply_solvers::SolverSpec;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use results::{Line, Results};

use crate::{failure::usage, level_file, output::Format};

/// Solve Sokoban levels with the house solvers
///
/// The file may be XSB, .sok, SLC, boxoban or the letter format. The exit status is 0 once the levels have been tried,
/// solved or not.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply solve levels/examples.xsb
  fairply solve levels/examples.xsb --level 1-2 --bot astar:heuristic=manhattan --bot astar:heuristic=steps
  fairply solve levels/examples.xsb --level 1 --bot astar:metric=pushes --json
  fairply solve levels/examples.xsb --level 1 --heatmap")]
pub struct Args {
    /// The level file
    file: PathBuf,
    /// A solver: quick, astar, astar:metric=pushes, astar:heuristic=manhattan or astar:heuristic=steps. Repeat it to
    /// compare several
    #[arg(long = "bot", value_name = "BOT", default_value = "quick")]
    bots: Vec<SolverSpec>,
    /// Only these levels, such as 1-20,25
    #[arg(long, value_name = "LIST")]
    level: Option<LevelList>,
    /// Each solver's time for each level
    #[arg(long, default_value = "10s")]
    clock: Clock,
    /// Each solver's memory cap, unless its spec has its own [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = fairply_protocol::parse_size)]
    memory: Option<u64>,
    /// Instead of solving, show on each cell the fewest moves that bring a lone box from there to a goal
    #[arg(long, conflicts_with = "bots")]
    heatmap: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let levels = level_file::read(&args.file)?;
    let numbers = match &args.level {
        Some(list) => list.select(levels.len()).map_err(usage)?,
        None => (1..=levels.len()).collect(),
    };
    let chosen = numbers.iter().map(|&number| (number, &levels[number - 1]));
    if args.heatmap {
        return heatmap::print(chosen, args.format);
    }
    let capped = |bot: SolverSpec| args.memory.into_iter().fold(bot, SolverSpec::or_memory);
    let bots: Vec<_> = args.bots.into_iter().map(capped).collect();
    let progress = progress_bar(numbers.len() * bots.len())?;
    let mut results = Results::new(&bots, args.format)?;
    for (number, level) in chosen.take_while(|_| !crate::output::reader_is_gone()) {
        for bot in &bots {
            progress.set_message(format!("level {number}, {bot}"));
            let line = match level {
                Ok(level) => Line::tried(
                    number,
                    level,
                    bot,
                    bot.solve(level, Metric::Moves, args.clock.initial()),
                ),
                Err(error) => Line::invalid(number, bot, error),
            };
            progress.suspend(|| results.add(line))?;
            progress.inc(1);
        }
    }
    drop(progress);
    results.finish()
}

/// A bar on standard error, which is drawn only on a terminal and goes away when it is dropped.
fn progress_bar(attempts: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar = ProgressBar::new(attempts as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(250));
    Ok(bar)
}
