//! SLC: XML in which each `Level` is a level, its `Id` the title and each `L` a row.

use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{
    collection::Collection,
    error::FileError,
    row::{Row, is_walled, push_row},
};
use crate::sokoban::{
    level::Level,
    level_error::{LevelError, LevelErrorKind},
};

pub(super) fn matches(text: &str) -> bool {
    text.trim_start().starts_with('<') && (text.contains("<SokobanLevels") || text.contains(":SokobanLevels"))
}

/// A `Level` element whose end is still to come.
struct OpenLevel {
    line: usize,
    title: Option<String>,
    rows: Vec<Row>,
    /// The `L` element whose end is still to come.
    row: Option<Row>,
}

impl OpenLevel {
    /// Takes text that starts on `line`. Outside an `L` it is a remark, unless it looks like a row.
    fn append(&mut self, text: &str, line: usize) {
        if let Some(row) = &mut self.row {
            row.text += text;
        } else if let Some(offset) = text.lines().position(|text| is_walled(text.trim())) {
            push_row(
                &mut self.rows,
                Row {
                    line: line + offset,
                    text: String::new(),
                    error: Some(LevelErrorKind::OutsideRow),
                },
            );
        }
    }
}

pub(super) fn read(text: &str) -> Result<Vec<Result<Level, LevelError>>, FileError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    // Descriptions are typed by people, who do not escape `&`.
    reader.config_mut().allow_dangling_amp = true;
    let mut collection = Collection::default();
    let mut open: Option<OpenLevel> = None;
    let mut line = 1;
    let mut counted_to = 0;
    loop {
        let position = (reader.buffer_position() as usize).min(text.len());
        line += text.as_bytes()[counted_to..position]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        counted_to = position;
        let xml_error = |why: String| FileError::Xml { line, why };
        let event = reader.read_event().map_err(|error| xml_error(error.to_string()))?;
        match (event, &mut open) {
            (Event::Start(tag), None) if tag.local_name().as_ref() == "Level" => {
                open = Some(OpenLevel {
                    line,
                    title: title(&tag),
                    rows: Vec::new(),
                    row: None,
                });
            }
            (Event::Start(tag), Some(level)) if tag.local_name().as_ref() == "L" => {
                level.row = Some(Row {
                    line,
                    text: String::new(),
                    error: None,
                });
            }
            (Event::Start(tag), Some(level)) if tag.local_name().as_ref() == "Level" => {
                return Err(xml_error(format!("the `Level` on line {} is not closed", level.line)));
            }
            (Event::Start(tag), None) if tag.local_name().as_ref() == "L" => {
                return Err(xml_error(
                    "this row is in no `Level` element; check the spelling of the one round it".into(),
                ));
            }
            (Event::Text(part), Some(level)) => level.append(&part.xml10_content(), line),
            (Event::CData(part), Some(level)) => level.append(&part.xml10_content(), line),
            (Event::GeneralRef(name), Some(level)) => {
                // An unknown entity stays as written, and is then refused as an unknown character.
                let entity = format!("&{};", name.xml10_content());
                level.append(&unescape(&entity).unwrap_or_else(|_| entity.as_str().into()), line);
            }
            (Event::End(tag), Some(level)) if tag.local_name().as_ref() == "L" => {
                if let Some(row) = level.row.take() {
                    push_row(&mut level.rows, row);
                }
            }
            (Event::End(tag), Some(level)) if tag.local_name().as_ref() == "Level" => {
                let first_line = level.rows.first().map_or(level.line, |row| row.line);
                collection.add(level.title.as_deref(), first_line, &level.rows)?;
                open = None;
            }
            (Event::Eof, Some(level)) => {
                return Err(xml_error(format!(
                    "the file ends inside the `Level` on line {}",
                    level.line
                )));
            }
            (Event::Eof, None) => return Ok(collection.levels),
            _ => {}
        }
    }
}

fn title(level: &BytesStart<'_>) -> Option<String> {
    let id = level.try_get_attribute("Id").ok()??;
    let title = id
        .normalized_value(XmlVersion::Implicit1_0)
        .unwrap_or_else(|_| id.value.clone());
    Some(title.trim().to_owned()).filter(|title| !title.is_empty())
}
