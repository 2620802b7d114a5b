//! `fairply verify`: the judge of Sokoban solutions, without an arbiter.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::json;

use crate::level_file::{self, label, length};
use crate::{
    notes::warn,
    output::{json_line, say},
    text_file,
};

/// Check a solution to a Sokoban level
///
/// The solution is replayed as the arbiter would. The exit status is 0 if it solves the level, and 1 if not.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply verify levels.xsb --level 3 rrUUl
  fairply verify levels.xsb '2(d2r)U'
  fairply verify levels.xsb solution.txt
  my-solver levels.xsb | fairply verify levels.xsb -")]
pub struct Args {
    /// The level file
    file: PathBuf,
    /// Moves as l, u, r and d in either case, with counts and groups if you like; or a file of them; or - for standard
    /// input
    solution: String,
    /// The level's number in the file
    #[arg(long, value_name = "N", default_value_t = 1)]
    level: usize,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let levels = level_file::read(&args.file)?;
    let level = level_file::pick(&levels, args.level)?;
    let text = solution_text(args.solution)?;
    let verdict = level.judge(&text);
    let label = label(args.level, level);
    let solution = verdict.as_ref().ok();
    if args.json {
        json_line(&json!({
            "level": args.level,
            "title": level.title(),
            "solved": solution.is_some(),
            "solution": solution.map(|solution| &solution.lurd),
            "moves": solution.map(|solution| solution.moves),
            "pushes": solution.map(|solution| solution.pushes),
            "error": verdict.as_ref().err().map(ToString::to_string),
        }))?;
    } else if let Some(solution) = solution {
        say!(
            "{label}: solved in {}",
            length(solution.moves as usize, solution.pushes as usize)
        )?;
    }
    verdict
        .map(drop)
        .map_err(|error| anyhow!("{label}: {}{error}", stray_line(&text)))
}

/// Text that could be moves is moves, even if a file has that name. A mistyped path is not judged as a solution.
fn solution_text(argument: String) -> Result<String> {
    let is_moves = argument.chars().all(is_notation);
    let is_file = Path::new(&argument).is_file();
    if argument == "-" {
        text_file::read_stdin("solution")
    } else if !is_moves && (is_file || argument.contains(['.', '/', '\\'])) {
        text_file::read("solution", Path::new(&argument))
    } else {
        if is_file {
            warn(&format!(
                "`{argument}` is read as moves; write ./{argument} for the file of that name"
            ));
        }
        Ok(argument)
    }
}

fn is_notation(c: char) -> bool {
    "lurdLURD()".contains(c) || c.is_ascii_digit() || c.is_whitespace()
}

/// Where a solution of several lines has something other than moves, as the start of a message.
fn stray_line(text: &str) -> String {
    match text.lines().position(|line| !line.chars().all(is_notation)) {
        Some(index) if text.trim_end().contains('\n') => format!("line {} of the solution: ", index + 1),
        _ => String::new(),
    }
}
