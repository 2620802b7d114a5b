//! The live boards, on the front page and on a tournament's.

use askama::Template;
use axum::{
    extract::State,
    response::{Html, IntoResponse},
};
use fairply_competition::wording::grouped;
use jiff::{SignedDuration, Timestamp};

use fairply_arbiter::LiveGame;
use fairply_match::{GameKey, SeatId};
use fairply_store::{Game, History, Result};

use super::{
    board::{Board, token},
    frames,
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
    seats: Vec<(String, String, String)>,
    to_move: Vec<SeatId>,
    caption: String,
}

impl askama::filters::HtmlSafe for Card {}

impl Card {
    fn live(game: &LiveGame) -> Result<Self> {
        let seat = |(seat, bot): (usize, &String)| (bot.clone(), token(game.game.name(), seat), String::new());
        Ok(Self {
            id: game.id.clone(),
            game: game.game.clone(),
            board: frames::live_board(game)?.picture_only(),
            seats: game.bots.iter().enumerate().map(seat).collect(),
            to_move: game.to_move.clone(),
            caption: if game.withheld {
                String::new()
            } else {
                format!("ply {}", game.moves.len())
            },
        })
    }

    async fn finished(game: &Game, history: &History) -> Result<Self> {
        let board = if game.withheld {
            Board::withheld()
        } else if game.game.is_built_in() {
            Board::after(&game.game, game.start.as_deref(), &game.moves)?
        } else {
            Board::of_frame(history.last_frame(game).await?.as_ref(), None).picture_only()
        };
        let seat = |seat: SeatId| {
            let token = token(game.game.name(), seat.index());
            (game.bot(seat).to_owned(), token, text::score(game, seat))
        };
        Ok(Self {
            id: game.id.clone(),
            game: game.game.clone(),
            board,
            seats: game.seats().map(seat).collect(),
            to_move: Vec::new(),
            caption: if game.reason == "normal" {
                "over".to_owned()
            } else {
                text::reason(&game.reason)
            },
        })
    }

    /// The cards of those `games` that can be drawn.
    async fn all_finished(games: &[&Game], history: &History) -> Vec<Self> {
        let mut cards = Vec::new();
        for game in games {
            cards.extend(Self::finished(game, history).await);
        }
        cards
    }

    fn is_to_move(&self, seat: usize) -> bool {
        self.to_move.iter().any(|asked| asked.index() == seat)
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
    async fn of(snapshot: &FeedSnapshot, tournament: Option<&str>, history: &History) -> Result<Self> {
        let wanted = |id: &str| tournament.is_none_or(|tournament| tournament == id);
        let live = snapshot.live.games.iter().filter(|game| wanted(&game.tournament_id));
        let cards = live.take(MAX_BOARDS).map(Card::live).collect::<Result<Vec<_>>>()?;
        let mut finished = snapshot.finished();
        finished.retain(|game| wanted(&game.tournament_id) && !game.is_attempt());
        let is_running = snapshot
            .live
            .activity
            .tournaments
            .iter()
            .any(|activity| wanted(&activity.id));
        // A running tournament keeps its boards between two games, or the page would jump.
        if cards.is_empty() && (tournament.is_none() || is_running) {
            let max = if tournament.is_none() { MAX_RECENT_BOARDS } else { 1 };
            finished.truncate(max);
            let cards = Card::all_finished(&finished, history).await;
            return Ok(Self {
                heading: "Latest games",
                note: "none is in play".into(),
                cards,
                lingering: Vec::new(),
            });
        }
        let in_play = snapshot.live.count_shown(|activity| wanted(&activity.id));
        let mut note = String::new();
        if in_play > cards.len() {
            note = format!("{} of {} games", cards.len(), grouped(in_play as u64));
        }
        let now = Timestamp::now();
        finished.retain(|game| lingers(game, now));
        finished.truncate(MAX_BOARDS);
        let lingering = Card::all_finished(&finished, history).await;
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
    let draw = async { markup(&LiveBoards::of(&snapshot, tournament.as_deref(), &app.history).await?) };
    Ok(app
        .boards
        .get((snapshot.taken, tournament.clone()), draw)
        .await?
        .to_string())
}

pub(super) async fn part(State(app): State<WebState>, mut params: Params) -> Page {
    Ok(Html(markup_for(&app, params.take("tournament")?).await?).into_response())
}
