//! `fairply new`.

mod language;
mod sdk;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use fairply_protocol::{Player, printable};
use serde_json::json;

use self::language::Language;
use crate::{
    failure::usage,
    output::{json_line, say},
};

/// What stands for the bot's name in a starter's source. With its quotes it is a string in each language.
const NAME_MARK: &str = "\"starter\"";

/// Write a starter bot, which plays every two-player game at random
///
/// The Python and Rust starters carry a copy of their SDK, and the other two need no library. No file is overwritten.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply new ada --lang python
  fairply new . --lang cpp --name ada")]
pub struct Args {
    /// The folder to write it in, which is made if need be
    dir: PathBuf,
    /// The bot's language
    #[arg(long, ignore_case = true)]
    lang: Language,
    /// The bot's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let name = bot_name(args.name, &args.dir)?;
    let starter = args.lang.starter();
    // A name has no control character, so its JSON is a string literal in all four languages.
    let literal = serde_json::to_string(&name)?;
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
        "Wrote the bot {} in {}. Next:\n",
        printable(&name),
        printable(&source.to_string_lossy())
    )?;
    if args.dir != Path::new(".") {
        say!("  cd {}", printable(&quoted(&dir)))?;
    }
    Ok(starter.commands().iter().try_for_each(|command| say!("  {command}"))?)
}

fn bot_name(given: Option<String>, dir: &Path) -> Result<String> {
    let of_folder = || {
        let dir = if dir.file_name().is_some() {
            dir.to_owned()
        } else {
            dir.canonicalize().unwrap_or_default()
        };
        dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    };
    let name = given.unwrap_or_else(of_folder);
    Player::new(&name, None).map_err(|why| usage(format!("{why}, and give it with --name")))?;
    Ok(name)
}

/// Fails before anything is written if a starter's file or folder is there already.
fn refuse_clashes<'a>(dir: &Path, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    if dir.exists() && !dir.is_dir() {
        return Err(usage(format!("{} is a file; give a folder for the bot", dir.display())));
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

/// `dir` as one word for the platform's shell.
fn quoted(dir: &str) -> String {
    if cfg!(windows) {
        format!("\"{dir}\"")
    } else {
        shell_words::quote(dir).into_owned()
    }
}
