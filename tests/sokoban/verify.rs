//! `fairply verify`.

use serde_json::json;

use crate::sokoban::{columns, piped, with_levels};

#[test]
fn a_solution_may_be_an_argument_a_file_or_standard_input() {
    let scratch = with_levels();
    let accepted = "level 1 (Corridor): solved in 3 moves, 2 pushes\n";
    scratch.write("solution.txt", "\u{feff}r\r\nRR\r\n");
    for solution in ["rRR", "RRR", "3r", "r 2(R)", "solution.txt"] {
        assert_eq!(scratch.ok(&["verify", "levels.xsb", solution]), accepted, "{solution}");
    }
    assert_eq!(piped(&scratch, &["verify", "levels.xsb", "-"], "rrr\n"), accepted);
    let verdict = scratch.json(&["verify", "levels.xsb", "--level", "4", "lul2d"]);
    assert_eq!(
        columns(&verdict, &["solved", "solution", "moves", "pushes"]),
        json!([[true, "LulDD", 5, 3]])
    );
}

#[test]
fn a_wrong_solution_exits_1_and_says_why() {
    let scratch = with_levels();
    for (solution, why) in [
        ("rr", "1 box is off goal"),
        ("", "1 box is off goal"),
        ("rrrr", "move 4 is illegal"),
        ("rxr", "character 2"),
        ("2(r", "bracket"),
        ("999999(999999(lr))", "10,000,000"),
    ] {
        let message = scratch.fails(1, &["verify", "levels.xsb", solution]);
        assert!(message.contains(why), "{solution}: {message}");
    }
}

#[test]
fn input_that_cannot_be_read_exits_2() {
    let scratch = with_levels();
    for (args, why) in [
        (["--level", "2", "r"], "level 2, line 7"),
        (["--level", "5", "r"], "last level is 4"),
        (["--level", "0", "r"], "numbered from 1"),
        (["--level", "1", "solutions/1.txt"], "solutions/1.txt"),
    ] {
        let message = scratch.fails(2, &[&["verify", "levels.xsb"][..], &args].concat());
        assert!(message.contains(why), "{args:?}: {message}");
    }
}
