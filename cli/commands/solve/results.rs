//! Printing what the solvers made of the levels.

use std::time::Duration;

use anyhow::Result;
use fairply_games::sokoban::{Level, LevelError, Solution};
use fairply_protocol::printable;
use serde::Serialize;

use crate::level_file::{label, length};
use crate::output::{Csv, Format, Stdout, Table, json_line, say};

/// One solver's result on one level.
#[derive(Debug, Default, Serialize)]
pub struct Line {
    level: usize,
    title: String,
    bot: String,
    status: &'static str,
    solution: Option<String>,
    moves: Option<u32>,
    pushes: Option<u32>,
    expanded: u64,
    time_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip)]
    label: String,
}

const COLUMNS: [&str; 11] = [
    "level", "title", "bot", "status", "solution", "moves", "pushes", "expanded", "time_ms", "error", "detail",
];

impl Line {
    /// The line of `bot` for the `number`th `level`, before its attempt.
    pub fn of(number: usize, level: &Level, bot: &str) -> Self {
        Self {
            level: number,
            title: level.title().to_owned(),
            bot: bot.to_owned(),
            label: label(number, level),
            ..Self::default()
        }
    }

    pub fn with_effort(self, expanded: u64, time: Duration) -> Self {
        Self {
            expanded,
            time_ms: time.as_millis() as u64,
            ..self
        }
    }

    pub fn ended(self, status: &'static str, solution: Option<&Solution>) -> Self {
        Self {
            status,
            solution: solution.map(|solution| solution.lurd.clone()),
            moves: solution.map(|solution| solution.moves),
            pushes: solution.map(|solution| solution.pushes),
            ..self
        }
    }

    /// The same, with why a program did not solve the level.
    pub fn with_detail(self, detail: String) -> Self {
        Self {
            detail: Some(detail),
            ..self
        }
    }

    pub fn invalid(number: usize, bot: &str, error: &LevelError) -> Self {
        let title = number.to_string();
        let bot = bot.to_owned();
        let error = Some(error.to_string());
        Self {
            level: number,
            title,
            bot,
            status: "invalid",
            error,
            ..Self::default()
        }
    }

    fn cells(&self) -> Result<[String; 11]> {
        let fields = serde_json::to_value(self)?;
        Ok(COLUMNS.map(|column| match &fields[column] {
            serde_json::Value::Null => String::new(),
            serde_json::Value::String(text) => text.clone(),
            number => number.to_string(),
        }))
    }

    fn print(&self) -> Result<()> {
        let effort = format!("{} nodes, {} ms", self.expanded, self.time_ms);
        match (&self.error, &self.solution, self.moves.zip(self.pushes)) {
            (Some(error), ..) => say!("invalid: {}", printable(error))?,
            (_, Some(solution), Some((moves, pushes))) => {
                say!(
                    "{}: solved in {}; {effort}\n{solution}",
                    self.label,
                    length(moves as usize, pushes as usize)
                )?;
            }
            _ => say!("{}: {}; {effort}", self.label, self.status)?,
        }
        if let Some(detail) = &self.detail {
            say!("  {}", printable(detail))?;
        }
        Ok(())
    }
}

enum Style {
    Json,
    Csv(Box<Csv<Stdout>>),
    /// One solver: each level as it ends, with its solution.
    Listing,
    /// Several solvers: one table at the end.
    Comparison(Table),
}

#[derive(Debug, Default)]
struct Total {
    levels: usize,
    solved: usize,
    expanded: u64,
    time_ms: u64,
}

/// Takes the lines level by level, with the solvers always in the same order.
pub struct Results {
    style: Style,
    totals: Vec<(String, Total)>,
    added: usize,
}

impl Results {
    pub fn new(bots: Vec<String>, format: Format) -> Result<Self> {
        let style = match format {
            Format { json: true, .. } => Style::Json,
            Format { csv: true, .. } => {
                let mut csv = Csv::new(Stdout);
                csv.row(COLUMNS)?;
                Style::Csv(Box::new(csv))
            }
            _ if bots.len() == 1 => Style::Listing,
            _ => Style::Comparison(Table::new([
                "level", "title", "bot", "status", "moves", "pushes", "nodes", "time",
            ])),
        };
        Ok(Self {
            style,
            totals: bots.into_iter().map(|bot| (bot, Total::default())).collect(),
            added: 0,
        })
    }

    pub fn add(&mut self, line: Line) -> Result<()> {
        let index = self.added % self.totals.len();
        self.added += 1;
        let (_, total) = &mut self.totals[index];
        total.levels += 1;
        total.solved += usize::from(line.solution.is_some());
        total.expanded += line.expanded;
        total.time_ms += line.time_ms;
        match &mut self.style {
            Style::Json => json_line(&line),
            Style::Csv(csv) => csv.row(line.cells()?).and_then(|()| csv.flush()),
            Style::Listing => line.print(),
            Style::Comparison(table) => {
                let [level, title, bot, status, _, moves, pushes, nodes, time, ..] = line.cells()?;
                let [level, title] = if index == 0 { [level, title] } else { Default::default() };
                table.row([level, title, bot, status, moves, pushes, nodes, format!("{time} ms")]);
                if index == 0 && line.error.is_some() {
                    line.print()
                } else {
                    Ok(())
                }
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.style {
            Style::Json | Style::Csv(_) => return Ok(()),
            Style::Listing => {}
            Style::Comparison(table) => say!("{}\n", table.aligned())?,
        }
        for (
            bot,
            Total {
                levels,
                solved,
                expanded,
                time_ms,
            },
        ) in self.totals
        {
            let bot = printable(&bot);
            say!("{bot} solved {solved} of {levels}; {expanded} nodes, {time_ms} ms")?;
        }
        Ok(())
    }
}
