//! `fairply token`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use fairply_protocol::Player;
use fairply_store::TokenBook;
use serde_json::json;

use crate::{
    notes::note,
    output::{Format, Table, json_line, reader_is_gone, say},
    sheet::{self, Column, HeaderChoice},
    source::{DbArg, runtime},
    text_file::unreadable,
};

/// The column of a class list that holds the bots' names.
const NAMES: Column = Column {
    what: "name",
    headers: &[
        "bot",
        "bot name",
        "name",
        "team",
        "team name",
        "username",
        "login",
        "user",
        "student",
        "student name",
    ],
    required: true,
};

/// Add, list and revoke bots' tokens. A running arbiter follows at once
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply token add ada
  fairply token add --from class.csv > tokens.csv
  fairply token revoke ada")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The database file [default: FAIRPLY_DB, or fairply.db]
    #[arg(long, global = true, value_name = "FILE")]
    db: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Make a token and print it. Only its hash is kept, so it cannot be shown again
    #[command(after_help = "Examples:
  fairply token add ada
  fairply token add --from class.csv --column \"Team name\" > tokens.csv")]
    Add {
        /// The bot's name. The token serves all its versions
        #[arg(value_parser = bare_name, required_unless_present = "from")]
        name: Option<Player>,
        /// Make one for each new name in a class list, and print them as CSV
        #[arg(long, value_name = "FILE", conflicts_with = "name")]
        from: Option<PathBuf>,
        /// The header of the list's column of names [default: bot, name, team, username, login, user or student]
        #[arg(long, value_name = "HEADER", requires = "from")]
        column: Option<String>,
        /// The list has no header: every line is a name
        #[arg(long, requires = "from", conflicts_with = "column")]
        no_header: bool,
        #[command(flatten)]
        format: Format,
    },
    /// List the names that have a token
    #[command(after_help = "Examples:\n  fairply token list --db class.db")]
    List {
        #[command(flatten)]
        format: Format,
    },
    /// Revoke a name's token, and close its bot's connections
    #[command(after_help = "Examples:\n  fairply token revoke ada")]
    Revoke {
        /// The bot's name
        #[arg(value_parser = bare_name)]
        name: Player,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

fn bare_name(text: &str) -> Result<Player, fairply_protocol::NameError> {
    Player::new(text, None)
}

pub fn run(args: Args) -> Result<()> {
    let db = DbArg { db: args.db };
    match args.action {
        Action::Add {
            from: Some(list),
            column,
            no_header,
            format,
            ..
        } => {
            let names = class_list(&list, HeaderChoice::from_flags(column.as_deref(), no_header))?;
            add(
                &db,
                &names,
                Format {
                    csv: !format.json,
                    ..format
                },
            )
        }
        Action::Add { name, format, .. } => add(&db, name.as_slice(), format),
        Action::List { format } => list(&db, format),
        Action::Revoke { name, json } => {
            // Opened for reading first, which refuses a missing file rather than making one.
            let (runtime, history) = db.open()?;
            runtime.block_on(async {
                history.close().await;
                let mut book = TokenBook::open(&db.path()).await?;
                let revoked = book.revoke(&name).await;
                book.close().await;
                revoked
            })?;
            note(&format!("revoked the token of {name}"));
            if json {
                json_line(&json!({"name": name, "revoked": true}))
            } else {
                Ok(())
            }
        }
    }
}

fn add(db: &DbArg, names: &[Player], format: Format) -> Result<()> {
    let print = |tokens: &[Option<String>]| {
        let mut table = Table::new(["name", "token"]);
        for (name, token) in names.iter().zip(tokens) {
            let kept = || format!("{name} already has a token; to replace it, first run `fairply token revoke`");
            match token {
                None if names.len() == 1 => bail!(kept()),
                None => note(&kept()),
                Some(token) if format.json => json_line(&json!({"name": name, "token": token}))?,
                Some(token) if format.csv => table.row([name.as_str(), token]),
                Some(token) => say!("{token}")?,
            }
        }
        if format.csv {
            table.print(format)?;
        }
        if reader_is_gone() {
            bail!("the output was closed before the tokens were printed, so none was made");
        }
        Ok(())
    };
    let path = db.path();
    let is_new = !db.path().exists();
    runtime()?.block_on(async {
        let mut book = TokenBook::open(&path).await?;
        if is_new {
            note(&format!(
                "created {}; if your arbiter uses another database, name that with --db",
                path.display()
            ));
        }
        let added = book.add(names, print).await;
        book.close().await;
        added
    })
}

/// The names in a class list, all checked before any token is made.
fn class_list(path: &Path, choice: HeaderChoice) -> Result<Vec<Player>> {
    let mut lines = HashMap::new();
    let name = |row: sheet::Row| {
        let refuse = |why: String| unreadable("class list", path, format!("line {}{why}", row.line));
        if row.cells[0].is_empty() {
            return Err(refuse(" has no name; fill it in or remove the row".into()));
        }
        let name = bare_name(&row.cells[0]).map_err(|why| refuse(format!(": {why}")))?;
        match lines.insert(name.clone(), row.line) {
            Some(first) => Err(refuse(format!(
                ": {name} is also on line {first}; give each bot a name of its own"
            ))),
            None => Ok(name),
        }
    };
    sheet::read("class list", path, &[NAMES], choice)?
        .rows
        .into_iter()
        .map(name)
        .collect()
}

fn list(db: &DbArg, format: Format) -> Result<()> {
    let (runtime, history) = db.open()?;
    let entries = runtime.block_on(history.token_names())?;
    if format.json {
        return entries.iter().try_for_each(json_line);
    }
    let mut table = Table::new(["name", "created_at"]);
    for entry in entries {
        table.row([entry.name, entry.created_at]);
    }
    table.print(format)
}
