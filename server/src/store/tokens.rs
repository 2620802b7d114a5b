//! Bots' tokens. Only their hashes are stored.

use std::path::Path;

use fairply_protocol::Player;
use jiff::Timestamp;
use serde::Serialize;
use sqlx::{Connection, SqliteConnection};

use super::{History, corrupt, file};
use crate::{
    Error, Result,
    access::{TokenHash, Tokens, new_token},
    time::rfc3339,
};

/// Adds and revokes tokens, beside a running arbiter or without one.
#[derive(Debug)]
pub struct TokenBook(SqliteConnection);

/// A name that has a token.
#[derive(Debug, Clone, Serialize)]
pub struct TokenEntry {
    /// The bot's name. The token serves all its versions.
    pub name: String,
    /// When the token was made.
    pub created_at: String,
}

impl TokenBook {
    /// Opens the database at `path`, creating it if need be.
    pub async fn open(path: &Path) -> Result<Self> {
        Ok(Self(file::open(path, || Ok(())).await?.0))
    }

    /// Makes a token for each of `names`, or gives `None` for a name that has one. `deliver` gets them first:
    /// a token that nobody has seen cannot be shown again, so none is kept unless it succeeds.
    pub async fn add<E: From<Error>>(
        &mut self,
        names: &[Player],
        deliver: impl FnOnce(&[Option<String>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut db = self.0.begin_with("BEGIN IMMEDIATE").await.map_err(Error::from)?;
        let mut tokens = Vec::new();
        for name in names {
            let token = new_token();
            let insert = sqlx::query(
                "INSERT INTO token (name, hash, created_at) VALUES (?, ?, ?)
                 ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING",
            );
            let insert =
                insert.bind(name.name()).bind(TokenHash::of(&token).0.to_vec()).bind(rfc3339(Timestamp::now()));
            let added = insert.execute(&mut *db).await.map_err(Error::from)?.rows_affected();
            tokens.push((added == 1).then_some(token));
        }
        deliver(&tokens)?;
        Ok(db.commit().await.map_err(Error::from)?)
    }

    /// Revokes the token of `name`.
    pub async fn revoke(&mut self, name: &Player) -> Result<()> {
        let update = sqlx::query("UPDATE token SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL");
        match update.bind(rfc3339(Timestamp::now())).bind(name.name()).execute(&mut self.0).await?.rows_affected() {
            0 => Err(Error::NotFound(format!("{name} has no token; `fairply token list` shows who has"))),
            _ => Ok(()),
        }
    }

    /// Folds the log into the file, unless an arbiter has it open.
    pub async fn close(self) {
        let _ = self.0.close().await;
    }
}

impl History {
    /// The names that have a token, in order.
    pub async fn token_names(&self) -> Result<Vec<TokenEntry>> {
        let rows = sqlx::query_as("SELECT name, created_at FROM token WHERE revoked_at IS NULL ORDER BY name");
        let rows = rows.fetch_all(&mut *self.connection().await?).await?;
        Ok(rows.into_iter().map(|(name, created_at)| TokenEntry { name, created_at }).collect())
    }

    /// The tokens, unless they are still at the revision `known`.
    pub(crate) async fn tokens_after(&self, known: i64) -> Result<Option<Tokens>> {
        let mut db = self.connection().await?;
        // Rows are only ever added or marked, so this count rises with every change.
        let revision: i64 =
            sqlx::query_scalar("SELECT count(*) + count(revoked_at) FROM token").fetch_one(&mut *db).await?;
        if revision == known {
            return Ok(None);
        }
        let rows: Vec<(String, Vec<u8>, bool)> =
            sqlx::query_as("SELECT name, hash, revoked_at IS NOT NULL FROM token").fetch_all(&mut *db).await?;
        let mut tokens = Tokens::default();
        for (name, hash, revoked) in rows {
            let hash = hash.try_into().map_err(|_| corrupt("a token", "its hash has the wrong length"))?;
            tokens.revision += 1 + i64::from(revoked);
            if revoked {
                tokens.revoked.insert(hash);
            } else {
                tokens.valid.insert(name.to_ascii_lowercase(), TokenHash(hash));
                tokens.owners.insert(hash, name);
            }
        }
        Ok(Some(tokens))
    }
}
