//! What each house bot must and must not be able to do.

use fairply_bots::{
    Strategy,
    eval::{Eval, Evaluator},
    lab::{Duel, Position},
};
use fairply_competition::{Comparison, Pentanomial};
use fairply_games::{Game, Isolation, Nim, Seat, Spec, TicTacToe, two_player_games};

use crate::support::strategy;

/// The first bot's result, from random openings of the usual length.
fn duel(spec: &str, bots: [&str; 2], pairs: usize) -> Comparison {
    let spec: Spec = spec.parse().unwrap();
    let strategies = bots.map(|bot| strategy(bot, &spec));
    let opening_plies = spec.default_opening_plies();
    let mut counts = Pentanomial::default();
    let duel = Duel {
        strategies,
        pairs,
        opening_plies,
        seed: 1,
    };
    for [first, second] in duel.play(&Position::new(&spec, "").unwrap(), &|| ()) {
        counts.add((2 + first.outcome.value_for(Seat::First) + second.outcome.value_for(Seat::Second)) as u8);
    }
    counts.compare().unwrap()
}

/// The worst that can happen to `bot` in `seat`, over every line that its opponent could play.
fn worst_case<G: Game>(position: &G, bot: Strategy, seat: Seat, seed: u64) -> i32 {
    if let Some(outcome) = position.outcome() {
        return outcome.value_for(seat);
    }
    let own_move = || vec![bot.player(seat, seed).play(position, None).mv];
    let moves = if position.to_move() == seat {
        own_move()
    } else {
        position.legal_moves()
    };
    moves
        .into_iter()
        .map(|mv| worst_case(&position.after(mv), bot, seat, seed))
        .min()
        .unwrap()
}

#[test]
fn alpha_beta_never_loses_tic_tac_toe() {
    let spec = "tictactoe".parse().unwrap();
    for (seat, seed) in Seat::BOTH
        .into_iter()
        .flat_map(|seat| (0..20).map(move |seed| (seat, seed)))
    {
        assert_eq!(
            worst_case(&TicTacToe::from_spec(&spec).unwrap(), strategy("ab", &spec), seat, seed),
            0
        );
    }
}

#[test]
fn nim_perfect_wins_every_won_position_against_every_defence() {
    let mut won = 0;
    let mut lost = 0;
    for (number, misere) in (1..5 * 5 * 5 * 5).flat_map(|number| [(number, false), (number, true)]) {
        let heaps = [1, 5, 25, 125].map(|digit| (number / digit % 5).to_string());
        let heaps: Vec<_> = heaps.into_iter().filter(|size| size != "0").collect();
        let spec = format!("nim:heaps={},misere={misere}", heaps.join("-"))
            .parse()
            .unwrap();
        let start = Nim::from_spec(&spec).unwrap();
        let value_by = |bot| strategy(bot, &spec).player(Seat::First, 0).analyse(&start, None).value;
        let value = value_by("ab:eval=null");
        assert_eq!(value_by("nim-perfect"), value, "{spec}");
        if value == Some(1) {
            assert_eq!(
                worst_case(&start, Strategy::NimPerfect, Seat::First, number),
                1,
                "{spec}"
            );
            won += 1;
        } else {
            lost += 1;
        }
    }
    assert!(won > 1000 && lost > 100, "{won} won and {lost} lost");
}

#[test]
fn nim_heuristic_lies_between_random_and_perfect() {
    for spec in [
        "nim",
        "nim:misere=true",
        "nim:heaps=7-6-5",
        "nim:heaps=1-3-5-7,misere=true",
    ] {
        let [below, above] = ["random", "nim-perfect"].map(|other| duel(spec, ["nim-heuristic", other], 56));
        assert!(
            below.score_low > 0.5 && above.score_high < 0.5,
            "{spec}: {below:?}, {above:?}"
        );
    }
}

#[test]
fn mcts_beats_random_in_every_game() {
    for game in two_player_games() {
        // A random game of chess is some 300 plies long.
        let pairs = if game == "chess" { 5 } else { 20 };
        let result = duel(game, ["mcts:playouts=200", "random"], pairs);
        assert!(result.score_low > 0.5, "{game}: {result:?}");
    }
}

#[test]
fn each_default_evaluation_beats_null_at_equal_depth() {
    let specs = [
        "tictactoe:width=9,height=9,k=5",
        "connect4",
        "connect4:width=9",
        "nim:heaps=7-6-5",
    ];
    for spec in specs.into_iter().chain([
        "isolation",
        "isolation:width=9",
        "sith-vs-rebels",
        "sith-vs-rebels:size=9",
    ]) {
        let result = duel(spec, ["ab2", "ab2:eval=null"], 60);
        assert!(result.score_low > 0.5, "{spec}: {result:?}");
    }
}

#[test]
fn the_default_evaluation_of_isolation_beats_improved_with_half_the_nodes() {
    let result = duel("isolation", ["ab:nodes=500", "ab:nodes=1000,eval=improved"], 200);
    assert!(result.score_low > 0.55, "{result:?}");
}

#[test]
fn the_classic_evaluations_follow_their_formulas() {
    let mut position = Isolation::from_spec(&"isolation".parse().unwrap()).unwrap();
    for text in ["b2", "d4"] {
        position.play(position.parse_legal(text).unwrap());
    }
    // Seat 0 has 4 moves and is 2 files and 2 ranks from the centre, where seat 1 has 8. 47 squares are blank.
    for (name, for_first, for_second) in [
        ("open", 4.0, 8.0),
        ("center", 8.0, 0.0),
        ("improved", -4.0, 4.0),
        ("share", 400.0 / 47.0 - 1600.0 / 47.0, 0.0),
        ("weighted", 0.2 - 7.6, 0.4 - 3.8),
        ("aggressive", -28.0, -8.0),
    ] {
        let eval: Eval = name.parse().unwrap();
        let [first, second] = Seat::BOTH.map(|seat| Evaluator::new(eval, seat).score(&position).points());
        // A score is for the seat to move, which is seat 0.
        assert!(
            (first - for_first).abs() < 0.01 && (second + for_second).abs() < 0.01,
            "{name}: {first}, {second}"
        );
    }
}
