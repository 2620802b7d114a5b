//! `lab perft`, `lab search` and `lab depth`.

use serde_json::{Value, json};

use crate::{
    lab::{AMPLE, as_program, object, refuses, words},
    support::Scratch,
};

#[test]
fn perft_ends_with_the_count_which_its_first_moves_add_up_to() {
    let scratch = Scratch::new();
    assert_eq!(scratch.ok(&words("lab perft tictactoe 9")), "127872\n");
    assert_eq!(scratch.ok(&words("lab perft nim 0 --divide")), "1\n");
    assert_eq!(
        scratch.ok(&words("lab perft nim:heaps=1-2 2 --divide")),
        "0:1 2\n1:1 2\n1:2 1\n5\n"
    );
    // A knight on a1 has two moves.
    assert_eq!(
        object(&["lab", "perft", "isolation", "1", "--moves", "A1, g7"])["nodes"],
        2
    );
}

#[test]
fn search_gives_a_value_only_once_it_is_proven() {
    let search = |bot, moves| {
        object(&[
            "lab",
            "search",
            "tictactoe",
            "--bot",
            bot,
            "--moves",
            moves,
            "--clock",
            AMPLE,
        ])
    };
    for (bot, moves, value) in [
        ("ab", "", json!(0)),
        ("ab", "b2 a2", json!(1)),
        ("mm", "a1 b1 b2", json!(-1)),
        ("mcts", "a1 b1 b2 a2", json!(1)),
        ("ab2", "", Value::Null),
        ("random", "", Value::Null),
    ] {
        let found = search(bot, moves);
        assert_eq!(found["value"], value, "{bot} after {moves}");
        assert!(found["move"].is_string() && ["depth", "nodes", "time_ms"].iter().all(|key| found[key].is_number()));
    }
}

#[test]
fn search_says_when_the_clock_cut_a_fixed_depth_short() {
    let cut = object(&words("lab search connect4 --bot mm30 --clock 20ms"));
    assert!(cut["truncated"] == true && cut["depth"].as_u64() < Some(30), "{cut}");
    let whole = object(&words("lab search connect4 --bot mm3"));
    assert!(whole["truncated"] == false && whole["depth"] == 3, "{whole}");
}

#[test]
fn search_asks_a_program_and_does_not_take_its_word_for_a_proof() {
    let bot = as_program("ab4");
    let found = object(&[
        "lab",
        "search",
        "tictactoe",
        "--bot",
        &bot,
        "--moves",
        "a1 b1 b2",
        "--clock",
        AMPLE,
    ]);
    assert_eq!(
        (&found["move"], &found["depth"], &found["value"]),
        (&json!("c3"), &json!(4), &Value::Null)
    );
}

#[test]
fn depth_gives_three_searches_the_same_scores_for_fewer_and_fewer_nodes() {
    let scratch = Scratch::new();
    let args = ["lab", "depth", "tictactoe", "--clock", AMPLE];
    let rows = scratch.json(&args);
    let [plain, pruned, remembered] = rows.chunks(9).collect::<Vec<_>>()[..] else {
        panic!("{rows:?}")
    };
    for (plain, pruned, remembered) in (0..9).map(|index| (&plain[index], &pruned[index], &remembered[index])) {
        assert!(
            plain["score"] == pruned["score"] && plain["score"] == remembered["score"],
            "{plain}"
        );
    }
    let last = [&plain[8], &pruned[8], &remembered[8]];
    assert!(last.iter().all(|row| row["value"] == 0 && row["deepest"] == true));
    // The size of the whole game tree.
    assert_eq!(plain[8]["nodes"], 549_946);
    assert!(
        last.map(|row| row["nodes"].as_u64())
            .is_sorted_by(|more, fewer| more > fewer)
    );
    assert_eq!(scratch.ok(&args).matches("9, which proves a draw").count(), 3);
    assert_eq!(scratch.ok(&[&args[..], &["--csv"]].concat()).lines().count(), 28);
}

#[test]
fn a_bad_position_or_searcher_is_refused_with_the_remedy() {
    refuses(&[
        (&words("lab perft shogi 3"), "tictactoe, connect4"),
        (&words("lab perft sokoban 3"), "fairply solve"),
        (
            &words("lab search tictactoe --moves b2,b2"),
            "move 2: `b2` is not a legal move",
        ),
        (&words("lab search nim:heaps=1 --moves 0:1"), "the game is over"),
        (&words("lab search nim --bot ab:eval=improved"), "only isolation"),
        (&words("lab search nim --bot quick"), "only sokoban"),
        (&words("lab depth nim --eval share"), "default or null"),
        (&words("lab depth nim --clock soon"), "150ms"),
    ]);
}
