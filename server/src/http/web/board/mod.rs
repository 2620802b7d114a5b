//! Positions as SVG, drawn from the protocol's `state`.
//!
//! A game that is not named here needs no code: rows of letters become a plain board, and any other state is shown
//! as the game's own text. Squares are 10 units wide, and pieces are the shapes in `pieces.svg`.

mod grid;
mod heaps;
mod level;

use askama::{Template, filters::HtmlSafe};
use fairply_match::{
    GameKey, GameType, LengthLimits, Match, Moment, ResultLabel, SeatId, SeatSetup, Setup, TimeControl,
};
use fairply_protocol::Clock;
use fairply_store::{Error, Result};
use grid::Grid;
pub(super) use grid::tokens;
use heaps::Heaps;
pub(super) use level::LevelDrawing;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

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
    pub fn after(game: &GameKey, moves: &[String]) -> Result<Self> {
        let unreadable = |why: String| Error::Unreadable(format!("this release cannot replay the game: {why}"));
        let game_type = GameType::find(game).map_err(|error| unreadable(error.to_string()))?;
        let seat = |_| SeatSetup {
            player: String::new(),
            time: TimeControl::unenforced(Clock::PerMove { move_ms: 1 }),
            seed: 0,
        };
        let setup = Setup {
            id: String::new(),
            seats: (0..game_type.seats()).map(seat).collect(),

            limits: LengthLimits::NONE,
            ..Setup::default()
        };
        let mut state = game_type
            .new_match(setup)
            .map_err(|error| unreadable(error.to_string()))?;
        let now = Moment::default();
        let _ = state.start(now);
        let start = public_state(&state);
        let mut before = start.clone();
        for (ply, text) in moves.iter().enumerate() {
            if ply + 1 == moves.len() {
                before = public_state(&state);
            }
            let seat = state.waiting().first().unwrap_or(SeatId(0));
            let played = state.on_move(now, seat, ply as u32, text, None);
            if played.is_err() || state.fault(seat).is_some() {
                return Err(unreadable(format!("the move of ply {ply} is not legal")));
            }
        }
        let to_move = state.waiting().first().filter(|_| !state.is_over());
        Ok(Self {
            drawing: Drawing::of(&start, &before, &state),
            to_move: to_move.map(SeatId::index),
        })
    }
}

/// The protocol's `state`, as a spectator may see it.
fn public_state(state: &Match) -> Value {
    let mut json = Vec::new();
    state.rules().write_view(None, &mut json);
    serde_json::from_slice(&json).unwrap_or_default()
}

impl Drawing {
    fn of(start: &Value, before: &Value, state: &Match) -> Self {
        fn field<T: DeserializeOwned>(state: &Value, key: &str) -> Option<Vec<T>> {
            Vec::deserialize(state.get(key)?).ok()
        }
        let name = state.game().name();
        let now = public_state(state);
        let won = state.result().is_some_and(|result| result.label != ResultLabel::Draw);
        let grid = || {
            Some(Grid::new(
                name,
                &field::<String>(before, "board")?,
                &field::<String>(&now, "board")?,
                won,
            ))
        };
        let heaps = || {
            Some(Heaps::new(
                &field::<usize>(start, "heaps")?,
                &field::<usize>(before, "heaps")?,
                &field::<usize>(&now, "heaps")?,
            ))
        };
        grid()
            .map(Self::Grid)
            .or_else(|| heaps().map(Self::Heaps))
            .unwrap_or_else(|| Self::Text(state.rules().render()))
    }
}

#[cfg(test)]
mod tests {
    use fairply_games::{Rng, Spec};

    use super::*;

    #[test]
    fn every_game_is_drawn_anew_after_every_move() {
        for game in fairply_games::two_player_games().chain(["nim:heaps=40-3", "tictactoe:width=15,height=4,k=4"]) {
            let mut position = game.parse::<Spec>().unwrap().start().unwrap();
            let mut rng = Rng::new(1);
            let mut moves = Vec::new();
            let mut shown = Board::after(&GameKey::new(game), &[]).unwrap().to_string();
            while let Some(text) = position.play_random(&mut rng) {
                moves.push(text);
                let board = Board::after(&GameKey::new(game), &moves).unwrap();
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
