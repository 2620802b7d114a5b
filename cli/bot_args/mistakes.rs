//! Command lines that will not do what was meant.

use std::path::Path;

use fairply_bots::HouseBot;
use fairply_protocol::excerpt;
use fairply_runner::{CommandLine, find_program};

/// The most words that are tried as one path, and how far into a command line.
const MAX_PATH_WORDS: usize = 6;
const MAX_WORDS: usize = 32;

/// One bare word that is no program is a typing mistake, not a broken entrant. With a name in front it is taken for
/// a command unless it resembles a house bot.
pub fn refuse_mistyped(command: &CommandLine, named: bool) -> Result<(), String> {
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
    Err(format!(
        "`{word}` is not a house bot, and no such program was found in PATH; {remedy}"
    ))
}

/// Refuses `OMP_NUM_THREADS=1 ./bot`, which has been read as the `name` of the `command` `1 ./bot`.
pub fn refuse_variable_as_name(name: &str, command: &CommandLine) -> Result<(), String> {
    let Some(next) = command.args.first().filter(|_| is_variable(name)) else {
        return Ok(());
    };
    let exists = |program: &str| find_program(program, Path::new(".")).is_some();
    let value = command.program.as_str();
    let is_plain_value = value.parse::<f64>().is_ok() || ["true", "false", "yes", "test"].contains(&value);
    let is_followed_by_command = exists(next) || next.split_once('=').is_some_and(|(name, _)| is_variable(name));
    let is_setting = if exists(value) {
        // `true` is a program too.
        is_plain_value && is_followed_by_command
    } else {
        is_plain_value || !name.contains(char::is_lowercase) && is_followed_by_command
    };
    if is_setting {
        Err(env_hint(&format!("{name}={command}")))
    } else {
        Ok(())
    }
}

/// Refuses a command whose program is a variable's setting, as in `OMP_NUM_THREADS=1 ./bot`.
pub fn refuse_assignment(command: &CommandLine, folder: &Path) -> Result<(), String> {
    match command.program.split_once('=') {
        Some((name, _)) if is_variable(name) && command.find(folder).is_none() && command.args.is_empty() => {
            Err(format!(
                "`{}` is no program; remove `{}=` from the command",
                excerpt(&command.program),
                excerpt(name)
            ))
        }
        Some((name, _)) if is_variable(name) && command.find(folder).is_none() => {
            let args = CommandLine {
                program: command.args[0].clone(),
                args: command.args[1..].to_vec(),
            };
            Err(env_hint(&format!("{} {args}", command.program)))
        }
        _ => Ok(()),
    }
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn env_hint(line: &str) -> String {
    let remedy = if cfg!(windows) {
        "set it before you start fairply".to_owned()
    } else {
        format!("write `env {}`", excerpt(line))
    };
    format!("no shell runs a command, so it cannot start by setting a variable; {remedy}")
}

/// A warning if several words of `command` are together the path of a file, as in `./bot 1/run`.
pub fn unquoted_path(command: &CommandLine, folder: &Path) -> Option<String> {
    let words: Vec<_> = std::iter::once(&command.program)
        .chain(&command.args)
        .take(MAX_WORDS)
        .cloned()
        .collect();
    let mut joined = (2..=MAX_PATH_WORDS)
        .flat_map(|length| words.windows(length))
        .map(|words| words.join(" "));
    let path = excerpt(&joined.find(|path| folder.join(path).is_file())?);
    Some(format!(
        "`{path}` is a file, but a command is split at its spaces, so this one runs `{}` with arguments; put quotes \
         round the path, as in \"{path}\"",
        excerpt(&command.program)
    ))
}
