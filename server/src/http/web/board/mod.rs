//! Positions as SVG, drawn from the protocol's `state` or from a referee's frame.
//!
//! A game that is not named here needs no code: rows of letters become a plain board, and any other state is shown
//! as the game's own text. Squares are 10 units wide, and pieces are the shapes in `pieces.svg`.

mod grid;
mod heaps;
mod level;

use askama::{Template, filters::HtmlSafe};
use fairply_match::{
    GameKey, GameType, LengthLimits, Match, Moment, PlyFrame, ResultLabel, SeatId, SeatSetup, Setup, Start, TimeControl,
};
use fairply_protocol::Clock;
use fairply_store::{Error, Result};
use grid::Grid;
pub(super) use grid::token;
use heaps::Heaps;
pub(super) use level::LevelDrawing;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

#[derive(Debug, Template)]
#[template(path = "board/board.html")]
pub(super) struct Board {
    drawing: Drawing,
    /// The text of a frame that has a picture too.
    text: Option<String>,
}

impl HtmlSafe for Board {}

#[derive(Debug)]
enum Drawing {
    Grid(Grid),
    Heaps(Heaps),
    /// A referee's SVG. As an image it can run no script, load nothing and touch nothing else on the page.
    Image {
        svg: String,
        description: String,
    },
    Text(String),
    /// Why there is nothing to show.
    Notice(&'static str),
}

/// A larger board of a referee's is shown as text, as a drawing would be neither legible nor small.
const MAX_GRID_SIDE: usize = 64;

fn fits_a_grid(rows: &[String]) -> bool {
    (1..=MAX_GRID_SIDE).contains(&rows.len()) && rows.iter().all(|row| row.chars().count() <= MAX_GRID_SIDE)
}

impl Board {
    /// What stands for a position that is secret.
    pub fn withheld() -> Self {
        Self::of(Drawing::Notice("Hidden for now"), None)
    }

    fn of(drawing: Drawing, text: Option<String>) -> Self {
        Self { drawing, text }
    }

    /// A referee's `frame`. The squares that differ from those of the frame `before` it are marked.
    pub fn of_frame(frame: Option<&PlyFrame>, before: Option<&PlyFrame>) -> Self {
        let Some(frame) = frame else {
            return Self::of(Drawing::Notice("No frame"), None);
        };
        let drawing = if let Some(svg) = &frame.svg {
            let rows = frame.board.as_ref().map(|rows| rows.join(" / "));
            Drawing::Image {
                svg: with_namespace(svg),
                description: rows.unwrap_or_else(|| "The position".to_owned()),
            }
        } else if let Some(rows) = frame.board.as_ref().filter(|rows| fits_a_grid(rows)) {
            let before = before.and_then(|before| before.board.as_ref());
            Drawing::Grid(Grid::new("", before.unwrap_or(rows), rows, false))
        } else {
            return Self::of(Drawing::Text(frame.render()), None);
        };
        Self::of(drawing, frame.text.clone())
    }

    /// The `board` in what a referee shows a seat, if that is rows of letters.
    pub fn of_view(view: &Value) -> Option<Self> {
        let rows = Vec::<String>::deserialize(view.get("board")?)
            .ok()
            .filter(|rows| fits_a_grid(rows))?;
        Some(Self::of(Drawing::Grid(Grid::new("", &rows, &rows, false)), None))
    }

    /// A picture that a built-in `game` of two seats is known by.
    pub fn sample(game: &GameType) -> Option<Self> {
        let moves = match game.key().as_str() {
            "tictactoe" => "b2 a3 c3 a1",
            "connect4" => "4 4 3 5 5 2 4 3",
            "isolation" => "c3 e5 d5 f3",
            _ => "",
        };
        let moves = Vec::from_iter(moves.split_whitespace().map(str::to_owned));
        let can_be_drawn = game.key().is_built_in() && game.seats() == 2;
        can_be_drawn.then(|| Self::after(game.key(), None, &moves).ok())?
    }

    /// With places to click, and seen from the side of the first seat or of the second.
    pub fn for_a_player(mut self, game: &str, has_first_seat: bool) -> Self {
        if let Drawing::Grid(grid) = &mut self.drawing {
            grid.is_playable = true;
            if !has_first_seat && matches!(game, "chess" | "sith-vs-rebels") {
                grid.turn_round();
            }
        }
        self
    }

    /// Without the text beside its picture.
    pub fn picture_only(self) -> Self {
        Self { text: None, ..self }
    }

    /// The position of `game` after `moves` from `start` or its own, with what the last of them changed marked.
    pub fn after(game: &GameKey, start: Option<&str>, moves: &[String]) -> Result<Self> {
        let unreadable = |why: String| Error::Unreadable(format!("this release cannot replay the game: {why}"));
        let game_type = GameType::find(game).map_err(|error| unreadable(error.to_string()))?;
        let seat = |_| SeatSetup {
            player: String::new(),
            time: TimeControl::unenforced(Clock::PerMove { move_ms: 1 }),
            seed: 0,
        };
        let start = start.map(|position| Start::at(position.to_owned()));
        let setup = Setup {
            start: start.as_ref(),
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
        Ok(Self::of(Drawing::of(&start, &before, &state), None))
    }
}

/// A browser shows no image without it, although SVG that is written for a page needs none.
fn with_namespace(svg: &str) -> String {
    if svg.contains("xmlns=") {
        return svg.to_owned();
    }
    svg.replacen("<svg", r#"<svg xmlns="http://www.w3.org/2000/svg""#, 1)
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
            let mut shown = Board::after(&GameKey::new(game), None, &[]).unwrap().to_string();
            while let Some(text) = position.play_random(&mut rng) {
                moves.push(text);
                let board = Board::after(&GameKey::new(game), None, &moves).unwrap();
                assert_ne!(board.to_string(), shown, "{game}: {moves:?}");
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
