//! The admin's page: who has handed in, starting and closing, withdrawing, and the grades.

use std::collections::{BTreeSet, HashMap};

use askama::Template;
use axum::{
    extract::{Path, State},
    http::header,
    response::{IntoResponse, Redirect},
};
use fairply_competition::{Format, Request, Status};
use fairply_protocol::Player;
use fairply_store::{Deadline, Error, ReportOptions, Result, SubmissionStatus, TournamentEntry, Viewer};

use crate::http::{
    params::Params,
    web::{
        form::Form,
        page::{ErrorPage, Page, render},
        state::WebState,
    },
};

const MAX_RUNNING: u32 = 50;
const MAX_ENDED: u32 = 10;

#[derive(Template)]
#[template(path = "me/admin.html")]
struct AdminPage {
    read_only: bool,
    deadline: Option<String>,
    /// How many are on the class list.
    people: usize,
    missing: Vec<Missing>,
    tournaments: Vec<TournamentEntry>,
    games: Vec<String>,
    /// The names that are online or have a ready submission.
    present: BTreeSet<String>,
}

/// Someone on the class list who has no ready submission.
struct Missing {
    bot: Player,
    cells: String,
    cause: &'static str,
}

impl AdminPage {
    const SECTION: &str = "me";
}

pub(super) async fn page(app: &WebState) -> Page {
    let people = app.history.class_list().await?;
    let mut causes = HashMap::new();
    for submission in app.history.submissions(&Viewer::Admin).await?.iter().rev() {
        let cause = causes
            .entry(submission.bot.name().to_ascii_lowercase())
            .or_insert(Some(""));
        *cause = match submission.status {
            SubmissionStatus::Ready => None,
            SubmissionStatus::Failed => cause.and(Some("every upload has failed")),
            _ => cause.and(Some("not built yet")),
        };
    }
    let missing = people.iter().filter_map(|person| {
        let cause = causes.get(&person.bot.name().to_ascii_lowercase());
        let cells = person.columns.iter().map(|(_, cell)| cell.as_str());
        Some(Missing {
            bot: person.bot.clone(),
            cells: Vec::from_iter(cells.filter(|cell| !cell.is_empty() && *cell != person.bot.as_str())).join(" · "),
            cause: cause.copied().unwrap_or(Some("nothing handed in"))?,
        })
    });
    let mut tournaments = app.history.ladders().await?;
    tournaments.extend(app.history.latest_tournaments(true, MAX_RUNNING).await?);
    tournaments.extend(app.history.latest_tournaments(false, MAX_ENDED).await?);
    let bots = app.arbiter.bots();
    let present = bots.iter().filter(|bot| bot.online || bot.submitted);
    render(&AdminPage {
        read_only: app.read_only,
        deadline: app.arbiter.closes_at().map(|time| Deadline(time).describe()),
        people: people.len(),
        missing: missing.collect(),
        tournaments,
        games: app.arbiter.games().names().map(str::to_owned).collect(),
        present: present
            .filter_map(|bot| Some(bot.name.split('@').next()?.to_owned()))
            .collect(),
    })
}

/// Does `work` for the admin, and leads to the address that it gives.
async fn as_admin(app: &WebState, viewer: &Viewer, work: impl Future<Output = Result<String>>) -> Page {
    if !viewer.is_admin() {
        return Err(ErrorPage::signed_out());
    }
    let done = match app.read_only {
        true => Err(Error::Conflict(
            "this arbiter is read-only; restart it without --read-only".into(),
        )),
        false => work.await,
    };
    let address = done.map_err(|why| ErrorPage::from(why).leading_to("/me", "Back to my page"))?;
    Ok(Redirect::to(&address).into_response())
}

pub(in crate::http::web) async fn start(State(app): State<WebState>, viewer: Viewer, Form(mut form): Form) -> Page {
    let work = async {
        let request = Request {
            game: form.need("game")?,
            bots: form.take_all("bot"),
            name: form.take("name")?,
            format: form.take("format")?,
            pairs: form.take("pairs")?,
            clock: form.take("clock")?,
            drop_absent: form.take("drop_absent")?,
            ..Request::default()
        };
        Ok(format!("/tournaments/{}", app.arbiter.create(request).await?))
    };
    as_admin(&app, &viewer, work).await
}

pub(in crate::http::web) async fn change(
    State(app): State<WebState>,
    viewer: Viewer,
    Path(id): Path<String>,
    Form(mut form): Form,
) -> Page {
    let work = async {
        let id = app.history.entry(app.history.find(&id).await?).await?.id;
        match form.need::<String>("action")?.as_str() {
            "close" => app.arbiter.close(&id).await?,
            "reopen" => app.arbiter.reopen(&id).await?,
            "cancel" => app.arbiter.cancel(&id).await?,
            "withdraw" => {
                app.arbiter
                    .withdraw(&id, &[bot(&mut form)?], "the admin withdrew it")
                    .await?
            }
            "reinstate" => app.arbiter.reinstate(&id, &bot(&mut form)?).await?,
            _ => return Err(Error::Invalid("there is no such action; use the page's buttons".into())),
        }
        Ok(format!("/tournaments/{id}"))
    };
    as_admin(&app, &viewer, work).await
}

fn bot(form: &mut Params) -> Result<Player> {
    let name = form.need::<String>("bot")?;
    name.trim()
        .parse::<Player>()
        .map_err(|why| Error::Invalid(why.to_string()))
}

pub(in crate::http::web) async fn grades(
    State(app): State<WebState>,
    viewer: Viewer,
    Path(id): Path<String>,
    mut params: Params,
) -> Page {
    if !viewer.is_admin() {
        return Err(ErrorPage::signed_out());
    }
    let options: ReportOptions = params.report_options()?;
    let grades = app.history.grades(app.history.find(&id).await?, &options).await?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"grades.csv\""),
    ];
    Ok((headers, grades.csv()).into_response())
}
