//! `fairply check`.

use std::time::Duration;

use anyhow::Result;
use fairply_match::GameType;
use fairply_protocol::{Clock, parse_duration, printable};
use fairply_runner::{Check, CheckStep, Launch};

use crate::{
    bot_args::BotArg,
    notes::Terminal,
    output::{json_line, say},
};

/// Test a bot against the protocol, step by step
///
/// The bot is launched as `run` would launch it. A step that fails shows the lines exchanged and the likely cause.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply check \"python3 my_bot.py\"
  fairply check ./my_bot --game isolation:width=9,height=9 --clock 50ms")]
pub struct Args {
    /// A command line, or a house bot
    bot: BotArg,
    /// Check this game, in place of all that the bot claims (repeatable)
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<GameType>,
    /// The short clock that it must keep
    #[arg(long, default_value = "150ms")]
    clock: Clock,
    /// How long it has to say hello
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = parse_duration)]
    start_timeout: Duration,
    /// Print JSON, one step a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let launch = Launch {
        start_timeout: args.start_timeout,
        ..args.bot.launch()?
    };
    let check = Check {
        launch,
        games: args.games,
        clock: args.clock,
    };
    if args.json {
        check.run(&|step| json_line(step), &Terminal::plain())?;
        return Ok(());
    }
    let steps = check.run(&print, &Terminal::plain())?;
    Ok(say!("All {steps} steps passed.")?)
}

fn print(outcome: &CheckStep) -> Result<()> {
    let CheckStep { step, name, .. } = outcome;
    let detail = printable(outcome.detail);
    if outcome.ok {
        let note = if detail.is_empty() {
            String::new()
        } else {
            format!(" ({detail})")
        };
        return Ok(say!("{step:>2}. ok      {name}{note}")?);
    }
    say!("{step:>2}. FAILED  {name}\n")?;
    for (title, text) in [
        ("The last lines exchanged", &*outcome.lines.join("\n")),
        ("Its other output", outcome.log),
    ] {
        if !text.is_empty() {
            say!("{title}:")?;
            text.lines().try_for_each(|line| say!("  {}", printable(line)))?;
            say!()?;
        }
    }
    Ok(say!("Likely cause: {detail}")?)
}
