//! The numbers of rows, and finding a row by what a user typed.

use fairply_protocol::excerpt;
use sqlx::SqliteConnection;

use crate::{
    columns::is_schema_1,
    error::{Error, Result},
};

/// How many characters at the end of a game's id are in the index `game_by_end_of_id`.
const INDEXED_END: usize = 4;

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
    let mut queries = vec![format!("SELECT seq FROM {table} WHERE id GLOB '{text}*'")];
    if text.len() < uuid::fmt::Hyphenated::LENGTH {
        queries.push(match text.len().checked_sub(INDEXED_END) {
            Some(start) if table == "game" && !is_schema_1(db).await? => format!(
                "WITH RECURSIVE block (number) AS (
                     SELECT 0 UNION ALL SELECT number + 1 FROM block WHERE number < (SELECT max(seq) >> 9 FROM game))
                 SELECT seq FROM block CROSS JOIN game INDEXED BY game_by_end_of_id
                 WHERE seq >> 9 = +number AND substr(id, -{INDEXED_END}) = '{}' AND id GLOB '*{text}'",
                &text[start..]
            ),
            // Among many games, a shorter end soon fits two.
            _ => format!("SELECT seq FROM {table} WHERE id GLOB '*{text}'"),
        });
    }
    let mut found: Vec<i64> = Vec::new();
    for sql in queries {
        let query = sqlx::query_scalar::<_, i64>(sqlx::AssertSqlSafe(sql + " LIMIT 2"));
        found.extend(query.persistent(false).fetch_all(&mut *db).await?);
    }
    found.sort_unstable();
    found.dedup();
    found.truncate(2);
    Ok(found)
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
