//! The page of a game, in play or finished.
//!
//! A page shows the frame that `?ply=` asks for, so it works without a script. The script fetches runs of frames.

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::{Path, State},
    response::{Html, IntoResponse},
};
use fairply_arbiter::LiveGame;
use fairply_competition::Status;
use fairply_match::SeatId;
use fairply_protocol::{Reason, shortened};
use fairply_store::{Error, Game, Result, TournamentEntry, Viewer};

use super::{
    chart::Chart,
    frames, move_charts,
    page::{ErrorPage, Page, render},
    state::WebState,
    text,
};
use crate::http::params::Params;

/// A run of frames ends after this many, or once it has this many bytes.
const MAX_RUN_FRAMES: usize = 64;
const MAX_RUN_BYTES: usize = 256 << 10;
/// The most letters of a solution that are written out.
const MAX_SOLUTION_LETTERS: usize = 5000;

/// The buttons and the slider.
#[derive(Debug, Template)]
#[template(path = "controls.html")]
struct Controls {
    id: String,
    ply: usize,
    last: usize,
    /// The plies that have a frame, unless all do.
    stops: Vec<usize>,
    /// The pause between two frames, in milliseconds.
    pace: u32,
    autoplay: bool,
}

impl HtmlSafe for Controls {}

impl Controls {
    fn previous(&self) -> usize {
        let stop = self.stops.iter().rfind(|&&stop| stop < self.ply);
        stop.copied().unwrap_or(self.ply.saturating_sub(1))
    }
}

#[derive(Template)]
#[template(path = "game.html")]
struct GameTemplate {
    game: Game,
    tournament: TournamentEntry,
    /// `None` while the game is withheld.
    frame: Option<String>,
    controls: Controls,
}

impl GameTemplate {
    const SECTION: &str = "games";

    fn new(game: Game, tournament: TournamentEntry, wanted_frame: Option<usize>) -> Result<Self> {
        let last = frames::last(&game);
        // A solution plays by itself from its start, and any other game opens at its end.
        let is_solution = game.is_attempt();
        let ply = wanted_frame.unwrap_or(if is_solution { 0 } else { last }).min(last);
        let stops = frames::stops(&game);
        let ply = stops.iter().copied().find(|&stop| stop >= ply).unwrap_or(ply);
        let controls = Controls {
            id: game.id.clone(),
            ply,
            last,
            stops,
            pace: if is_solution { 140 } else { 700 },
            autoplay: is_solution && wanted_frame.is_none(),
        };
        let frame = frames::stored(&game, ply)?.next().transpose()?;
        Ok(Self {
            game,
            tournament,
            frame,
            controls,
        })
    }

    fn verdict(&self) -> String {
        match self.game.is_attempt() {
            true if self.game.is_solved() => "Solved".to_owned(),
            true => "Not solved".to_owned(),
            false => self.game.verdict("won"),
        }
    }

    /// The rows of the table of places, which only a referee's game has: the place, the seat and any fault.
    fn placings(&self) -> Vec<(u8, SeatId, String)> {
        let game = &self.game;
        let row = |seat: SeatId| {
            let fault = game.faults[seat.index()].as_deref().map(text::reason);
            (game.places[seat.index()], seat, fault.unwrap_or_default())
        };
        let seats = game.seats_by_place().into_iter().filter(|_| !game.game.is_built_in());
        seats.map(row).collect()
    }

    /// What the games that are played together are called.
    fn set(&self) -> &'static str {
        if self.game.bots.len() == 2 { "pair" } else { "set" }
    }

    fn tournament_is_running(&self) -> bool {
        self.tournament.status == Status::Running
    }

    /// The level's title, if it says more than its number.
    fn title(&self) -> Option<&str> {
        let number = self.game.level?.to_string();
        self.game
            .title
            .as_deref()
            .filter(|title| !title.is_empty() && *title != number)
    }

    fn solution(&self) -> Option<String> {
        let whole = self.game.moves.first().or(self.game.refused_move.as_ref());
        Some(shortened(
            whole.filter(|solution| !solution.is_empty())?,
            MAX_SOLUTION_LETTERS,
        ))
    }

    /// What stands in the list for the move that lost the game by not being made.
    fn failed_move(&self) -> Option<String> {
        let game = &self.game;
        let is_forfeit = game.reason.parse().is_ok_and(Reason::is_forfeit);
        let words = game
            .refused_move
            .as_deref()
            .map_or_else(|| text::reason(&game.reason), text::short_move);
        (is_forfeit && !game.withheld).then_some(words)
    }

    fn times(&self) -> Option<Chart> {
        move_charts::times(&self.game, self.controls.ply)
    }

    fn scores(&self) -> Option<Chart> {
        move_charts::scores(&self.game, self.controls.ply)
    }
}

#[derive(Template)]
#[template(path = "live_game.html")]
struct LivePage {
    game: LiveGame,
    tournament: TournamentEntry,
    frame: String,
}

impl LivePage {
    const SECTION: &str = "games";
}

async fn tournament_entry(app: &WebState, id: &str) -> Result<TournamentEntry> {
    app.history.entry(app.history.find(id).await?).await
}

pub(super) async fn page(
    State(app): State<WebState>,
    viewer: Viewer,
    Path(id): Path<String>,
    mut params: Params,
) -> Page {
    let ply = params.take("ply")?;
    if let Ok(whole_id) = id.parse()
        && let Some(game) = app.arbiter.live_game(whole_id).await?
    {
        let tournament = tournament_entry(&app, &game.tournament_id).await?;
        return render(&LivePage {
            frame: frames::live(&game)?,
            game,
            tournament,
        });
    }
    let game = app.history.game(&id, &viewer).await.map_err(|error| match error {
        Error::NotFound(why) => {
            let why =
                format!("{why}. A game is not stored if it was cut off, by a restart or the end of its tournament");
            ErrorPage::from(Error::NotFound(why)).leading_to("/games", "See the history")
        }
        other => other.into(),
    })?;
    let tournament = tournament_entry(&app, &game.tournament_id).await?;
    render(&off_thread(move || GameTemplate::new(game, tournament, ply)).await?)
}

pub(super) async fn frames(
    State(app): State<WebState>,
    viewer: Viewer,
    Path(id): Path<String>,
    mut params: Params,
) -> Page {
    let from = params.take("from")?.unwrap_or(0);
    let game = app.history.game(&id, &viewer).await?;
    Ok(Html(off_thread(move || run_of_frames(&game, from)).await?).into_response())
}

fn run_of_frames(game: &Game, from: usize) -> Result<String> {
    let mut run = String::new();
    for frame in frames::stored(game, from)?.take(MAX_RUN_FRAMES) {
        run += &frame?;
        if run.len() > MAX_RUN_BYTES {
            break;
        }
    }
    Ok(run)
}

/// A solution can have ten million moves, which would hold up other requests.
async fn off_thread<T: Send + 'static>(draw: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let drawn = tokio::task::spawn_blocking(draw).await;
    drawn.map_err(|error| Error::Unavailable(format!("the board could not be drawn: {error}")))?
}
