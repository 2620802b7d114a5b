//! A random opening for one local game.

use fairply_games::Rng;
use fairply_match::{GameKind, GameType, RandomOpening};

/// The `opening` and the `random_opening` of a `Setup`, for up to `plies` random moves that do not end the game.
pub(crate) fn draw_opening(game: &GameType, plies: u32, rng: &mut Rng) -> (Vec<String>, Option<RandomOpening>) {
    match game.kind() {
        GameKind::Compiled { start, .. } => {
            let mut position = start.clone();
            let moves = (0..plies).map_while(|_| position.play_random(rng).filter(|_| !position.is_over()));
            (moves.collect(), None)
        }
        GameKind::Referee(_) => {
            let seed = rng.next_u64();
            (Vec::new(), Some(RandomOpening { plies, seed }))
        }
        GameKind::Sokoban => (Vec::new(), None),
    }
}
