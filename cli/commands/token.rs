//! `fairply token`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fairply_protocol::Player;
use fairply_store::{Person, TokenBook, TokenRole};
use serde_json::json;

use crate::{
    class_list,
    notes::{note, warn},
    output::{Format, Table, json_line, reader_is_gone, say},
    sheet::HeaderChoice,
    source::{DbArg, runtime},
};

/// Add, list and revoke the tokens of bots and workers. A running arbiter follows at once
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
  fairply token add --from class.csv --column \"Team name\" > tokens.csv
  fairply token add --worker lab-machines")]
    Add {
        /// The bot's name. The token serves all its versions
        #[arg(value_parser = bare_name, required_unless_present = "from")]
        name: Option<Player>,
        /// Make one for each new name in a class list, and print them as CSV. The list is kept, privately, for `grades`
        #[arg(long, value_name = "FILE", conflicts_with = "name")]
        from: Option<PathBuf>,
        /// The header of the list's column of names [default: bot, name, team, username, login, user or student]
        #[arg(long, value_name = "HEADER", requires = "from")]
        column: Option<String>,
        /// The list has no header: every line is a name
        #[arg(long, requires = "from", conflicts_with = "column")]
        no_header: bool,
        /// Make a token for `fairply worker`, which can do nothing else. Any number of workers may share one
        #[arg(long, conflicts_with = "from")]
        worker: bool,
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
            let people = class_list::read(
                "class list",
                &list,
                HeaderChoice::from_flags(column.as_deref(), no_header),
            )?;
            let names = Vec::from_iter(people.iter().map(|person| person.bot.clone()));
            let format = Format {
                csv: !format.json,
                ..format
            };
            add(&db, &names, TokenRole::Bot, &people, format)
        }
        Action::Add {
            name, worker, format, ..
        } => {
            let role = if worker { TokenRole::Worker } else { TokenRole::Bot };
            add(&db, name.as_slice(), role, &[], format)
        }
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

/// Makes a token for each of `names`, and adds `people` to the class list.
fn add(db: &DbArg, names: &[Player], role: TokenRole, people: &[Person], format: Format) -> Result<()> {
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
        let added = book.add(names, role, print).await;
        // The tokens have been shown and stored by now, so the command has done its main work.
        if added.is_ok()
            && !people.is_empty()
            && let Err(why) = book.keep_people(people).await
        {
            warn(&why.to_string());
        }
        book.close().await;
        added
    })
}

fn list(db: &DbArg, format: Format) -> Result<()> {
    let (runtime, history) = db.open()?;
    let entries = runtime.block_on(history.token_names())?;
    if format.json {
        return entries.iter().try_for_each(json_line);
    }
    let has_workers = entries.iter().any(|entry| entry.worker);
    let mut table = Table::new(["name", "created_at"].into_iter().chain(has_workers.then_some("for")));
    for entry in entries {
        let role = if entry.worker { "workers" } else { "a bot" };
        table.row(
            [&entry.name, &entry.created_at]
                .map(String::as_str)
                .into_iter()
                .chain(has_workers.then_some(role)),
        );
    }
    table.print(format)
}
