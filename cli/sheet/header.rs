//! Finding the header of a list, and the columns under it.

use fairply_protocol::excerpt;

use super::{
    columns::Column,
    split::{Record, Table},
    wording::quoted_list,
};

/// How many rows of titles may stand above the header.
const MAX_TITLE_ROWS: usize = 20;

/// A row that names at least one of the columns.
pub struct Header<'a> {
    pub table: &'a Table<'a>,
    pub above: &'a [Record<'a>],
    pub row: &'a Record<'a>,
    pub below: &'a [Record<'a>],
    /// Where each column is.
    pub places: Vec<Option<usize>>,
}

impl<'a> Header<'a> {
    /// The likeliest header. With `chosen`, it must have a column of that name, which is then the first of `columns`.
    pub fn find(tables: &'a [Table<'a>], columns: &[Column], chosen: Option<&str>) -> Option<Self> {
        let header = |table: &'a Table<'a>, index: usize| {
            let row = &table.records[index];
            let places = places(row, columns, chosen);
            let is_header = if chosen.is_some() {
                places[0].is_some()
            } else {
                places.iter().any(Option::is_some)
            };
            let above = &table.records[..index];
            let below = &table.records[index + 1..];
            (is_header && table.header_line.is_none_or(|line| line == row.line)).then_some(Self {
                table,
                above,
                row,
                below,
                places,
            })
        };
        let candidates = tables.iter().flat_map(|table| {
            (0..table.records.len().min(MAX_TITLE_ROWS + 1)).filter_map(move |index| header(table, index))
        });
        // Of equally good headers `max_by_key` takes the last.
        candidates.rev().max_by_key(Self::merit)
    }

    /// Of readings that are otherwise equal, the best is the one that dropped the delimiters of empty columns.
    fn merit(&self) -> (usize, usize, bool, bool, bool) {
        let fits = self.below.iter().all(|row| row.cells.len() <= self.width());
        (
            self.named(),
            self.width(),
            self.row.is_tidy(),
            fits,
            self.below.iter().all(Record::is_tidy),
        )
    }

    fn named(&self) -> usize {
        self.places.iter().flatten().count()
    }

    pub fn width(&self) -> usize {
        self.row.cells.len()
    }

    /// The header of the column of names, which is empty if there is none.
    pub fn of_names(&self) -> &str {
        self.places[0].map_or("", |place| self.row.cell(place))
    }

    /// Refuses a header that lacks a required column, or has two of one name.
    pub fn check_columns(&self, columns: &[Column]) -> Result<(), String> {
        let line = self.row.line;
        for (index, (column, place)) in columns.iter().zip(&self.places).enumerate() {
            match place.map(|place| self.row.cell(place)) {
                None if index == 0 => return Err(no_names(self.row)),
                None if column.required => {
                    return Err(format!(
                        "line {line}: the header lacks a column; call it one of: {}; or if the line is an entry, add \
                         --no-header",
                        column.headers.join(", ")
                    ));
                }
                Some(header) if places_of(self.row, header).count() > 1 => {
                    return Err(format!(
                        "line {line}: two columns are called `{}`; rename one",
                        excerpt(header)
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Refuses a header below rows that could be entries: a list without a header may hold a bot called `Bot`.
    pub fn check_titles(&self) -> Result<(), String> {
        let Some(last) = self.above.last() else { return Ok(()) };
        let is_no_entry = |title: &Record| {
            let lacks_a_cell = self
                .places
                .iter()
                .take(2)
                .flatten()
                .any(|&place| title.cell(place).is_empty());
            lacks_a_cell || self.named() == 1 && title.cells.len() < self.width()
        };
        let is_prose = |title: &Record| self.named() > 1 && title.text.contains(", ") && !self.row.text.contains(", ");
        let is_set_apart = last.line + 1 < self.row.line
            && (self.width() > 1 || self.above.len() <= 3 && self.above[0].cell(0).contains(' '));
        if self.table.header_line.is_some()
            || is_set_apart
            || self.above.iter().all(|title| is_no_entry(title) || is_prose(title))
        {
            return Ok(());
        }
        Err(format!(
            "line {} could be a header or an entry; add --column \"{}\" to skip what is above it, or --no-header if \
             every line is an entry",
            self.row.line,
            excerpt(self.of_names())
        ))
    }

    /// A note on the first row where the rest of a command may have fallen into an ignored column. The column of
    /// commands, if the list has one, is the second that was asked for.
    pub fn cut_command(&self) -> Option<String> {
        let place = (*self.places.get(1)?).filter(|place| !self.places.contains(&Some(place + 1)))?;
        let delimiter = self.table.delimiter;
        if !matches!(delimiter, ',' | ';') {
            return None;
        }
        let may_be_cut = |row: &&Record| {
            let command = row.cell(place);
            let next = row.cell(place + 1);
            let is_unquoted = row.text.contains(&format!("{command}{delimiter}{next}"));
            is_unquoted && !next.is_empty() && command.contains([' ', ':'])
        };
        let row = self.below.iter().find(may_be_cut)?;
        Some(format!(
            "line {}: `{}` is ignored; if it is the end of the command, put quotes round the whole command",
            row.line,
            excerpt(row.cell(place + 1))
        ))
    }

    /// Each cell of `record` that has a header, after that header. A token is left out, as it must be kept nowhere.
    pub fn label(&self, record: &Record) -> Vec<(String, String)> {
        let cells = (0..self.width()).map(|place| (self.row.cell(place), record.cell(place)));
        let kept = cells.filter(|(header, cell)| !header.is_empty() && !cell.starts_with("fp_"));
        kept.map(|(header, cell)| (header.to_owned(), cell.to_owned()))
            .collect()
    }

    /// Which columns are read, and which are not.
    pub fn describe(&self, columns: &[Column]) -> String {
        let source = |(column, place): (&Column, &Option<usize>)| {
            Some(format!(
                "{}s from the column `{}`",
                column.what,
                excerpt(self.row.cell((*place)?))
            ))
        };
        let sources: Vec<_> = columns.iter().zip(&self.places).filter_map(source).collect();
        let unused = (0..self.width()).filter(|&place| !self.places.contains(&Some(place)));
        let unused: Vec<_> = unused
            .map(|place| self.row.cell(place))
            .filter(|cell| !cell.is_empty())
            .collect();
        let others = if unused.is_empty() {
            String::new()
        } else {
            format!("; it also has {}", quoted_list(&unused))
        };
        format!(
            "the header is line {}; reading {}{others}",
            self.row.line,
            sources.join(", ")
        )
    }
}

/// The error for a header, or a first row, that does not show where the names are.
pub fn no_names(row: &Record) -> String {
    format!(
        "line {}: it is not clear which column holds the bots' names; choose one of {} with --column, or start the \
         file with a header that calls it `name`",
        row.line,
        quoted_list(&row.cells)
    )
}

fn places(row: &Record, columns: &[Column], chosen: Option<&str>) -> Vec<Option<usize>> {
    let mut places: Vec<Option<usize>> = chosen.iter().map(|header| places_of(row, header).next()).collect();
    for column in &columns[places.len()..] {
        let singular = column.headers.iter().map(|&header| header.to_owned());
        let mut headers = singular.chain(column.headers.iter().map(|header| format!("{header}s")));
        let place = headers.find_map(|header| places_of(row, &header).find(|&place| !places.contains(&Some(place))));
        places.push(place);
    }
    places
}

/// Case, spaces and punctuation do not matter, unless `header` has nothing else.
fn places_of<'a>(row: &'a Record, header: &'a str) -> impl Iterator<Item = usize> + 'a {
    let letters = |text: &'a str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    };
    let is_same =
        move |cell: &'a str| cell == header || letters(header).next().is_some() && letters(cell).eq(letters(header));
    (0..row.cells.len()).filter(move |&place| is_same(&row.cells[place]))
}

/// The words of `text`, in lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
