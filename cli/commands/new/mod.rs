//! `fairply new`.

mod language;
mod name;
mod sdk;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use fairply_protocol::printable;
use fairply_runner::quoted;
use serde_json::json;

use self::{
    language::Language,
    name::{bot_name, game_name},
};
use crate::{
    failure::usage,
    output::{json_line, say},
};

/// What stands for the name of the bot or the game in a starter's source. With its quotes it is a string in each language.
const NAME_MARK: &str = "\"starter\"";

/// Write a starter bot that plays at random, a Sokoban solver, or the referee of a game of your own
///
/// The Python and Rust starters carry a copy of their SDK, and the others need no library. No file is overwritten.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply new ada --lang python
  fairply new . --lang cpp --name ada
  fairply new my-solver --sokoban
  fairply new my-game --referee")]
pub struct Args {
    /// The folder to write it in, which is made if need be
    dir: PathBuf,
    /// The language [default with --referee or --sokoban: python]
    #[arg(long, ignore_case = true, required_unless_present_any = ["referee", "sokoban"])]
    lang: Option<Language>,
    /// Write a referee, in Python or JavaScript
    #[arg(long)]
    referee: bool,
    /// Write a Sokoban solver, in Python
    #[arg(long, conflicts_with = "referee")]
    sokoban: bool,
    /// The name of the bot, or of the referee's game [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let language = args.lang.unwrap_or(Language::Python);
    let (what, name, starter) = if args.referee {
        let no_starter =
            || usage("the starter referees are in Python and JavaScript; use --lang python or --lang javascript");
        let starter = language.referee().ok_or_else(no_starter)?;
        ("referee of", game_name(args.name, &args.dir)?, starter)
    } else if args.sokoban {
        let no_starter = || usage("the starter solver is in Python only; use --lang python, or leave --lang out");
        let starter = language.solver().ok_or_else(no_starter)?;
        ("solver", bot_name(args.name, &args.dir)?, starter)
    } else {
        ("bot", bot_name(args.name, &args.dir)?, language.bot())
    };
    let literal = language.literal(&name);
    let own = starter
        .files
        .iter()
        .map(|&(path, text)| (path, text.replace(NAME_MARK, &literal)));
    let sdk = starter
        .sdk
        .iter()
        .map(|(path, text)| (path.as_str(), (*text).to_owned()));
    let files: Vec<_> = own.chain([("README.md", starter.readme())]).chain(sdk).collect();
    refuse_clashes(&args.dir, files.iter().map(|&(path, _)| path))?;
    for (path, text) in &files {
        let path = args.dir.join(path);
        create(&path, text).with_context(|| format!("cannot write {}; choose another folder", path.display()))?;
    }

    let dir = args.dir.to_string_lossy();
    let source = args.dir.join(starter.files[0].0);
    if args.json {
        let source = source.to_string_lossy();
        let commands = starter.commands();
        return json_line(&json!({"name": name, "dir": dir, "source": source, "commands": commands}));
    }
    say!(
        "Wrote the {what} {} in {}. Next:\n",
        printable(&name),
        printable(&source.to_string_lossy())
    )?;
    if args.dir != Path::new(".") {
        say!("  cd {}", printable(&quoted(&dir)))?;
    }
    Ok(starter.commands().iter().try_for_each(|command| say!("  {command}"))?)
}

/// Fails before anything is written if a starter's file or folder is there already.
fn refuse_clashes<'a>(dir: &Path, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    if dir.exists() && !dir.is_dir() {
        return Err(usage(format!(
            "{} is a file; give a folder for the starter",
            dir.display()
        )));
    }
    let mut tops = paths.filter_map(|path| path.split('/').next()).map(|top| dir.join(top));
    match tops.find(|top| top.symlink_metadata().is_ok()) {
        Some(taken) => Err(usage(format!(
            "{} is there already; move it, or give a new folder",
            taken.display()
        ))),
        None => Ok(()),
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::File::create_new(path)?.write_all(text.as_bytes())
}
