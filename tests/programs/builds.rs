//! One name stands for one program, or the user is told.

use crate::{
    programs::{
        assert_has, run, run_args,
        script::{script, with_bot},
    },
    support::Scratch,
};

/// Kills the run that launched it at the end of its first game.
const INTERRUPTS_ONCE: &str = "on_game_over() { if once; then kill -s KILL $PPID; fi; }; hello; play";

#[test]
fn resuming_is_refused_once_a_program_or_one_of_its_files_has_changed() {
    for (command, changed) in [
        ("./bot", "bot"),
        ("sh bot", "bot"),
        ("./bot --weights=net.txt", "net.txt"),
    ] {
        let scratch = with_bot(INTERRUPTS_ONCE);
        scratch.write("net.txt", "1");
        scratch.output(&run_args("--game nim --pairs 3 --clock 1m", &[command, "random"]));
        let id = scratch.sql("SELECT id FROM tournaments")[0]["id"]
            .as_str()
            .unwrap()
            .to_owned();
        let before = std::fs::read_to_string(scratch.dir().join(changed)).unwrap();
        scratch.write(changed, format!("{before}\n# rebuilt"));

        let resume = ["run", "--resume", &id, "--yes"];
        assert_has(&scratch.fails(2, &resume), &[&format!("/{changed}"), "--allow-changed"]);
        let tournament = scratch.json(&[&resume[..], &["--allow-changed"]].concat()).remove(0);
        assert_has(&tournament["warnings"].to_string(), &["the program of sh changed"]);
    }
}

#[test]
fn ratings_say_when_a_name_has_had_several_builds_and_can_leave_some_out() {
    let scratch = with_bot("hello; play");
    let test = |flags: &str| {
        run(
            &scratch,
            &format!("--game connect4 --pairs 3 {flags}"),
            &["new=./bot", "old=ab1"],
        )
    };
    let first = test("--seed 1 --clock 1m")["id"].as_str().unwrap().to_owned();
    test("--seed 2 --clock 1m");
    let ratings = |flags: &[&str]| scratch.ok(&[&["ratings", "connect4"], flags].concat());
    assert!(!ratings(&[]).contains("builds"));

    script(&scratch, "bot", "hello; play # rebuilt");
    let last = test("--seed 1 --clock 2m")["id"].as_str().unwrap().to_owned();
    let mixed = ratings(&[]);
    assert_has(&mixed, &["new (2 builds)", "--exclude-tournament"]);
    assert!(!mixed.contains("use another seed"), "{mixed}");
    for (flags, counted) in [
        (&["--clock", "60s"][..], "6 pairs counted"),
        (&["--clock", "2m"], "3 pairs counted"),
        (&["--exclude-tournament", &last], "6 pairs counted"),
        (
            &["--exclude-tournament", &last, "--exclude-tournament", &first],
            "3 pairs counted",
        ),
    ] {
        let chosen = ratings(flags);
        assert!(
            chosen.contains(counted) && !chosen.contains("builds"),
            "{flags:?}: {chosen}"
        );
    }
}

#[test]
fn two_house_bots_under_one_name_are_two_builds() {
    let scratch = Scratch::new();
    for new in ["new=ab1", "new=ab2"] {
        run(&scratch, "--game nim --pairs 1 --clock 1m", &[new, "old=random"]);
    }
    assert_has(&scratch.ok(&["ratings", "nim"]), &["new (2 builds)"]);
}

#[test]
fn a_rebuild_in_the_middle_of_a_run_is_in_its_report() {
    let scratch = with_bot("on_game_over() { echo 2 >net.txt; }; hello; play");
    scratch.write("net.txt", "1");
    let tournament = run(
        &scratch,
        "--game nim --pairs 1 --clock 1m",
        &["./bot net.txt", "random"],
    );
    assert_has(
        &tournament["warnings"].to_string(),
        &["changed during the run", "net.txt"],
    );
}
