//! What every registered game must do. Registering a game is enough to have it tested.

use std::collections::{HashMap, HashSet};

use fairply_games::{AnyGame, Game, Rng, Spec, Visitor, two_player_games};
use serde_json::{Value, json};

const GAMES_PER_SPEC: u64 = 12;
/// Where a game with no ply limit is left.
const MAX_PLIES: u32 = 300;

/// Every game with its defaults and with a ply limit, then the options that change how a position is stored.
fn specs() -> Vec<Spec> {
    let registered = two_player_games().flat_map(|name| [name.to_owned(), format!("{name}:max_plies=7")]);
    let others = [
        "tictactoe:width=7,height=8,k=5",
        "tictactoe:width=8,height=3,k=8",
        "tictactoe:width=15,height=15,k=5",
        "connect4:width=10,height=10",
        "chess:variant=960",
        "nim:heaps=1-20-300,misere=true",
        "isolation:width=7,height=8",
        "isolation:width=15,height=15",
        "sith-vs-rebels:size=7,jedi=knight,double_step=true,stalemate=loss",
        "sith-vs-rebels:size=9,sith=3,rebel_rows=2,max_plies=0",
        "sith-vs-rebels:layout=.S.S.-.....-.....-.....-RRJRR",
    ];
    registered
        .chain(others.map(str::to_owned))
        .map(|text| text.parse().unwrap())
        .collect()
}

/// The positions of seeded random games, each with a label for failures.
fn positions(spec: &Spec) -> Vec<(String, Box<dyn AnyGame>)> {
    let mut positions = Vec::new();
    for seed in 0..GAMES_PER_SPEC {
        let mut position = spec.start().unwrap();
        let mut rng = Rng::new(seed);
        loop {
            positions.push((format!("{spec}, seed {seed}, ply {}", position.ply()), position.clone()));
            if position.ply() == MAX_PLIES || position.play_random(&mut rng).is_none() {
                break;
            }
        }
    }
    positions
}

fn written(write: impl Fn(&mut Vec<u8>)) -> Value {
    let mut out = b"[0,".to_vec();
    write(&mut out);
    out.push(b']');
    serde_json::from_slice::<Value>(&out).unwrap()[1].take()
}

#[test]
fn every_position_is_consistent() {
    for spec in specs() {
        let bound = spec.start().unwrap().max_plies_possible();
        for (label, position) in positions(&spec) {
            let legal = position.legal();
            assert_eq!(legal.is_empty(), position.is_over(), "{label}");
            assert_eq!(
                position.ending().is_some_and(|end| end.detail.ends_with('.')),
                position.is_over(),
                "{label}"
            );
            assert_eq!(legal.iter().collect::<HashSet<_>>().len(), legal.len(), "{label}");
            assert_eq!(position.to_move().index(), position.ply() as usize % 2, "{label}");
            assert!(position.ply() <= bound, "{label}");
            assert_eq!(written(|out| position.write_legal(out)), json!(legal), "{label}");
            assert!(written(|out| position.write_state(out)).is_object(), "{label}");
            assert!(
                position.render().starts_with(|c| c != '\n') && !position.render().ends_with('\n'),
                "{label}"
            );
        }
    }
}

#[test]
fn exactly_the_listed_moves_are_accepted() {
    for spec in specs() {
        let positions = positions(&spec);
        let mut texts: HashSet<_> = positions.iter().flat_map(|(_, position)| position.legal()).collect();
        let junk = [
            "", "0", "01", "+1", "-1", "99999", "a0", "a01", "p1", "o15", "a16", "é1", "a1é", "a1o15", "0:0", ":",
        ];
        texts.extend(junk.map(str::to_owned));
        for (label, position) in positions.iter().step_by(positions.len().div_ceil(40)) {
            let legal: HashSet<_> = position.legal().into_iter().collect();
            for text in &texts {
                let mut next = position.clone();
                let mut canonical = String::new();
                let accepted = next
                    .try_play_canonical(&format!(" {}\r\n", text.to_uppercase()), &mut canonical)
                    .is_ok();
                assert_eq!(accepted, legal.contains(text), "{label}: {text}");
                assert_eq!(canonical, if accepted { text } else { "" }, "{label}");
                assert_eq!(next.ply(), position.ply() + u32::from(accepted), "{label}: {text}");
                assert!(accepted || next.key() == position.key(), "{label}: {text}");
            }
        }
    }
}

#[test]
fn keys_are_equal_exactly_when_state_and_seat_are() {
    for spec in specs() {
        let mut by_key = HashMap::new();
        let mut by_state = HashMap::new();
        for (label, position) in positions(&spec) {
            let key = position.key();
            let mut state = position.state();
            if let Some(fen) = state["fen"].as_str() {
                // A key leaves out the two counters.
                state["fen"] = fen.rsplitn(3, ' ').last().into();
            }
            let state = (state.to_string(), position.to_move());
            assert_eq!(by_key.entry(key).or_insert(state.clone()), &state, "{label}");
            assert_eq!(by_state.entry(state).or_insert(key), &key, "{label}");
        }
    }
}

#[test]
fn the_typed_position_agrees_with_the_untyped_one() {
    struct Compare(Spec);
    impl Visitor for Compare {
        type Output = ();

        fn visit<G: Game>(self, mut typed: G) {
            assert_eq!((G::NAME, G::from_spec(&self.0).as_ref()), (self.0.name(), Some(&typed)));
            let mut untyped = self.0.start().unwrap();
            let mut rng = Rng::new(1);
            while !typed.is_over() && typed.ply() < MAX_PLIES {
                let moves = typed.legal_moves();
                assert_eq!(
                    moves.iter().map(G::Move::to_string).collect::<Vec<_>>(),
                    untyped.legal()
                );
                typed = typed.after(typed.parse_legal(&untyped.play_random(&mut rng).unwrap()).unwrap());
                assert_eq!(typed.outcome(), untyped.ending().map(|ending| ending.outcome));
                for mv in moves {
                    assert_eq!(
                        typed.clone().try_play(mv).is_ok(),
                        untyped.legal().contains(&mv.to_string())
                    );
                }
            }
        }
    }
    for spec in specs() {
        spec.visit(Compare(spec.clone())).unwrap();
    }
}

#[test]
fn a_refusal_quotes_only_a_short_printable_excerpt() {
    for spec in specs() {
        let refusal = spec
            .start()
            .unwrap()
            .try_play(&"\u{1b}[2J\u{202e}".repeat(10_000))
            .unwrap_err()
            .to_string();
        assert!(
            refusal.len() < 300 && !refusal.contains(['\u{1b}', '\u{202e}']),
            "{refusal}"
        );
    }
}
