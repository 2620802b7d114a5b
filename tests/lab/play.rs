//! `fairply play`.

use serde_json::{Value, json};

use crate::{
    lab::{AMPLE, as_program, object, refuses, words},
    support::Scratch,
};

/// What a command prints when `keys` are typed.
fn typing(scratch: &Scratch, args: &[&str], keys: &str) -> String {
    let output = scratch
        .command(args)
        .stdin(std::fs::File::open(scratch.write("keys", keys)).unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_move_and_position_is_printed_and_nothing_is_stored() {
    let scratch = Scratch::new();
    let text = scratch.ok(&["play", "nim:heaps=1-2-4", "mm", "ab2", "--clock", AMPLE]);
    assert!(
        text.contains("0. mm plays 2:1") && text.contains("1. ab2 plays"),
        "{text}"
    );
    assert_eq!(
        text.matches("heap 0:").count(),
        text.matches(" plays ").count() + 1,
        "{text}"
    );
    assert!(text.ends_with("1-0: mm wins. Seat 0 took the last object.\n"), "{text}");
    assert_eq!(std::fs::read_dir(scratch.dir()).unwrap().count(), 0);
}

#[test]
fn a_seed_repeats_the_game_also_for_a_program() {
    let moves = |first: &str, seed| {
        object(&["play", "connect4", first, "random", "--seed", seed, "--clock", AMPLE])["moves"].clone()
    };
    assert_eq!(moves("ab2", "5"), moves(&as_program("ab2"), "5"));
    assert_ne!(moves("ab2", "5"), moves("ab2", "6"));
}

#[test]
fn a_person_sees_the_legal_moves_and_is_asked_again_after_a_typo() {
    let args = ["play", "nim:heaps=1-2", "me", "nim-perfect", "--clock", AMPLE];
    let text = typing(&Scratch::new(), &args, "banana\n\n0:2\n 1:1 \r\n0:1\n1:1\n");
    assert!(
        text.contains("legal moves: 0:1 1:1 1:2\n") && text.contains("`banana` is not a legal move"),
        "{text}"
    );
    assert!(
        text.contains("does not hold so many objects. Try again.") && text.contains("1-0: me wins."),
        "{text}"
    );
}

#[test]
fn a_person_who_resigns_or_whose_input_ends_loses() {
    for keys in ["b2\nresign\n", "B2"] {
        let game: Value = typing(&Scratch::new(), &words("play tictactoe me me --json"), keys)
            .parse()
            .unwrap();
        assert_eq!(
            [&game["moves"], &game["result"], &game["reason"]],
            [&json!(["b2"]), &json!("1-0"), &json!("resign")]
        );
    }
}

#[test]
fn a_game_goes_on_from_the_given_moves_and_ends_at_its_ply_limit() {
    let game = object(&[
        "play",
        "tictactoe:max_plies=5",
        "ab2",
        "ab2",
        "--moves",
        "a1 b1 b2",
        "--clock",
        AMPLE,
    ]);
    assert_eq!(
        (&game["moves"][3], &game["bots"]),
        (&json!("c3"), &json!(["ab2", "ab2 #2"]))
    );
    assert_eq!(
        (&game["result"], &game["reason"]),
        (&json!("1/2-1/2"), &json!("max_plies"))
    );
}

#[test]
#[cfg(unix)]
fn a_program_at_fault_loses_with_the_reason() {
    let scratch = Scratch::new();
    let cheat = r#"echo '{"type":"move","game_id":"local","ply":0,"move":"9:9"}'"#;
    for (on_turn, clock, reason) in [
        (cheat, AMPLE, "illegal_move"),
        ("exit 3", AMPLE, "crash"),
        (":", "1ms", "timeout"),
    ] {
        let hello = r#"echo '{"type":"hello","protocol":1,"name":"shaky"}'"#;
        scratch.write(
            "bot.sh",
            format!("{hello}\nwhile read -r line; do case $line in *'\"turn\"'*) {on_turn};; esac; done"),
        );
        let game = &scratch.json(&["play", "nim", "sh bot.sh", "random", "--clock", clock])[0];
        assert_eq!(
            [&game["bots"][0], &game["result"], &game["reason"]],
            ["shaky", "0-1", reason],
            "{game}"
        );
    }
}

#[test]
fn sokoban_is_played_by_a_person_or_a_solver() {
    let scratch = Scratch::new();
    scratch.write("one.xsb", "######\n#@$ .#\n######\n");
    let solved = scratch.ok(&words("play sokoban astar --levels one.xsb"));
    assert!(solved.ends_with("2 moves, 2 pushes\nRR\n"), "{solved}");
    let played = typing(&scratch, &words("play sokoban --levels one.xsb ME"), "\x1b[C\x1b[C");
    assert!(played.contains("2 moves, 2 pushes"), "{played}");
}

#[test]
fn a_game_that_cannot_be_played_is_refused_with_the_remedy() {
    refuses(&[
        (&words("play nim ab"), "takes two players"),
        (&words("play nim ab alphabta"), "did you mean `alphabeta`"),
        (&words("play connect4 ab nim-perfect"), "only nim"),
        (&words("play nim ab ab --level 2"), "are for sokoban"),
        (&words("play sokoban me me"), "takes one player"),
        (&words("play sokoban ab"), "cannot play sokoban"),
        (&words("play sokoban quick --json"), "fairply solve"),
        (&["play", "sokoban", &as_program("quick")], "fairply run"),
    ]);
}

#[test]
fn a_search_that_the_clock_cut_short_is_pointed_out() {
    let stderr = |game, clock| {
        let output = Scratch::new().output(&["play", game, "mm", "random", "--seed", "1", "--clock", clock, "--json"]);
        (
            serde_json::from_slice::<Value>(&output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (_, warning) = stderr("nim:heaps=7-6-5,misere=true", "1s");
    assert!(
        warning.contains("cut the search of mm short") && warning.contains("--clock none"),
        "{warning}"
    );
    let (game, warning) = stderr("nim:heaps=1-2-4", "none");
    assert_eq!((&game["result"], warning.as_str()), (&json!("1-0"), ""));
    refuses(&[(&words("play nim mcts random --clock none"), "mcts:playouts=")]);
}
