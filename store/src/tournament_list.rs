//! Finding and listing tournaments, without their standings.

use std::collections::HashMap;

use fairply_competition::{Format, Status};
use fairply_match::GameKey;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{Row, sqlite::SqliteRow};

use crate::{
    columns::fetch_uncached,
    columns::{from_json, parse},
    error::{Error, Result, corrupt},
    history::History,
    ids::{TournamentSeq, find_tournament, parse_cursor},
};

/// A tournament without its standings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TournamentEntry {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The canonical spec.
    pub game: GameKey,
    /// Its format.
    pub format: Format,
    /// The time control.
    pub clock: String,
    /// Whether it goes on.
    pub status: Status,
    /// RFC 3339, in UTC.
    pub created_at: String,
    /// Its row.
    #[serde(skip)]
    pub seq: TournamentSeq,
    /// Whether it is one game with a guest.
    #[serde(skip)]
    pub is_friendly: bool,
}

/// Tournaments, newest first.
#[derive(Debug, Clone)]
pub struct TournamentPage {
    /// This page.
    pub tournaments: Vec<TournamentEntry>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl TournamentEntry {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        Ok(Self {
            seq: TournamentSeq(row.try_get("seq")?),
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            game: GameKey::new(row.try_get("game")?),
            format: parse("a format", row.try_get("format")?)?,
            clock: row.try_get("clock")?,
            status: parse("a status", row.try_get("status")?)?,
            created_at: row.try_get("created_at")?,
            is_friendly: row.try_get("is_friendly")?,
        })
    }
}

impl History {
    /// The tournaments that `clauses` choose. They must hold no text of a user's.
    async fn entries(&self, clauses: &str) -> Result<Vec<TournamentEntry>> {
        let sql = format!(
            "SELECT seq, id, name, game, format, clock, status, created_at,
                    rules ->> '$.is_friendly' IS NOT NULL AS is_friendly FROM tournament {clauses}"
        );
        fetch_uncached(&mut *self.connection().await?, sql)
            .await?
            .iter()
            .map(TournamentEntry::from_row)
            .collect()
    }

    /// Up to `limit` tournaments, newest first, from `cursor` on. Guests' games are left out.
    pub async fn tournaments(&self, cursor: Option<&str>, limit: usize) -> Result<TournamentPage> {
        let limit = limit.clamp(1, 1 << 30);
        let before = cursor.map_or(Ok(i64::MAX), parse_cursor)?;
        let mut tournaments = self
            .entries(&format!(
                "WHERE seq < {before} AND NOT is_friendly ORDER BY seq DESC LIMIT {}",
                limit + 1
            ))
            .await?;
        let next = (tournaments.len() > limit).then(|| tournaments[limit - 1].seq.0.to_string());
        tournaments.truncate(limit);
        Ok(TournamentPage { tournaments, next })
    }

    /// The last row that is taken.
    pub async fn last_tournament_seq(&self) -> Result<TournamentSeq> {
        let last = self.entries("ORDER BY seq DESC LIMIT 1").await?.pop();
        Ok(last.map_or(TournamentSeq(0), |last| last.seq))
    }

    /// The tournament in this row.
    pub async fn entry(&self, seq: TournamentSeq) -> Result<TournamentEntry> {
        let entry = self.entries(&format!("WHERE seq = {}", seq.0)).await?.pop();
        entry.ok_or_else(|| corrupt("a tournament", "its row is missing"))
    }

    /// Every ladder, by game.
    pub async fn ladders(&self) -> Result<Vec<TournamentEntry>> {
        self.entries("WHERE format = 'ladder' ORDER BY game").await
    }

    /// By game, the deadline of each ladder.
    pub async fn ladder_deadlines(&self) -> Result<HashMap<String, Option<Timestamp>>> {
        let query = sqlx::query_as("SELECT game, rules ->> '$.closes_at' FROM tournament WHERE format = 'ladder'");
        let rows: Vec<(String, Option<String>)> = query.fetch_all(&mut *self.connection().await?).await?;
        let deadline =
            |(game, time): (_, Option<String>)| Ok((game, time.map(|time| parse("a time", &time)).transpose()?));
        rows.into_iter().map(deadline).collect()
    }

    /// The newest tournaments that are `running`, or the newest that are not. Ladders are left out.
    pub async fn latest_tournaments(&self, running: bool, limit: u32) -> Result<Vec<TournamentEntry>> {
        self.entries(&format!(
            "WHERE format != 'ladder' AND (status = 'running') = {running} AND NOT is_friendly \
             ORDER BY seq DESC LIMIT {limit}"
        ))
        .await
    }

    /// The unfinished tournaments that were not made by `run`, oldest first.
    pub async fn unfinished(&self) -> Result<Vec<TournamentEntry>> {
        self.entries("WHERE status = 'running' AND launch IS NULL ORDER BY seq")
            .await
    }

    /// The tournament whose id is `text`, or starts or ends with it, or else the latest with that name.
    pub async fn find(&self, text: &str) -> Result<TournamentSeq> {
        find_tournament(&mut *self.connection().await?, text).await
    }

    /// The ladder of `game`.
    pub async fn find_ladder(&self, game: &GameKey) -> Result<TournamentSeq> {
        let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE format = 'ladder' AND game = ?");
        let seq = query
            .bind(game.as_str())
            .fetch_optional(&mut *self.connection().await?)
            .await?;
        seq.map(TournamentSeq).ok_or_else(|| {
            Error::NotFound(format!(
                "there is no ladder for {game}; open one with `fairply serve --ladder {game}`"
            ))
        })
    }

    /// The whole id of the tournament that `id` names, and how `run` launched its bots, if `run` made it.
    pub async fn launch(&self, id: &str) -> Result<(String, Option<serde_json::Value>)> {
        let query = sqlx::query_as("SELECT id, launch FROM tournament WHERE seq = ?").bind(self.find(id).await?.0);
        let (id, launch): (String, Option<String>) = query.fetch_one(&mut *self.connection().await?).await?;
        Ok((
            id,
            launch
                .map(|launch| from_json("a list of commands", &launch))
                .transpose()?,
        ))
    }
}
