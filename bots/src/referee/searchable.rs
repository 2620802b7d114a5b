//! Which referees' games can be searched.

use fairply_protocol::RefereeHello;

/// Why the game cannot be searched by replaying its moves, as words that follow its name.
pub(crate) fn search_obstacle(hello: &RefereeHello) -> Option<&'static str> {
    match (hello.lists_moves, hello.chance, hello.hidden) {
        (false, _, _) => Some("does not list its moves"),
        (_, true, true) => Some("has chance and hidden information"),
        (_, true, false) => Some("has chance"),
        (_, false, true) => Some("has hidden information"),
        (_, false, false) => None,
    }
}
