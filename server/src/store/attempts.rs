//! Reading the attempts of a contest.

use std::{ops::Range, sync::Arc};

use fairply_competition::{AttemptScore, Rules};
use fairply_games::sokoban::Level;
use fairply_protocol::strict_json;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::{AssertSqlSafe, Row, SqliteConnection, sqlite::SqliteRow};
use utoipa::ToSchema;

use super::{History, corrupt, from_json, parse};
use crate::{
    Error, Result, Viewer,
    referee::{Position, TurnMessage},
};

const SELECT: &str = "
    SELECT a.id, t.id AS tournament_id, t.game, t.clock, t.status, p.label AS bot, a.pair,
           a.level, a.title, a.reason, a.detail, a.moves, a.pushes, a.time_us, a.log, a.started_at, a.finished_at";
const FROM: &str = "FROM attempt a JOIN tournament t ON t.seq = a.tournament JOIN player p ON p.id = a.player";

/// One solver's attempt at one level.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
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
    #[schema(value_type = Option<Object>)]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    /// RFC 3339, in UTC.
    pub finished_at: String,
}

fn is_secret(row: &SqliteRow, viewer: &Viewer) -> Result<bool> {
    Ok(!viewer.sees_levels(parse("a status", row.try_get("status")?)?))
}

impl Attempt {
    fn from_row(row: &SqliteRow, viewer: &Viewer) -> Result<Self> {
        let (bot, moves): (String, Option<u32>) = (row.try_get("bot")?, row.try_get("moves")?);
        let secret = is_secret(row, viewer)?;
        Ok(Self {
            id: row.try_get("id")?,
            tournament_id: row.try_get("tournament_id")?,
            game: row.try_get("game")?,
            level: row.try_get("level")?,
            // A title can be looked up, and a refusal quotes the solution.
            title: if secret { String::new() } else { row.try_get("title")? },
            detail: if secret { "Hidden until the contest is over.".to_owned() } else { row.try_get("detail")? },
            result: if moves.is_some() { "solved" } else { "unsolved" }.to_owned(),
            solved: moves.is_some(),
            reason: row.try_get("reason")?,
            rows: None,
            solution: None,
            info: None,
            moves,
            pushes: row.try_get("pushes")?,
            time_ms: row.try_get::<i64, _>("time_us")? as f64 / 1000.0,
            clock: row.try_get("clock")?,
            log: if viewer.sees_log_of(&bot) { row.try_get("log")? } else { None },
            bot,
            started_at: row.try_get("started_at")?,
            finished_at: row.try_get("finished_at")?,
        })
    }

    /// The level, unless it is hidden.
    pub fn board(&self) -> Result<Option<Level>> {
        let level = self.rows.as_ref().map(|rows| Level::from_rows(&self.title, rows));
        level.transpose().map_err(|error| corrupt("a level", error))
    }

    /// The `turn` message that asked for the solution. `ply` can only be 0.
    pub fn turn(&self, ply: usize) -> Result<String> {
        if ply != 0 {
            return Err(Error::Invalid(format!("an attempt has no turn at ply {ply}; its only one is at ply 0")));
        }
        let hidden = || Error::Conflict("the level is hidden until the contest is over; ask again then".into());
        let position = &Position::Puzzle(Arc::new(self.board()?.ok_or_else(hidden)?));
        let time = parse::<fairply_protocol::Clock>("a clock", &self.clock)?.initial();
        let (game_id, game) = (self.id.as_str(), self.game.as_str());
        Ok(TurnMessage { game_id, game, position, last_move: None, time, opponent_time: time }.to_json())
    }
}

/// One attempt, with its level and solution if `viewer` may see them.
pub(super) async fn one(db: &mut SqliteConnection, seq: i64, viewer: &Viewer) -> Result<Attempt> {
    let sql = format!("{SELECT}, a.solution, a.info, t.rules {FROM} WHERE a.seq = ?");
    let row = sqlx::query(AssertSqlSafe(sql)).bind(seq).fetch_one(db).await?;
    let mut attempt = Attempt::from_row(&row, viewer)?;
    if !is_secret(&row, viewer)? {
        let rules: Rules = from_json("rules", row.try_get("rules")?)?;
        let level = rules.levels.get(row.try_get::<u32, _>("pair")? as usize);
        attempt.rows = level.map(|entry| entry.level.rows().to_vec());
        attempt.solution = row.try_get("solution")?;
        let info = row.try_get::<Option<&str>, _>("info")?;
        attempt.info = info.map(|info| from_json("an info", &strict_json(info))).transpose()?;
    }
    Ok(attempt)
}

/// What the standings of the contest `tournament` are made from.
pub(super) async fn scores(db: &mut SqliteConnection, tournament: i64) -> Result<Vec<AttemptScore>> {
    let rows = sqlx::query_as::<_, (u32, u32, Option<u32>, Option<u32>, i64)>(
        "SELECT e.a, a.level, a.moves, a.pushes, a.time_us
         FROM attempt a JOIN encounter e ON (e.tournament, e.id) = (a.tournament, a.encounter) WHERE a.tournament = ?",
    )
    .bind(tournament)
    .fetch_all(db)
    .await?;
    let scores = rows.into_iter().map(|(entrant, level, moves, pushes, time_us)| AttemptScore {
        entrant: entrant as usize,
        level,
        solved: moves.is_some(),
        moves: moves.unwrap_or(0),
        pushes: pushes.unwrap_or(0),
        time_ms: time_us as f64 / 1000.0,
    });
    Ok(scores.collect())
}

impl History {
    /// The attempts of a contest, by level, without their boards and solutions.
    pub async fn attempts(&self, tournament: &str, viewer: &Viewer) -> Result<Vec<Attempt>> {
        self.attempts_at(self.find(tournament).await?, 0..i64::MAX, viewer).await
    }

    /// The same, for the levels with these indexes among the contest's.
    pub(crate) async fn attempts_at(&self, seq: i64, levels: Range<i64>, viewer: &Viewer) -> Result<Vec<Attempt>> {
        let sql = format!(
            "{SELECT} {FROM} WHERE a.tournament = ? AND a.pair >= ? AND a.pair < ? ORDER BY a.pair, a.encounter"
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(seq).bind(levels.start).bind(levels.end);
        let rows = query.fetch_all(&mut *self.connection().await?).await?;
        rows.iter().map(|row| Attempt::from_row(row, viewer)).collect()
    }
}
