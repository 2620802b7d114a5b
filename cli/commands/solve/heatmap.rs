//! `solve --heatmap`: the single-box pattern database, drawn on the board.

use std::io::{IsTerminal, stdout};

use anyhow::Result;
use crossterm::style::{Color, Stylize};
use fairply_games::sokoban::{Level, LevelError};
use fairply_solvers::{CellCost, heatmap};
use serde_json::json;

use crate::level_file::label;
use crate::output::{Format, Table, json_line, say};

pub fn print<'a>(levels: impl Iterator<Item = (usize, &'a Result<Level, LevelError>)>, format: Format) -> Result<()> {
    let mut table = Table::new(["level", "row", "col", "steps", "pushes"]);
    for (number, level) in levels {
        match level {
            Ok(level) if format.json => {
                json_line(&json!({"level": number, "title": level.title(), "cells": heatmap(level)}))?;
            }
            Err(error) if format.json => {
                json_line(&json!({"level": number, "status": "invalid", "error": error.to_string()}))?;
            }
            Ok(level) if format.csv => {
                let figure = |count: Option<u32>| count.map_or("dead".to_owned(), |count| count.to_string());
                for CellCost {
                    row,
                    col,
                    steps,
                    pushes,
                } in heatmap(level)
                {
                    table.row([
                        number.to_string(),
                        row.to_string(),
                        col.to_string(),
                        figure(steps),
                        figure(pushes),
                    ]);
                }
            }
            Ok(level) => say!("{}: steps to a goal; x is dead\n{}", label(number, level), draw(level))?,
            Err(error) => crate::notes::note(&format!("invalid: {error}")),
        }
    }
    if format.csv { table.print(format) } else { Ok(()) }
}

/// Each row of the board, and beside it the same row with steps(i,j) on its playable cells.
fn draw(level: &Level) -> String {
    let cells = heatmap(level);
    let max_steps = cells.iter().filter_map(|cell| cell.steps).max().unwrap_or(0);
    let width = max_steps.to_string().len() + 1;
    let board_width = level.rows().iter().map(String::len).max().unwrap_or(0);
    let is_terminal = stdout().is_terminal();
    let mut cells = cells.into_iter().peekable();
    let mut drawing = String::new();
    for (i, row) in level.rows().iter().enumerate() {
        let mut line = format!("{row:board_width$}   ");
        for (j, symbol) in row.chars().enumerate() {
            line += &match cells
                .next_if(|cell| (cell.row, cell.col) == (i, j))
                .map(|cell| cell.steps)
            {
                Some(Some(steps)) if is_terminal => {
                    format!("{steps:width$}").with(colour(steps, max_steps)).to_string()
                }
                Some(Some(steps)) => format!("{steps:width$}"),
                Some(None) => format!("{:>width$}", 'x'),
                None => format!("{symbol:>width$}"),
            };
        }
        drawing += line.trim_end();
        drawing.push('\n');
    }
    drawing
}

/// From cool on a goal to hot on the farthest cell.
fn colour(steps: u32, max_steps: u32) -> Color {
    const SCALE: [Color; 5] = [
        Color::DarkCyan,
        Color::DarkGreen,
        Color::DarkYellow,
        Color::DarkMagenta,
        Color::DarkRed,
    ];
    SCALE[(steps * 4).div_ceil(max_steps.max(1)) as usize]
}
