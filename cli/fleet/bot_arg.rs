//! A BOT as it is typed: `[NAME[@VERSION]=]` and then a house bot's spec or a command line.

use std::{path::Path, str::FromStr};

use anyhow::{Context, Result};
use fairply_bots::HouseBot;
use fairply_protocol::{Player, excerpt};
use fairply_runner::{CommandLine, Launch};

/// A house bot or a program, with the name that was put in front of it.
#[derive(Debug, Clone)]
pub struct BotArg {
    pub name: Option<Player>,
    pub kind: BotKind,
}

/// What plays.
#[derive(Debug, Clone)]
pub enum BotKind {
    House(HouseBot),
    Program(CommandLine),
}

impl BotArg {
    /// The name that was given, or else a house bot's spec. An unnamed program is named by its `hello`.
    pub fn known_name(&self) -> Option<Player> {
        let BotKind::House(bot) = &self.kind else { return self.name.clone() };
        let spec: String = bot.to_string().chars().filter(|c| !c.is_control()).take(64).collect();
        self.name.clone().or_else(|| spec.parse().ok())
    }

    /// How to start it as a program that speaks on stdio, as a house bot can too.
    pub fn launch(&self) -> Result<Launch> {
        Ok(Launch::new(match &self.kind {
            BotKind::House(bot) => own_command(["bot".to_owned(), bot.to_string()])?,
            BotKind::Program(command) => command.clone(),
        }))
    }
}

/// This very binary, with `args`.
pub(super) fn own_command(args: impl IntoIterator<Item = String>) -> Result<CommandLine> {
    let program = std::env::current_exe().context("cannot find fairply's own program, to launch a house bot")?;
    Ok(CommandLine { program: program.to_string_lossy().into_owned(), args: args.into_iter().collect() })
}

impl FromStr for BotArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, rest) = split_name(text.trim());
        let name = name.map(str::parse::<Player>).transpose().map_err(|error| error.to_string())?;
        let kind = rest.parse()?;
        if let BotKind::Program(command) = &kind {
            refuse_mistyped(command, name.is_some())?;
        }
        Ok(Self { name, kind })
    }
}

impl FromStr for BotKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if HouseBot::is_named(text) {
            text.parse().map(Self::House).map_err(|error| error.to_string())
        } else {
            text.parse().map(Self::Program).map_err(|error| error.to_string())
        }
    }
}

fn split_name(text: &str) -> (Option<&str>, &str) {
    let plain = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    match text.split_once('=') {
        Some((name, rest)) if name.splitn(2, '@').all(plain) => (Some(name), rest),
        _ => (None, text),
    }
}

/// One bare word that is no program is a slip of the finger, not a broken entrant. With a name in front it is taken for
/// a command unless it resembles a house bot.
fn refuse_mistyped(command: &CommandLine, named: bool) -> Result<(), String> {
    if !command.is_bare() || !command.args.is_empty() || command.find(Path::new(".")).is_some() {
        return Ok(());
    }
    let word = excerpt(&command.program);
    let remedy = match HouseBot::suggestion(&command.program) {
        _ if Path::new(&command.program).is_file() => format!("write ./{word} to run the file in this folder"),
        _ if word.starts_with('@') => "`run` takes the sets of bots that `fairply bots` lists".to_owned(),
        Some(bot) => format!("did you mean `{bot}`? `fairply bots` lists the house bots"),
        None if named => return Ok(()),
        None => "`fairply bots` lists the house bots, and a program is a command line, such as ./my_bot".to_owned(),
    };
    Err(format!("`{word}` is not a house bot, and no such program was found in PATH; {remedy}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_of(text: &str) -> Option<String> {
        text.parse::<BotArg>().unwrap().known_name().map(String::from)
    }

    #[test]
    fn only_a_plain_prefix_is_a_name() {
        assert_eq!(name_of("new@1.2=ab3").as_deref(), Some("new@1.2"));
        assert_eq!(name_of("old=./bot --depth=3").as_deref(), Some("old"));
        assert_eq!(name_of("alphabeta:depth=3").as_deref(), Some("alphabeta:depth=3"));
        assert_eq!(name_of("python3 bot.py --depth=3"), None);
        assert_eq!(name_of("./depth=3/bot"), None);
    }

    #[test]
    fn slips_are_refused_with_the_remedy() {
        for (text, remedy) in [
            ("alphabta", "did you mean `alphabeta`"),
            ("x=alphabta:depth=3", "did you mean `alphabeta`"),
            ("no-such-program-anywhere", "`fairply bots`"),
            ("alphabeta:dept=3", "depth"),
            ("x=", "empty"),
        ] {
            let why = text.parse::<BotArg>().unwrap_err();
            assert!(why.contains(remedy), "{text}: {why}");
        }
    }
}
