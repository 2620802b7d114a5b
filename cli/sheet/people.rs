//! Lists that a course site exports, whose names are those of people.

use fairply_protocol::excerpt;

use super::{
    header::{Header, words},
    split::Record,
    wording::quoted_list,
};

/// Headers under which an export has real names.
const PERSON_HEADERS: [&str; 6] = ["name", "names", "student", "students", "studentname", "studentnames"];

/// Headers that only a course site writes.
const EXPORT_HEADERS: [&str; 9] = [
    "sisid",
    "sisuserid",
    "sisloginid",
    "canvasuserid",
    "sid",
    "idnumber",
    "studentid",
    "studentnumber",
    "orgdefinedid",
];

/// Words in the headers of any list of people.
const PERSONAL_WORDS: [&str; 8] = ["id", "email", "mail", "login", "username", "section", "role", "grade"];

/// The row of maximum scores that a gradebook has below its header.
pub fn is_points_row(row: &Record) -> bool {
    row.cell(0).eq_ignore_ascii_case("points possible")
}

/// Refuses to take real names for the bots' names, which are public.
pub fn check(header: &Header) -> Result<(), String> {
    let Some(place) = header.places[0] else { return Ok(()) };
    if !PERSON_HEADERS.contains(&words(header.of_names()).concat().as_str()) {
        return Ok(());
    }
    let headers = || header.row.cells.iter().map(|cell| words(cell));
    let is_export = headers().any(|words| EXPORT_HEADERS.contains(&words.concat().as_str()))
        || header.below.iter().any(is_points_row);
    let has_full_names = header.below.iter().any(|row| could_be_full_name(row.cell(place)));
    let is_about_students = words(header.of_names()).concat().starts_with("student");
    // A list with commands in it was written for fairply, so its names were chosen for the standings.
    let lists_people =
        header.places.len() == 1 && headers().flatten().any(|word| PERSONAL_WORDS.contains(&word.as_str()));
    let has_real_names = is_export && is_about_students || (is_export || lists_people) && has_full_names;
    if !has_real_names {
        return Ok(());
    }
    Err(format!(
        "line {}: the column `{}` seems to hold people's real names, and a bot's name is public; choose the column \
         of the bots' names with --column, from {}",
        header.row.line,
        excerpt(header.of_names()),
        quoted_list(&header.row.cells)
    ))
}

/// Scripts without capitals may write a full name without a space.
fn could_be_full_name(name: &str) -> bool {
    let is_caseless = |c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
    !name.contains(|c: char| c.is_ascii_digit())
        && name.contains(|c: char| c.is_whitespace() || c == ',' || is_caseless(c))
}
