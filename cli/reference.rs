//! Generates the manual's pages of flags and of config keys, and tests that the checked-in ones are current.

use std::fmt::Write as _;

use clap::{Arg, Command};

use crate::limits;

const NOTICE: &str = "<!-- Generated from the code by `FAIRPLY_REGENERATE=1 cargo test --bin fairply reference`. -->";

const FLAGS_INTRO: &str = "# Commands and flags

This page lists what `fairply help COMMAND` prints. [The command line](cli.md) explains what the commands have in common.
";

const CONFIG_INTRO: &str = "# The config file

`fairply serve --config FILE` reads its settings from a TOML file. Each key has the meaning of the
[flag](flags.md#fairply-serve) of the same name. [The command line](cli.md#using-a-config-file) says how the file and the
flags combine.

```toml
listen = \"0.0.0.0:7440\"
require_tokens = true
house = [\"random\", \"ab3\"]
ladder = [\"connect4\", { game = \"isolation\", clock = \"200ms\" }]

[limits]
slots = 16
```

As the example shows, a ladder is either a game or a table. Such a table has a `game`, and may have a `clock`, `margin`,
`max_lag` and `absence` of its own.

## Keys

| key | value | meaning |
|---|---|---|
";

const LIMITS_INTRO: &str = "
## Limits

Set a limit under `[limits]`, or with `--limit NAME=VALUE`, which `fairply run` takes too. A client that passes a limit
gets an error with the code `limit` and the limit's name, and nobody else is slowed. The log has a line for each connection
that a limit closes. Answers to a `turn` are never throttled.

| limit | default | what it limits |
|---|---|---|
";

/// `text` as one cell of a Markdown table.
fn cell(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").replace('|', "\\|")
}

fn value_name(arg: &Arg) -> Option<String> {
    let names = arg.get_value_names().filter(|_| arg.get_action().takes_values())?;
    Some(names.join(" "))
}

fn meaning(arg: &Arg) -> String {
    let mut text = arg.get_help().map(ToString::to_string).unwrap_or_default();
    for alias in arg.get_visible_aliases().unwrap_or_default() {
        write!(text, " [also --{alias}]").unwrap();
    }
    if !arg.get_action().takes_values() {
        return cell(&text);
    }
    let choices = arg.get_possible_values();
    let choices: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
    if !choices.is_empty() {
        write!(text, " [one of: {}]", choices.join(", ")).unwrap();
    }
    if let Some(default) = arg.get_default_values().first() {
        write!(text, " [default: {}]", default.display()).unwrap();
    }
    if let Some(variable) = arg.get_env() {
        write!(text, " [or the variable {}]", variable.display()).unwrap();
    }
    cell(&text)
}

fn documented_args(command: &Command) -> impl Iterator<Item = &Arg> {
    command
        .get_arguments()
        .filter(|arg| !arg.is_hide_set() && arg.get_id() != "help")
}

fn write_command(page: &mut String, name: &str, command: &Command) {
    let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
    writeln!(page, "\n## {name}\n\n{}.", about.trim_end_matches('.')).unwrap();
    if documented_args(command).next().is_some() {
        page.push_str("\n| argument | meaning |\n|---|---|\n");
    }
    for arg in documented_args(command) {
        let flag = arg.get_long().map(|long| format!("--{long}"));
        let words: Vec<_> = flag.into_iter().chain(value_name(arg)).collect();
        writeln!(page, "| `{}` | {} |", cell(&words.join(" ")), meaning(arg)).unwrap();
    }
    if let Some(examples) = command.get_after_help() {
        writeln!(page, "\n```text\n{examples}\n```").unwrap();
    }
    write_subcommands(page, name, command);
}

fn write_subcommands(page: &mut String, name: &str, command: &Command) {
    for subcommand in command.get_subcommands().filter(|sub| sub.get_name() != "help") {
        write_command(page, &format!("{name} {}", subcommand.get_name()), subcommand);
    }
}

fn flags_page(fairply: &Command) -> String {
    let mut page = format!("{NOTICE}\n{FLAGS_INTRO}");
    write_subcommands(&mut page, "fairply", fairply);
    page
}

/// The doc comment of a field of `Limits`.
fn limit_meaning(name: &str) -> String {
    let source = include_str!("../arbiter/src/limits.rs");
    let (before, _) = source.split_once(&format!("pub {name}:")).unwrap();
    let lines_upwards = before.trim_end().lines().rev();
    let mut comment: Vec<_> = lines_upwards
        .map_while(|line| line.trim().strip_prefix("///"))
        .collect();
    comment.reverse();
    cell(&comment.join(" "))
}

fn config_page(serve: &Command) -> String {
    let mut page = format!("{NOTICE}\n{CONFIG_INTRO}");
    for arg in documented_args(serve) {
        let key = arg.get_long().unwrap().replace('-', "_");
        if key == "config" || key == "limit" {
            continue;
        }
        let value = match value_name(arg) {
            None => "`true` or `false`".to_owned(),
            Some(name) if matches!(arg.get_action(), clap::ArgAction::Append) => format!("a list of `{name}`"),
            Some(name) => format!("`{name}`"),
        };
        let meaning = meaning(arg).replace(" (repeatable)", "");
        writeln!(page, "| `{key}` | {value} | {meaning} |").unwrap();
    }
    page.push_str(LIMITS_INTRO);
    for (name, default) in limits::defaults() {
        writeln!(page, "| `{name}` | {default} | {} |", limit_meaning(name)).unwrap();
    }
    page
}

pub fn assert_current(mut fairply: Command) {
    fairply.build();
    let pages = [
        ("flags.md", flags_page(&fairply)),
        ("config.md", config_page(fairply.find_subcommand("serve").unwrap())),
    ];
    for (name, generated) in pages {
        let path = format!("{}/docs/reference/{name}", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("FAIRPLY_REGENERATE").is_some() {
            std::fs::write(&path, &generated).unwrap();
        }
        let published = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        assert!(
            published == generated,
            "{name} is stale; run the tests again with FAIRPLY_REGENERATE=1"
        );
    }
}
