//! `fairply lab search`.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use fairply_bots::{lab::Position, search::Decision};
use fairply_protocol::{Clock, excerpt};
use serde_json::json;

use super::{Start, milliseconds, verdict};
use crate::{
    commands::play::{Answer, Launched},
    failure::usage,
    fleet::{BotArg, BotKind},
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
            let (strategy, began) = (bot.strategy(position.spec()).map_err(usage)?, Instant::now());
            let clock = args.clock.or((!strategy.is_fixed()).then_some(DEFAULT_CLOCK));
            (position.analyse(strategy, clock, args.seed), began.elapsed())
        }
        BotKind::Program(_) => ask_program(&args, &position)?,
    };
    let Decision { mv, value, score, depth, nodes, truncated } = decision;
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
        value.map_or("not proven".into(), |value| format!("{value} ({} for seat {seat})", verdict(value)))
    )?;
    if let Some(score) = score {
        say!("score  {score}")?;
    }
    let cut = if truncated { " (cut short by the clock)" } else { "" };
    Ok(say!("depth  {depth}{cut}\nnodes  {nodes}\ntime   {time_ms:.1} ms")?)
}

/// A program's figures are whatever it puts in `info`. Its word is no proof, so it has no value.
fn ask_program(args: &Args, position: &Position) -> Result<(Decision<String>, Duration)> {
    let clock = args.clock.unwrap_or(DEFAULT_CLOCK);
    let mut bot = Launched::start(&args.bot, position.spec())?;
    bot.sit(position, position.game().to_move(), "lab", clock, args.seed as u32);
    let began = Instant::now();
    let (text, info) = match bot.ask(position, [clock.initial(); 2]) {
        Answer::Move { text, info } => (text, info),
        Answer::GivesUp(_, why) => bail!("{} {why}", excerpt(bot.name())),
    };
    let (time, mut after) = (began.elapsed(), position.clone());
    after.play(&text)?;
    let decision = Decision {
        score: info["score"].as_f64(),
        depth: info["depth"].as_u64().and_then(|depth| depth.try_into().ok()).unwrap_or(0),
        nodes: info["nodes"].as_u64().unwrap_or(0),
        ..Decision::unsearched(after.moves()[position.moves().len()].clone())
    };
    Ok((decision, time))
}
