//! `fairply check`.

use std::time::Duration;

use anyhow::Result;
use fairply_games::SpecError;
use fairply_match::GameKey;
use fairply_protocol::{Clock, parse_duration, printable};
use fairply_runner::{Check, CheckStep, CommandLine, Launch, RefereeCheck};

use crate::{
    bot_args::{BotArg, BotKind, EngineArgs},
    failure::usage,
    game_args::{GameArg, RefereeArg, game_of_engine, install_referees},
    notes::Terminal,
    output::{json_line, say},
};

const DEFAULT_CLOCK: Clock = Clock::PerMove { move_ms: 150 };

/// Test a bot, a UCI engine or a referee against the protocol, step by step
///
/// The program is launched as `run` would launch it. A step that fails shows the lines exchanged and the likely cause.
/// With --referee alone the referee is tested, and with a bot too, the bot is tested in the referee's game.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply check \"python3 my_bot.py\"
  fairply check ./my_bot --game isolation:width=9,height=9 --clock 50ms
  fairply check --engine cmd=./my-engine option.Hash=16
  fairply check --referee \"python3 kuhn.py\"
  fairply check ./my_bot --referee \"python3 kuhn.py\"")]
pub struct Args {
    /// A command line, or a house bot
    #[arg(required_unless_present_any = ["referee", "engine"], conflicts_with = "engine")]
    bot: Option<BotArg>,
    #[command(flatten)]
    referee: RefereeArg,
    /// Check this game, in place of all that the program claims (repeatable)
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<GameArg>,
    /// The short clock that a bot must keep [default: 150ms]
    #[arg(long)]
    clock: Option<Clock>,
    /// How long it has to say hello
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = parse_duration)]
    start_timeout: Duration,
    /// Print JSON, one step a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engines: EngineArgs,
}

pub fn run(args: Args) -> Result<()> {
    let report = |step: &CheckStep| if args.json { json_line(step) } else { print(step) };
    let game = match (&args.games[..], &args.referee.referee) {
        ([], Some(_)) => GameKey::new("a referee's game"),
        (games, _) => game_of_engine(games),
    };
    let engine = args.engines.read_one(&game)?;
    let time = engine.as_ref().map(|engine| engine.time).unwrap_or_default();
    let clock = time.clock_without_margin(args.clock)?.unwrap_or(DEFAULT_CLOCK);
    let steps = match (
        engine.as_ref().map(|engine| &engine.bot).or(args.bot.as_ref()),
        &args.referee.referee,
    ) {
        (Some(bot), _) => args.bot_check(bot, clock)?.run(&report, &Terminal::plain())?,
        (None, Some(referee)) => {
            let check = RefereeCheck {
                launch: args.launch(referee),
                games: args.games.iter().map(GameArg::to_string).collect(),
            };
            let steps = check.run(&report, &Terminal::plain());
            steps.map_err(|error| if error.is::<SpecError>() { usage(error) } else { error })?
        }
        (None, None) => return Err(usage("there is nothing to check; give a bot, or a --referee")),
    };
    if !args.json {
        say!("All {steps} steps passed.")?;
    }
    Ok(())
}

impl Args {
    fn launch(&self, command: &CommandLine) -> Launch {
        Launch {
            start_timeout: self.start_timeout,
            ..Launch::new(command.clone())
        }
    }

    fn bot_check(&self, bot: &BotArg, clock: Clock) -> Result<Check> {
        let referees = install_referees(self.referee.referee.iter().map(|command| self.launch(command)))?;
        let games = self.games.iter().map(|game| game.find(referees.catalogue()));
        let mut games = games.collect::<Result<Vec<_>, _>>().map_err(usage)?;
        if games.is_empty() {
            games.extend(referees.catalogue().default_game());
        }
        if let BotKind::House(house) = &bot.kind {
            let mut of_referee = games.iter().filter(|game| game.referee().is_some());
            of_referee.try_for_each(|game| house.check_game(game)).map_err(usage)?;
        }
        Ok(Check {
            launch: Launch {
                start_timeout: self.start_timeout,
                ..bot.launch_with(&referees)?
            },
            games,
            clock,
        })
    }
}

fn print(outcome: &CheckStep) -> Result<()> {
    let CheckStep { step, name, .. } = outcome;
    let detail = Vec::from_iter(outcome.detail.lines().map(printable)).join("\n  ");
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
