//! The page of a two-player game, in play or finished.

use askama::{Template, filters::HtmlSafe};
use fairply_games::Outcome;
use serde_json::{Map, Value};

use super::{
    board::{Board, tokens},
    chart::Chart,
    move_charts,
    page::{Page, markup, render},
    replay::Controls,
    text,
};
use crate::{Game, Result, TournamentEntry, api::Site, arbiter::LiveGame};

/// The board, the clocks and the last move, after some number of plies.
#[derive(Template)]
#[template(path = "frame.html")]
struct Frame {
    ply: usize,
    board: Board,
    seats: [Side; 2],
    caption: String,
    /// What the bot said about the last move.
    info: Vec<(String, String)>,
}

impl HtmlSafe for Frame {}

struct Side {
    bot: String,
    token: &'static str,
    clock: String,
    to_move: bool,
    /// Its points, in the last frame.
    score: &'static str,
}

impl Frame {
    fn new(game: &str, bots: &[String], moves: &[String], left_ms: [f64; 2], result: Option<&str>) -> Result<Self> {
        let board = Board::after(game, moves)?;
        let side = |seat: usize| Side {
            bot: bots[seat].clone(),
            token: tokens(game)[seat],
            clock: text::millis(left_ms[seat]),
            to_move: result.is_none() && board.to_move == Some(seat),
            score: result.map_or("", |result| text::scores(result)[seat]),
        };
        let caption = moves.last().map_or("The start".to_owned(), |last| format!("Ply {}: {last}", moves.len()));
        Ok(Self { ply: moves.len(), seats: [0, 1].map(side), board, caption, info: Vec::new() })
    }

    fn stored(game: &Game, ply: usize) -> Result<Self> {
        let result = (ply == game.moves.len()).then_some(game.result.as_str());
        let mut left_ms = game.time_left(ply)?.map(|left| left.as_secs_f64() * 1000.0);
        if result.is_some() && game.reason == "timeout" {
            left_ms[ply % 2] = 0.0;
        }
        let mut frame = Self::new(&game.game, &game.bots, &game.moves[..ply], left_ms, result)?;
        let Some(last) = ply.checked_sub(1) else { return Ok(frame) };
        frame.caption += &match game.times_ms.get(last).copied().flatten() {
            Some(ms) => format!(", in {}", text::millis(ms)),
            None => ", given in the opening".to_owned(),
        };
        if let Some(credit) = game.credits_ms.get(last).copied().flatten().filter(|&ms| ms >= 1.0) {
            frame.caption += &format!(" and {} of lag", text::millis(credit));
        }
        frame.info = game.info.get(last).and_then(Option::as_ref).map_or(Vec::new(), |info| fields(info.get()));
        Ok(frame)
    }
}

/// The names and values of an `info`. Anything but an object is one value.
pub(super) fn fields(info: &str) -> Vec<(String, String)> {
    let plain = |value: Value| match value {
        Value::String(text) => text,
        Value::Number(number)
            if number.is_f64() && number.as_f64().is_some_and(|it| (0.1..1e9).contains(&it.abs())) =>
        {
            ((number.as_f64().unwrap_or_default() * 1e4).round() / 1e4).to_string()
        }
        other => other.to_string(),
    };
    match serde_json::from_str::<Map<String, Value>>(info) {
        Ok(fields) => fields.into_iter().map(|(name, value)| (name, plain(value))).collect(),
        Err(_) => vec![("info".to_owned(), info.to_owned())],
    }
}

pub(super) fn frames(game: &Game, from: usize) -> impl Iterator<Item = Result<String>> {
    (from..=game.moves.len()).map(|ply| markup(&Frame::stored(game, ply)?))
}

#[derive(Template)]
#[template(path = "game.html")]
struct GamePage {
    game: Game,
    tournament: TournamentEntry,
    verdict: String,
    /// Whether the bots' `info` is still held back.
    pair_is_open: bool,
    frame: Frame,
    controls: Controls,
    times: Option<Chart>,
    scores: Option<Chart>,
}

impl GamePage {
    const SECTION: &str = "games";
}

pub(super) async fn finished(site: &Site, game: Game, ply: Option<usize>) -> Page {
    let tournament = site.history.entry_of(&game.tournament_id).await?;
    let last = game.moves.len();
    let ply = ply.unwrap_or(last).min(last);
    render(&GamePage {
        verdict: match game.result.parse() {
            Ok(Outcome::Win(seat)) => format!("{} won", game.bots[seat.index()]),
            _ => "Drawn".to_owned(),
        },
        pair_is_open: game.other_game_id.is_none() && tournament.status == "running",
        frame: Frame::stored(&game, ply)?,
        controls: Controls { id: game.id.clone(), ply, last, pace: 700, autoplay: false },
        times: move_charts::times(&game, ply),
        scores: move_charts::scores(&game, ply),
        tournament,
        game,
    })
}

#[derive(Template)]
#[template(path = "live_game.html")]
struct LivePage {
    game: LiveGame,
    tournament: TournamentEntry,
    frame: Frame,
}

impl LivePage {
    const SECTION: &str = "games";
}

pub(super) async fn in_play(site: &Site, game: LiveGame) -> Page {
    let tournament = site.history.entry_of(&game.tournament_id).await?;
    let frame = Frame::new(&game.game, &game.bots, &game.moves, game.time_left_ms.map(|ms| ms as f64), None)?;
    render(&LivePage { game, tournament, frame })
}
