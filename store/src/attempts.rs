//! Games of one seat in the shape of `GET /games/{id}` and of a contest's list of attempts.

use std::ops::Range;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    error::Result,
    game::Game,
    games::{Detail, PAGE_LIMIT, load},
    history::History,
    ids::TournamentSeq,
    viewer::Viewer,
};

/// One solver's attempt at one level.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Attempt {
    /// The attempt's id.
    pub id: String,
    /// Its contest.
    pub tournament_id: String,
    /// The canonical spec.
    pub game: String,
    /// The solver.
    pub bot: String,
    /// The level's number in its file.
    pub level: u32,
    /// The level's title. While the contest runs, it is empty for all but the admin.
    pub title: String,
    /// `solved` or `unsolved`.
    pub result: String,
    /// Whether the level was solved.
    pub solved: bool,
    /// Why the attempt ended.
    pub reason: String,
    /// A sentence for a person.
    pub detail: String,
    /// The level in XSB. Null in a list, and for all but the admin while the contest runs.
    pub rows: Option<Vec<String>>,
    /// LURD text, shown when `rows` is.
    pub solution: Option<String>,
    /// What the solver said about it, shown when `rows` is.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub info: Option<Box<RawValue>>,
    /// The solution's length.
    pub moves: Option<u32>,
    /// The pushes among its moves.
    pub pushes: Option<u32>,
    /// The time charged.
    pub time_ms: f64,
    /// The time control.
    pub clock: String,
    /// The end of the solver's output. Over HTTP, only its owner and the admin get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    /// RFC 3339, in UTC.
    pub finished_at: String,
}

impl Attempt {
    /// `game` as an attempt, if it is one.
    pub fn of(game: &Game) -> Option<Self> {
        if !game.is_attempt() {
            return None;
        }
        Some(Self {
            level: game.level?,
            title: game.title.clone()?,
            id: game.id.clone(),
            tournament_id: game.tournament_id.clone(),
            game: game.game.to_string(),
            bot: game.bots[0].clone(),
            result: game.result.clone(),
            solved: game.is_solved(),
            reason: game.reason.clone(),
            detail: game.detail.clone(),
            rows: game
                .start
                .as_ref()
                .map(|start| start.split('\n').map(str::to_owned).collect()),
            solution: game.moves.first().cloned(),
            info: game.info.first().cloned().flatten(),
            moves: game.stats.get("moves").copied(),
            pushes: game.stats.get("pushes").copied(),
            time_ms: game.total_time_ms(),
            clock: game.clock.clone(),
            log: game.log.clone(),
            started_at: game.started_at.clone(),
            finished_at: game.finished_at.clone(),
        })
    }
}

impl History {
    /// The attempts at the levels with these indexes in a contest, by level, without their boards and solutions.
    pub async fn attempts(&self, contest: TournamentSeq, levels: Range<i64>, viewer: &Viewer) -> Result<Vec<Attempt>> {
        if !self.entry(contest).await?.game.is_sokoban() {
            return Ok(Vec::new());
        }
        let mut db = self.connection().await?;
        let query = sqlx::query_scalar(
            "SELECT seq FROM game WHERE tournament = ? AND pair >= ? AND pair < ? ORDER BY pair, encounter",
        );
        let seqs: Vec<i64> = query
            .bind(contest.0)
            .bind(levels.start)
            .bind(levels.end)
            .fetch_all(&mut *db)
            .await?;
        let mut attempts = Vec::new();
        for page in seqs.chunks(PAGE_LIMIT) {
            attempts.extend(
                load(&mut db, page, Detail::Summary, viewer)
                    .await?
                    .iter()
                    .filter_map(Attempt::of),
            );
        }
        Ok(attempts)
    }
}
