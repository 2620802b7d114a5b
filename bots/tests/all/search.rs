//! The searches against solved positions, and against plain minimax.

use std::time::Instant;

use fairply_bots::{Strategy, lab::Position, search::Decision};
use fairply_games::{Game, Rng, Seat, Spec, Visitor, two_player_games};

use crate::support::strategy;

fn position(spec: &str, moves: &str) -> Position {
    Position::new(&spec.parse().unwrap(), moves).unwrap()
}

/// With no clock, so that no result depends on the machine.
fn search(bot: &str, position: &Position, seed: u64) -> Decision<String> {
    position.analyse(strategy(bot, position.spec()), None, seed)
}

/// Each row's position, value and best moves.
fn solved_positions() -> Vec<(Position, i32, Vec<&'static str>)> {
    let rows = include_str!("../vectors/values.tsv").lines().skip(1).map(|row| {
        let [spec, moves, value, best] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        (position(spec, moves), value.parse().unwrap(), best.split(' ').collect())
    });
    let rows: Vec<_> = rows.collect();
    assert_eq!(rows.len(), 213);
    rows
}

#[test]
fn alpha_beta_proves_every_solved_position() {
    for (seed, (position, value, best)) in (0..).zip(solved_positions()) {
        for bot in ["ab", "ab250", "ab:eval=null"] {
            let found = search(bot, &position, seed);
            assert!(
                found.value == Some(value) && best.contains(&&*found.mv),
                "{bot}: {found:?} in {position:?}"
            );
        }
    }
}

#[test]
fn whatever_mcts_proves_is_true() {
    let mut proven = 0;
    for (position, value, best) in solved_positions() {
        let found = search("mcts:playouts=3000", &position, 1);
        if found.value.is_some() {
            assert!(
                found.value == Some(value) && best.contains(&&*found.mv),
                "{found:?} in {position:?}"
            );
            proven += 1;
        }
    }
    assert!(proven > 50, "only {proven} proofs");
}

#[test]
#[ignore = "needs Pascal Pons's benchmark, in the folder that FAIRPLY_CORPUS names"]
fn alpha_beta_finds_the_score_of_every_position_of_pons() {
    let Some(file) = crate::corpus::public_file("vectors/connect4_pons.tsv") else {
        return;
    };
    let text = std::fs::read_to_string(file).unwrap();
    assert_eq!(text.lines().count(), 201);
    for row in text.lines().skip(1) {
        let [_, moves, score] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let score: i32 = score.parse().unwrap();
        let found = search("ab", &position("connect4", &moves.replace("", " ")), 0);
        assert_eq!(found.value, Some(score.signum()), "{row}");
        // The winner wins with its own piece number 22 - |score|.
        let last_ply = moves.len() + 10_000 - found.score.unwrap().abs() as usize;
        assert!(
            score == 0 || last_ply.div_ceil(2) as i32 == 22 - score.abs(),
            "{row}: {found:?}"
        );
    }
}

/// Plays a random game. Each bot keeps its memory through it, and must agree with minimax at every position.
struct AgreeWithMinimax<'a> {
    spec: &'a Spec,
    options: String,
    seed: u64,
}

impl Visitor for AgreeWithMinimax<'_> {
    type Output = ();

    fn visit<G: Game>(self, mut position: G) {
        let Self { spec, options, seed } = self;
        let seated = |bot: String| Seat::BOTH.map(|seat| strategy(&bot, spec).player::<G>(seat, seed));
        let mut reference = seated(format!("mm:{options}"));
        let switches = ["", ",table=false", ",ordering=false", ",table=false,ordering=false"];
        let mut others = switches.map(|switch| (switch, seated(format!("ab:{options}{switch}"))));
        let mut rng = Rng::new(seed);
        while !position.is_over() && position.ply() < 50 {
            let seat = position.to_move().index();
            let expected = reference[seat].analyse(&position, None);
            for (switch, players) in &mut others {
                let found = players[seat].analyse(&position, None);
                let at = format!("{spec}, {options}{switch}, seed {seed}, ply {}", position.ply());
                assert_eq!((found.score, found.mv), (expected.score, expected.mv), "{at}");
                assert!(expected.value.is_none() || found.value == expected.value, "{at}");
            }
            let moves = position.legal_moves();
            position.play(moves[rng.below(moves.len())]);
        }
    }
}

#[test]
fn every_switch_of_alpha_beta_gives_the_score_and_the_move_of_minimax() {
    let registered = two_player_games().flat_map(|name| {
        let (full, limited) = if name == "chess" { (3, 3) } else { (4, 5) };
        [(name.to_owned(), full), (format!("{name}:max_plies=9"), limited)]
    });
    // Nim and Sith vs Rebels reach one position at different plies, which matters once the limit is in sight.
    let others = [
        ("nim:heaps=2-3-4,max_plies=6", 8),
        ("nim:heaps=3-3-4,misere=true", 7),
        (
            "sith-vs-rebels:layout=S....-.....-.....-.....-...JJ,jedi=king,max_plies=8",
            6,
        ),
        ("sith-vs-rebels:size=9,sith=3,jedi=knight", 3),
        ("connect4:width=4,height=4,k=3", 8),
        ("connect4:width=9", 3),
        ("isolation:width=8,height=4", 6),
    ];
    for (spec, deepest) in registered.chain(others.map(|(spec, depth)| (spec.to_owned(), depth))) {
        let spec: Spec = spec.parse().unwrap();
        let evals: &[_] = if spec.name() == "isolation" {
            &["default", "share", "center"]
        } else {
            &["default", "null"]
        };
        for seed in 0..12 {
            let options = format!(
                "depth={},eval={}",
                deepest - seed as usize / 4,
                evals[seed as usize % evals.len()]
            );
            spec.visit(AgreeWithMinimax {
                spec: &spec,
                options,
                seed,
            })
            .unwrap();
        }
    }
}

#[test]
fn the_rebels_force_a_win_at_ply_21_and_no_sooner() {
    assert_eq!(
        search("ab", &position("sith-vs-rebels", ""), 0).score,
        Some(10_000.0 - 21.0)
    );
    assert_eq!(
        search("ab", &position("sith-vs-rebels:max_plies=20", ""), 0).value,
        Some(0)
    );
}

#[test]
fn the_quickest_win_and_the_slowest_loss_are_chosen() {
    for (bot, seed) in ["mm", "ab", "ab:ordering=false"]
        .into_iter()
        .flat_map(|bot| (0..8).map(move |seed| (bot, seed)))
    {
        // X wins at once on c3, and later after most other moves.
        assert_eq!(search(bot, &position("tictactoe", "a1 b1 b2 a2"), seed).mv, "c3");
        // O is lost, but blocking on c3 holds out for two plies more.
        assert_eq!(search(bot, &position("tictactoe", "a1 b1 b2"), seed).mv, "c3");
    }
}

#[test]
fn the_seed_alone_breaks_ties_and_favours_no_move() {
    let start = position("tictactoe", "");
    let picks = || (0..450).map(|seed| search("ab9", &start, seed).mv).collect::<Vec<_>>();
    let first = picks();
    assert_eq!(first, picks());
    for mv in start.game().legal() {
        let count = first.iter().filter(|&pick| *pick == mv).count();
        assert!((25..=75).contains(&count), "{mv} was chosen {count} times of 450");
    }
}

#[test]
fn each_part_of_alpha_beta_saves_nodes() {
    let start = position("connect4", "4 4");
    let bots = ["mm7", "ab7:table=false,ordering=false", "ab7:table=false", "ab7"];
    let nodes = bots.map(|bot| search(bot, &start, 0).nodes);
    assert!(nodes.is_sorted_by(|more, fewer| more > fewer), "{nodes:?}");
}

#[test]
fn a_node_limit_is_kept_exactly_and_is_no_truncation() {
    for (bot, nodes) in [
        ("ab:nodes=1", 1),
        ("ab:nodes=5000", 5000),
        ("mm:nodes=77", 77),
        ("mcts:playouts=500", 500),
    ] {
        let found = search(bot, &position("connect4", ""), 0);
        assert_eq!((found.nodes, found.truncated), (nodes, false), "{bot}");
    }
}

/// Asks for a move when the time has already run out.
struct TooLate(Strategy);

impl Visitor for TooLate {
    type Output = Decision<String>;

    fn visit<G: Game>(self, position: G) -> Decision<String> {
        self.0
            .player(position.to_move(), 0)
            .play(&position, Some(Instant::now()))
            .into_text()
    }
}

#[test]
fn a_search_past_its_deadline_stops_at_once_with_a_legal_move() {
    let widest_nim = format!("nim:heaps=39{}", "-39".repeat(255));
    for spec in [
        "connect4",
        "tictactoe:width=15,height=15,k=5",
        "sith-vs-rebels:size=15,max_plies=0",
        &widest_nim,
    ] {
        let start = position(spec, "");
        for (bot, fixed) in [
            ("ab", false),
            ("mm", false),
            ("mcts", false),
            ("ab30", true),
            ("mm30", true),
        ] {
            let found = start.visit(TooLate(strategy(bot, start.spec())));
            assert!(
                start.game().legal().contains(&found.mv) && found.nodes <= 2048,
                "{bot} in {spec}: {found:?}"
            );
            assert_eq!(
                found.info().any(|(key, _)| key == "truncated"),
                fixed,
                "{bot} in {spec}"
            );
        }
    }
}
