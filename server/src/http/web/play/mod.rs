//! Playing against a bot, or solving a level: choosing a game, its page, and what the person does there.

mod choice;
mod table;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    extract::{Path, State},
    response::{IntoResponse, Redirect},
};
pub(super) use choice::{choose, start};
use fairply_games::sokoban::Direction;
use fairply_protocol::excerpt;
use fairply_store::{Error, Result};
use table::Table;

use super::{
    form::Form,
    guests::{Guest, Puzzle, Seat},
    page::{ErrorPage, Page, render},
    state::WebState,
};
use crate::http::params::Params;

/// How long a request waits for a change. Its page asks again at once, which shows that it is still open.
const MAX_WAIT: Duration = Duration::from_secs(10);
const MAX_STEPS: usize = 10_000;

fn find(app: &WebState, key: &str) -> Result<Arc<Guest>, ErrorPage> {
    app.guests.visit(key).ok_or_else(|| {
        let why = "this game is no longer here: the arbiter was restarted, or it ended long ago. A finished game is in \
                   the history, and an unfinished one counts nowhere";
        ErrorPage::from(Error::NotFound(why.to_owned())).leading_to("/play", "Play a new game")
    })
}

/// With `after`, it waits for a revision later than that.
pub(super) async fn show(State(app): State<WebState>, Path(key): Path<String>, mut params: Params) -> Page {
    let guest = find(&app, &key)?;
    if let Some(seen) = params.take::<u64>("after")? {
        let mut changes = guest.seat.subscribe();
        let wait = MAX_WAIT.min(app.arbiter.limits().guest_timeout / 2);
        let changed = tokio::time::timeout(wait, changes.wait_for(|seat| seat.revision > seen));
        let _ = app.arbiter.stopping().run_until_cancelled(changed).await;
    }
    render(&Table::of(&guest, None)?)
}

pub(super) async fn act(State(app): State<WebState>, Path(key): Path<String>, Form(mut form): Form) -> Page {
    let guest = find(&app, &key)?;
    let (ply, text) = (form.take::<u32>("ply")?, form.take::<String>("move")?);
    let mut refusal = None;
    if form.take("resign")?.unwrap_or(false) {
        guest.resign();
    } else if let Some(steps) = form.take::<String>("steps")? {
        guest.change(|seat| walk(&guest, seat, &steps));
    } else if let Some(text) = text {
        refusal = guest.change(|seat| answer(&guest, seat, ply, text.trim())).err();
    }
    match refusal {
        Some(refusal) => render(&Table::of(&guest, Some(refusal))?),
        None => Ok(Redirect::to(&format!("/play/{key}")).into_response()),
    }
}

/// Sends `text` if the arbiter has listed it, so that a slip of the hand loses no game.
fn answer(guest: &Guest, seat: &mut Seat, ply: Option<u32>, text: &str) -> Result<(), String> {
    let Some((turn, _)) = seat.turn.as_ref().filter(|(turn, _)| Some(turn.ply) == ply) else {
        return Err("That move was for an earlier position, so it was not played.".to_owned());
    };
    let listed = match &turn.legal {
        Some(legal) => legal.iter().find(|legal| legal.eq_ignore_ascii_case(text)).cloned(),
        None => Some(text.to_owned()),
    };
    let listed = listed.ok_or_else(|| format!("`{}` is not among your moves.", excerpt(text)))?;
    guest.send_move(seat, listed);
    Ok(())
}

/// Takes the `steps`, of which `<` takes one back and `!` all. One into a wall is passed over.
fn walk(guest: &Guest, seat: &mut Seat, steps: &str) {
    let Some(Puzzle { level, letters, .. }) = seat.puzzle.as_mut().filter(|_| seat.turn.is_some()) else {
        return;
    };
    let replay = |letters: &str| {
        let mut position = level.start();
        for direction in letters.chars().filter_map(Direction::from_letter) {
            let _ = position.step(direction);
        }
        position
    };
    seat.moved_at = Instant::now();
    let mut position = replay(letters);
    for step in steps.chars().take(100) {
        match Direction::from_letter(step) {
            Some(_) if letters.len() >= MAX_STEPS => {}
            Some(direction) => letters.extend(position.step(direction).map(|made| made.letter(direction))),
            None => {
                letters.truncate(if step == '!' {
                    0
                } else {
                    letters.len().saturating_sub(1)
                });
                position = replay(letters);
            }
        }
        if position.is_solved() {
            let solution = letters.clone();
            return guest.send_move(seat, solution);
        }
    }
}
