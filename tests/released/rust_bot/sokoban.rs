//! The rules of Sokoban.

use fairply_sdk::sokoban::{Blocked, Direction, Level, LevelError, Metric, Position, Solution, SolutionError, Step};
use serde_json::json;

const ROWS: [&str; 3] = ["######", "#@ $.#", "######"];

pub fn check() {
    let level = Level::from_rows("Short", &ROWS).unwrap();
    check_level(&level);
    check_judging(&level);
    check_stepping(level.start());
    check_directions();
    check_metrics();
}

fn check_level(level: &Level) {
    let rows: &[String] = level.rows();
    assert_eq!(rows, ROWS);
    assert_eq!(level.title(), "Short");
    assert!(level.to_string().contains(ROWS[1]));
    let state = json!({"level": ROWS, "title": "Short"});
    assert_eq!(serde_json::to_value(level).unwrap(), state);
    assert_eq!(&serde_json::from_value::<Level>(state).unwrap(), level);
    let error: LevelError = Level::from_rows("Empty", &[String::from("###")]).unwrap_err();
    assert!(!error.to_string().is_empty());
}

fn check_judging(level: &Level) {
    let Solution { lurd, moves, pushes, .. } = level.judge("2r").unwrap();
    assert_eq!(lurd, String::from("rR"));
    assert_eq!([moves, pushes], [2_u32, 1]);
    let error: SolutionError = level.judge("r").unwrap_err();
    assert!(error.is_incomplete());
}

fn check_stepping(mut position: Position) {
    assert_eq!(position.player(), (1_usize, 1_usize));
    assert_eq!(position.boxes().collect::<Vec<(usize, usize)>>(), [(1, 3)]);
    assert_eq!(position.goals().collect::<Vec<(usize, usize)>>(), [(1, 4)]);
    assert_eq!(position.playable().collect::<Vec<(usize, usize)>>(), [(1, 1), (1, 2), (1, 3), (1, 4)]);
    assert_eq!(position.boxes_off_goal(), 1_usize);

    assert_eq!(position.step(Direction::Up), Err(Blocked::Wall));
    assert_eq!(position.step(Direction::Right).map(boxes_moved), Ok(0));
    assert_eq!(position.step(Direction::Right).map(boxes_moved), Ok(1));
    assert_eq!(position.step(Direction::Right), Err(Blocked::BoxAgainstWall));
    assert_ne!(Blocked::BoxAgainstBox.to_string(), Blocked::BoxAgainstWall.to_string());
    assert!(position.is_solved());
    let rows: Vec<String> = position.rows();
    assert_eq!(rows[1], "#  @*#");
}

/// The match has no wildcard, so a new kind of step would break it.
fn boxes_moved(step: Step) -> u32 {
    match step {
        Step::Walk => 0,
        Step::Push => 1,
    }
}

fn check_directions() {
    let all: [Direction; 4] = Direction::ALL;
    for direction in all {
        let letter = match direction {
            Direction::Left => 'l',
            Direction::Up => 'u',
            Direction::Right => 'r',
            Direction::Down => 'd',
        };
        assert_eq!(direction.letter(), letter);
        assert_eq!(Direction::from_letter(letter), Some(direction));
        assert_eq!(Step::Push.letter(direction), letter.to_ascii_uppercase());
    }
}

fn check_metrics() {
    const PUSHES: &str = Metric::Pushes.as_str();
    assert_eq!(Metric::default(), Metric::Moves);
    assert_eq!(Metric::Moves.to_string(), "moves");
    assert_eq!(serde_json::to_value(Metric::Pushes).unwrap(), PUSHES);
    assert_eq!(serde_json::from_value::<Metric>(json!(PUSHES)).unwrap(), Metric::Pushes);
}
