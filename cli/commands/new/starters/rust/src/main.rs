use fairply_sdk::{Client, Error, Rng, Turn, Untyped};

/// Returns one of `position.legal`, before `turn.deadline()`. `position.state` is the position, as JSON.
///
/// To search, take the game's own type in place of `Untyped`, as `sdk/fairply-sdk/examples/greedy.rs` does.
fn choose(position: &Untyped, turn: &mut Turn) -> String {
    let mut rng = Rng::new(turn.seed() + u64::from(turn.ply()));
    position.legal[rng.below(position.legal.len())].clone()
}

fn main() -> Result<(), Error> {
    Client::new("starter").version("1").untyped_bot(choose).run()
}
