use fairply_sdk::{Client, Error, Game, Rng, Turn, games::Connect4};

/// Wins if it can, and otherwise plays at random.
fn choose(position: &Connect4, turn: &mut Turn) -> <Connect4 as Game>::Move {
    let moves = position.legal_moves();
    let random = moves[Rng::new(turn.seed() + u64::from(turn.ply())).below(moves.len())];
    moves
        .into_iter()
        .find(|&mv| position.after(mv).is_over())
        .unwrap_or(random)
}

fn main() -> Result<(), Error> {
    Client::new("greedy").bot(choose).run()
}
