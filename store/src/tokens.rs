//! Bots' tokens. Only their hashes are stored.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use fairply_protocol::Player;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::{Connection, SqliteConnection};
use subtle::ConstantTimeEq;

use crate::{
    columns::{rfc3339, to_json},
    error::{Error, Result, corrupt},
    file::{self, LATEST_SCHEMA},
    history::History,
    people::Person,
    upgrade::migrate,
};

/// The SHA-256 of a token. Tokens are long and random, so a slow hash would add nothing.
#[derive(Debug, Clone, Copy)]
pub struct TokenHash(pub [u8; 32]);

impl TokenHash {
    pub fn of(token: &str) -> Self {
        Self(Sha256::digest(token.trim()).into())
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

/// Bytes from the operating system's generator.
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("every supported system has a source of randomness");
    bytes
}

/// The stored tokens.
#[derive(Debug, Default)]
pub struct Tokens {
    /// Rises whenever a token is added or revoked.
    pub revision: i64,
    /// By name, in lower case.
    pub valid: HashMap<String, TokenHash>,
    /// The name that each valid token belongs to, as it was spelled.
    pub owners: HashMap<[u8; 32], String>,
    /// The same for workers' tokens, which are in neither of those.
    pub workers: HashMap<[u8; 32], String>,
    pub revoked: HashSet<[u8; 32]>,
}

/// What a token is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenRole {
    /// Playing and handing in under its name.
    Bot,
    /// Building and running submissions, and nothing else.
    Worker,
}

/// A new secret of 160 random bits. The prefix keeps a spreadsheet from reading it as a number.
pub fn new_token() -> String {
    format!("fp_{}", hex::encode(random_bytes::<20>()))
}

/// Adds and revokes tokens, beside a running arbiter or without one.
#[derive(Debug)]
pub struct TokenBook {
    db: SqliteConnection,
    /// Whether the file has the latest schema. An older one has no room for a class list or a worker's token.
    is_current: bool,
}

/// A name that has a token.
#[derive(Debug, Clone, Serialize)]
pub struct TokenEntry {
    /// The bot's name. The token serves all its versions.
    pub name: String,
    /// When the token was made.
    pub created_at: String,
    /// Whether it is a worker's. It is left out for a bot's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub worker: bool,
}

impl TokenBook {
    /// Opens the database at `path`, creating it if need be.
    ///
    /// An older schema is left as it is, since an arbiter of that release may be running on it.
    pub async fn open(path: &Path) -> Result<Self> {
        let schema = file::check_writable(path).await?;
        let mut db = file::connect_to_write(path).await?;
        if schema == 0 {
            migrate(&mut db, path).await?;
        }
        Ok(Self {
            db,
            is_current: schema == 0 || schema == LATEST_SCHEMA,
        })
    }

    /// Fails unless the file has the latest schema, which `what` needs.
    fn check_current(&self, what: &str) -> Result<()> {
        if self.is_current {
            return Ok(());
        }
        Err(Error::Conflict(format!(
            "this database is of an earlier release, so it cannot keep {what}; start `fairply serve` on it, which \
             upgrades it, and run this command again"
        )))
    }

    /// Adds `people` to the class list. Those who are on it already keep their places, and get their new columns.
    pub async fn keep_people(&mut self, people: &[Person]) -> Result<()> {
        self.check_current("the columns of a class list")?;
        let mut db = self.db.begin_with("BEGIN IMMEDIATE").await?;
        for person in people {
            let insert = sqlx::query(
                "INSERT INTO person (name, columns) VALUES (?1, ?2)
                 ON CONFLICT (name) DO UPDATE SET columns = ?2 WHERE ?2 != '[]'",
            );
            insert
                .bind(person.bot.name())
                .bind(to_json(&person.columns))
                .execute(&mut *db)
                .await?;
        }
        Ok(db.commit().await?)
    }

    /// Makes a token for each of `names`, or gives `None` for a name that has one. `deliver` gets them first:
    /// a token that nobody has seen cannot be shown again, so none is kept unless it succeeds.
    pub async fn add<E: From<Error>>(
        &mut self,
        names: &[Player],
        role: TokenRole,
        deliver: impl FnOnce(&[Option<String>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = match role {
            TokenRole::Bot => {
                "INSERT INTO token (name, hash, created_at) VALUES (?, ?, ?)
                 ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING"
            }
            TokenRole::Worker => {
                self.check_current("a worker's token")?;
                "INSERT INTO token (name, hash, created_at, is_worker) VALUES (?, ?, ?, 1)
                 ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING"
            }
        };
        let mut db = self.db.begin_with("BEGIN IMMEDIATE").await.map_err(Error::from)?;
        let mut tokens = Vec::new();
        for name in names {
            let token = new_token();
            let insert = sqlx::query(sql)
                .bind(name.name())
                .bind(TokenHash::of(&token).0.to_vec())
                .bind(rfc3339(Timestamp::now()));
            let added = insert.execute(&mut *db).await.map_err(Error::from)?.rows_affected();
            tokens.push((added == 1).then_some(token));
        }
        deliver(&tokens)?;
        Ok(db.commit().await.map_err(Error::from)?)
    }

    /// Revokes the token of `name`.
    pub async fn revoke(&mut self, name: &Player) -> Result<()> {
        let update = sqlx::query("UPDATE token SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL");
        match update
            .bind(rfc3339(Timestamp::now()))
            .bind(name.name())
            .execute(&mut self.db)
            .await?
            .rows_affected()
        {
            0 => Err(Error::NotFound(format!(
                "{name} has no token; `fairply token list` shows who has"
            ))),
            _ => Ok(()),
        }
    }

    /// Folds the log into the file, unless an arbiter has it open.
    pub async fn close(self) {
        let _ = self.db.close().await;
    }
}

impl History {
    /// The names that have a token, in order.
    pub async fn token_names(&self) -> Result<Vec<TokenEntry>> {
        let rows =
            sqlx::query_as("SELECT name, created_at, is_worker FROM token WHERE revoked_at IS NULL ORDER BY name");
        let rows = rows.fetch_all(&mut *self.connection().await?).await?;
        Ok(rows
            .into_iter()
            .map(|(name, created_at, worker)| TokenEntry {
                name,
                created_at,
                worker,
            })
            .collect())
    }

    /// The tokens, unless they are still at the revision `known`.
    pub async fn tokens_after(&self, known: i64) -> Result<Option<Tokens>> {
        let mut db = self.connection().await?;
        // Rows are only ever added or marked, so this count rises with every change.
        let revision: i64 = sqlx::query_scalar("SELECT count(*) + count(revoked_at) FROM token")
            .fetch_one(&mut *db)
            .await?;
        if revision == known {
            return Ok(None);
        }
        let rows: Vec<(String, Vec<u8>, bool, bool)> =
            sqlx::query_as("SELECT name, hash, revoked_at IS NOT NULL, is_worker FROM token")
                .fetch_all(&mut *db)
                .await?;
        let mut tokens = Tokens::default();
        for (name, hash, revoked, is_worker) in rows {
            let hash = hash
                .try_into()
                .map_err(|_| corrupt("a token", "its hash has the wrong length"))?;
            tokens.revision += 1 + i64::from(revoked);
            if revoked {
                tokens.revoked.insert(hash);
            } else if is_worker {
                tokens.workers.insert(hash, name);
            } else {
                tokens.valid.insert(name.to_ascii_lowercase(), TokenHash(hash));
                tokens.owners.insert(hash, name);
            }
        }
        Ok(Some(tokens))
    }
}
