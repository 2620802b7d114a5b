//! Code that was handed in. Only its owner and the admin see any of it.

use fairply_protocol::excerpt;
use sqlx::{Row, sqlite::SqliteRow};

use crate::{
    columns::{from_json, parse},
    error::{Error, Result},
    history::History,
    submission::Submission,
    viewer::Viewer,
};

/// The shortest end of an id that stands for it.
const MIN_ID_END: usize = 4;

fn from_row(row: &SqliteRow) -> Result<Submission> {
    let games: Option<&str> = row.try_get("games")?;
    Ok(Submission {
        id: row.try_get("id")?,
        bot: parse("a name", row.try_get("bot")?)?,
        version: row.try_get("version")?,
        filename: row.try_get("filename")?,
        sha256: row.try_get("sha256")?,
        size: row.try_get("size")?,
        status: from_json("a status", row.try_get("status")?)?,
        created_at: row.try_get("created_at")?,
        finished_at: row.try_get("finished_at")?,
        games: games.map(|games| from_json("a list of games", games)).transpose()?,
        log: None,
    })
}

impl History {
    /// The submissions that `viewer` may see, newest first and without their logs.
    pub async fn submissions(&self, viewer: &Viewer) -> Result<Vec<Submission>> {
        let query = sqlx::query(
            "SELECT id, name || '@' || version AS bot, version, filename, sha256, size, json_quote(status) AS status,
                    created_at, finished_at, games
             FROM submission WHERE ? OR name = ? ORDER BY rowid DESC",
        );
        let query = query.bind(viewer.is_admin()).bind(viewer.own_name());
        query
            .fetch_all(&mut *self.connection().await?)
            .await?
            .iter()
            .map(from_row)
            .collect()
    }

    /// The submission with the id `text`, or an id that ends so, or that plays as `text`. It has its log. One that
    /// `viewer` may not see is not found.
    pub async fn submission(&self, text: &str, viewer: &Viewer) -> Result<Submission> {
        let query = sqlx::query(
            "SELECT id, name || '@' || version AS bot, version, filename, sha256, size, json_quote(status) AS status,
                    created_at, finished_at, games, log
             FROM submission
             WHERE (?1 OR name = ?2)
               AND (length(?3) >= ?4 AND substr(id, -length(?3)) = ?3 OR name || '@' || version = ?3 COLLATE NOCASE)
             LIMIT 2",
        );
        let query = query.bind(viewer.is_admin()).bind(viewer.own_name());
        let rows = query.bind(text).bind(MIN_ID_END as i64);
        match &rows.fetch_all(&mut *self.connection().await?).await?[..] {
            [row] => Ok(Submission {
                log: Some(row.try_get("log")?),
                ..from_row(row)?
            }),
            [] => Err(Error::NotFound(format!(
                "`{}` is no submission that you may see; `fairply submissions` lists them",
                excerpt(text)
            ))),
            _ => Err(Error::Invalid(format!(
                "`{}` fits several submissions; give more of the id",
                excerpt(text)
            ))),
        }
    }

    /// The bytes of `submission`, as they came.
    pub async fn archive(&self, submission: &Submission) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT bytes FROM archive WHERE submission = ?").bind(&submission.id);
        Ok(query.fetch_one(&mut *self.connection().await?).await?)
    }
}
