//! The frames of a Sokoban solution. It is one move, but is shown letter by letter.

use askama::Template;
use fairply_competition::wording::{counted, grouped};
use fairply_games::sokoban::Direction;
use fairply_match::Start;
use fairply_store::{Error, Game, Result};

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

/// The letters that are stepped through: the solution, or as much of a refused one as is legal.
pub(super) fn letters(attempt: &Game) -> String {
    if let Some(solution) = attempt.moves.first() {
        return solution.clone();
    }
    let level = attempt.start_position().and_then(|start| start.to_level().ok());
    let Some((refused, level)) = attempt.refused_move.as_ref().zip(level) else {
        return String::new();
    };
    let mut position = level.start();
    let step = |letter| {
        let direction = Direction::from_letter(letter)?;
        Some(position.step(direction).ok()?.letter(direction))
    };
    refused
        .chars()
        .filter(|letter| !letter.is_whitespace())
        .map_while(step)
        .collect()
}

/// The frames from `from` letters of `solution` on.
pub(super) fn frames(
    start: &Start,
    solution: String,
    from: usize,
) -> Result<impl Iterator<Item = Result<String>> + use<>> {
    let level = start
        .to_level()
        .map_err(|error| Error::Unreadable(format!("this release cannot read the level: {error}")))?;
    let mut drawing = LevelDrawing::new(&level);
    let mut made = 0;
    Ok((from..=solution.len()).map(move |ply| {
        solution[made..ply].chars().for_each(|letter| drawing.step(letter));
        made = ply;
        markup(&Frame { ply, drawing: &drawing })
    }))
}
