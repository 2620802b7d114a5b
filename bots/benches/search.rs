//! The speed of the house bots on one core: `cargo bench -p fairply-bots --bench search`.
//! It fails if a figure misses its target.

use std::{process::ExitCode, time::Instant};

use fairply_bots::{HouseBot, lab::Position, search::Decision};
use fairply_games::{Rng, two_player_games};

const ISOLATION_POSITIONS: usize = 21;

fn start(spec: &str) -> Position {
    Position::new(&spec.parse().expect("a known game"), "").expect("a two-player game")
}

/// The decision, and the seconds that it took.
fn search(bot: &str, position: &Position, clock: Option<&str>) -> (Decision<String>, f64) {
    let strategy = bot
        .parse()
        .and_then(|bot: HouseBot| bot.strategy(position.spec()))
        .expect("a house bot");
    let started = Instant::now();
    let decision = position.analyse(strategy, clock.map(|clock| clock.parse().expect("a clock")), 0);
    (decision, started.elapsed().as_secs_f64())
}

/// `None` if the random moves end the game.
fn isolation_at_ply_6(seed: u64) -> Option<Position> {
    let mut position = start("isolation");
    let mut rng = Rng::new(seed);
    for _ in 0..6 {
        let legal = position.game().legal();
        position
            .play(&legal[rng.below(legal.len())])
            .expect("a listed move is legal");
        position = position.unfinished().ok()?;
    }
    Some(position)
}

fn isolation_depth() -> bool {
    let positions = (0..).filter_map(isolation_at_ply_6).take(ISOLATION_POSITIONS);
    let searches = positions.map(|position| search("ab", &position, Some("150ms")).0);
    // A proof ends the search early, so its depth says nothing about speed.
    let mut depths: Vec<_> = searches
        .filter(|found| found.value.is_none())
        .map(|found| found.depth)
        .collect();
    depths.sort_unstable();
    let least = depths[0];
    let median = depths[depths.len() / 2];
    println!("isolation at ply 6 in 150 ms: depth {least} at least, {median} in the median (target 14)");
    least >= 14
}

fn playouts() -> bool {
    let (found, seconds) = search("mcts", &start("connect4"), Some("2s"));
    let rate = found.nodes as f64 / seconds;
    println!("connect4 playouts a second: {rate:.0} (target 300000)");
    rate >= 300_000.0
}

fn proof() -> bool {
    let (found, seconds) = search("ab", &start("sith-vs-rebels"), Some("30s"));
    let Decision {
        value, depth, nodes, ..
    } = found;
    println!("sith-vs-rebels: value {value:?} at depth {depth}, {nodes} nodes, {seconds:.2} s (target 2 s)");
    value == Some(1) && seconds <= 2.0
}

fn main() -> ExitCode {
    for game in two_player_games() {
        let (found, seconds) = search("mm:eval=null", &start(game), Some("300ms"));
        println!(
            "{game}: minimax visits {:.0} million positions a second",
            found.nodes as f64 / seconds / 1e6
        );
    }
    let targets_met = [isolation_depth(), playouts(), proof()];
    if !targets_met.contains(&false) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
