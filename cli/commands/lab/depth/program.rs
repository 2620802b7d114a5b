//! How deep a launched bot searches in a given time, by its own account.

use anyhow::{Result, bail};
use fairply_bots::lab::Position;
use fairply_protocol::{BotOptions, Clock, Reason, printable};
use fairply_runner::Referees;

use super::rows::{Row, Run};
use crate::{
    bot_args::BotArg,
    notes::note,
    one_move::{Answer, Question},
};

/// A bot that takes no depth is given the whole time, and this many shorter ones, each half of the next.
const HALVINGS: u32 = 6;

/// Asks `bot` for each depth in turn, or if it ignores the option `depth`, gives it more and more time.
pub(super) fn measure(bot: &BotArg, position: &Position, max_depth: u32, clock: Clock) -> Result<Run> {
    let move_ms = clock.initial().as_millis() as u64;
    let mut name = String::new();
    // Each search has a new process, so that none profits from an earlier one's table.
    let mut ask = |move_ms: u64, options: BotOptions| -> Result<Option<Row>> {
        let question = Question {
            options,
            ..Question::of(position, Clock::PerMove { move_ms })
        };
        let mut process = bot.start_local(&question.game, &Referees::default())?;
        name = process.name().to_owned();
        row_of(&name, question.ask(&mut process)?)
    };
    let mut rows = Vec::new();
    let mut takes_a_depth = true;
    for depth in 1..=max_depth {
        let row = ask(move_ms, BotOptions::from_iter([("depth".to_owned(), depth.into())]))?;
        takes_a_depth = depth > 1 || row.is_none_or(|row| row.depth <= 1);
        match row.filter(|row| row.depth == depth && row.time <= clock.initial()) {
            Some(row) => rows.push(row),
            None => break,
        }
    }
    for halvings in (0..=HALVINGS).rev().filter(|_| !takes_a_depth) {
        let deepest = rows.last().map_or(0, |row| row.depth);
        let row = ask((move_ms >> halvings).max(1), BotOptions::new())?;
        rows.extend(row.filter(|row| (deepest + 1..=max_depth).contains(&row.depth) && row.time <= clock.initial()));
    }
    if !takes_a_depth {
        note(&format!(
            "the bot `{name}` ignores the option `depth` of its game_start, so it was asked with shorter and longer \
             times instead, and its table may skip depths"
        ));
    }
    Ok(Run { search: name, rows })
}

/// `None` if the bot ran out of time.
fn row_of(name: &str, answer: Answer) -> Result<Option<Row>> {
    match &answer.played {
        Err(loss) if loss.reason == Reason::Timeout => return Ok(None),
        Err(loss) => bail!("{}", printable(&loss.detail)),
        Ok(_) => {}
    }
    let Some(depth) = answer.depth() else {
        bail!(
            "{} reports no depth; have it put `depth` and `nodes` in the `info` of its move",
            printable(name)
        );
    };
    Ok(Some(Row {
        depth,
        time: answer.time,
        nodes: answer.info["nodes"].as_u64(),
        score: answer.info["score"].as_f64(),
        value: None,
        plies_to_end: None,
    }))
}
