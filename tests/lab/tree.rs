//! `lab tree`.

use fairply_games::Rng;
use serde_json::{Value, json};

use crate::{
    lab::{object, refuses, svg_texts, words},
    support::Scratch,
};

/// The values of the leaves that alpha-beta never visits, from left to right.
fn pruned_leaves(node: &Value) -> Vec<f64> {
    match node["children"].as_array().unwrap().as_slice() {
        [] if node["visit"].is_null() => vec![node["value"].as_f64().unwrap()],
        children => children.iter().flat_map(pruned_leaves).collect(),
    }
}

#[test]
fn textbook_trees_have_their_textbook_values_and_cuts() {
    for (args, value, best, pruned) in [
        (&["[[3,12,8],[2,4,6],[14,5,2]]"][..], 3.0, "1", &[4.0, 6.0][..]),
        (&["[[3,12,8],[2,4,6],[14,5,2]]", "--min"], 6.0, "2", &[5.0, 2.0]),
        (&["[[[3,5],[6,9]],[[1,2],[0,−1]]]"], 5.0, "1", &[9.0, 0.0, -1.0]),
        // The 7 falls to a bound from three levels up.
        (&["[4,[[[1,7],5]]]"], 5.0, "2", &[7.0]),
    ] {
        let tree = object(&[&["lab", "tree"], args].concat());
        assert_eq!(
            (&tree["value"], &tree["best_move"]),
            (&json!(value), &json!(best)),
            "{args:?}"
        );
        assert_eq!(pruned_leaves(&tree["root"]), pruned, "{args:?}");
    }
}

#[test]
fn the_bounds_that_alpha_beta_learns_hold_the_true_value() {
    fn grow(rng: &mut Rng, depth: u32) -> Value {
        if depth == 0 {
            rng.below(9).into()
        } else {
            (0..2 + rng.below(2)).map(|_| grow(rng, depth - 1)).collect()
        }
    }
    fn check(node: &Value) {
        let bound = |name: &str| node["visit"][name].as_f64();
        let value = node["value"].as_f64().unwrap();
        assert!(bound("at_least").is_none_or(|low| low <= value) && bound("at_most").is_none_or(|high| value <= high));
        node["children"].as_array().unwrap().iter().for_each(check);
    }
    for seed in 0..10 {
        let tree = object(&["lab", "tree", &grow(&mut Rng::new(seed), 5).to_string()]);
        check(&tree["root"]);
        let visit = &tree["root"]["visit"];
        assert!(
            visit["at_least"] == tree["value"] && visit["at_most"] == tree["value"],
            "seed {seed}"
        );
    }
}

#[test]
fn a_tree_from_a_game_has_the_score_of_minimax() {
    for (game, moves) in [
        ("connect4", "4 4"),
        ("isolation", "d4 a1"),
        ("nim:heaps=1-2", ""),
        ("sith-vs-rebels", "a1a2"),
    ] {
        let tree = object(&["lab", "tree", game, "--moves", moves, "--depth", "3"]);
        assert_eq!(
            tree["value"],
            object(&["lab", "search", game, "--moves", moves, "--bot", "mm3"])["score"],
            "{game}"
        );
    }
}

#[test]
fn the_text_and_the_drawing_show_the_same_cut() {
    let scratch = Scratch::new();
    let text = scratch.ok(&words("lab tree [[3,12,8],[2,4,6]] --svg tree.svg"));
    let drawn = svg_texts(&scratch.dir().join("tree.svg"));
    assert_eq!(text.matches("pruned").count(), 2, "{text}");
    for part in [
        "≤ 2",
        "α=3 β=+∞",
        "best move: 1, value: 3; alpha-beta prunes 2 of 9 nodes",
    ] {
        assert!(text.contains(part) && drawn.iter().any(|text| text == part), "{part}");
    }
}

#[test]
fn a_tree_that_cannot_be_shown_is_refused() {
    refuses(&[
        (&words("lab tree [[3,12],[2"), "such as [[3,12,8],[2,4,6]]"),
        (&words("lab tree [[3],[]]"), "`[]` is neither"),
        (&words("lab tree 7"), "no move"),
        (&["lab", "tree", &"[".repeat(5000)], "nested lists"),
        (&words("lab tree connect4 --depth 9"), "lower --depth"),
        (&words("lab tree [1,2] --depth 3"), "are for a game"),
        (&words("lab tree nim --min"), "is for nested lists"),
    ]);
}
