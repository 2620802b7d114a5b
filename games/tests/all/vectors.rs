//! Move counts and whole games from independent implementations of the rules.

use fairply_games::{Game, Spec, Visitor, perft};
use serde::Deserialize;
use serde_json::Value;

struct Perft(u32);

impl Visitor for Perft {
    type Output = u64;

    fn visit<G: Game>(self, start: G) -> u64 {
        perft(&start, self.0)
    }
}

fn canonical(text: &str) -> Spec {
    let spec: Spec = text.parse().unwrap();
    assert_eq!(spec.as_str(), text);
    spec
}

#[test]
fn every_move_count_matches() {
    let rows: Vec<_> = include_str!("../vectors/perft.tsv").lines().skip(1).collect();
    assert_eq!(rows.len(), 323);
    for row in rows {
        let [spec, depth, nodes] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        assert_eq!(
            canonical(spec).visit(Perft(depth.parse().unwrap())),
            nodes.parse().ok(),
            "{row}"
        );
    }
}

#[derive(Deserialize)]
struct Recorded {
    spec: String,
    moves: Vec<String>,
    result: String,
    ending: String,
    legal_counts: Vec<usize>,
    final_state: Value,
    states: Option<Vec<Value>>,
    legal: Option<Vec<Vec<String>>>,
}

#[test]
fn every_recorded_game_replays() {
    let lines: Vec<_> = include_str!("../vectors/games.jsonl").lines().collect();
    assert_eq!(lines.len(), 150);
    for line in lines {
        let game: Recorded = serde_json::from_str(line).unwrap();
        let mut position = canonical(&game.spec).start().unwrap();
        for (ply, mv) in game.moves.iter().enumerate() {
            let mut legal = position.legal();
            legal.sort();
            assert_eq!(legal.len(), game.legal_counts[ply], "ply {ply} of {line}");
            if let (Some(states), Some(lists)) = (&game.states, &game.legal) {
                assert_eq!(
                    (&position.state(), &legal),
                    (&states[ply], &lists[ply]),
                    "ply {ply} of {line}"
                );
            }
            position.try_play(mv).unwrap();
        }
        let ending = position.ending().unwrap();
        assert_eq!(
            (ending.outcome.as_str(), position.state()),
            (&*game.result, game.final_state),
            "{line}"
        );
        assert_eq!(ending.by_ply_limit, game.ending == "max-plies", "{line}");
    }
}
