//! `fairply bots`.

use anyhow::Result;
use fairply_bots::{
    HouseBot, RefereeGames,
    catalogue::{BOTS, BotHelp, SETS},
    eval::Eval,
};
use fairply_games::two_player_games;
use serde_json::{Map, Value, json};

use crate::output::{Format, Table, json_line, say};

/// List the house bots with their options, the evaluations, and the named sets of bots
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply bots
  fairply play isolation ab3 alphabeta:depth=6,eval=improved")]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

pub fn run(Args { format }: Args) -> Result<()> {
    if format.json {
        return BOTS.iter().try_for_each(|bot| json_line(&as_json(bot)?));
    }
    if format.csv {
        return as_csv()?.print(format);
    }
    let mut table = Table::new(["bot and options", "plays", "what it does"]);
    for bot in BOTS {
        let short = bot
            .short
            .map(|short| format!(", {short}, {short}N"))
            .unwrap_or_default();
        let games = games(bot)?;
        let plays = match referee_games(bot)? {
            Some(RefereeGames::Listed) => "any game that lists its moves".into(),
            Some(RefereeGames::Searchable) => "games with no chance and nothing hidden".into(),
            None if games.len() == two_player_games().len() => "built-in two-player games".into(),
            None => games.join(", "),
        };
        table.row([&format!("{}{short}", bot.name), &plays, bot.about]);
        for &(option, meaning) in bot.options {
            table.row([&format!("  {option}"), "", meaning]);
        }
    }
    say!("{}\n", table.aligned())?;

    let mut table = Table::new(["eval", "judges", "score"]);
    for (name, eval) in Eval::NAMED {
        table.row([name, eval.only_game().unwrap_or("two-player games"), eval.about()]);
    }
    say!("{}\n", table.aligned())?;

    let mut table = Table::new(["set", "member", "bot"]);
    for (set, members) in SETS {
        for &(name, spec) in members.iter() {
            table.row([&format!("@{set}"), name, spec]);
        }
    }
    Ok(say!(
        "{}\n\nWrite options after a colon, as in alphabeta:depth=6,eval=improved. ab3 means depth=3.",
        table.aligned()
    )?)
}

fn games(bot: &BotHelp) -> Result<Vec<&'static str>> {
    Ok(bot.name.parse::<HouseBot>()?.games())
}

fn referee_games(bot: &BotHelp) -> Result<Option<RefereeGames>> {
    Ok(bot.name.parse::<HouseBot>()?.referee_games())
}

fn as_json(bot: &BotHelp) -> Result<Value> {
    let options: Map<_, _> = bot
        .options
        .iter()
        .map(|&(option, meaning)| (option.into(), meaning.into()))
        .collect();
    let has_eval = bot.options.iter().any(|(option, _)| option.starts_with("eval="));
    let evals = Eval::NAMED
        .iter()
        .filter(|_| has_eval)
        .map(|(name, eval)| json!({"name": name, "game": eval.only_game()}));
    Ok(json!({
        "name": bot.name, "short": bot.short, "games": games(bot)?, "about": bot.about, "options": options,
        "evals": evals.collect::<Vec<_>>(), "referee_games": referee_games(bot)?,
    }))
}

fn as_csv() -> Result<Table> {
    let mut table = Table::new(["name", "short", "games", "about", "options"]);
    for bot in BOTS {
        let options: Vec<_> = bot.options.iter().map(|&(option, _)| option).collect();
        table.row([
            bot.name,
            bot.short.unwrap_or_default(),
            &games(bot)?.join(" "),
            bot.about,
            &options.join(" "),
        ]);
    }
    Ok(table)
}
