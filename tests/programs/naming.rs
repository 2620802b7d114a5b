//! Which program runs, under which name: paths, namesakes and rosters.

use serde_json::json;

use crate::{
    programs::{
        assert_has, run, run_args,
        script::{lines, script, with_bot},
        standing,
    },
    support::Scratch,
};

#[test]
fn exactly_the_quoted_program_runs_and_crlf_reads_as_lf() {
    let scratch = with_bot("touch wrong; hello; play");
    script(&scratch, "bot 1/run", r"end='\r\n'; hello one; play");
    script(&scratch, "bot_2/run", "hello two; play");
    scratch.write(
        "roster.csv",
        "name,command\r\nlisted,bot 1/run\r\npasted,bot_2/run\u{a0}-v\r\n",
    );
    let tournament = run(
        &scratch,
        "--game nim --pairs 1 --clock 1m --roster roster.csv",
        &["\"bot 1/run\"", "bot_2/run"],
    );
    for bot in ["one", "two", "listed", "pasted"] {
        let row = standing(&tournament, bot);
        assert_eq!((&row["games"], &row["forfeits"]), (&json!(6), &json!(0)), "{bot}");
    }
    assert!(!scratch.dir().join("wrong").exists());
}

#[test]
fn namesakes_keep_separate_scores() {
    let name = "a,'b' & <b>../将";
    let scratch = with_bot(&format!("hello \"{name}\" \"$1\"; play"));
    script(
        &scratch,
        "cheat",
        &format!("on_turn() {{ answer 9:9; }}; hello \"{name}\"; play"),
    );
    let tournament = run(
        &scratch,
        "--game connect4 --pairs 1 --clock 1m",
        &["./bot", "./cheat", r#"./bot ',"version":"2"'"#],
    );
    for (suffix, forfeits) in [("", 0), (" #2", 4), ("@2", 0)] {
        let row = standing(&tournament, &format!("{name}{suffix}"));
        assert_eq!(
            (&row["games"], &row["forfeits"]),
            (&json!(4), &json!(forfeits)),
            "{suffix}"
        );
    }
}

#[test]
fn a_class_of_200_with_15_broken_finishes_with_few_processes() {
    let scratch = Scratch::new();
    script(
        &scratch,
        "class/good/bot",
        "echo 1 >>../../alive; hello; play; echo -1 >>../../alive",
    );
    script(&scratch, "class/quits/bot", "exit 4");
    script(&scratch, "class/babbles/bot", r#"echo '{"type":"hello"}'; play"#);
    scratch.write("class/good/notes", "text");
    let broken = [
        ("./bot;quits", "status 4"),
        ("./bot;babbles", "missing field `protocol`"),
        ("./bot;never handed in", "folder was not found"),
        ("./main;good", "program was not found"),
        ("./notes;good", "not executable"),
    ];
    let fault = |student: usize| (student % 13 == 12).then(|| broken[student % broken.len()]);
    let rows = (0..200).map(|student| {
        format!(
            "Zoë {student};{}\r\n",
            fault(student).map_or("./bot;good", |(row, _)| row)
        )
    });
    scratch.write(
        "class/roster.csv",
        format!(
            "\u{feff}Week 3;;\r\nName;Command;Working folder\r\n{}",
            String::from_iter(rows)
        ),
    );

    let flags = "--game nim --roster class/roster.csv --format swiss --rounds 1 --pairs 1 --clock 1m --concurrency 2";
    let tournament = run(&scratch, flags, &[]);
    assert_eq!(tournament["status"], "finished");
    assert_eq!(tournament["games_played"], 184, "a broken program gives nobody a bye");
    for student in 0..200 {
        let row = standing(&tournament, &format!("Zoë {student}"));
        match fault(student) {
            Some((_, cause)) => assert_has(row["cause"].as_str().unwrap(), &[cause]),
            None => assert_eq!((&row["status"], &row["forfeits"]), (&json!("active"), &json!(0))),
        }
    }
    let changes = lines(&scratch, "alive")
        .into_iter()
        .map(|change| change.parse::<i32>().unwrap());
    let (_, most) = changes.fold((0, 0), |(alive, most), change| {
        (alive + change, most.max(alive + change))
    });
    assert!((2..=40).contains(&most), "{most} processes at once");
}

#[test]
fn a_bad_row_of_a_roster_is_refused_with_its_line() {
    let scratch = Scratch::new();
    for (row, fault) in [
        ("bo,", "has no command"),
        ("bo,python3 'bot.py", "never closed"),
        ("a@b@c,./bot", "holds an @"),
    ] {
        scratch.write("roster.csv", format!("name,command\nada,./bot\n{row}\n"));
        assert_has(
            &scratch.fails(2, &run_args("--game nim --roster roster.csv", &[])),
            &["line 3", fault],
        );
    }
    assert!(!scratch.dir().join("fairply.db").exists());
}
