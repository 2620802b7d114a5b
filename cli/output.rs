//! Printing results: tables for people, JSON lines and CSV for programs.

use std::{
    io::{self, IsTerminal, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement};
use fairply_protocol::{printable, spreadsheet_text};
use serde::Serialize;

/// The `--json` and `--csv` flags of a command that prints a table.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct Format {
    /// Print JSON, one object a line
    #[arg(long, conflicts_with = "csv")]
    pub json: bool,
    /// Print CSV
    #[arg(long)]
    pub csv: bool,
}

/// Standard output that outlasts its reader. Once the pipe is closed, as `head` closes it, the rest is discarded, so
/// that the command still ends with the status that its result deserves.
pub struct Stdout;

static READER_IS_GONE: AtomicBool = AtomicBool::new(false);

/// Whether [`Stdout`] has lost its reader. A command whose only work is to print can then stop.
pub fn reader_is_gone() -> bool {
    READER_IS_GONE.load(Ordering::Relaxed)
}

fn unless_closed<T>(written: io::Result<T>, discarded: T) -> io::Result<T> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_IS_GONE.store(true, Ordering::Relaxed);
            Ok(discarded)
        }
        written => written,
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush(), ())
    }
}

/// Like `println!`, but to [`Stdout`], and a failed write is an error to return rather than a panic.
macro_rules! say {
    ($($arg:tt)*) => {{
        use std::io::Write as _;
        writeln!($crate::output::Stdout, $($arg)*)
    }};
}
pub(crate) use say;

/// Prints `value` as one line of JSON.
pub fn json_line(value: &impl Serialize) -> Result<()> {
    Ok(say!("{}", serde_json::to_string(value)?)?)
}

/// The end of an id, which any command takes for it. The start is a time, and is the same for many.
pub fn short_id(id: &str) -> &str {
    fairply_protocol::tail(id, 8)
}

/// Rows of text under a header. Cells may hold anything that a user or a bot wrote.
#[derive(Debug, Clone)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// The same table without the rows after the first `count`.
    pub fn first_rows(mut self, count: usize) -> Self {
        self.rows.truncate(count);
        self
    }

    /// Prints CSV if `format` asks for it, and otherwise aligned columns.
    pub fn print(&self, format: Format) -> Result<()> {
        if !format.csv {
            return Ok(say!("{}", self.aligned())?);
        }
        let mut csv = Csv::new(Stdout);
        std::iter::once(&self.header)
            .chain(&self.rows)
            .try_for_each(|row| csv.row(row))?;
        csv.flush()
    }

    /// Columns of numbers are set to the right. Only a terminal's width wraps a cell, and never a number.
    pub fn aligned(&self) -> String {
        self.within(terminal_width())
    }

    /// The same with one line for each row, however long.
    pub fn unwrapped(&self) -> String {
        self.within(None)
    }

    fn within(&self, width: Option<u16>) -> String {
        let cells = |row: &[String]| row.iter().map(|cell| printable(cell).into_owned()).collect::<Vec<_>>();
        let mut table = comfy_table::Table::new();
        table
            .load_style(comfy_table::presets::NOTHING)
            .set_header(cells(&self.header));
        table.add_rows(self.rows.iter().map(|row| cells(row)));
        if let Some(width) = width {
            table
                .set_content_arrangement(ContentArrangement::Dynamic)
                .set_width(width);
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if self
                .rows
                .iter()
                .filter_map(|row| row.get(index))
                .all(|cell| is_figure(cell))
            {
                column.set_cell_alignment(CellAlignment::Right);
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        table.trim_fmt()
    }
}

fn is_figure(cell: &str) -> bool {
    cell.trim_end_matches(" ms")
        .chars()
        .all(|c| c.is_ascii_digit() || "+-±.,%<> ".contains(c))
}

/// CSV in which no cell can run as a spreadsheet formula.
pub struct Csv<W: Write>(csv::Writer<W>);

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        Self(fairply_store::csv_writer(out))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let cells = cells
            .into_iter()
            .map(|cell| spreadsheet_text(cell.as_ref()).into_owned());
        self.0.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => anyhow::anyhow!("cannot write CSV: {other:?}"),
        })
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

/// The columns of the terminal, if stdout is one.
pub fn terminal_width() -> Option<u16> {
    let (columns, _) = io::stdout().is_terminal().then(crossterm::terminal::size)?.ok()?;
    (columns > 0).then_some(columns)
}
