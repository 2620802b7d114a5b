//! A BOT as it is typed: `[NAME[@VERSION]=]` and then a house bot's spec or a command line.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use crate::{
    failure::{start_failure, usage},
    notes::warn,
};
use anyhow::{Result, anyhow};
use fairply_bots::{HouseBot, Strategy};
use fairply_match::GameType;
use fairply_protocol::{Clock, Player};
use fairply_runner::{
    BlockingProcess, CommandLine, EngineSettings, Launch, LocalBot, Referees, find_program, own_command,
};

use super::mistakes::{refuse_assignment, refuse_mistyped, refuse_variable_as_name, unquoted_path};

const DEFAULT_CLOCK: Clock = Clock::PerMove { move_ms: 150 };
/// A search of a fixed size repeats only if no clock cuts it short.
const AMPLE_CLOCK: Clock = Clock::PerMove { move_ms: 600_000 };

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
    Program(Program),
}

/// A command line, and how it is run and spoken to.
#[derive(Debug, Clone)]
pub struct Program {
    pub command: CommandLine,
    pub folder: PathBuf,
    pub settings: EngineSettings,
}

impl Program {
    /// A plain bot that runs in the current folder.
    pub fn new(command: CommandLine) -> Self {
        Self {
            command,
            folder: PathBuf::from("."),
            settings: EngineSettings::default(),
        }
    }
}

impl BotArg {
    /// The name that was given, or else a house bot's spec. An unnamed program is named by its `hello`.
    pub fn known_name(&self) -> Option<Player> {
        let BotKind::House(bot) = &self.kind else {
            return self.name.clone();
        };
        let spec: String = bot.to_string().chars().filter(|c| !c.is_control()).take(64).collect();
        self.name.clone().or_else(|| spec.parse().ok())
    }

    /// How it plays, if it is a house bot with a limit of its own.
    pub fn fixed_strategy(&self) -> Option<Strategy> {
        match &self.kind {
            BotKind::House(bot) => bot.player_strategy().filter(|strategy| strategy.is_fixed()),
            BotKind::Program(_) => None,
        }
    }

    /// Its time in an experiment that was `given` this clock.
    pub fn clock_or_default(&self, given: Option<Clock>) -> Clock {
        given.unwrap_or(self.fixed_strategy().map_or(DEFAULT_CLOCK, |_| AMPLE_CLOCK))
    }

    /// How to start it as a program that speaks on stdio, as a house bot can too.
    pub fn launch(&self) -> Result<Launch> {
        self.launch_with(&Referees::default())
    }

    /// Like [`launch`](Self::launch), for a bot that may be asked to play the games of `referees`.
    pub fn launch_with(&self, referees: &Referees) -> Result<Launch> {
        self.warn_of_unquoted_path();
        Ok(match &self.kind {
            BotKind::House(bot) => {
                let mut args = vec!["bot".to_owned(), bot.to_string()];
                args.extend(referees.commands().iter().map(|command| format!("--referee={command}")));
                Launch::new(own_command(args)?)
            }
            BotKind::Program(program) => Launch {
                folder: program.folder.clone(),
                engine: program.settings.clone(),
                ..Launch::new(program.command.clone())
            },
        })
    }

    /// The name that it plays under. An unnamed program is launched, to hear its `hello`.
    pub fn find_name(&self) -> Result<Player> {
        if let Some(name) = self.known_name() {
            return Ok(name);
        }
        let launch = self.launch()?;
        let hello = BlockingProcess::launch(&launch).and_then(|mut process| process.hello());
        let (_, name) = hello.map_err(|error| anyhow!("`{}` cannot start: {}", launch.command, error.with_log()))?;
        Ok(name)
    }

    /// Starts it for a game without an arbiter, and makes sure that it plays `game`.
    pub fn start_local(&self, game: &GameType, referees: &Referees) -> Result<LocalBot> {
        if let BotKind::House(house) = &self.kind {
            house.check_game(game).map_err(usage)?;
        }
        self.start_launched(self.launch_with(referees)?, game)
    }

    /// The same, with a `launch` of it that may have been adjusted.
    pub fn start_launched(&self, mut launch: Launch, game: &GameType) -> Result<LocalBot> {
        launch.may_be_engine = game.key().is_chess() && !launch.is_uci();
        let bot = LocalBot::start(&launch, self.known_name()).map_err(|error| {
            let message = format!("`{}` did not start: {}", launch.command, error.with_log());
            start_failure(message, &error)
        })?;
        if !game.is_played_by(bot.games()) {
            let name = game.name();
            let remedy = match bot.games() {
                Some(games) => format!("choose one of: {}", games.join(", ")),
                None => format!("its moves are not listed, so the bot's hello must have \"{name}\" in `games`"),
            };
            return Err(usage(format!("{} does not play {name}; {remedy}", bot.name())));
        }
        Ok(bot)
    }

    /// Warns of a path that its spaces have split into several words.
    pub(super) fn warn_of_unquoted_path(&self) {
        if let BotKind::Program(program) = &self.kind
            && let Some(warning) = unquoted_path(&program.command, &program.folder)
        {
            warn(&warning);
        }
    }
}

impl FromStr for BotArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, rest) = split_name(text.trim());
        let name = name
            .map(str::parse::<Player>)
            .transpose()
            .map_err(|error| error.to_string())?;
        let kind = rest.parse()?;
        if let BotKind::Program(Program { command, .. }) = &kind {
            if let Some(name) = &name {
                refuse_variable_as_name(name.as_str(), command)?;
            }
            refuse_assignment(command, Path::new("."))?;
            refuse_mistyped(command, name.is_some())?;
        }
        Ok(Self { name, kind })
    }
}

impl FromStr for BotKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if HouseBot::is_house_bot(text) {
            text.parse().map(Self::House).map_err(|error| error.to_string())
        } else {
            let command = text.parse::<CommandLine>().map_err(|error| error.to_string())?;
            Ok(Self::Program(Program::new(command)))
        }
    }
}

fn split_name(text: &str) -> (Option<&str>, &str) {
    let plain = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    match text.split_once('=') {
        Some((name, rest)) if name.splitn(2, '@').all(plain) => (Some(name), rest),
        Some((name, rest)) if cannot_start_a_command(name) && is_bot(rest) => (Some(name.trim_end()), rest),
        _ => (None, text),
    }
}

/// Whether `text` is like `Team 1`, and unlike the start of `python3 bot.py depth=3` or `alphabeta:depth=3`.
fn cannot_start_a_command(text: &str) -> bool {
    let Some(first) = text.split_whitespace().next() else {
        return false;
    };
    let is_argument = |word: &str| word.len() > 1 && word.starts_with('-') || Path::new(word).is_file();
    !text.contains(['/', '\\', ':', '"'])
        && !text.starts_with('\'')
        && !text.split_whitespace().any(is_argument)
        && find_program(first, Path::new(".")).is_none()
}

/// Whether `text` is a house bot, perhaps mistyped, or starts with a path or a program.
fn is_bot(text: &str) -> bool {
    let is_program = |command: CommandLine| !command.is_bare() || command.find(Path::new(".")).is_some();
    HouseBot::is_house_bot(text) || HouseBot::suggestion(text).is_some() || text.parse().is_ok_and(is_program)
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
    fn words_that_start_no_command_are_a_name() {
        assert_eq!(name_of("Team 1=ab1").as_deref(), Some("Team 1"));
        assert_eq!(name_of("Li, Bo@2 = ./bot --depth=3").as_deref(), Some("Li, Bo@2"));
        assert_eq!(name_of("O'Neil's C++=ab1").as_deref(), Some("O'Neil's C++"));
        assert_eq!(name_of("NEW=./not-built-yet --fast").as_deref(), Some("NEW"));
        let shell = if cfg!(windows) { "cmd" } else { "sh" };
        for command in [
            &format!("{shell} run opponent=random"),
            "no-such-engine depth=3",
            "no-such-engine --vs=random",
        ] {
            assert_eq!(name_of(command), None, "{command}");
        }
    }

    #[test]
    fn mistakes_are_refused_with_the_remedy() {
        for (text, remedy) in [
            ("alphabta", "did you mean `alphabeta`"),
            ("x=alphabta:depth=3", "did you mean `alphabeta`"),
            ("no-such-program-anywhere", "`fairply bots`"),
            ("alphabeta:dept=3", "depth"),
            ("x=", "empty"),
            ("Team 1=alphabta", "did you mean `alphabeta`"),
        ] {
            let why = text.parse::<BotArg>().unwrap_err();
            assert!(why.contains(remedy), "{text}: {why}");
        }
    }

    #[test]
    fn a_variable_before_a_command_is_refused_with_the_remedy() {
        let shell = if cfg!(windows) { "cmd" } else { "sh" };
        for (name, line) in [
            ("", "OMP_NUM_THREADS=1 ./bot".to_owned()),
            ("", format!("RUST_LOG=debug {shell} run")),
            ("", format!("MODE=test {shell} run")),
            ("", format!("DEBUG=true {shell} run")),
            ("ada=", "OMP_NUM_THREADS=1 ./bot".to_owned()),
        ] {
            let why = format!("{name}{line}").parse::<BotArg>().unwrap_err();
            let with_env = format!("`env {line}`");
            let remedy = if cfg!(windows) { "set it before" } else { &with_env };
            assert!(why.contains(remedy), "{name}{line}: {why}");
        }
    }
}
