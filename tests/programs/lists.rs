//! Class lists and rosters: each line is used, named on stderr, or refused.

use serde_json::{Value, json};

use crate::{
    programs::{assert_has, run, run_args},
    support::Scratch,
};

const GRADEBOOK: &str = "Student,ID,SIS Login ID\r\n    Points Possible,,\r\n\"Byron, Ada\",1,abyron\r\n";

/// The lines of JSON that a command prints, and its stderr.
#[track_caller]
pub fn json_and_notes(scratch: &Scratch, args: &[&str]) -> (Vec<Value>, String) {
    let output = scratch.output(&[args, &["--json"]].concat());
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{args:?}: {notes}");
    let printed = String::from_utf8(output.stdout).unwrap();
    (
        printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect(),
        notes,
    )
}

#[track_caller]
fn tokens(list: impl AsRef<[u8]>, flags: &[&str]) -> (Value, String) {
    let scratch = Scratch::new();
    scratch.write("class.csv", list);
    let (made, notes) = json_and_notes(&scratch, &[&["token", "add", "--from", "class.csv"], flags].concat());
    (made.iter().map(|token| token["name"].clone()).collect(), notes)
}

const VARIABLE_REMEDY: &str = if cfg!(windows) {
    "set it before"
} else {
    "`env OMP_NUM_THREADS=1 ./bot`"
};

#[test]
fn a_class_list_shows_the_column_that_was_chosen() {
    let utf16: Vec<u8> = "\u{feff}Group\tTeam Name\r\n1\tada\r\n2\tZoë\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (list, column) in [
        ("Student name\nada\nZoë\n".as_bytes(), "`Student name`"),
        ("Spring term\n\nBots\nada\nZoë\n".as_bytes(), "`Bots`"),
        ("| # | Bot |\n|---|---|\n| 1 | ada |\n| 2 | Zoë |\n".as_bytes(), "`Bot`"),
        (&utf16, "`Team Name`"),
    ] {
        let (names, notes) = tokens(list, &[]);
        assert_eq!(names, json!(["ada", "Zoë"]));
        assert_has(&notes, &["names from the column", column]);
    }
}

#[test]
fn an_unclear_class_list_makes_no_token_until_a_flag_settles_it() {
    for (list, said, flags, names) in [
        (
            "ada\nzoe\nBot\ncarl\n",
            ["line 3", "--no-header"],
            &["--no-header"][..],
            json!(["ada", "zoe", "Bot", "carl"]),
        ),
        (
            "Spring 2027\nada\n",
            ["line 1", "--column"],
            &["--column", "Spring 2027"],
            json!(["ada"]),
        ),
        (
            GRADEBOOK,
            ["real names", "--column"],
            &["--column", "SIS Login ID"],
            json!(["abyron"]),
        ),
        (
            "First name,Last name,ID number\nAda,Byron,17\n",
            ["`ID number`", "--column"],
            &["--column", "id number"],
            json!(["17"]),
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("class.csv", list);
        assert_has(&scratch.fails(2, &["token", "add", "--from", "class.csv"]), &said);
        assert!(!scratch.dir().join("fairply.db").exists());
        assert_eq!(tokens(list, flags).0, names);
    }
}

#[test]
fn a_faulty_roster_is_refused_with_its_line_and_the_remedy() {
    let scratch = Scratch::new();
    for (roster, said) in [
        (
            &b"name,command\nada,ab1\n\xc8\xe2\xe0\xed,ab2\n"[..],
            ["line 3 is not UTF-8", "CSV UTF-8"],
        ),
        (
            b"Participant,Executable\nada,ab1\nbo,ab2\n",
            ["line 1 could be a header", "--no-header"],
        ),
        (
            b"name,command\nada,OMP_NUM_THREADS=1 ./bot\n",
            ["line 2", VARIABLE_REMEDY],
        ),
        (b"name,command\nada,new=./bot\n", ["line 2", "remove `new=`"]),
        (
            b"name,command,folder\nada,alphabeta:depth=3,table=false\n",
            ["line 2", "put quotes round"],
        ),
        (b"name,command\n,@clasic\n", ["line 2", "no set `@clasic`"]),
        (b"name,command\nada,ab1\n,ab2\n", ["line 3 has no name", "fill it in"]),
    ] {
        scratch.write("roster.csv", roster);
        assert_has(
            &scratch.fails(2, &run_args("--game nim --roster roster.csv --dry-run", &["ab1"])),
            &said,
        );
    }
}

#[test]
fn a_roster_warns_of_what_may_not_be_meant() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.dir().join("bot 1")).unwrap();
    scratch.write("bot 1/run", "");
    scratch.write(
        "roster.csv",
        "name,command,foldr,dir\nada,./bot 1/run --fast\nADA,ab1\ncy,mcts,,cy\nrandom,ab2\n",
    );
    let (_, notes) = json_and_notes(
        &scratch,
        &run_args("--game nim --roster roster.csv --dry-run", &["random"]),
    );
    assert_has(
        &notes,
        &[
            "it also has `foldr`",
            "line 2: `./bot 1/run` is a file",
            "line 3: ADA is also on line 2",
            "line 4: `mcts` is a house bot",
            "line 5: random is also in a --bot",
        ],
    );
}

#[test]
fn the_challengers_are_the_first_bots_unless_they_are_said_to_be_the_roster() {
    let scratch = Scratch::new();
    scratch.write("two.csv", "name,command\nada,ab1\nbo,mm1\n");
    let flags = "--game nim --format gauntlet --roster two.csv --pairs 1 --clock 1m --challengers";
    let plan = |challengers: &str| {
        let flags = format!("{flags} {challengers} --dry-run");
        let (plan, notes) = json_and_notes(&scratch, &run_args(&flags, &["random", "ab2"]));
        (plan[0]["challengers"].clone(), notes.contains("--challengers roster"))
    };
    assert_eq!(plan("2"), (json!(["random", "ab2"]), true));
    assert_eq!(plan("roster"), (json!(["ada", "bo"]), false));
    let flags = format!("{flags} roster");
    assert_has(
        &scratch.ok(&run_args(&format!("{flags} --dry-run"), &["random"])),
        &["Challengers: ada, bo."],
    );
    let played = run(&scratch, &flags, &["Team 1=random"]);
    assert_eq!(
        (&played["challengers"], &played["games_played"]),
        (&json!(["ada", "bo"]), &json!(4))
    );
    assert_eq!(crate::programs::standing(&played, "Team 1")["games"], 4);

    assert_has(&scratch.fails(2, &run_args(&flags, &[])), &["--bot"]);
    let without_roster = run_args("--game nim --format gauntlet --challengers roster", &["ab1", "ab2"]);
    assert_has(&scratch.fails(2, &without_roster), &["--roster"]);
}

#[test]
fn a_set_in_a_roster_stands_for_its_bots() {
    let scratch = Scratch::new();
    let flags = "--game isolation --format gauntlet --roster field.csv --challengers roster --dry-run";
    for row in ["@classic", ",@classic", "house,@classic"] {
        scratch.write("field.csv", format!("name,command\n{row}\n"));
        let challengers = run(&scratch, flags, &["ab1"])["challengers"].clone();
        assert_eq!(
            (challengers.as_array().unwrap().len(), &challengers[1]),
            (7, &json!("MM_Open")),
            "{row}"
        );
    }
}

#[test]
fn a_bot_flag_warns_of_a_split_path_and_points_a_variable_to_env() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.dir().join("bot 1")).unwrap();
    scratch.write("bot 1/run", "");
    let dry_run = |bot| run_args("--game nim --dry-run", &["ab1", bot]);
    assert_has(
        &json_and_notes(&scratch, &dry_run("./bot 1/run")).1,
        &["warning: `./bot 1/run` is a file", "quotes"],
    );
    assert_eq!(json_and_notes(&scratch, &dry_run("\"./bot 1/run\"")).1, "");
    assert_has(
        &scratch.fails(2, &dry_run("OMP_NUM_THREADS=1 ./bot")),
        &[VARIABLE_REMEDY],
    );
}
