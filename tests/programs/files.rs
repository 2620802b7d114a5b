//! Books, level files and solutions: what is left out or in doubt is said, with its line.

use serde_json::json;

use crate::{
    programs::{assert_has, lists::json_and_notes, run, run_args},
    support::Scratch,
};

const BOARD: &str = "#####\n#@$.#\n#####\n";
const BOTS: [&str; 2] = ["random", "ab1"];
const BOOK: &str = "--game connect4 --openings book.csv --pairs 2 --clock 1m";

#[test]
fn line_numbers_in_a_connect_four_book_are_moves_only_on_request() {
    for (flag, openings) in [
        ("--numbered-openings", ["4 3", "4 4"]),
        ("--numbered-openings=false", ["1 4 4", "2 4 3"]),
    ] {
        let scratch = Scratch::new();
        scratch.write("book.csv", "# number,first,second\n1,4,4\n2,4,3\n");
        assert_has(&scratch.fails(2, &run_args(BOOK, &BOTS)), &["line 2", flag]);
        run(&scratch, &format!("{BOOK} {flag}"), &BOTS);
        let played =
            scratch.sql("select distinct substr(moves, 1, 2 * opening_plies - 1) as moves from games order by 1");
        assert_eq!(played, openings.map(|moves| json!({"moves": moves})));
    }
}

#[test]
fn a_dry_run_gives_the_warnings_of_a_book() {
    let scratch = Scratch::new();
    for (book, warning) in [
        ("4 4\n3 3\n4 4\n3 3\n", "line 3 (as line 1), line 4 (as line 2)"),
        ("1 4\n2 4\n3 4\n", "played as moves; add --numbered-openings"),
        ("4,4,3\n4,,5\n", "line 2 of the openings has an empty cell"),
        ("4\t4\t3\n4\t\t5\n", "line 2 of the openings has an empty cell"),
        ("4,4,3\n,3,5\n", "line 2 of the openings has an empty cell"),
    ] {
        scratch.write("book.csv", book);
        assert_has(
            &json_and_notes(&scratch, &run_args(&format!("{BOOK} --dry-run"), &BOTS)).1,
            &[warning],
        );
    }
}

#[test]
fn no_line_of_a_book_is_passed_over() {
    let scratch = Scratch::new();
    for (book, flag, said) in [
        (&b"4 4\n```3 3```\n"[..], "", "line 2 of the openings"),
        (
            b"4,4\n3,#N/A,3\n",
            "",
            "line 2 of the openings has the spreadsheet's error",
        ),
        (
            b"4;4\n3;#NV;3\n",
            "",
            "line 2 of the openings has the spreadsheet's error",
        ),
        (
            b"4\t#SPILL!\n",
            "",
            "line 1 of the openings has the spreadsheet's error",
        ),
        (b"1. 4 4\n2. 3 3\n", "", "add --numbered-openings"),
        (
            b"1. 4 4\n3\n",
            "--numbered-openings",
            "line 2 of the openings, `3`, is not a number and then moves",
        ),
        (b"4 4\n3 3 # caf\xe9\n", "", "line 2 is not UTF-8"),
    ] {
        scratch.write("book.csv", book);
        assert_has(&scratch.fails(2, &run_args(&format!("{BOOK} {flag}"), &BOTS)), &[said]);
    }
}

#[test]
fn a_level_with_stray_text_keeps_its_number() {
    let scratch = Scratch::new();
    scratch.write("set.xsb", format!("######\n#@$ .#  ; start\n######\n\n{BOARD}"));
    assert_has(
        &scratch.fails(2, &["verify", "set.xsb", "R"]),
        &["level 1, line 2: unknown character ';'"],
    );
    assert_has(
        &scratch.ok(&["verify", "set.xsb", "--level", "2", "R"]),
        &["level 2: solved"],
    );
    let contest = run_args("--game sokoban --levels set.xsb --dry-run", &["quick"]);
    assert_has(&json_and_notes(&scratch, &contest).1, &["skipped level 1, line 2"]);
}

#[test]
fn a_latin1_collection_loads_with_a_warning_if_a_title_may_be_wrong() {
    let scratch = Scratch::new();
    scratch.write("title.xsb", [b"\n; Caf\xe9\n", BOARD.as_bytes()].concat());
    let (verdict, notes) = json_and_notes(&scratch, &["verify", "title.xsb", "R"]);
    assert_eq!(verdict[0]["title"], "Café");
    assert_has(&notes, &["line 2 is not UTF-8", "`Café` may be wrong"]);
    let contest = run_args("--game sokoban --levels title.xsb --dry-run", &["quick"]);
    assert_eq!(json_and_notes(&scratch, &contest).1, notes);

    scratch.write(
        "comment.xsb",
        [b"; by Fran\xe7ois\n\n; One\n", BOARD.as_bytes()].concat(),
    );
    assert_eq!(json_and_notes(&scratch, &["verify", "comment.xsb", "R"]).1, "");
}

#[test]
fn a_solution_file_is_refused_by_its_line_and_never_passed_over() {
    let scratch = Scratch::new();
    scratch.write("set.xsb", BOARD);
    scratch.write("solution.txt", "R\n; one push\n");
    assert_has(
        &scratch.fails(1, &["verify", "set.xsb", "solution.txt"]),
        &["line 2 of the solution"],
    );
    scratch.write("r", "l");
    assert_has(
        &json_and_notes(&scratch, &["verify", "set.xsb", "r"]).1,
        &["write ./r for the file"],
    );
}

#[test]
fn a_time_rule_without_a_ladder_is_said_to_be_unused() {
    let scratch = Scratch::new();
    scratch.write("class.toml", "clock = \"1s\"\n");
    // The missing folder ends the command once its settings have been read.
    let output = scratch.output(&[
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--config",
        "class.toml",
        "--db",
        "none/x.db",
    ]);
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["warning: `clock` is not used"],
    );
}
