use fairply_sdk::{Client, Error, Rng, Turn, Untyped};

/// Returns one of `position.legal`. `position.state` is the position, as JSON.
///
/// To search, take the game's own type in place of `Untyped`, as `sdk/fairply-sdk/examples/greedy.rs` does.
fn choose(position: &Untyped, turn: &mut Turn) -> String {
    // The time left for this move. Under a clock such as 10s+100ms, it has to last the whole game.
    let time_ms = turn.time_left().as_millis();
    // The info is stored with the move. A search would add "depth", "score" and "nodes".
    turn.info("note", format!("a random move, with {time_ms} ms left"));
    let mut rng = Rng::new(turn.seed() + u64::from(turn.ply()));
    position.legal[rng.below(position.legal.len())].clone()
}

fn main() -> Result<(), Error> {
    Client::new("starter").version("1").untyped_bot(choose).run()
}
