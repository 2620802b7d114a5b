//! `fairply play sokoban`, with the keys piped in as a terminal would send them.

use crate::{
    sokoban::{piped, with_levels},
    support::Scratch,
};

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";

fn play(keys: &[&str]) -> String {
    piped(
        &with_levels(),
        &["play", "sokoban", "--levels", "levels.xsb", "me"],
        &keys.concat(),
    )
}

#[test]
fn undo_takes_a_push_back_and_a_blocked_move_is_not_counted() {
    let summary = play(&[UP, RIGHT, RIGHT, "u"]);
    assert!(
        summary.contains("# @$ .#") && summary.contains("unsolved after 1 move, 0 pushes"),
        "{summary}"
    );
    assert!(play(&[RIGHT, RIGHT, "r", "u"]).contains("#@ $ .#"));
}

#[test]
fn going_on_skips_a_refused_level_and_keeps_every_solution() {
    let summary = play(&[RIGHT, RIGHT, RIGHT, "nn", LEFT, UP, LEFT, DOWN, DOWN, "qr"]);
    let reports =
        "level 1 (Corridor): solved in 3 moves, 2 pushes\nrRR\nlevel 4 (Bend): solved in 5 moves, 3 pushes\nLulDD\n";
    assert!(summary.ends_with(reports), "{summary}");
}

#[test]
fn a_solver_shows_its_solution() {
    let shown = with_levels().ok(&["play", "sokoban", "--levels", "levels.xsb", "--level", "4", "astar"]);
    assert!(
        shown.ends_with("astar solved it in 5 moves, 3 pushes\nLulDD\n"),
        "{shown}"
    );
}

#[test]
fn a_solver_minimises_the_metric_of_the_game_unless_it_has_its_own() {
    let scratch = Scratch::new();
    // The way with fewer pushes has the longer walk.
    scratch.write("one.xsb", "#######\n#     #\n#   # #\n# $   #\n##@. ##\n#######\n");
    for (game, solver, length) in [
        ("sokoban", "astar", "8 moves, 4 pushes"),
        ("sokoban:metric=pushes", "astar", "moves, 2 pushes"),
        ("sokoban:metric=pushes", "astar:metric=moves", "8 moves, 4 pushes"),
    ] {
        let shown = scratch.ok(&["play", game, "--levels", "one.xsb", solver]);
        assert!(shown.contains(length), "{game} {solver}: {shown}");
    }
}
