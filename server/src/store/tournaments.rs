//! Reading tournaments. Standings come from the same stored state that an arbiter resumes from.

use std::collections::HashMap;

use fairply_competition::{
    Anchor, AttemptScore, Competition, Encounter, Entrant, PairKey, Played, Presence, ReportContext, Rules, Status,
    Tournament,
};
use fairply_games::Spec;
use fairply_protocol::excerpt;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Connection, Row, SqliteConnection};
use uuid::Uuid;

use super::{History, attempts, corrupt, from_json, games::parse_cursor, match_id, parse};
use crate::{Error, Result, Viewer, arbiter::Attendance};

/// The start of every query for a [`TournamentEntry`].
pub(super) const TOURNAMENTS: &str = "SELECT seq, id, name, game, format, clock, status, created_at FROM tournament";

/// How to present a tournament.
#[derive(Debug, Clone, Default)]
pub struct ReportOptions {
    /// Fixes one bot's Elo.
    pub anchor: Option<Anchor>,
    /// On a ladder, show every version and not only each name's latest.
    pub all_versions: bool,
}

/// A tournament without its standings.
#[derive(Debug, Clone, Serialize, Deserialize, sqlx::FromRow)]
pub struct TournamentEntry {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The canonical spec.
    pub game: String,
    /// Its format.
    pub format: String,
    /// The time control.
    pub clock: String,
    /// `running`, `finished`, `cancelled` or `failed`.
    pub status: String,
    /// RFC 3339, in UTC.
    pub created_at: String,
    #[serde(skip)]
    pub(crate) seq: i64,
}

/// Tournaments, newest first.
#[derive(Debug, Clone)]
pub struct TournamentPage {
    /// This page.
    pub tournaments: Vec<TournamentEntry>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// All that is stored about a tournament, short of its settled games.
pub(crate) struct Stored {
    pub seq: i64,
    pub id: String,
    pub status: Status,
    pub failure: Option<String>,
    pub created_at: String,
    pub made_by_run: bool,
    pub competition: Competition,
    /// The ids of the pairs that are not yet settled.
    pub pair_ids: HashMap<PairKey, Uuid>,
    last_connected: Vec<i64>,
    attempts: Vec<AttemptScore>,
}

impl Stored {
    /// The standings. There is an `attendance` if an arbiter is playing this tournament. Ratings are fitted here.
    pub async fn report(
        self,
        options: &ReportOptions,
        viewer: &Viewer,
        attendance: Option<Attendance>,
    ) -> Result<Tournament> {
        let rules = self.competition.rules();
        let (mut presence, playing_other_games) = attendance.map(|it| (it.presence, it.playing_other_games)).unzip();
        // The arbiter may be a few joins ahead of what is stored.
        if let Some(presence) = &mut presence {
            presence.resize(self.competition.entrants().len(), Presence::Absent);
        }
        let context = ReportContext {
            id: self.id,
            status: self.status,
            failure: self.failure,
            created_at: self.created_at,
            presence,
            playing_other_games: playing_other_games.unwrap_or_default(),
            show_seed: viewer.sees_seed(rules.format, self.status, rules.seed_drawn),
            anchor: options.anchor.clone(),
            all_versions: options.all_versions,
            last_connected: self.last_connected,
            attempts: self.attempts,
        };
        let report = tokio::task::spawn_blocking(move || self.competition.report(&context)).await;
        report.map_err(|error| Error::Unavailable(format!("the standings could not be worked out: {error}")))
    }
}

/// The tournament whose id is `text`, or starts or ends with it, or else the latest with that name.
pub(super) async fn find_tournament(db: &mut SqliteConnection, text: &str) -> Result<i64> {
    let by_id = match_id(db, "tournament", text).await?;
    let by_name = sqlx::query_scalar("SELECT max(seq) FROM tournament WHERE name = ?").bind(text);
    let named: Option<i64> = if text.len() == 36 && by_id.len() == 1 { None } else { by_name.fetch_one(db).await? };
    let text = excerpt(text);
    match (named, &by_id[..]) {
        (Some(seq), _) | (None, &[seq]) => Ok(seq),
        (None, []) => Err(Error::NotFound(format!(
            "no tournament has the id or name `{text}`; `fairply standings --list` shows them"
        ))),
        (None, _) => Err(Error::Invalid(format!("`{text}` fits several tournaments; give more of the id"))),
    }
}

impl History {
    /// The tournament that `id` names, or else the latest.
    pub async fn tournament(&self, id: Option<&str>, options: &ReportOptions) -> Result<Tournament> {
        let seq = match id {
            Some(id) => self.find(id).await?,
            None => match self.tournaments(None, 1).await?.tournaments.first() {
                Some(latest) => latest.seq,
                None => return Err(Error::NotFound("there is no tournament yet; play one with `fairply run`".into())),
            },
        };
        self.stored(seq).await?.report(options, &Viewer::FileOwner, None).await
    }

    /// The ladder of `game`.
    pub async fn ladder(&self, game: &Spec, options: &ReportOptions) -> Result<Tournament> {
        self.stored(self.find_ladder(game).await?).await?.report(options, &Viewer::FileOwner, None).await
    }

    /// Up to `limit` tournaments, newest first, from `cursor` on.
    pub async fn tournaments(&self, cursor: Option<&str>, limit: usize) -> Result<TournamentPage> {
        let limit = limit.clamp(1, 1 << 30);
        let query = sqlx::query_as(AssertSqlSafe(format!("{TOURNAMENTS} WHERE seq < ? ORDER BY seq DESC LIMIT ?")));
        let query = query.bind(cursor.map_or(Ok(i64::MAX), parse_cursor)?).bind(limit as i64 + 1);
        let mut tournaments: Vec<TournamentEntry> = query.fetch_all(&mut *self.connection().await?).await?;
        let next = (tournaments.len() > limit).then(|| tournaments[limit - 1].seq.to_string());
        tournaments.truncate(limit);
        Ok(TournamentPage { tournaments, next })
    }

    /// The whole id of the tournament that `id` names, and how `run` launched its bots, if `run` made it.
    pub async fn launch(&self, id: &str) -> Result<(String, Option<serde_json::Value>)> {
        let query = sqlx::query_as("SELECT id, launch FROM tournament WHERE seq = ?").bind(self.find(id).await?);
        let (id, launch): (String, Option<String>) = query.fetch_one(&mut *self.connection().await?).await?;
        Ok((id, launch.map(|launch| from_json("a list of commands", &launch)).transpose()?))
    }

    pub(crate) async fn find(&self, id: &str) -> Result<i64> {
        find_tournament(&mut *self.connection().await?, id).await
    }

    pub(crate) async fn find_ladder(&self, game: &Spec) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE format = 'ladder' AND game = ?");
        query.bind(game.as_str()).fetch_optional(&mut *self.connection().await?).await?.ok_or_else(|| {
            Error::NotFound(format!("there is no ladder for {game}; open one with `fairply serve --ladder {game}`"))
        })
    }

    /// The unfinished tournaments that were not made by `run`, oldest first.
    pub(crate) async fn unfinished(&self) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE status = 'running' AND launch IS NULL");
        Ok(query.fetch_all(&mut *self.connection().await?).await?)
    }

    pub(crate) async fn stored(&self, seq: i64) -> Result<Stored> {
        self.stored_with(seq, |_| {}).await
    }

    /// The stored tournament, under rules that `amend` has changed.
    pub(crate) async fn stored_with(&self, seq: i64, amend: impl FnOnce(&mut Rules)) -> Result<Stored> {
        let mut connection = self.connection().await?;
        // One snapshot, so that the counts and the games agree while an arbiter writes.
        let mut db = connection.begin().await?;
        let row = sqlx::query(
            "SELECT id, status, failure, created_at, launch IS NOT NULL AS made_by_run, rules
             FROM tournament WHERE seq = ?",
        );
        let row = row.bind(seq).fetch_one(&mut *db).await?;
        let mut rules: Rules = from_json("rules", row.try_get("rules")?)?;
        amend(&mut rules);
        let (entrants, last_connected) = entrants(&mut db, seq).await?;
        let encounters = encounters(&mut db, seq).await?;
        let (recent, pair_ids) = unsettled_games(&mut db, seq).await?;
        let attempts = attempts::scores(&mut db, seq).await?;
        db.commit().await?;
        drop(connection);
        // A long Swiss is paired again from its first round, which would hold up this thread's other tasks.
        let restore = tokio::task::spawn_blocking(|| Competition::restore(rules, entrants, encounters, recent));
        let competition = restore.await.map_err(|error| corrupt("a tournament", error))?;
        Ok(Stored {
            seq,
            id: row.try_get("id")?,
            status: parse("a status", row.try_get("status")?)?,
            failure: row.try_get("failure")?,
            created_at: row.try_get("created_at")?,
            made_by_run: row.try_get("made_by_run")?,
            competition,
            pair_ids,
            last_connected,
            attempts,
        })
    }
}

/// The entrants in starting order, and for each a number that is highest for the one that connected last.
pub(super) async fn entrants(db: &mut SqliteConnection, seq: i64) -> Result<(Vec<Entrant>, Vec<i64>)> {
    let query = sqlx::query_as(
        "SELECT e.state,
                coalesce(iif(t.status = 'running', NULL, json_extract(e.state, '$.last_connected')),
                         (SELECT arrival FROM player WHERE label = json_extract(e.state, '$.player')), 0)
         FROM entrant e JOIN tournament t ON t.seq = e.tournament WHERE t.seq = ? ORDER BY e.rank",
    );
    let rows: Vec<(String, i64)> = query.bind(seq).fetch_all(db).await?;
    rows.iter().map(|(state, arrival)| Ok((entrant(state)?, *arrival))).collect()
}

fn entrant(state: &str) -> Result<Entrant> {
    /// In rows that were written before there was `banned`, only this cause marks a ban.
    const WITHDRAWN_BY_NAME: &str = "the admin withdrew it";

    let mut entrant: Entrant = from_json("an entrant", state)?;
    entrant.banned |= entrant.withdrawn.as_deref() == Some(WITHDRAWN_BY_NAME);
    Ok(entrant)
}

async fn encounters(db: &mut SqliteConnection, seq: i64) -> Result<Vec<Encounter>> {
    let query = sqlx::query("SELECT id, round, a, b, progress FROM encounter WHERE tournament = ? ORDER BY id");
    let mut rows = query.bind(seq).fetch(db);
    let mut encounters = Vec::new();
    while let Some(row) = rows.try_next().await? {
        encounters.push(Encounter {
            id: row.try_get(0)?,
            round: row.try_get(1)?,
            a: row.try_get::<u32, _>(2)? as usize,
            b: row.try_get::<Option<u32>, _>(3)?.map(|b| b as usize),
            progress: from_json("an encounter", row.try_get(4)?)?,
        });
    }
    Ok(encounters)
}

/// The games of pairs that are not yet settled. There are about as many as were ever in play at once.
async fn unsettled_games(db: &mut SqliteConnection, seq: i64) -> Result<(Vec<Played>, HashMap<PairKey, Uuid>)> {
    let query = sqlx::query(
        "SELECT e.id, g.pair, g.leg, g.result, g.reason, g.truncated, g.pair_id
         FROM encounter e CROSS JOIN game g ON (g.tournament, g.encounter) = (e.tournament, e.id) AND g.pair >= e.settled
         WHERE e.tournament = ?1 AND e.settled < e.played_to
         UNION ALL
         SELECT e.id, a.pair, 0, NULL, a.reason, 0, a.id
         FROM encounter e CROSS JOIN attempt a ON (a.tournament, a.encounter) = (e.tournament, e.id) AND a.pair >= e.settled
         WHERE e.tournament = ?1 AND e.settled < e.played_to",
    );
    let (mut games, mut pair_ids) = (Vec::new(), HashMap::new());
    for row in query.bind(seq).fetch_all(db).await? {
        let key = PairKey { encounter: row.try_get(0)?, number: row.try_get(1)? };
        let truncated: u8 = row.try_get(5)?;
        pair_ids.insert(key, parse("an id", row.try_get(6)?)?);
        games.push(Played {
            key,
            leg: row.try_get(2)?,
            outcome: row.try_get::<Option<&str>, _>(3)?.map(|result| parse("a result", result)).transpose()?,
            reason: parse("a reason", row.try_get(4)?)?,
            truncated: [truncated & 1 != 0, truncated & 2 != 0],
        });
    }
    Ok((games, pair_ids))
}
