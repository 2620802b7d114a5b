//! The name of a starter's bot or game.

use std::path::Path;

use anyhow::Result;
use fairply_match::{built_in_games, is_spec_name};
use fairply_protocol::{Player, short_excerpt};

use crate::failure::usage;

const MAX_GAME_NAME_LENGTH: usize = 64;

pub fn bot_name(given: Option<String>, dir: &Path) -> Result<String> {
    let name = given.unwrap_or_else(|| folder_name(dir));
    Player::new(&name, None).map_err(|why| usage(format!("{why}, and give it with --name")))?;
    Ok(name)
}

/// The name that was `given`, or else the folder's, with `-` for what a game's name cannot hold.
pub fn game_name(given: Option<String>, dir: &Path) -> Result<String> {
    let name = given.unwrap_or_else(|| {
        let folder = folder_name(dir);
        let words = folder.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let joined = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        joined.chars().take(MAX_GAME_NAME_LENGTH).collect()
    });
    let name = name.to_ascii_lowercase();
    if !is_spec_name(&name) {
        let typed = if name.is_empty() { folder_name(dir) } else { name };
        return Err(usage(format!(
            "`{}` cannot name a game; give a --name of 1 to {MAX_GAME_NAME_LENGTH} of the letters a to z, digits, `_` \
             and `-`",
            short_excerpt(&typed)
        )));
    }
    if built_in_games().any(|known| known == name) {
        return Err(usage(format!(
            "{name} is a built-in game; give another name, as in --name my-{name}"
        )));
    }
    Ok(name)
}

fn folder_name(dir: &Path) -> String {
    let dir = if dir.file_name().is_some() {
        dir.to_owned()
    } else {
        dir.canonicalize().unwrap_or_default()
    };
    dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
