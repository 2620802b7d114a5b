//! House bots' specs.

use fairply_bots::{HouseBot, catalogue::BOTS, set};
use fairply_games::Spec;
use fairply_solvers::SolverSpec;

#[test]
fn a_short_name_means_its_long_form() {
    let game: Spec = "isolation".parse().unwrap();
    let strategy = |text: &str| text.parse::<HouseBot>().unwrap().strategy(&game).unwrap();
    for (short, long) in [
        ("mm", "minimax"),
        (" AB3 ", "alphabeta:depth=3"),
        ("mm12:eval=open", "minimax: EVAL = Open, depth=12"),
        ("ab", "alphabeta:table=true,ordering=true,eval=default"),
    ] {
        assert_eq!(strategy(short), strategy(long));
    }
    assert_ne!(strategy("ab3"), strategy("ab4"));
}

#[test]
fn a_command_line_is_not_taken_for_a_house_bot() {
    for text in ["ab0", "mm:typo", "Random", "nim-perfect"] {
        assert!(HouseBot::is_house_bot(text), "{text}");
    }
    for text in [
        "./ab",
        "ab.py",
        "random --fast",
        "abacus",
        "mcts2",
        "python3 ab",
        r"C:\bots\ab.exe",
        "3",
        "",
    ] {
        assert!(!HouseBot::is_house_bot(text), "{text}");
    }
}

#[test]
fn a_bad_spec_is_refused_with_the_fault_and_what_is_allowed() {
    for (text, fault, allowed) in [
        ("deepblue", "`deepblue`", "minimax, alphabeta"),
        ("ab0", "depth=0", "1 to 250"),
        ("mm99999999999", "depth=99999999999", "1 to 250"),
        ("ab3:depth=4", "`depth` twice", "once"),
        ("ab:eval=best", "eval=best", "improved"),
        ("mm:table=false", "`table`", "depth, eval, nodes"),
        ("random:depth=1", "`depth`", "takes none"),
        ("astar:depth=3", "`depth`", "heuristic"),
        ("mcts:playouts=0", "playouts=0", "from 1"),
    ] {
        let message = text.parse::<HouseBot>().unwrap_err().to_string();
        assert!(
            message.contains(fault) && message.contains(allowed),
            "{text}: {message}"
        );
    }
}

#[test]
fn a_bot_refuses_a_game_that_it_cannot_play() {
    for (bot, game, plays) in [
        ("ab:eval=improved", "nim", "isolation"),
        ("nim-perfect", "connect4", "nim"),
        ("ab", "sokoban", "nim"),
        ("astar", "nim", "sokoban"),
    ] {
        let message = bot
            .parse::<HouseBot>()
            .unwrap()
            .check(&game.parse().unwrap())
            .unwrap_err()
            .to_string();
        assert!(message.contains(game) && message.contains(plays), "{message}");
    }
}

#[test]
fn only_a_near_miss_gets_a_suggestion() {
    for (typed, meant) in [
        ("alphabta:depth=3", Some("alphabeta")),
        ("alpha-beta", Some("alphabeta")),
        ("minimax3", Some("minimax")),
        ("radnom", Some("random")),
        ("ba3", Some("ab")),
        ("stockfish", None),
        ("x", None),
    ] {
        assert_eq!(HouseBot::suggestion(typed), meant, "{typed}");
    }
}

#[test]
fn every_listed_bot_option_and_set_can_be_used() {
    for bot in BOTS {
        bot.name.parse::<HouseBot>().unwrap();
        for (option, _) in bot.options {
            let samples = [
                ("eval=NAME", "eval=null"),
                ("heuristic=NAME", "heuristic=steps"),
                ("=NAME", "=pushes"),
                ("=SIZE", "=1G"),
                ("=N", "=2"),
            ];
            let option = samples
                .iter()
                .fold(option.to_string(), |option, (from, to)| option.replace(from, to));
            format!("{}:{option}", bot.name).parse::<HouseBot>().unwrap();
        }
    }
    assert!(
        SolverSpec::NAMES
            .iter()
            .all(|name| name.parse::<HouseBot>().unwrap().games() == ["sokoban"])
    );
    let classic = set("@classic").unwrap();
    assert_eq!((classic.len(), set("@modern")), (7, None));
    for (_, spec) in classic {
        spec.parse::<HouseBot>()
            .unwrap()
            .check(&"isolation".parse().unwrap())
            .unwrap();
    }
}
