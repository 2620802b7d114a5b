//! `fairply check`.

mod examiner;
mod play;

use std::time::Duration;

use anyhow::{Result, bail};
use fairply_games::{Spec, two_player_games};
use fairply_protocol::{Clock, Hello, parse_duration, printable};
use fairply_runner::Log;
use serde::Serialize;

use self::{examiner::Examiner, play::Exercise};
use crate::{
    fleet::BotArg,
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
    games: Vec<Spec>,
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

const SECOND_GAME: &str = "plays a second game";

/// A step's note if it passed, or the likely cause if it failed.
type Verdict = Result<String, String>;

pub fn run(args: Args) -> Result<()> {
    let mut launch = args.bot.launch()?;
    launch.start_timeout = args.start_timeout;
    let mut steps = Steps { json: args.json, number: 0 };
    let mut examiner = match Examiner::start(&launch) {
        Ok(examiner) => examiner,
        Err(fault) => return steps.report("starts", Err(fault.cause), &[], &fault.log),
    };
    steps.take("starts", &mut examiner, |_| Ok(String::new()))?;
    let mut games = Vec::new();
    steps.take("says hello", &mut examiner, |examiner| {
        let (hello, player) = examiner.hello(&launch)?;
        games = games_to_check(&hello, &args.games)?;
        Ok(format!("as {player}"))
    })?;
    for game in &games {
        let exercise = Exercise { game, clock: args.clock, second_seat: false, strict: false };
        steps.take(&format!("moves legally in {game}"), &mut examiner, |examiner| exercise.set(examiner))?;
    }
    let exercise = Exercise { game: &games[0], clock: args.clock, second_seat: false, strict: true };
    // The second try forgives a pause of the machine's.
    steps.take("keeps a short clock", &mut examiner, |examiner| exercise.set_with_second_try(examiner))?;
    let exercise = Exercise { second_seat: true, strict: false, ..exercise };
    steps.take(SECOND_GAME, &mut examiner, |examiner| exercise.set(examiner))?;
    steps.take("exits at end of input", &mut examiner, Examiner::finish)?;
    if !args.json {
        say!("All {} steps passed.", steps.number)?;
    }
    Ok(())
}

/// The games that were `asked` for, or else all that the bot claims and that this release has rules for.
fn games_to_check(hello: &Hello, asked: &[Spec]) -> Result<Vec<Spec>, String> {
    let claimed = hello.games.clone().unwrap_or_else(|| two_player_games().map(str::to_owned).collect());
    let claims = |game: &Spec| claimed.iter().any(|name| name.eq_ignore_ascii_case(game.name()));
    if let Some(game) = asked.iter().find(|game| !claims(game)) {
        return Err(format!("its hello does not claim {0}; list \"{0}\" in `games`", game.name()));
    }
    let known = claimed.iter().filter_map(|name| name.parse().ok()).filter(claims);
    let games: Vec<Spec> = if asked.is_empty() { known.collect() } else { asked.to_vec() };
    if games.is_empty() {
        let names: Vec<_> = two_player_games().chain(["sokoban"]).collect();
        return Err(format!("its hello claims no known game; `games` lists names out of: {}", names.join(", ")));
    }
    Ok(games)
}

/// Numbers and prints the steps.
struct Steps {
    json: bool,
    number: usize,
}

#[derive(Serialize)]
struct Step<'a> {
    step: usize,
    name: &'a str,
    ok: bool,
    detail: &'a str,
    lines: &'a [String],
    log: &'a str,
}

impl Steps {
    fn take(&mut self, name: &str, examiner: &mut Examiner, step: impl FnOnce(&mut Examiner) -> Verdict) -> Result<()> {
        match step(examiner) {
            Ok(note) => self.report(name, Ok(note), &[], &Log::default()),
            Err(cause) => {
                // Whichever step comes after the first game is the one to find this out.
                let name = if examiner.left_after_a_game { SECOND_GAME } else { name };
                self.report(name, Err(cause), &examiner.last_lines(), &examiner.log())
            }
        }
    }

    /// Prints one step, and fails if it did.
    fn report(&mut self, name: &str, verdict: Verdict, lines: &[String], log: &Log) -> Result<()> {
        self.number += 1;
        let (Ok(detail) | Err(detail)) = &verdict;
        let step = Step { step: self.number, name, ok: verdict.is_ok(), detail, lines, log: &log.text() };
        if self.json { json_line(&step) } else { step.print() }?;
        if !step.ok {
            bail!("the bot failed step {}: {name}", step.step);
        }
        Ok(())
    }
}

impl Step<'_> {
    fn print(&self) -> Result<()> {
        let Self { step, name, .. } = self;
        let detail = printable(self.detail);
        if self.ok {
            let note = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
            return Ok(say!("{step:>2}. ok      {name}{note}")?);
        }
        say!("{step:>2}. FAILED  {name}\n")?;
        for (title, text) in [("The last lines exchanged", &*self.lines.join("\n")), ("Its other output", self.log)] {
            if !text.is_empty() {
                say!("{title}:")?;
                text.lines().try_for_each(|line| say!("  {}", printable(line)))?;
                say!()?;
            }
        }
        Ok(say!("Likely cause: {detail}")?)
    }
}
