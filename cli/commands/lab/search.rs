//! `fairply lab search`.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use fairply_bots::{lab::Position, search::Decision};
use fairply_protocol::{Clock, printable};
use fairply_runner::Referees;
use serde_json::json;

use super::common::{Start, milliseconds, value_in_words};
use crate::{
    bot_args::{BotArg, BotKind},
    failure::usage,
    one_move::Question,
    output::{json_line, say},
};

const DEFAULT_CLOCK: Clock = Clock::PerMove { move_ms: 1000 };

/// Ask one bot for its move in one position, and for what its search found
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab search tictactoe --moves \"b2 a2\"
  fairply lab search sith-vs-rebels --bot ab --clock 2s --json
  fairply lab search connect4 --bot alphabeta:depth=10,table=false")]
pub struct Args {
    #[command(flatten)]
    start: Start,
    /// A house bot or a command line
    #[arg(long, default_value = "alphabeta")]
    bot: BotArg,
    /// The time for the move [default: 1s, or no limit for a house bot of a fixed depth or size]
    #[arg(long)]
    clock: Option<Clock>,
    /// Decides between equally good moves
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let position = args.start.unfinished()?;
    let (decision, time) = match &args.bot.kind {
        BotKind::House(bot) => {
            let strategy = bot.strategy(position.spec()).map_err(usage)?;
            let began = Instant::now();
            let clock = args.clock.or((!strategy.is_fixed()).then_some(DEFAULT_CLOCK));
            (position.analyse(strategy, clock, args.seed), began.elapsed())
        }
        BotKind::Program(_) => ask_program(&args, &position)?,
    };
    let Decision {
        mv,
        value,
        score,
        depth,
        nodes,
        truncated,
    } = decision;
    let time_ms = milliseconds(time);
    if args.json {
        return json_line(&json!({
            "move": mv, "value": value, "depth": depth, "nodes": nodes, "time_ms": time_ms,
            "score": score, "truncated": truncated,
        }));
    }
    let seat = position.game().to_move();
    say!("{}\n\nmove   {mv}", position.game().render())?;
    say!(
        "value  {}",
        value.map_or("not proven".into(), |value| format!(
            "{value} ({} for seat {seat})",
            value_in_words(value)
        ))
    )?;
    if let Some(score) = score {
        say!("score  {score}")?;
    }
    let cut = if truncated { " (cut short by the clock)" } else { "" };
    Ok(say!("depth  {depth}{cut}\nnodes  {nodes}\ntime   {time_ms:.1} ms")?)
}

/// A program's figures are whatever it puts in `info`. Its word is no proof, so it has no value.
fn ask_program(args: &Args, position: &Position) -> Result<(Decision<String>, Duration)> {
    let question = Question {
        seed: args.seed as u32,
        ..Question::of(position, args.clock.unwrap_or(DEFAULT_CLOCK))
    };
    let answer = question.ask(&mut args.bot.start_local(&question.game, &Referees::default())?)?;
    let played = answer
        .played
        .as_ref()
        .map_err(|loss| anyhow!("{}", printable(&loss.detail)))?;
    let decision = Decision {
        score: answer.info["score"].as_f64(),
        depth: answer.depth().unwrap_or(0),
        nodes: answer.info["nodes"].as_u64().unwrap_or(0),
        ..Decision::unsearched(played.clone())
    };
    Ok((decision, answer.time))
}
