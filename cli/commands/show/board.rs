//! One board of a game, with the last move marked on it.

use anyhow::Result;
use fairply_store::{Game, Replay};

use crate::failure::usage;

/// The board just after the move of `ply`, with what that changed in brackets.
pub(super) fn after(game: &Game, ply: usize) -> Result<String> {
    if ply >= game.moves.len() {
        let remedy = match game.moves.len() {
            0 => "it has no moves".to_owned(),
            plies => format!("choose one from 0 to {}", plies - 1),
        };
        return Err(usage(format!("this game has no move at ply {ply}; {remedy}")));
    }
    if game.game.is_built_in() {
        let render = |plies| anyhow::Ok(Replay::new(game, plies)?.state().rules().render());
        return Ok(mark_changes(&render(ply)?, &render(ply + 1)?));
    }
    // A referee need not draw after every move.
    let (before, later) = game
        .frames
        .split_at(game.frames.partition_point(|frame| frame.ply as usize <= ply));
    match (before.last(), later.first()) {
        (Some(before), Some(after)) => Ok(mark_changes(&before.render(), &after.render())),
        (None, Some(after)) => Ok(after.render()),
        (_, None) => Err(usage(format!(
            "the referee drew nothing after ply {ply}; drop --ply to see what it drew"
        ))),
    }
}

/// `after`, with brackets round the squares that differ from `before`. A line without such squares gets an arrow.
fn mark_changes(before: &str, after: &str) -> String {
    let mut earlier = before.lines();
    let mark = |line: &str| match earlier.next().unwrap_or_default() {
        old if old == line => line.to_owned(),
        old => bracket_squares(old, line).unwrap_or_else(|| format!("{line}  <-")),
    };
    Vec::from_iter(after.lines().map(mark)).join("\n")
}

/// The brackets take the places of the spaces between squares, so that the columns stay in line.
fn bracket_squares(old: &str, new: &str) -> Option<String> {
    let [old, mut cells] = [old, new].map(|line| Vec::from_iter(line.chars().chain([' '])));
    let changed = Vec::from_iter((0..old.len()).filter(|&at| cells.get(at) != Some(&old[at])));
    let stands_alone = |&at: &usize| at > 0 && cells[at - 1] == ' ' && cells[at] != ' ' && cells[at + 1] == ' ';
    if old.len() != cells.len() || !changed.iter().all(stands_alone) {
        return None;
    }
    for at in changed {
        cells[at - 1] = if cells[at - 1] == ']' { ' ' } else { '[' };
        cells[at + 1] = ']';
    }
    Some(String::from_iter(cells).trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::mark_changes;

    #[test]
    fn changed_squares_get_brackets_and_other_changes_an_arrow() {
        assert_eq!(
            mark_changes("2 . . .\n1 . . X", "2 . . O\n1 . . X"),
            "2 . .[O]\n1 . . X"
        );
        assert_eq!(mark_changes("1 S . R", "1 . S R"), "1[. S]R");
        assert_eq!(mark_changes("0: 2 | |\n1: 1 |", "0: 1 |\n1: 1 |"), "0: 1 |  <-\n1: 1 |");
        assert_eq!(mark_changes("..", "X.\nnew"), "X.  <-\nnew  <-");
    }
}
