//! `fairply solve`: Sokoban solvers, without an arbiter.

mod heatmap;
pub mod keys;
mod results;
mod solver;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use fairply_games::sokoban::LevelList;
use fairply_protocol::{Clock, printable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use results::{Line, Results};
use solver::Solver;

use crate::{bot_args::BotArg, failure::usage, level_file, output::Format};

/// Solve Sokoban levels with the house solvers, or with your own
///
/// The file may be XSB, .sok, SLC, boxoban or the letter format. The exit status is 0 once the levels have been tried,
/// solved or not.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply solve levels/examples.xsb
  fairply solve levels/examples.xsb --level 1-2 --bot astar:heuristic=manhattan --bot astar:heuristic=steps
  fairply solve levels/examples.xsb --level 1 --bot astar:metric=pushes --json
  fairply solve levels/examples.xsb --bot \"python3 my_solver.py\" --bot astar
  fairply solve levels/examples.xsb --level 1 --heatmap")]
pub struct Args {
    /// The level file
    file: PathBuf,
    /// A solver: quick, astar, astar:metric=pushes, astar:heuristic=manhattan, astar:heuristic=steps, or a command
    /// line. Repeat it to compare several
    #[arg(long = "bot", value_name = "BOT", default_value = "quick")]
    bots: Vec<BotArg>,
    /// Only these levels, such as 1-20,25
    #[arg(long, value_name = "LIST")]
    level: Option<LevelList>,
    /// Each solver's time for each level
    #[arg(long, default_value = "10s")]
    clock: Clock,
    /// Each solver's memory cap, unless its spec has its own [default: 1G; for a program, none]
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
    let solvers = args.bots.into_iter().map(|bot| Solver::new(bot, args.memory));
    let mut bots = solvers.collect::<Result<Vec<_>>>()?;
    let progress = progress_bar(numbers.len() * bots.len())?;
    let mut results = Results::new(bots.iter().map(|bot| bot.name.clone()).collect(), args.format)?;
    for (number, level) in chosen.take_while(|_| !crate::output::reader_is_gone()) {
        for bot in &mut bots {
            progress.set_message(format!("level {number}, {}", printable(&bot.name)));
            let line = match level {
                Ok(level) => bot.solve(number, level, args.clock)?,
                Err(error) => Line::invalid(number, &bot.name, error),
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
