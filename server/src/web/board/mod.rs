//! Positions as SVG, drawn from the protocol's `state`.
//!
//! A game that is not named here needs no code: rows of letters become a plain board, and any other state is shown
//! as the game's own text. Squares are 10 units wide, and pieces are the shapes in `pieces.svg`.

mod grid;
mod heaps;
mod warehouse;

use askama::{Template, filters::HtmlSafe};
use fairply_games::{AnyGame, Outcome, Spec};
use grid::Grid;
use heaps::Heaps;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
pub(super) use warehouse::Warehouse;

use crate::{Error, Result};

#[derive(Debug, Template)]
#[template(path = "board/board.html")]
pub(super) struct Board {
    drawing: Drawing,
    /// The seat to move, unless the rules have ended the game.
    pub to_move: Option<usize>,
}

impl HtmlSafe for Board {}

#[derive(Debug)]
enum Drawing {
    Grid(Grid),
    Heaps(Heaps),
    Text(String),
}

impl Board {
    /// The position of `game` after `moves`, with what the last of them changed marked.
    pub fn after(game: &str, moves: &[String]) -> Result<Self> {
        let unreadable = |why: String| Error::Unreadable(format!("this release cannot replay the game: {why}"));
        let spec: Spec = game.parse().map_err(|error| unreadable(format!("{error}")))?;
        let mut position = spec.start().ok_or_else(|| unreadable("it is not for two players".into()))?;
        let start = position.state();
        let mut before = start.clone();
        for (ply, text) in moves.iter().enumerate() {
            if ply + 1 == moves.len() {
                before = position.state();
            }
            position.try_play(text).map_err(|error| unreadable(error.to_string()))?;
        }
        let to_move = (!position.is_over()).then(|| position.to_move().index());
        Ok(Self { drawing: Drawing::of(spec.name(), &start, &before, &*position), to_move })
    }
}

impl Drawing {
    fn of(name: &str, start: &Value, before: &Value, position: &dyn AnyGame) -> Self {
        fn field<T: DeserializeOwned>(state: &Value, key: &str) -> Option<Vec<T>> {
            Vec::deserialize(state.get(key)?).ok()
        }
        let now = position.state();
        let won = position.ending().is_some_and(|ending| ending.outcome != Outcome::Draw);
        let grid = || Some(Grid::new(name, &field::<String>(before, "board")?, &field::<String>(&now, "board")?, won));
        let heaps = || {
            Some(Heaps::new(
                &field::<usize>(start, "heaps")?,
                &field::<usize>(before, "heaps")?,
                &field::<usize>(&now, "heaps")?,
            ))
        };
        grid().map(Self::Grid).or_else(|| heaps().map(Self::Heaps)).unwrap_or_else(|| Self::Text(position.render()))
    }
}

/// The shapes that stand for the two seats of `game`.
pub(super) fn tokens(game: &str) -> [&'static str; 2] {
    match game.split(':').next() {
        Some("tictactoe") => ["cross", "nought"],
        Some("connect4") => ["disc-x", "disc-o"],
        Some("isolation") => ["knight-0", "knight-1"],
        Some("sith-vs-rebels") => ["rebel", "sith"],
        _ => ["seat-0", "seat-1"],
    }
}

#[cfg(test)]
mod tests {
    use fairply_games::Rng;

    use super::*;

    #[test]
    fn every_game_is_drawn_anew_after_every_move() {
        for game in fairply_games::two_player_games().chain(["nim:heaps=40-3", "tictactoe:width=15,height=4,k=4"]) {
            let (mut position, mut rng) = (game.parse::<Spec>().unwrap().start().unwrap(), Rng::new(1));
            let (mut moves, mut shown) = (Vec::new(), Board::after(game, &[]).unwrap().to_string());
            while let Some(text) = position.play_random(&mut rng) {
                moves.push(text);
                let board = Board::after(game, &moves).unwrap();
                assert_ne!(board.to_string(), shown, "{game}: {moves:?}");
                assert_eq!(board.to_move.is_none(), position.is_over());
                shown = board.to_string();
            }
        }
    }

    #[test]
    fn a_game_that_is_not_named_here_gets_a_plain_board() {
        let grid = Grid::new("hex", &["..".into(), "<.".into()], &["B.".into(), "<.".into()], false).to_string();
        assert!(grid.contains(">B</text>") && grid.contains(">&#60;</text>"), "{grid}");
        assert_eq!(grid.matches("class=\"last\"").count(), 1);
    }
}
