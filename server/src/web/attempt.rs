//! The page of an attempt at a Sokoban level.

use askama::Template;
use fairply_competition::wording::{counted, grouped};
use fairply_protocol::shortened;

use super::{
    board::Warehouse,
    game::fields,
    page::{Page, markup, render},
    replay::{Controls, off_thread},
    text,
};
use crate::{Attempt, Result, TournamentEntry, api::Site};

/// The most letters of a solution that are written out.
const MOST_LETTERS: usize = 5000;

#[derive(Template)]
#[template(path = "attempt_frame.html")]
struct Frame<'a> {
    ply: usize,
    warehouse: &'a Warehouse,
}

impl Frame<'_> {
    fn caption(&self) -> String {
        let (pushes, astray) = (self.warehouse.pushes, self.warehouse.boxes_off_goal());
        let pushes = format!("{} push{}", grouped(pushes), if pushes == 1 { "" } else { "es" });
        let boxes = match astray {
            0 => "every box is home".to_owned(),
            1 => "1 box to go".to_owned(),
            _ => format!("{astray} boxes to go"),
        };
        format!("{}, {pushes}: {boxes}", counted(self.ply as u64, "move"))
    }
}

/// The frames from `from` moves on. There are none while the level is hidden.
pub(super) fn frames(attempt: &Attempt, from: usize) -> Result<impl Iterator<Item = Result<String>>> {
    let solution = attempt.solution.as_deref().unwrap_or_default();
    let (mut warehouse, mut letters) = (attempt.board()?.map(|level| Warehouse::new(&level)), solution.chars());
    let mut made = 0;
    Ok((from..=solution.len()).map_while(move |ply| {
        let warehouse = warehouse.as_mut()?;
        letters.by_ref().take(ply - made).for_each(|letter| warehouse.step(letter));
        made = ply;
        Some(markup(&Frame { ply, warehouse }))
    }))
}

#[derive(Template)]
#[template(path = "attempt.html")]
struct AttemptPage {
    attempt: Attempt,
    tournament: TournamentEntry,
    frame: Option<String>,
    controls: Controls,
    info: Vec<(String, String)>,
}

impl AttemptPage {
    const SECTION: &str = "tournaments";

    fn time(&self) -> String {
        text::millis(self.attempt.time_ms)
    }

    fn solution(&self) -> Option<String> {
        let whole = self.attempt.solution.as_deref().filter(|solution| !solution.is_empty())?;
        Some(shortened(whole, MOST_LETTERS))
    }
}

pub(super) async fn page(site: &Site, attempt: Attempt, ply: Option<usize>) -> Page {
    let tournament = site.history.entry_of(&attempt.tournament_id).await?;
    let last = attempt.solution.as_ref().map_or(0, String::len);
    let (autoplay, ply) = (ply.is_none(), ply.unwrap_or(0).min(last));
    let page = off_thread(move || {
        let frame = frames(&attempt, ply)?.next().transpose()?;
        let controls = Controls { id: attempt.id.clone(), ply, last, pace: 140, autoplay };
        let info = attempt.info.as_ref().map_or(Vec::new(), |info| fields(info.get()));
        Ok(AttemptPage { attempt, tournament, frame, controls, info })
    });
    render(&page.await?)
}
