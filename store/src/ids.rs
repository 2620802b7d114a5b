//! The numbers of rows, and finding a row by what a user typed.

use fairply_protocol::excerpt;
use sqlx::SqliteConnection;

use crate::error::{Error, Result};

/// The row of a tournament. Users see its `id`, which is a UUID.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TournamentSeq(pub i64);

/// The row of a player.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub i64);

/// The rows of `table` whose id starts or ends with `text`: none, one, or two if it is ambiguous.
pub(crate) async fn match_id(db: &mut SqliteConnection, table: &'static str, text: &str) -> Result<Vec<i64>> {
    let text = text.trim().to_ascii_lowercase();
    if text.is_empty() || !text.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
        return Ok(Vec::new());
    }
    // A start is found by the index. Only a part of an id can also be an end, which takes a scan.
    let mut sql = format!("SELECT seq FROM {table} WHERE id GLOB '{text}*'");
    if text.len() < uuid::fmt::Hyphenated::LENGTH {
        sql += &format!(" UNION SELECT seq FROM {table} WHERE id GLOB '*{text}'");
    }
    Ok(sqlx::query_scalar(sqlx::AssertSqlSafe(sql + " LIMIT 2"))
        .persistent(false)
        .fetch_all(db)
        .await?)
}

/// The tournament whose id is `text`, or starts or ends with it, or else the latest with that name.
pub(crate) async fn find_tournament(db: &mut SqliteConnection, text: &str) -> Result<TournamentSeq> {
    let by_id = match_id(db, "tournament", text).await?;
    let by_name = sqlx::query_scalar("SELECT max(seq) FROM tournament WHERE name = ?").bind(text);
    let named: Option<i64> = if text.len() == 36 && by_id.len() == 1 {
        None
    } else {
        by_name.fetch_one(db).await?
    };
    let text = excerpt(text);
    match (named, &by_id[..]) {
        (Some(seq), _) | (None, &[seq]) => Ok(TournamentSeq(seq)),
        (None, []) => Err(Error::NotFound(format!(
            "no tournament has the id or name `{text}`; `fairply standings --list` shows them"
        ))),
        (None, _) => Err(Error::Invalid(format!(
            "`{text}` fits several tournaments; give more of the id"
        ))),
    }
}

pub(crate) fn parse_cursor(text: &str) -> Result<i64> {
    let bad = |_| {
        Error::Invalid(format!(
            "`{}` is not a cursor; pass the `next` of the last page",
            excerpt(text)
        ))
    };
    text.parse().map_err(bad)
}
