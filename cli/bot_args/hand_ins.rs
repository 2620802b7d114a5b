//! A folder of hand-ins, as a course site gives it, and the roster that names them.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use fairply_competition::wording::listed;
use fairply_protocol::{Player, excerpt, printable};
use fairply_runner::{BotSource, Roster, RosterEntry};
use fairply_store::Person;
use fairply_submission::{canvas_prefix, is_document};

use super::listed::Listed;
use crate::{
    class_list::{self, NAMES},
    failure::usage,
    notes::{note, warn},
    sheet::{self, Column, HeaderChoice, Row},
    text_file::unreadable,
};

const FILES: Column = Column {
    what: "hand-in",
    headers: &[
        "file",
        "file name",
        "filename",
        "submission",
        "hand-in",
        "archive",
        "folder",
        "path",
    ],
    required: false,
};

/// What lies beside the hand-ins in such a folder: the site's own pages and lists, and fairply's files.
const OTHER_ENDINGS: [&str; 9] = [
    ".html", ".htm", ".csv", ".tsv", ".txt", ".yml", ".xlsx", ".db", "__MACOSX",
];

const MAX_NAMED: usize = 10;

struct HandIn {
    path: PathBuf,
    filename: String,
    /// Its name without the extension.
    stem: String,
}

/// Adds each hand-in of `folder` to `roster`, under the name that the `list` gives it or else its own.
pub fn add(roster: &mut Roster, folder: &Path, list: Option<(&Path, HeaderChoice)>) -> Result<Listed> {
    let hand_ins = find(folder)?;
    let mut people = Vec::new();
    if let Some((path, choice)) = list {
        let rows = sheet::read("roster", path, &[NAMES, FILES], choice)?.rows;
        let places = assign(&rows, &hand_ins).map_err(|why| unreadable("roster", path, why))?;
        people.extend(class_list::people("roster", path, &rows)?.into_iter().zip(places));
        warn_of_leftovers(&people, &hand_ins);
    }
    let claimed: HashSet<_> = people.iter().filter_map(|&(_, place)| place).collect();
    for (place, hand_in) in hand_ins
        .iter()
        .enumerate()
        .filter(|(place, _)| !claimed.contains(place))
    {
        let bot = name_after(&hand_in.stem);
        people.push((
            Person {
                bot,
                columns: Vec::new(),
            },
            Some(place),
        ));
    }
    let names: HashMap<_, _> = people
        .iter()
        .filter_map(|(person, place)| Some(((*place)?, &person.bot)))
        .collect();
    for (place, hand_in) in hand_ins.iter().enumerate() {
        roster.entries.push(RosterEntry {
            player: Some(names[&place].clone()),
            source: BotSource::Submission {
                path: hand_in.path.clone(),
            },
        });
    }
    Ok(Listed {
        entries: hand_ins.len(),
        people,
    })
}

/// The hand-ins of `folder`, by name.
fn find(folder: &Path) -> Result<Vec<HandIn>> {
    let shown = folder.display();
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|why| {
        usage(format!(
            "cannot read {shown}: {why}; give the folder that holds the hand-ins, unpacked if it came as a zip"
        ))
    })?;
    let mut hand_ins = Vec::new();
    let mut skipped = Vec::new();
    for entry in entries {
        let filename = entry.file_name().to_string_lossy().into_owned();
        if filename.starts_with('.') || filename.starts_with("fairply.db") {
            continue;
        }
        // A link could lead to any file of the operator's.
        if entry.file_type()?.is_symlink() || has_no_code(&filename) {
            skipped.push(printable(&filename).into_owned());
            continue;
        }
        let path = std::path::absolute(entry.path())?;
        let stem = if path.is_dir() {
            &filename
        } else {
            fairply_submission::stem(&filename)
        }
        .to_owned();
        hand_ins.push(HandIn { path, filename, stem });
    }
    if !skipped.is_empty() {
        skipped.sort();
        note(&format!(
            "{shown}: not taken as hand-ins: {}",
            listed(&skipped, MAX_NAMED)
        ));
    }
    if hand_ins.is_empty() {
        return Err(usage(format!(
            "{shown} holds no hand-in; put a folder, a .zip, a .tar.gz or a source file in it for each"
        )));
    }
    hand_ins.sort_by(|one, other| one.filename.cmp(&other.filename));
    // The first of a student's loose files stands for them all.
    hand_ins.dedup_by(|one, other| {
        canvas_prefix(&one.filename).is_some_and(|prefix| Some(prefix) == canvas_prefix(&other.filename))
    });
    Ok(hand_ins)
}

/// Whether it is a document, a file of the site's, or Moodle's folder for a text that was typed in.
fn has_no_code(filename: &str) -> bool {
    OTHER_ENDINGS.iter().any(|ending| filename.ends_with(ending))
        || is_document(filename)
        || filename.contains("_assignsubmission_onlinetext")
}

/// The nearest to `stem` that can be a bot's name. An exported `ada@2` keeps its version.
fn name_after(stem: &str) -> Player {
    let is_numbered = |player: &Player| player.version().is_some_and(|version| version.parse::<u32>().is_ok());
    stem.parse().ok().filter(is_numbered).unwrap_or_else(|| {
        let allowed = |c: char| if c == '@' || c.is_control() { '_' } else { c };
        let name: String = stem.chars().map(allowed).take(64).collect();
        Player::new(&name, None).expect("only a hidden file has an empty stem")
    })
}

/// For each row, the place of its hand-in. A row that names no file takes the one that is called after any of its
/// cells, or else the one that has such a cell between the `_` of its name, as in `ada_31337_55_bot.zip`.
fn assign(rows: &[Row], hand_ins: &[HandIn]) -> Result<Vec<Option<usize>>, String> {
    let mut by_name = HashMap::<String, HashSet<usize>>::new();
    let mut by_part = by_name.clone();
    for (place, HandIn { filename, stem, .. }) in hand_ins.iter().enumerate() {
        for name in [filename, stem] {
            by_name.entry(name.to_lowercase()).or_default().insert(place);
        }
        for part in stem.split('_') {
            by_part.entry(part.to_lowercase()).or_default().insert(place);
        }
    }
    // A cell that several rows share, such as a section's number, tells nobody apart.
    let own_cells = |row: &Row| {
        let cells = row.columns.iter().map(|(_, cell)| cell).chain(&row.cells).cloned();
        // Moodle names a folder after a first and a last name together.
        let neighbours = row.columns.windows(2).map(|two| format!("{} {}", two[0].1, two[1].1));
        let cells = cells.filter(|cell| !cell.is_empty()).chain(neighbours);
        HashSet::<_>::from_iter(cells.map(|cell| cell.to_lowercase()))
    };
    let mut rows_with = HashMap::<String, usize>::new();
    for cell in rows.iter().flat_map(own_cells) {
        *rows_with.entry(cell).or_default() += 1;
    }

    let mut lines = HashMap::new();
    let mut places = Vec::new();
    let mut clashes = Vec::new();
    for row in rows {
        let file = row.cells[1]
            .trim_end_matches(['/', '\\'])
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let keys = match file {
            "" => Vec::from_iter(own_cells(row).into_iter().filter(|cell| rows_with[cell] == 1)),
            file => vec![file.to_lowercase()],
        };
        let fitting = |index: &HashMap<String, HashSet<usize>>, shortest| {
            let keys = keys.iter().filter(|key| key.len() >= shortest);
            HashSet::<usize>::from_iter(keys.filter_map(|key| index.get(key)).flatten().copied())
        };
        let mut found = Vec::from_iter(fitting(&by_name, 1));
        if found.is_empty() && file.is_empty() {
            found.extend(fitting(&by_part, 3));
        }
        found.sort_unstable();
        let line = row.line;
        if let [_, _, ..] = found[..] {
            let names = Vec::from_iter(found.iter().map(|&place| excerpt(&hand_ins[place].filename)));
            clashes.push(format!("line {line} fits {}", listed(&names, MAX_NAMED)));
        } else if let Some(&place) = found.first()
            && let Some(first) = lines.insert(place, line)
        {
            let name = excerpt(&hand_ins[place].filename);
            clashes.push(format!("lines {first} and {line} both fit {name}"));
        }
        places.push(found.first().copied());
    }
    if places.iter().all(Option::is_none) {
        clashes.push(format!(
            "no row fits any hand-in, such as {}",
            excerpt(&hand_ins[0].filename)
        ));
    }
    clashes.truncate(MAX_NAMED);
    match clashes.is_empty() {
        true => Ok(places),
        false => Err(clashes.join("; ") + "; name each one's hand-in in a column called `file`"),
    }
}

fn warn_of_leftovers(people: &[(Person, Option<usize>)], hand_ins: &[HandIn]) {
    let absent = people.iter().filter(|(_, place)| place.is_none());
    let absent = Vec::from_iter(absent.map(|(person, _)| person.bot.as_str()));
    if !absent.is_empty() {
        warn(&format!("no hand-in was found for {}", listed(&absent, MAX_NAMED)));
    }
    let claimed: HashSet<_> = people.iter().filter_map(|&(_, place)| place).collect();
    let unlisted = hand_ins
        .iter()
        .enumerate()
        .filter(|(place, _)| !claimed.contains(place));
    let unlisted = Vec::from_iter(unlisted.map(|(_, hand_in)| &hand_in.filename));
    if !unlisted.is_empty() {
        warn(&format!(
            "no row of the roster fits {}; each plays under its file's name, unless a column `file` says whose it is",
            listed(&unlisted, MAX_NAMED)
        ));
    }
}
