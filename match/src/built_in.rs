//! The names of the games that need no referee.

use fairply_games::two_player_games;

/// The names of all the built-in games.
pub fn built_in_games() -> impl Iterator<Item = &'static str> {
    two_player_games().chain(["sokoban"])
}
