//! Values of a config file that have the right type, but would be dropped or changed.

use std::{collections::HashMap, hash::Hash};

use fairply_match::Catalogue;
use fairply_protocol::excerpt;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::{bot_args::BotArg, game_args::GameArg};

/// Text in the file, and its line.
type Located<'a> = (&'a str, usize);

/// Checks a file that has already been read as settings.
pub fn check(text: &str, has_referees: bool) -> Result<(), String> {
    let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let line_at = |offset: usize| 1 + line_starts.partition_point(|&start| start <= offset);
    let document = DeTable::parse(text).map_err(|error| error.to_string())?;
    for (key, value) in document.get_ref() {
        let mut found: Vec<_> = texts(value)
            .into_iter()
            .map(|(text, offset)| (text, line_at(offset)))
            .collect();
        found.sort_by_key(|&(_, line)| line);
        let checked = match key.get_ref().as_ref() {
            "db" | "tls_cert" | "tls_key" | "levels" | "recipes" | "sandbox_read" => each(&found, check_path),
            "house" => each(&found, check_bot).and_then(|()| once_each(&found, name_of)),
            "referee" | "referees" => each(&found, check_escapes),
            "ladder" | "ladders" if has_referees => once_each(&found, game_of),
            "ladder" | "ladders" => each(&found, check_built_in_ladder).and_then(|()| once_each(&found, game_of)),
            "limits" => once_each(&found, |name| Some(name.trim().replace('-', "_"))),
            _ => Ok(()),
        };
        checked.map_err(|(line, why)| format!("line {line}, key `{}`: {why}", key.get_ref()))?;
    }
    Ok(())
}

/// What `value` names, each with its offset: a string, the items of a list or their games, or the keys of a table.
fn texts<'a>(value: &'a Spanned<DeValue>) -> Vec<(&'a str, usize)> {
    match value.get_ref() {
        DeValue::String(text) => vec![(text, value.span().start)],
        DeValue::Array(items) => items
            .iter()
            .flat_map(|item| texts(item.get_ref().get("game").unwrap_or(item)))
            .collect(),
        DeValue::Table(table) => table
            .keys()
            .map(|key| (key.get_ref().as_ref(), key.span().start))
            .collect(),
        _ => Vec::new(),
    }
}

fn each(found: &[Located], check: fn(&str) -> Result<(), String>) -> Result<(), (usize, String)> {
    found
        .iter()
        .try_for_each(|&(text, line)| check(text).map_err(|why| (line, why)))
}

/// Refuses two texts with the same `meaning`, of which only one could take effect.
fn once_each<T: Eq + Hash>(found: &[Located], meaning: fn(&str) -> Option<T>) -> Result<(), (usize, String)> {
    let mut lines = HashMap::new();
    found.iter().try_for_each(
        |&(text, line)| match meaning(text).and_then(|meaning| lines.insert(meaning, line)) {
            Some(first) => Err((
                line,
                format!(
                    "`{}` is also on line {first}; keep one, or make them differ",
                    excerpt(text)
                ),
            )),
            None => Ok(()),
        },
    )
}

/// The versions of a name share one token, so only one of them could connect.
fn name_of(bot: &str) -> Option<String> {
    Some(bot.parse::<BotArg>().ok()?.known_name()?.name().to_ascii_lowercase())
}

fn game_of(ladder: &str) -> Option<GameArg> {
    ladder.parse().ok()
}

fn check_built_in_ladder(game: &str) -> Result<(), String> {
    let game: GameArg = game.parse().map_err(|why| format!("{why}"))?;
    game.find(&Catalogue::default())
        .map(drop)
        .map_err(|why| why.to_string())
}

fn check_path(path: &str) -> Result<(), String> {
    if path.trim().is_empty() {
        Err("the path is empty; fill it in, or remove the key".into())
    } else {
        check_escapes(path)
    }
}

fn check_bot(bot: &str) -> Result<(), String> {
    check_escapes(bot.trim_end())?;
    bot.parse::<BotArg>().map(drop)
}

/// Between double quotes, the `\t` of `C:\temp` is a tab.
fn check_escapes(text: &str) -> Result<(), String> {
    if text.contains(char::is_control) {
        return Err(format!(
            "`{}` holds a control character; put a Windows path in 'single' quotes",
            excerpt(text)
        ));
    }
    Ok(())
}
