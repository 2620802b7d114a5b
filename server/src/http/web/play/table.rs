//! The page of a guest's game. It is drawn only from what the arbiter has told that seat.

use askama::Template;
use fairply_arbiter::{Invitation, NO_CLOCK};
use fairply_competition::wording::{counted, score};
use fairply_protocol::GameOver;
use fairply_store::Result;
use serde_json::Value;

use crate::http::web::{
    board::{Board, LevelDrawing, token},
    guests::{Guest, Puzzle, Seat},
    text,
};

/// With more legal moves than this, a move is typed.
const MAX_BUTTONS: usize = 500;

#[derive(Template)]
#[template(path = "play/table.html")]
pub(super) struct Table {
    invitation: Invitation,
    seat: Seat,
    /// With the move that has just been sent.
    moves: Vec<String>,
    board: Option<Board>,
    level: Option<LevelDrawing>,
    /// What a referee shows this seat, beside any board.
    view: Vec<(String, String)>,
    refusal: Option<String>,
}

impl Table {
    const SECTION: &str = "play";

    pub fn of(guest: &Guest, refusal: Option<String>) -> Result<Self> {
        let invitation = guest.invitation.clone();
        let seat = guest.seat.borrow().clone();
        let game = invitation.game.key();
        let moves = Vec::from_iter(seat.moves.iter().chain(&seat.sent).cloned());
        let (board, view) = match &seat.view {
            _ if game.is_sokoban() => (None, Vec::new()),
            _ if game.is_built_in() => {
                let board = Board::after(game, None, &moves)?;
                (
                    Some(board.for_a_player(game.name(), invitation.moves_first)),
                    Vec::new(),
                )
            }
            Some(view) => (Board::of_view(view), fields(view)),
            None => (None, Vec::new()),
        };
        let level = seat.puzzle.as_ref().map(|puzzle| {
            let mut drawing = LevelDrawing::new(&puzzle.level);
            puzzle.letters.chars().for_each(|letter| drawing.step(letter));
            drawing
        });
        Ok(Self {
            invitation,
            seat,
            moves,
            board,
            level,
            view,
            refusal,
        })
    }

    fn own_seat(&self) -> usize {
        usize::from(!self.invitation.moves_first && self.invitation.opponent.is_some())
    }

    /// The shapes of the guest and of the opponent.
    fn tokens(&self) -> [String; 2] {
        [self.own_seat(), 1 - self.own_seat()].map(|seat| token(self.invitation.game.name(), seat))
    }

    fn is_over(&self) -> bool {
        self.seat.over.is_some() || self.seat.is_closed
    }

    fn awaits_opponent(&self) -> bool {
        !self.is_over() && self.seat.turn.is_none()
    }

    fn headline(&self) -> String {
        let opponent = self
            .invitation
            .opponent
            .as_ref()
            .map_or("The level", |bot| bot.as_str());
        match &self.seat.over {
            Some(over) => self.result(over),
            None if self.seat.is_closed => "The game was called off.".to_owned(),
            None if self.seat.turn.is_some() => "Your move".to_owned(),
            None if self.invitation.opponent.is_none() => "One moment…".to_owned(),
            None if self.seat.game_id.is_none() => format!("Waiting for {opponent} to be free…"),
            None => format!("{opponent} is thinking…"),
        }
    }

    fn result(&self, over: &GameOver) -> String {
        let own = self.own_seat();
        let outcome = match (&over.places[..], over.result.as_deref()) {
            (_, None) => return "The game was called off.".to_owned(),
            (_, Some("solved")) => "Solved!",
            (&[first, second], _) if first == second => "A draw.",
            (places @ [_, _], _) if places[own] == 1 => "You won!",
            ([_, _], _) => "You lost.",
            _ => "Not solved.",
        };
        match over
            .scores
            .get(own)
            .filter(|_| !self.invitation.game.key().is_built_in())
        {
            Some(&own_score) => format!("{outcome} Your score is {}.", score(own_score)),
            None => outcome.to_owned(),
        }
    }

    /// Why the game ended, in the names that this page uses.
    fn detail(&self, over: &GameOver) -> String {
        let own = self.own_seat();
        match (
            over.faults.get(own).and_then(Option::as_deref),
            &self.invitation.opponent,
        ) {
            (Some("resign"), _) => "You resigned.".to_owned(),
            (Some("timeout"), _) => "Your time ran out.".to_owned(),
            (_, Some(opponent)) => {
                let detail = over.detail.replace(&format!("Seat {own}"), "Your side");
                detail.replace(&format!("Seat {}", 1 - own), opponent.as_str())
            }
            (_, None) => over.detail.clone(),
        }
    }

    /// How a built-in game is played on this page.
    fn hint(&self) -> Option<&'static str> {
        Some(match self.invitation.game.name() {
            "tictactoe" => "Click a square. The first to fill a line wins.",
            "connect4" => "Click a column. The first to fill a line wins.",
            "nim" => "Click a stone, to take it and all above it. The last stone wins, or in the misère game loses.",
            "isolation" => {
                "Click a marked square. You move as a knight, no square is used twice, and whoever cannot move loses."
            }
            "chess" | "sith-vs-rebels" => "Click an outlined piece, and then a marked square.",
            _ => return None,
        })
    }

    /// The moves that get a button.
    fn buttons(&self) -> &[String] {
        let legal = self.seat.turn.as_ref().and_then(|(turn, _)| turn.legal.as_deref());
        legal.filter(|legal| legal.len() <= MAX_BUTTONS).unwrap_or_default()
    }

    /// The milliseconds that are left for this move, if the guest has a clock.
    fn time_left(&self) -> Option<u64> {
        let (turn, since) = self.seat.turn.as_ref().filter(|_| self.invitation.clock != NO_CLOCK)?;
        Some(turn.time_ms.saturating_sub(since.elapsed().as_millis() as u64))
    }

    /// How far the guest has come in a level, against the best that is known.
    fn progress(&self) -> Option<String> {
        let Puzzle { letters, best, .. } = self.seat.puzzle.as_ref()?;
        let made = letters.len() as u64;
        let moves = counted(made, "move");
        Some(match *best {
            Some(best) if self.seat.over.as_ref().is_some_and(|it| it.reason == "normal") && made <= best => {
                format!("{moves}. There is no shorter solution.")
            }
            Some(best) => format!("{moves}. The best solution has {best}."),
            None => format!("{moves}. No solution is known yet."),
        })
    }

    /// The fields of the form that starts the same game again.
    fn again(&self) -> Vec<(&'static str, String)> {
        let Invitation {
            game,
            opponent,
            clock,
            level,
            ..
        } = &self.invitation;
        let mut fields = vec![("game", game.to_string()), ("clock", clock.to_string())];
        fields.push(("seat", self.own_seat().to_string()));
        fields.extend(opponent.as_ref().map(|bot| ("bot", bot.to_string())));
        let is_solved = self.seat.over.as_ref().is_some_and(|over| over.reason == "normal");
        fields.extend(level.map(|level| ("level", level.saturating_add(is_solved.into()).to_string())));
        fields
    }
}

fn fields(view: &Value) -> Vec<(String, String)> {
    match view {
        Value::Object(fields) => {
            let others = fields
                .iter()
                .filter(|(name, _)| *name != "board" || Board::of_view(view).is_none());
            others
                .map(|(name, value)| (name.clone(), text::info_value(value.clone())))
                .collect()
        }
        other => vec![("state".to_owned(), text::info_value(other.clone()))],
    }
}
