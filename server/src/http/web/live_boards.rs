//! The live boards, on the front page and on a tournament's.

use askama::Template;
use axum::{
    extract::State,
    response::{Html, IntoResponse},
};
use fairply_competition::wording::grouped;
use jiff::{SignedDuration, Timestamp};

use fairply_arbiter::LiveGame;
use fairply_match::GameKey;
use fairply_store::{Game, Result};

use super::{
    board::{Board, tokens},
    page::{Page, markup},
    state::WebState,
    text,
};
use crate::http::{feed::FeedSnapshot, params::Params};

const MAX_BOARDS: usize = 12;
/// How many finished games the front page shows while none is in play.
const MAX_RECENT_BOARDS: usize = 6;
/// How long the final position of a game stays up, if the game lasted long enough to be followed.
const LINGER: SignedDuration = SignedDuration::from_secs(2);

#[derive(Template)]
#[template(path = "live_boards.html")]
struct LiveBoards {
    heading: &'static str,
    note: String,
    cards: Vec<Card>,
    /// Games that have just ended. The script shows one only where it was showing that game already.
    lingering: Vec<Card>,
}

#[derive(Template)]
#[template(path = "card.html")]
struct Card {
    id: String,
    game: GameKey,
    board: Board,
    /// By seat: the player, its shape, and its score once it has one.
    seats: [(String, &'static str, String); 2],
    to_move: Option<usize>,
    caption: String,
}

impl askama::filters::HtmlSafe for Card {}

impl Card {
    fn live(game: &LiveGame) -> Result<Self> {
        let board = Board::after(&game.game, &game.moves)?;
        Ok(Self {
            id: game.id.clone(),
            game: game.game.clone(),
            seats: [0, 1].map(|seat| (game.bots[seat].clone(), tokens(game.game.name())[seat], String::new())),
            to_move: board.to_move,
            board,
            caption: format!("ply {}", game.moves.len()),
        })
    }

    fn finished(game: &Game) -> Result<Self> {
        let tokens = tokens(game.game.name());

        Ok(Self {
            id: game.id.clone(),
            game: game.game.clone(),
            board: Board::after(&game.game, &game.moves)?,
            seats: [0, 1].map(|seat| (game.bots[seat].clone(), tokens[seat], text::points(game.scores[seat]))),
            to_move: None,
            caption: if game.reason == "normal" {
                "over".to_owned()
            } else {
                text::reason(&game.reason)
            },
        })
    }
}

fn lingers(game: &Game, now: Timestamp) -> bool {
    let times = game
        .started_at
        .parse::<Timestamp>()
        .ok()
        .zip(game.finished_at.parse::<Timestamp>().ok());
    times.is_some_and(|(start, end)| end.duration_since(start) > LINGER * 2 && now.duration_since(end) < LINGER)
}

impl LiveBoards {
    fn of(snapshot: &FeedSnapshot, tournament: Option<&str>) -> Result<Self> {
        let wanted = |id: &str| tournament.is_none_or(|tournament| tournament == id);
        let live = snapshot.live.games.iter().filter(|game| wanted(&game.tournament_id));
        let cards = live.take(MAX_BOARDS).map(Card::live).collect::<Result<Vec<_>>>()?;
        let finished = snapshot.finished.iter().filter(|game| wanted(&game.tournament_id));
        let busy = snapshot
            .live
            .activity
            .tournaments
            .iter()
            .filter(|activity| wanted(&activity.id));
        // A running tournament keeps its boards between two games, or the page would jump.
        if cards.is_empty() && (tournament.is_none() || busy.clone().next().is_some()) {
            let max = if tournament.is_none() { MAX_RECENT_BOARDS } else { 1 };
            let cards = finished
                .take(max)
                .filter_map(|game| Card::finished(game).ok())
                .collect();
            return Ok(Self {
                heading: "Latest games",
                note: "none is in play".into(),
                cards,
                lingering: Vec::new(),
            });
        }
        let in_play = match tournament {
            None => snapshot.live.games.len() + snapshot.live.games_left_out,
            Some(_) => busy.map(|activity| activity.games_in_play).sum(),
        };
        let mut note = String::new();
        if in_play > cards.len() {
            note = format!("{} of {} games", cards.len(), grouped(in_play as u64));
        }
        let now = Timestamp::now();
        let lingering = finished.filter(|game| lingers(game, now)).take(MAX_BOARDS);
        let lingering = lingering.filter_map(|game| Card::finished(game).ok()).collect();
        Ok(Self {
            heading: "In play",
            note,
            cards,
            lingering,
        })
    }
}

/// The markup of the boards, for all games or for those of the tournament with this whole id.
pub(super) async fn markup_for(app: &WebState, tournament: Option<String>) -> Result<String> {
    let snapshot = app.snapshot().await?;
    let draw = async { markup(&LiveBoards::of(&snapshot, tournament.as_deref())?) };
    Ok(app
        .boards
        .get((snapshot.taken, tournament.clone()), draw)
        .await?
        .to_string())
}

pub(super) async fn part(State(app): State<WebState>, mut params: Params) -> Page {
    Ok(Html(markup_for(&app, params.take("tournament")?).await?).into_response())
}
