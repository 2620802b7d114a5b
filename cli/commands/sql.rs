//! `fairply sql`.

use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use fairply_store::SqlRows;
use serde_json::Value;

use crate::{
    output::{Csv, Format, Stdout, Table, reader_is_gone},
    source::DbArg,
};

/// Run a read-only SQL query on the history
///
/// The views are games, results, moves, all_games, placings, all_moves, tournaments, tests, attempts, submissions and
/// rating_history.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply sql \"SELECT bot, count(*) AS games, avg(score) AS score FROM results GROUP BY bot\"
  fairply sql \"SELECT * FROM moves WHERE time_ms > 100\" --csv")]
pub struct Args {
    /// One statement, in SQLite's dialect
    query: String,
    #[command(flatten)]
    db: DbArg,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let (runtime, history) = args.db.open()?;
    let mut printer = match args.format {
        Format { json: true, .. } => Printer::Json(Vec::new(), BufWriter::new(Stdout)),
        Format { csv: true, .. } => Printer::Csv(Box::new(Csv::new(Stdout))),
        _ => Printer::Table(None),
    };
    match runtime.block_on(history.sql(&args.query, &mut printer)) {
        Err(_) if reader_is_gone() => Ok(()),
        outcome => outcome.and_then(|()| printer.flush()),
    }
}

/// JSON and CSV are printed as they are read. Only a table has to wait for its widest row.
enum Printer {
    Json(Vec<String>, BufWriter<Stdout>),
    Csv(Box<Csv<Stdout>>),
    Table(Option<Table>),
}

impl Printer {
    fn flush(&mut self) -> Result<()> {
        match self {
            Self::Json(_, out) => Ok(out.flush()?),
            Self::Csv(csv) => csv.flush(),
            Self::Table(table) => table.take().map_or(Ok(()), |table| table.print(Format::default())),
        }
    }
}

fn text(cell: Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => text,
        number => number.to_string(),
    }
}

impl SqlRows for Printer {
    type Error = anyhow::Error;

    fn columns(&mut self, names: Vec<String>) -> Result<()> {
        match self {
            Self::Json(keys, _) => *keys = distinct(names),
            _ if names.is_empty() => {}
            Self::Csv(csv) => csv.row(names)?,
            Self::Table(table) => *table = Some(Table::new(names)),
        }
        Ok(())
    }

    fn row(&mut self, cells: Vec<Value>) -> Result<()> {
        ensure!(!reader_is_gone(), "nobody reads the rows");
        match self {
            Self::Json(keys, out) => writeln!(out, "{}", Value::Object(keys.iter().cloned().zip(cells).collect()))?,
            Self::Csv(csv) => csv.row(cells.into_iter().map(text))?,
            Self::Table(Some(table)) => table.row(cells.into_iter().map(text)),
            Self::Table(None) => {}
        }
        Ok(())
    }
}

/// A join can give two columns one name, and an object would keep only the last. The second `id` becomes `id:1`.
fn distinct(names: Vec<String>) -> Vec<String> {
    let key = |(index, name): (usize, &String)| match names[..index].iter().filter(|earlier| *earlier == name).count() {
        0 => name.clone(),
        repeat => format!("{name}:{repeat}"),
    };
    names.iter().enumerate().map(key).collect()
}
