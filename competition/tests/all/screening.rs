//! A screening keeps the openings in which the stronger bot wins, and its order of play favours the best of them.

use fairply_competition::{Fixture, Places, RulesError, Screeners, Screening};
use serde_json::json;

use crate::arena::request;

/// Seat 0 wins unless the opening starts with `4 4`, as 1 in 49 random ones do. There the bot with the lower index wins.
struct RareSkill {
    batches_left: usize,
}

impl Screeners for RareSkill {
    type Error = RulesError;

    fn play(&mut self, fixtures: &[Fixture]) -> Result<Vec<Places>, RulesError> {
        let first_wins = |it: &Fixture| !it.opening.join(" ").starts_with("4 4") || it.bots[0] < it.bots[1];
        let places = |it| Places::from(if first_wins(it) { [1, 2] } else { [2, 1] });
        Ok(fixtures.iter().map(places).collect())
    }

    fn goes_on(&mut self, _tried: usize) -> bool {
        self.batches_left = self.batches_left.saturating_sub(1);
        self.batches_left > 0
    }
}

#[test]
fn a_screening_finds_more_rare_openings_than_chance_gives() {
    let screening = Screening {
        bots: 4,
        count: 100,
        max_plies: 8,
        has_time_limit: true,
        seed: 1,
    };
    let run = |batches_left| screening.run(&"connect4".parse().unwrap(), &mut RareSkill { batches_left });
    let book = run(usize::MAX).unwrap();
    assert_eq!((book.openings.len(), book.candidates), (100, 2000));
    assert!(book.openings.iter().all(|line| line.starts_with("4 4")), "{book:?}");
    let stopped = run(1).unwrap();
    assert!(stopped.candidates == 16 && stopped.openings.len() <= 4);
}

#[test]
fn a_weighted_order_draws_each_line_by_one_over_its_rank() {
    const SEEDS: u64 = 1100;
    let mut firsts = [0_u32; 3];
    for seed in 0..SEEDS {
        let options = json!({"seed": seed, "openings": ["1", "2", "3"], "openings_order": "weighted"});
        let book = request(2, options).settle(&Default::default(), 0).unwrap().book;
        firsts[book[0].moves.parse::<usize>().unwrap() - 1] += 1;
    }
    for (count, expected) in firsts.into_iter().zip([600, 300, 200]) {
        assert!(count.abs_diff(expected) < 50, "{firsts:?}");
    }
}
