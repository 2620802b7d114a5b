//! Reading specs.

use fairply_games::{Metric, Spec};
use serde_json::json;

const LAYOUT: &str = ".S.S.-.....-.....-.....-RRJRR";

#[test]
fn every_way_of_writing_a_spec_has_one_canonical_text() {
    for (typed, canonical) in [
        (
            " NIM : Misere = TRUE , heaps = [7, 6,5] ",
            "nim:heaps=7-6-5,misere=true",
        ),
        ("nim:heaps=3-4-5,misere=false,max_plies=0", "nim"),
        ("nim:heaps=5-4-3", "nim:heaps=5-4-3"),
        ("tictactoe:width=04,k=3", "tictactoe:width=4"),
        (
            "connect4:width=10,max_plies=9,k=10,height=4",
            "connect4:height=4,k=10,max_plies=9,width=10",
        ),
        (
            "sith-vs-rebels:max_plies=40,size=5,sith=1,jedi=queen,convert=true",
            "sith-vs-rebels",
        ),
        (
            "sith-vs-rebels:sith=7,size=7,max_plies=0",
            "sith-vs-rebels:max_plies=0,sith=7,size=7",
        ),
        (
            "sith-vs-rebels:size=5,layout=.s.s.-.....-.....-.....-rrjrr",
            &format!("sith-vs-rebels:layout={LAYOUT}"),
        ),
        ("Sokoban:metric=moves", "sokoban"),
        ("sokoban:metric=Pushes", "sokoban:metric=pushes"),
    ] {
        let spec: Spec = typed.parse().unwrap();
        assert_eq!(json!(spec), json!(canonical));
        assert_eq!(serde_json::from_value::<Spec>(json!(canonical)).unwrap(), spec);
    }
}

#[test]
fn a_bad_spec_is_refused_with_the_fault_and_what_is_allowed() {
    let layout = |text: &str| format!("sith-vs-rebels:layout={text}");
    for (typed, fault, allowed) in [
        ("shogi", "`shogi`", "sith-vs-rebels, chess, sokoban"),
        ("", "no game", "tictactoe"),
        ("nim:", "an empty option", "key=value"),
        ("nim:misere", "`misere`", "key=value"),
        ("nim:heap=3", "`heap`", "heaps, max_plies, misere"),
        ("nim:misere=true,MISERE=true", "`misere` twice", "once"),
        ("nim:misere=yes", "misere=yes", "false, true"),
        ("nim:heaps=3-0", "heaps=3-0", "at least 1"),
        ("nim:heaps=5000-5001", "5000-5001", "10000"),
        ("nim:heaps=[3,4", "[3,4", "[3,4,5]"),
        (&format!("nim:heaps=1{}", "-1".repeat(256)), "…", "256"),
        ("nim:max_plies=-1", "max_plies=-1", "from 0"),
        ("tictactoe:k=4", "k=4", "3 to 3"),
        ("tictactoe:width=16", "width=16", "3 to 15"),
        ("connect4:height=+5", "height=+5", "4 to 10"),
        ("sith-vs-rebels:size=6", "size=6", "odd number from 5 to 15"),
        ("sith-vs-rebels:sith=7", "sith=7", "odd number from 1 to 5"),
        ("sith-vs-rebels:jedi=pawn", "jedi=pawn", "queen, rook"),
        (&layout("..S..-RRRRR"), "layout=", "a square"),
        (&layout(".....-.....-.....-.....-RRRRR"), "layout=", "one Sith"),
        (&layout("R.S..-.....-.....-.....-RRRRR"), "layout=", "top rank"),
        (&layout("..S..-..R..-.....-.....-....."), "layout=", "can move"),
        (&layout(&format!("{LAYOUT},sith=1")), "sith=1", "either"),
        (&layout(&format!("{LAYOUT},size=7")), "size=7", "5"),
        ("sokoban:max_plies=3", "`max_plies`", "metric"),
    ] {
        let message = typed.parse::<Spec>().unwrap_err().to_string();
        assert!(
            message.contains(fault) && message.contains(allowed),
            "{typed}: {message}"
        );
    }
}

#[test]
fn a_layout_is_the_start_and_sets_the_size() {
    let ranks = [
        "J..S...", ".......", ".......", "...R...", ".......", ".......", "S.....R",
    ];
    let spec: Spec = format!("sith-vs-rebels:layout={}", ranks.join("-")).parse().unwrap();
    assert_eq!(spec.start().unwrap().state(), json!({ "board": ranks }));
}

#[test]
fn sokoban_has_a_metric_and_no_start() {
    let spec: Spec = "sokoban:metric=pushes".parse().unwrap();
    assert_eq!(spec.sokoban_metric(), Some(Metric::Pushes));
    assert!(spec.start().is_none());
}
