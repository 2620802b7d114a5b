//! A roster: a spreadsheet of bots, each with its name, command and folder.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use fairply_match::GameType;
use fairply_protocol::{Player, excerpt};
use fairply_runner::{CommandLine, Roster};
use fairply_store::Person;

use super::{
    bot_arg::{BotArg, BotKind, Program},
    entries::{add_bot, entry},
    hand_ins,
    listed::Listed,
    mistakes::{refuse_assignment, unquoted_path},
};
use crate::{
    failure::usage,
    notes::warn,
    sheet::{self, Column, HeaderChoice, Row},
    text_file::unreadable,
};

const COLUMNS: [Column; 3] = [
    Column {
        what: "name",
        headers: &[
            "name",
            "bot name",
            "bot",
            "team",
            "team name",
            "student",
            "student name",
            "username",
            "login",
            "user",
        ],
        required: true,
    },
    Column {
        what: "command",
        headers: &["command", "command line", "cmd", "run", "program"],
        required: true,
    },
    Column {
        what: "folder",
        headers: &[
            "folder",
            "working folder",
            "working directory",
            "working dir",
            "directory",
            "dir",
            "workdir",
            "cwd",
            "path",
        ],
        required: false,
    },
];

/// The flags that name a roster and say how to read it.
#[derive(Debug, clap::Args)]
pub struct RosterArgs {
    /// More bots: each folder, .zip, .tar.gz or source file in this folder is built, and plays in a sandbox
    #[arg(long, value_name = "DIR")]
    submissions: Option<PathBuf>,
    /// More bots, from a spreadsheet's CSV with the columns name, command and folder; with --submissions, their names
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The header of the roster's column of names [default: name, bot, team, student or username]
    #[arg(long, value_name = "HEADER", requires = "roster")]
    column: Option<String>,
    /// The roster has no header: every row is a name, a command and perhaps a folder
    #[arg(long, requires = "roster", conflicts_with = "column")]
    no_header: bool,
}

impl RosterArgs {
    pub fn has_submissions(&self) -> bool {
        self.submissions.is_some()
    }

    /// The roster and the folder of hand-ins.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.roster.iter().chain(&self.submissions)
    }

    /// Adds the hand-ins to `roster`, or else each row of the file.
    pub fn add_to(&self, roster: &mut Roster, game: &GameType) -> Result<Listed> {
        let choice = HeaderChoice::from_flags(self.column.as_deref(), self.no_header);
        if let Some(folder) = &self.submissions {
            return hand_ins::add(roster, folder, self.roster.as_deref().map(|path| (path, choice)));
        }
        let Some(path) = &self.roster else {
            return Ok(Listed::default());
        };
        let mut people = Vec::new();
        let list = sheet::read("roster", path, &COLUMNS, choice)?;
        let refuse = |why: String| unreadable("roster", path, why);
        if !list.has_header && !self.no_header {
            refuse_unknown_header(&list.rows[0]).map_err(refuse)?;
        }
        let before = roster.entries.len();
        let given = roster.entries.iter().filter_map(|entry| entry.player.clone());
        let mut places: HashMap<Player, String> = given.map(|player| (player, "in a --bot".to_owned())).collect();
        for row in &list.rows {
            let line = row.line;
            let start = roster.entries.len();
            let warn = |text: &str| warn(&format!("{}, line {line}: {text}", path.display()));
            check_filled(row).map_err(refuse)?;
            add_row(roster, row, path, game, &warn).map_err(|why| refuse(format!("line {line}: {why}")))?;
            if let [entry] = &roster.entries[start..]
                && let Some(bot) = entry.player.clone().filter(|_| entry.is_program())
            {
                let columns = row.columns.clone();
                people.push((Person { bot, columns }, Some(start - before)));
            }
            for player in roster.entries[start..].iter().filter_map(|entry| entry.player.as_ref()) {
                if let Some(place) = places.insert(player.clone(), format!("on line {line}")) {
                    warn(&format!(
                        "{player} is also {place}, so this one gets a number, as in `{} #2`",
                        player.name()
                    ));
                }
            }
        }
        Ok(Listed {
            entries: roster.entries.len() - before,
            people,
        })
    }
}

fn cells(row: &Row) -> (&str, &str, &str) {
    (&row.cells[0], &row.cells[1], &row.cells[2])
}

/// The set of house bots that a row stands for. Its members have names, so the row needs none.
fn set(row: &Row) -> Option<&str> {
    let (name, command, _) = cells(row);
    Some(if command.is_empty() { name } else { command }).filter(|text| text.starts_with('@'))
}

fn check_filled(row: &Row) -> Result<(), String> {
    match COLUMNS
        .iter()
        .zip(&row.cells)
        .find(|(column, cell)| column.required && cell.is_empty())
    {
        Some((column, _)) if set(row).is_none() => Err(format!(
            "line {} has no {}; fill it in or remove the row",
            row.line, column.what
        )),
        _ => Ok(()),
    }
}

/// A first row whose command is plain words, and starts no program, is a header such as `Participant,Executable`.
fn refuse_unknown_header(first: &Row) -> Result<(), String> {
    let (name, command, _) = cells(first);
    let starts_nothing =
        matches!(command.parse(), Ok(BotKind::Program(program)) if program.command.find(Path::new(".")).is_none());
    if starts_nothing && command.chars().all(|c| c.is_alphabetic() || " _-".contains(c)) {
        return Err(format!(
            "line {} could be a header or an entry; call the columns `name,command,folder`, or add --no-header if \
             `{}` is a bot",
            first.line,
            excerpt(name)
        ));
    }
    Ok(())
}

/// The row's folder is relative to the one that the roster lies in.
fn add_row(roster: &mut Roster, row: &Row, file: &Path, game: &GameType, warn: &dyn Fn(&str)) -> Result<()> {
    let (name, command, written_folder) = cells(row);
    if let Some(set) = set(row) {
        if fairply_bots::set(set).is_none() {
            bail!("there is no set `{}`; `fairply bots` lists the sets", excerpt(set));
        }
        let unused = [name, written_folder]
            .into_iter()
            .filter(|cell| !cell.is_empty() && *cell != set);
        for cell in unused {
            warn(&format!(
                "`{}` is not used, as the bots of {set} have their own names",
                excerpt(cell)
            ))
        }
        return add_bot(roster, set, game);
    }
    let folder = Path::new(".").join(file).with_file_name("").join(written_folder);
    let kind = bot_kind(command, &folder)?;
    match &kind {
        BotKind::House(_) if written_folder.contains('=') => {
            bail!(
                "`{}` is taken for a folder; put quotes round a command with a comma in it",
                excerpt(written_folder)
            )
        }
        BotKind::House(bot) if !written_folder.is_empty() => warn(&format!(
            "`{bot}` is a house bot, so the folder `{}` is not used; write ./{bot} for a program of that name",
            excerpt(written_folder)
        )),
        BotKind::House(_) => {}
        BotKind::Program(Program { command, .. }) => {
            refuse_assignment(command, &folder).map_err(usage)?;
            if let Some(warning) = unquoted_path(command, &folder) {
                warn(&warning);
            }
        }
    }
    let bot = BotArg {
        name: Some(name.parse()?),
        kind,
    };
    roster.entries.push(entry(bot, &folder, game)?);
    Ok(())
}

fn bot_kind(command: &str, folder: &Path) -> Result<BotKind> {
    // A cell loses the quotes that enclose all of it, so a path with a space in it arrives without them.
    if command.contains(std::path::is_separator) && folder.join(command).is_file() {
        return Ok(BotKind::Program(Program::new(CommandLine {
            program: command.to_owned(),
            args: Vec::new(),
        })));
    }
    // Text that was pasted from a web page may have no-break spaces between its words.
    command.replace('\u{a0}', " ").parse().map_err(usage)
}
