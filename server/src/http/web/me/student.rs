//! The page of a bot's owner: handing in, the logs, and how each version does.

use std::convert::Infallible;

use askama::Template;
use axum::{
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect},
};
use fairply_competition::Status;
use fairply_protocol::{Player, Reason};
use fairply_store::{Deadline, Error, Filter, Game, Result, Submission, Viewer};
use fairply_submission::Archive;

use crate::http::{
    params::Params,
    upload,
    web::{
        page::{ErrorPage, Page, render},
        state::WebState,
        text,
        versions::{self, OnLadder},
    },
};

const FORFEITS_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "me/student.html")]
struct StudentPage {
    name: String,
    takes_submissions: bool,
    deadline: Option<String>,
    is_late: bool,
    /// Whether there are ladders, and none is open.
    is_closed: bool,
    max_mebibytes: f64,
    /// Newest first.
    submissions: Vec<Submission>,
    /// The one whose log is shown.
    chosen: Option<Submission>,
    ladders: Vec<OnLadder>,
    forfeits: Vec<Game>,
}

impl StudentPage {
    const SECTION: &str = "me";
}

pub(super) async fn page(app: &WebState, name: &str, viewer: &Viewer, mut params: Params) -> Page {
    let bot = Player::new(name, None).map_err(|why| Error::Invalid(why.to_string()))?;
    let submissions = app.history.submissions(viewer).await?;
    let version = params.take::<u32>("version")?;
    let chosen = match submissions
        .iter()
        .find(|it| version.is_none_or(|version| it.version == version))
    {
        Some(chosen) => Some(app.history.submission(&chosen.id, viewer).await?),
        None => None,
    };
    let closes_at = app.arbiter.closes_at();
    let ladders = app.history.ladders().await?;
    render(&StudentPage {
        name: name.to_owned(),
        takes_submissions: app.arbiter.takes_submissions(),
        deadline: closes_at.map(|time| Deadline(time).describe()),
        is_late: closes_at.is_some_and(|time| time < jiff::Timestamp::now()),
        is_closed: !ladders.is_empty() && ladders.iter().all(|ladder| ladder.status != Status::Running),
        max_mebibytes: app.arbiter.limits().submission_size as f64 / f64::from(1 << 20),
        ladders: versions::on_ladders(app, &versions::known(app, &bot)).await?,
        forfeits: forfeits(app, &bot, viewer).await?,
        submissions,
        chosen,
    })
}

/// The latest games that `bot` lost by a fault of its own.
async fn forfeits(app: &WebState, bot: &Player, viewer: &Viewer) -> Result<Vec<Game>> {
    let mut games = Vec::new();
    for reason in Reason::STORED.into_iter().filter(|reason| reason.is_forfeit()) {
        let filter = Filter {
            bot: Some(bot.to_string()),
            result: Some("loss".to_owned()),
            reason: Some(reason.as_str().to_owned()),
            ..Filter::default()
        };
        let filter = filter.with_any_seats_by_default();
        games.extend(app.history.games(&filter, None, FORFEITS_SHOWN, viewer).await?.games);
    }
    games.sort_by(|one, other| other.finished_at.cmp(&one.finished_at));
    games.truncate(FORFEITS_SHOWN);
    Ok(games)
}

pub(in crate::http::web) async fn upload(
    State(app): State<WebState>,
    viewer: Viewer,
    headers: HeaderMap,
    body: Body,
) -> Page {
    let received = upload::receive(&app, &viewer, body, async move |bytes| file_in(&headers, bytes).await).await;
    match received {
        Ok(_) => Ok(Redirect::to("/me").into_response()),
        Err(_) if matches!(viewer, Viewer::Public) => Err(ErrorPage::signed_out()),
        Err(why) => Err(ErrorPage::from(why).leading_to("/me", "Back to my page")),
    }
}

/// The file in the body of a form.
async fn file_in(headers: &HeaderMap, body: Bytes) -> Result<Archive> {
    let unreadable = |why: multer::Error| Error::Invalid(format!("the form cannot be read ({why}); send it again"));
    let kind = headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let boundary = multer::parse_boundary(kind.unwrap_or_default()).map_err(unreadable)?;
    let mut form = multer::Multipart::new(futures::stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let file = form.next_field().await.map_err(unreadable)?;
    let file = file.ok_or_else(|| Error::Invalid("the form has no file; choose one".to_owned()))?;
    Ok(Archive {
        filename: file.file_name().map(str::to_owned),
        bytes: file.bytes().await.map_err(unreadable)?.into(),
    })
}
