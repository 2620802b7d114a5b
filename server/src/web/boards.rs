//! The wall of live boards, on the front page and on a tournament's.

use askama::Template;
use axum::{
    extract::State,
    response::{Html, IntoResponse},
};
use fairply_competition::wording::grouped;
use jiff::{SignedDuration, Timestamp};

use super::{
    board::{Board, tokens},
    page::{Page, markup},
    text,
};
use crate::{
    Result,
    api::{Params, Sample, Site},
    arbiter::LiveGame,
    store::overview::Finished,
};

const MOST_BOARDS: usize = 12;
/// How many finished games stand in on the front page while none is in play.
const STAND_INS: usize = 6;
/// How long the final position of a game stays up, if the game lasted long enough to be followed.
const LINGER: SignedDuration = SignedDuration::from_secs(2);

#[derive(Template)]
#[template(path = "boards.html")]
struct Wall {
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
    game: String,
    board: Board,
    /// By seat: the player, its shape, and its score once it has one.
    seats: [(String, &'static str, &'static str); 2],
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
            seats: [0, 1].map(|seat| (game.bots[seat].clone(), tokens(&game.game)[seat], "")),
            to_move: board.to_move,
            board,
            caption: format!("ply {}", game.moves.len()),
        })
    }

    fn finished(game: &Finished) -> Result<Self> {
        let (tokens, scores) = (tokens(&game.game), text::scores(&game.result));
        Ok(Self {
            id: game.id.clone(),
            game: game.game.clone(),
            board: Board::after(&game.game, &game.moves)?,
            seats: [0, 1].map(|seat| (game.bots[seat].clone(), tokens[seat], scores[seat])),
            to_move: None,
            caption: if game.reason == "normal" { "over".to_owned() } else { text::reason(&game.reason) },
        })
    }
}

fn lingers(game: &Finished, now: Timestamp) -> bool {
    let times = game.started_at.parse::<Timestamp>().ok().zip(game.finished_at.parse::<Timestamp>().ok());
    times.is_some_and(|(start, end)| end.duration_since(start) > LINGER * 2 && now.duration_since(end) < LINGER)
}

impl Wall {
    fn of(sample: &Sample, tournament: Option<&str>) -> Result<Self> {
        let wanted = |id: &str| tournament.is_none_or(|tournament| tournament == id);
        let live = sample.glance.games.iter().filter(|game| wanted(&game.tournament_id));
        let cards = live.take(MOST_BOARDS).map(Card::live).collect::<Result<Vec<_>>>()?;
        let finished = sample.finished.iter().filter(|game| wanted(&game.tournament_id));
        let busy = sample.glance.activity.tournaments.iter().filter(|activity| wanted(&activity.id));
        // A running tournament keeps its wall between two games, or the page would jump.
        if cards.is_empty() && (tournament.is_none() || busy.clone().next().is_some()) {
            let most = if tournament.is_none() { STAND_INS } else { 1 };
            let cards = finished.take(most).filter_map(|game| Card::finished(game).ok()).collect();
            return Ok(Self { heading: "Latest games", note: "none is in play".into(), cards, lingering: Vec::new() });
        }
        let in_play = match tournament {
            None => sample.glance.games.len() + sample.glance.games_left_out,
            Some(_) => busy.map(|activity| activity.games_in_play).sum(),
        };
        let note = match in_play > cards.len() {
            true => format!("{} of {} games", cards.len(), grouped(in_play as u64)),
            false => String::new(),
        };
        let now = Timestamp::now();
        let lingering = finished.filter(|game| lingers(game, now)).take(MOST_BOARDS);
        let lingering = lingering.filter_map(|game| Card::finished(game).ok()).collect();
        Ok(Self { heading: "In play", note, cards, lingering })
    }
}

/// The markup of the wall, for all games or for those of the tournament with this whole id.
pub(super) async fn wall(site: &Site, tournament: Option<String>) -> Result<String> {
    let sample = site.sample().await?;
    let draw = async { markup(&Wall::of(&sample, tournament.as_deref())?) };
    Ok(site.web.boards.get((sample.taken, tournament.clone()), draw).await?.to_string())
}

pub(super) async fn part(State(site): State<Site>, mut params: Params) -> Page {
    Ok(Html(wall(&site, params.take("tournament")?).await?).into_response())
}
