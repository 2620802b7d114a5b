//! A class list: a spreadsheet with a row for each bot's name.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use fairply_protocol::Player;
use fairply_store::Person;

use crate::{
    sheet::{self, Column, HeaderChoice, Row},
    text_file::unreadable,
};

/// The column of a class list that holds the bots' names.
pub const NAMES: Column = Column {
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

/// Everyone on the list at `path`. `what` names the file in an error.
pub fn read(what: &str, path: &Path, choice: HeaderChoice) -> Result<Vec<Person>> {
    people(what, path, &sheet::read(what, path, &[NAMES], choice)?.rows)
}

/// The people of `rows`, whose first cells are their names. All are checked before any is used.
pub fn people(what: &str, path: &Path, rows: &[Row]) -> Result<Vec<Person>> {
    let mut lines = HashMap::new();
    let person = |row: &Row| {
        let refuse = |why: String| unreadable(what, path, format!("line {}{why}", row.line));
        if row.cells[0].is_empty() {
            return Err(refuse(" has no name; fill it in or remove the row".into()));
        }
        let bot = Player::new(&row.cells[0], None).map_err(|why| refuse(format!(": {why}")))?;
        match lines.insert(bot.clone(), row.line) {
            Some(first) => Err(refuse(format!(
                ": {bot} is also on line {first}; give each bot a name of its own"
            ))),
            None => Ok(Person {
                bot,
                columns: row.columns.clone(),
            }),
        }
    };
    rows.iter().map(person).collect()
}
