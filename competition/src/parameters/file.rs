//! Reading the parameters to tune, in the form of Fishtest or of OpenBench.

use std::{collections::HashSet, str::FromStr};

use fairply_protocol::excerpt;

use super::{Parameter, Tuning};
use crate::error::{RulesError, refuse};

/// Each game's `game_start` names them all.
const MAX_PARAMETERS: usize = 1000;
const MAX_NAME: usize = 100;
/// Whole numbers up to here are exact, and no product of two overflows.
const MAX_MAGNITUDE: f64 = 1e15;
const FORMS: &str = "write name,start,min,max,c_end,r_end, or name,int|float,start,min,max,c_end,r_end";

impl FromStr for Tuning {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let mut parameters = Vec::new();
        let mut names = HashSet::new();
        for (line, number) in text.lines().zip(1..) {
            let cells = cells(line);
            if cells.is_empty() || parameters.is_empty() && is_heading(&cells) {
                continue;
            }
            let parameter = read_parameter(&cells).map_err(|why| RulesError(format!("line {number}: {why}")))?;
            if !names.insert(parameter.name.to_ascii_lowercase()) {
                refuse!(
                    "line {number}: `{}` is there twice; give it once",
                    excerpt(&parameter.name)
                );
            }
            if parameters.len() == MAX_PARAMETERS {
                refuse!("line {number}: there are over {MAX_PARAMETERS} parameters; tune fewer at a time");
            }
            parameters.push(parameter);
        }
        if parameters.is_empty() {
            refuse!("it has no parameter; {FORMS}, one to a line");
        }
        Ok(Self { parameters })
    }
}

/// A spreadsheet may have quoted the cells, or put semicolons or tabs between them. `#` starts a comment.
fn cells(line: &str) -> Vec<&str> {
    let line = line.split('#').next().unwrap_or_default();
    let delimiter = [';', '\t']
        .into_iter()
        .find(|&it| line.matches(it).count() >= 5 && !line.contains(",\t"));
    let cells = line.split(delimiter.unwrap_or(','));
    let mut cells = Vec::from_iter(cells.map(|cell| cell.trim().trim_matches('"').trim()));
    while cells.pop_if(|last| last.is_empty()).is_some() {}
    cells
}

/// The names of the columns, or Excel's `sep=;`.
fn is_heading(cells: &[&str]) -> bool {
    cells[0].starts_with("sep=") || cells.iter().skip(1).any(|cell| cell.eq_ignore_ascii_case("c_end"))
}

fn read_parameter(cells: &[&str]) -> Result<Parameter, String> {
    let (name, whole, numbers) = match cells {
        [name, kind, numbers @ ..] if kind.eq_ignore_ascii_case("int") => (name, Some(true), numbers),
        [name, kind, numbers @ ..] if kind.eq_ignore_ascii_case("float") => (name, Some(false), numbers),
        [name, numbers @ ..] => (name, None, numbers),
        [] => return Err(FORMS.to_owned()),
    };
    let &[start, min, max, c_end, r_end] = numbers else {
        return Err(format!(
            "it has {} values after the name, not 5; {FORMS}",
            numbers.len()
        ));
    };
    if name.is_empty() || name.len() > MAX_NAME || name.contains(|c: char| c.is_control() || c == '=') {
        return Err(format!(
            "`{}` cannot be a name; use 1 to {MAX_NAME} characters, without =",
            excerpt(name)
        ));
    }
    let parameter = Parameter {
        name: (*name).to_owned(),
        whole: whole.unwrap_or_else(|| [start, min, max].iter().all(|text| text.parse::<i64>().is_ok())),
        start: number("start", start)?,
        min: number("min", min)?,
        max: number("max", max)?,
        c_end: number("c_end", c_end)?,
        r_end: number("r_end", r_end)?,
    };
    check(&parameter)?;
    Ok(parameter)
}

/// A comma that is still in a cell is a decimal one.
fn number(column: &str, text: &str) -> Result<f64, String> {
    let number = text.replace(',', ".").parse().ok();
    number
        .filter(|number: &f64| number.abs() <= MAX_MAGNITUDE)
        .ok_or_else(|| format!("its {column} is `{}`; write a number, of at most 1e15", excerpt(text)))
}

fn check(parameter: &Parameter) -> Result<(), String> {
    let &Parameter { start, min, max, .. } = parameter;
    if min >= max || !(min..=max).contains(&start) {
        return Err(format!(
            "it starts at {start}, with a range from {min} to {max}; give the start, then a min and a larger max round it"
        ));
    }
    if parameter.whole && (min.fract() != 0.0 || max.fract() != 0.0) {
        return Err(format!(
            "an int ranges from {min} to {max}; give whole bounds, or make it a float"
        ));
    }
    if parameter.c_end <= 0.0 || parameter.r_end <= 0.0 {
        return Err("c_end and r_end must be above 0; a twentieth of the range and 0.002 are usual".to_owned());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_read_the_same_however_they_are_saved() {
        let clean: Tuning = "Depth,3,1,9,1,0.002\nc puct,1.5,0,4,0.25,0.002".parse().unwrap();
        assert_eq!(
            Vec::from_iter(clean.parameters.iter().map(|it| it.whole)),
            [true, false]
        );
        for text in [
            "Depth, int, 3.0, 1.0, 9.0, 1, 0.002\n\nc puct, float, 1.5, 0, 4, 0.25, 2e-3 # in use",
            "sep=;\nname;start;min;max;c_end;r_end\n\"Depth\";3;1;9;1;0,002;;\nc puct;1,5;0;4;0,25;0,002",
            "Depth\t3\t1\t9\t1\t0.002\nc puct,\t1.5,\t0,\t4,\t0.25,\t0.002,",
        ] {
            assert_eq!(text.parse::<Tuning>().unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn a_bad_line_is_named_with_its_fault() {
        for (line, fault) in [
            ("y,1,0,2,1", "4 values"),
            ("y,1,0,two,1,1", "its max is `two`"),
            ("y,1,0,inf,1,1", "its max is `inf`"),
            ("y,3,0,2,1,1", "starts at 3"),
            ("y,int,1,0,2.5,1,1", "whole bounds"),
            ("y,1,0,2,0,1", "above 0"),
            ("X,1,0,2,1,1", "twice"),
        ] {
            let why = format!("x,1,0,2,1,1\n{line}")
                .parse::<Tuning>()
                .unwrap_err()
                .to_string();
            assert!(why.starts_with("line 2: ") && why.contains(fault), "{why}");
        }
    }
}
