//! Cutting text into rows and cells.
//!
//! A strict CSV reader would spoil what people type: it takes `ada, "a, b"` for three cells, and drops the quotes of
//! `"bot 1/run" --fast`. Here a cell is quoted only if the quotes enclose all of it.

const DELIMITERS: [char; 3] = ['\t', ';', ','];

/// A row of the file that holds something.
#[derive(Debug)]
pub struct Record<'a> {
    /// The line where it starts, from 1.
    pub line: usize,
    /// The row as it is written.
    pub text: &'a str,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

/// The file as one delimiter cuts it.
#[derive(Debug)]
pub struct Table<'a> {
    pub delimiter: char,
    pub records: Vec<Record<'a>>,
    /// Comments, rulers and Markdown fences.
    pub remarks: Vec<Record<'a>>,
    /// The line of the header, in a Markdown table.
    pub header_line: Option<usize>,
}

/// `text` cut by each delimiter that it may have: just one, if it says which.
pub fn tables(text: &str) -> Vec<Table<'_>> {
    if let Some(delimiter) = declared_delimiter(text) {
        let rest = text.split_once('\n').map_or("", |(_, rest)| rest);
        return vec![Table::new(delimiter, records(rest, 2, delimiter))];
    }
    if let Some(table) = markdown(text) {
        return vec![table];
    }
    DELIMITERS
        .into_iter()
        .map(|delimiter| Table::new(delimiter, records(text, 1, delimiter)))
        .collect()
}

impl<'a> Table<'a> {
    fn new(delimiter: char, rows: Vec<Record<'a>>) -> Self {
        let (remarks, records) = rows
            .into_iter()
            .filter(|row| !row.cells.is_empty())
            .partition(Record::is_remark);
        Self {
            delimiter,
            records,
            remarks,
            header_line: None,
        }
    }
}

impl<'a> Record<'a> {
    fn new(line: usize, text: &'a str, cells: impl IntoIterator<Item = String>) -> Self {
        let mut cells: Vec<_> = cells
            .into_iter()
            .map(|cell| cell.trim_matches(is_blank).to_owned())
            .collect();
        cells.truncate(
            cells
                .iter()
                .rposition(|cell| !cell.is_empty())
                .map_or(0, |last| last + 1),
        );
        Self {
            line,
            text: text.trim_matches(is_blank),
            cells,
        }
    }

    pub fn cell(&self, place: usize) -> &str {
        self.cells.get(place).map_or("", String::as_str)
    }

    /// Whether no cell ends in a delimiter, as one does when another delimiter is the right one.
    pub fn is_tidy(&self) -> bool {
        !self.cells.iter().any(|cell| cell.ends_with(DELIMITERS))
    }

    /// A spreadsheet may put quotes round a comment, but beside other cells they make it a name.
    fn is_remark(&self) -> bool {
        let is_ruler = |cell: &String| cell.chars().all(|c| "-=_*+|:# ".contains(c));
        self.cells.len() == 1 && is_comment(&self.cells[0])
            || self.cells.iter().all(is_ruler) && self.cells.iter().any(|cell| cell.len() >= 3 || cell == "#")
    }
}

/// A remark, a Markdown heading, or the fence that a pasted list brings along.
fn is_comment(text: &str) -> bool {
    text.starts_with('#') && text.trim_start_matches('#').starts_with(' ') || text.starts_with("```")
}

/// Excel's `sep=;` first line.
fn declared_delimiter(text: &str) -> Option<char> {
    let line = text.lines().next()?.trim_start_matches([' ', '"']);
    line.get(..4).filter(|start| start.eq_ignore_ascii_case("sep="))?;
    let delimiter = line[4..]
        .chars()
        .next()
        .filter(|c| c.is_ascii() && !c.is_alphanumeric())?;
    (!line[4..].contains(char::is_alphanumeric)).then_some(delimiter)
}

fn records(mut text: &str, mut line: usize, delimiter: char) -> Vec<Record<'_>> {
    let mut records = Vec::new();
    while !text.is_empty() {
        let (cells, rest) = cells(text, delimiter);
        let written = &text[..text.len() - rest.len()];
        records.extend(Some(Record::new(line, written, cells)).filter(|record| !record.cells.is_empty()));
        line += 1 + written.matches('\n').count();
        text = rest.get(1..).unwrap_or("");
    }
    records
}

/// The cells of the row that `text` starts with, and the text from its line end.
fn cells(mut text: &str, delimiter: char) -> (Vec<String>, &str) {
    let (first_line, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    if is_comment(first_line.trim_matches(is_blank)) {
        return (vec![first_line.to_owned()], rest);
    }
    let mut cells = Vec::new();
    loop {
        let (cell, rest) = quoted(text, delimiter).unwrap_or_else(|| {
            let (cell, rest) = text.split_at(text.find([delimiter, '\n']).unwrap_or(text.len()));
            (cell.to_owned(), rest)
        });
        cells.push(cell);
        match rest.strip_prefix(delimiter) {
            Some(more) => text = more,
            None => return (cells, rest),
        }
    }
}

/// The quoted cell that `text` starts with, and the text from the delimiter or line end after it.
fn quoted(text: &str, delimiter: char) -> Option<(String, &str)> {
    let padding = |c| is_blank(c) && c != delimiter && c != '\n';
    let mut rest = text.trim_start_matches(padding).strip_prefix('"')?;
    let mut cell = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        cell += part;
        let Some(more) = after.strip_prefix('"') else {
            let after = after.trim_start_matches(padding);
            return (after.is_empty() || after.starts_with([delimiter, '\n'])).then_some((cell, after));
        };
        cell.push('"');
        rest = more;
    }
}

/// A Markdown table, which is known by the `|---|` below its header.
fn markdown(text: &str) -> Option<Table<'_>> {
    let is_rule = |line: &str| line.contains('|') && line.contains('-') && line.chars().all(|c| "|-:+ \t".contains(c));
    let header_line = 1 + text
        .lines()
        .zip(text.lines().skip(1))
        .position(|(a, b)| a.contains('|') && is_rule(b))?;
    let lines = (1..)
        .zip(text.lines())
        .filter(|&(line, text)| line != header_line + 1 && !text.trim().is_empty());
    let records = lines.map(|(line, text)| Record::new(line, text, markdown_cells(text)));
    Some(Table {
        header_line: Some(header_line),
        ..Table::new('|', records.collect())
    })
}

fn markdown_cells(line: &str) -> Vec<String> {
    let line = line.trim_matches(is_blank);
    if is_comment(line) {
        return vec![line.to_owned()];
    }
    let without_markup = |cell: &str| {
        let inside = |mark| {
            cell.trim()
                .strip_prefix(mark)?
                .strip_suffix(mark)
                .filter(|text| !text.contains(mark))
        };
        inside("`").or_else(|| inside("**")).unwrap_or(cell).replace('\0', "|")
    };
    // No text file holds a zero byte, so one can stand for an escaped `|`.
    line.strip_prefix('|')
        .unwrap_or(line)
        .replace("\\|", "\0")
        .split('|')
        .map(without_markup)
        .collect()
}

/// Pasting from a web page brings spaces that have no width.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}
