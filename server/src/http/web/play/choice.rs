//! Choosing a game, a seat and an opponent.

use std::{sync::Arc, time::Duration};

use askama::Template;
use axum::{
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Redirect},
};
use fairply_arbiter::{BotStatus, Invitation, NO_CLOCK};
use fairply_match::GameType;
use fairply_protocol::Player;
use fairply_store::{Error, Result};

use crate::http::{
    params::Params,
    web::{
        board::Board,
        cookie::GAME,
        form::Form,
        guests::Guest,
        page::{ErrorPage, Page, render},
        state::WebState,
    },
};

/// The clocks that are offered beside none, each with its words.
const CLOCKS: [(&str, &str); 3] = [
    ("60s+1s", "1 min + 1 s"),
    ("180s+2s", "3 min + 2 s"),
    ("600s+5s", "10 min + 5 s"),
];

/// How long a new game waits for the end of the one that it replaces.
const RESIGNATION_TIME: Duration = Duration::from_secs(2);

#[derive(Template)]
#[template(path = "play/choice.html")]
struct ChoicePage {
    takes_guests: bool,
    /// The secret and the game of the one that this browser has left unfinished.
    unfinished: Option<(String, GameType)>,
    /// Each with its start, unless that takes a referee.
    games: Vec<(String, Option<Board>)>,
    game: GameType,
    bots: Vec<String>,
    bot: Option<String>,
    seat: u8,
    level: u64,
}

impl ChoicePage {
    const SECTION: &str = "play";

    fn seat_names(&self) -> [&'static str; 2] {
        match self.game.name() {
            "chess" => ["White", "Black"],
            "sith-vs-rebels" => ["The Rebels", "The Sith"],
            _ if self.game.key().is_built_in() => ["First", "Second"],
            _ => ["Seat 0", "Seat 1"],
        }
    }
}

/// The game that the browser of a request has begun, if it goes on.
fn unfinished<'a>(app: &WebState, headers: &'a HeaderMap) -> Option<(&'a str, Arc<Guest>)> {
    let key = GAME.read(headers)?;
    let guest = app.guests.visit(key).filter(|guest| !guest.seat.borrow().is_closed)?;
    Some((key, guest))
}

fn parse(app: &WebState, spec: &str) -> Result<GameType> {
    app.arbiter
        .games()
        .parse(spec)
        .map_err(|why| Error::Invalid(why.to_string()))
}

/// The games of two seats by their names, those of the ladders with their options, and Sokoban.
async fn games(app: &WebState) -> Result<Vec<GameType>> {
    let ladders = app.history.ladders().await?;
    let specs = app
        .arbiter
        .games()
        .names()
        .chain(ladders.iter().map(|ladder| ladder.game.as_str()));
    let mut games = Vec::<GameType>::new();
    for game in specs.filter_map(|spec| parse(app, spec).ok()) {
        if (game.seats() == 2 || game.key().as_str() == "sokoban") && games.iter().all(|it| it.key() != game.key()) {
            games.push(game);
        }
    }
    Ok(games)
}

/// Those who can play `game` now. Of a name's submissions, only the latest is among them.
fn opponents(mut bots: Vec<BotStatus>, game: &GameType) -> Vec<String> {
    let name = |bot: &BotStatus| bot.name.split('@').next().unwrap_or_default().to_lowercase();
    bots.retain(|bot| bot.can_play(game.key()));
    bots.sort_by_cached_key(|bot| (name(bot), bot.submitted, std::cmp::Reverse(bot.connected_at.clone())));
    bots.dedup_by(|later, first| later.submitted && first.submitted && name(later) == name(first));
    bots.into_iter().map(|bot| bot.name).collect()
}

pub(in crate::http::web) async fn choose(State(app): State<WebState>, headers: HeaderMap, mut params: Params) -> Page {
    let games = games(&app).await?;
    let game = parse(&app, &params.take("game")?.unwrap_or_else(|| "connect4".to_owned()))?;
    render(&ChoicePage {
        takes_guests: app.arbiter.takes_guests(),
        unfinished: unfinished(&app, &headers).map(|(key, guest)| (key.to_owned(), guest.invitation.game.clone())),
        games: games
            .iter()
            .map(|game| (game.to_string(), Board::sample(game)))
            .collect(),
        bots: opponents(app.arbiter.bots(), &game),
        bot: params.take("bot")?,
        seat: params.take("seat")?.unwrap_or(0),
        level: params.take("level")?.unwrap_or(1),
        game,
    })
}

pub(in crate::http::web) async fn start(State(app): State<WebState>, headers: HeaderMap, Form(mut form): Form) -> Page {
    let started = async {
        let invitation = Invitation {
            game: parse(&app, &form.need::<String>("game")?)?,
            opponent: form.take::<Player>("bot")?,
            moves_first: form.take("seat")?.unwrap_or(0_u8) == 0,
            clock: form.take("clock")?.unwrap_or(NO_CLOCK),
            level: form.take("level")?,
        };
        // Options that nobody has written a bot for could only be used to make bots fail.
        if app.needs_tokens
            && games(&app)
                .await?
                .iter()
                .all(|game| game.key() != invitation.game.key())
        {
            return Err(Error::Invalid(format!(
                "{} is not played here; choose a listed game",
                invitation.game
            )));
        }
        if let Some((_, earlier)) = unfinished(&app, &headers) {
            earlier.resign();
            let mut changes = earlier.seat.subscribe();
            let _ = tokio::time::timeout(RESIGNATION_TIME, changes.wait_for(|seat| seat.is_closed)).await;
        }
        app.guests.add(&app, invitation).await
    };
    let key = started
        .await
        .map_err(|why| ErrorPage::from(why).leading_to("/play", "Choose again"))?;
    let cookie = GAME.set(&headers, Some(&key), app.is_secure(&headers));
    Ok((cookie, Redirect::to(&format!("/play/{key}"))).into_response())
}
