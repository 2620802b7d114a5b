//! The positions that stored games started from, which are kept with their tournaments' openings.

use std::collections::{BTreeSet, HashMap};

use fairply_match::{GameKey, Start};
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use crate::{
    columns::{fetch_uncached, sql_list},
    error::Result,
};

/// The start positions of `games`, by tournament and set.
pub(crate) async fn load_starts(db: &mut SqliteConnection, games: &[SqliteRow]) -> Result<HashMap<(i64, i64), Start>> {
    let book_sizes = book_sizes(db, games).await?;
    let mut opening_of_set = HashMap::new();
    for game in games {
        let tournament: i64 = game.try_get("tournament")?;
        let set: i64 = game.try_get("pair")?;
        // After its last opening, a book starts over.
        let number = book_sizes.get(&tournament).and_then(|&size| set.checked_rem(size));
        opening_of_set.insert((tournament, set), (tournament, number.unwrap_or(set)));
    }
    let sql = format!(
        "SELECT tournament, number, start_number, start_title, start FROM opening
         WHERE tournament IN ({}) AND number IN ({}) AND start IS NOT NULL",
        sql_list(BTreeSet::from_iter(opening_of_set.values().map(|opening| opening.0))),
        sql_list(BTreeSet::from_iter(opening_of_set.values().map(|opening| opening.1)))
    );
    let mut starts = HashMap::<(i64, i64), Start>::new();
    for row in fetch_uncached(db, sql).await? {
        let start = Start {
            number: row.try_get(2)?,
            title: row.try_get(3)?,
            position: row.try_get(4)?,
        };
        starts.insert((row.try_get(0)?, row.try_get(1)?), start);
    }
    let start_of_set = |(set, opening)| Some((set, starts.get(&opening)?.clone()));
    Ok(opening_of_set.into_iter().filter_map(start_of_set).collect())
}

/// The size of the book of each chess tournament among those of `games`. A contest never comes to the end of its levels.
async fn book_sizes(db: &mut SqliteConnection, games: &[SqliteRow]) -> Result<HashMap<i64, i64>> {
    let mut of_chess = BTreeSet::<i64>::new();
    for game in games {
        if GameKey::new(game.try_get("game")?).is_chess() {
            of_chess.insert(game.try_get("tournament")?);
        }
    }
    if of_chess.is_empty() {
        return Ok(HashMap::new());
    }
    let sql = format!(
        "SELECT seq, rules ->> '$.book_size' FROM tournament WHERE seq IN ({})",
        sql_list(of_chess)
    );
    let rows = fetch_uncached(db, sql).await?;
    rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
}
