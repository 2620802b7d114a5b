//! The frames of a Sokoban solution. It is one move, but is shown letter by letter.

use askama::Template;
use fairply_competition::wording::{counted, grouped};
use fairply_match::Start;
use fairply_store::{Error, Result};

use super::{board::LevelDrawing, page::markup};

#[derive(Template)]
#[template(path = "solution_frame.html")]
struct Frame<'a> {
    ply: usize,
    drawing: &'a LevelDrawing,
}

impl Frame<'_> {
    fn caption(&self) -> String {
        let pushes = self.drawing.pushes;
        let off_goal = self.drawing.boxes_off_goal();
        let pushes = format!("{} push{}", grouped(pushes), if pushes == 1 { "" } else { "es" });
        let boxes = match off_goal {
            0 => "every box is home".to_owned(),
            1 => "1 box to go".to_owned(),
            _ => format!("{off_goal} boxes to go"),
        };
        format!("{}, {pushes}: {boxes}", counted(self.ply as u64, "move"))
    }
}

/// The frames from `from` letters of `solution` on.
pub(super) fn frames<'a>(
    start: &Start,
    solution: &'a str,
    from: usize,
) -> Result<impl Iterator<Item = Result<String>> + use<'a>> {
    let level = start
        .to_level()
        .map_err(|error| Error::Unreadable(format!("this release cannot read the level: {error}")))?;
    let mut drawing = LevelDrawing::new(&level);
    let mut letters = solution.chars();
    let mut made = 0;
    Ok((from..=solution.len()).map(move |ply| {
        for letter in letters.by_ref().take(ply - made) {
            drawing.step(letter);
        }
        made = ply;
        markup(&Frame { ply, drawing: &drawing })
    }))
}
