//! The class list: who is behind each name. It is for the operator alone.

use fairply_protocol::Player;
use serde::{Deserialize, Serialize};

use crate::{
    columns::{from_json, parse},
    error::Result,
    history::History,
    ids::TournamentSeq,
};

/// One row of a class list or a roster.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// The name of their bot.
    pub bot: Player,
    /// Each cell of their row, after its header.
    pub columns: Vec<(String, String)>,
}

impl History {
    /// Those on the class list, in its order, and then the other names that have a bot's token.
    pub async fn class_list(&self) -> Result<Vec<Person>> {
        let query = sqlx::query_as(
            "SELECT name, columns FROM (
                 SELECT 0 AS part, rowid AS position, name, columns FROM person
                 UNION ALL
                 SELECT 1, id, name, '[]' FROM token
                 WHERE revoked_at IS NULL AND NOT is_worker AND name NOT IN (SELECT name FROM person))
             ORDER BY part, position",
        );
        let rows: Vec<(String, String)> = query.fetch_all(&mut *self.connection().await?).await?;
        let person = |(name, columns): &(String, String)| {
            Ok(Person {
                bot: parse("a name", name)?,
                columns: from_json("a class list", columns)?,
            })
        };
        rows.iter().map(person).collect()
    }

    /// Those whose bots a `run` was to grade. A run of an earlier release has none.
    pub(crate) async fn people_of_run(&self, run: TournamentSeq) -> Result<Vec<Person>> {
        let query = sqlx::query_scalar("SELECT coalesce(launch -> '$.people', '[]') FROM tournament WHERE seq = ?");
        let people: String = query.bind(run.0).fetch_one(&mut *self.connection().await?).await?;
        from_json("a roster", &people)
    }
}
