//! The one connection that writes results.

use std::{fs::File, path::Path, time::Duration};

use fairply_competition::Status;
use sqlx::{Connection, QueryBuilder, Sqlite, SqliteConnection, query_builder::Separated};

use super::{Batch, FinishedGame, file};
use crate::{
    Result,
    referee::{Score, Timing},
    time::rfc3339,
};

/// Rows to an `INSERT`. Each statement is a trip to SQLite's thread, and each length is prepared once.
const ROWS_AT_ONCE: usize = 64;

/// Holds the database against other arbiters.
#[derive(Debug)]
pub(crate) struct Writer {
    db: SqliteConnection,
    _lock: File,
}

impl Writer {
    pub async fn open(path: &Path) -> Result<Self> {
        let (mut db, lock) = file::open(path, || file::lock(path)).await?;
        // A short wait for locks, because the caller retries and meanwhile reports the trouble.
        // Rarer checkpoints write a hot page once for many commits; the size limit shrinks the log afterwards.
        sqlx::raw_sql(
            "PRAGMA busy_timeout = 1000; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000;
             PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432",
        )
        .execute(&mut db)
        .await?;
        Ok(Self { db, _lock: lock })
    }

    /// Returns once `batch` is durable. Writing a batch twice, after an error, changes nothing.
    pub async fn commit(&mut self, batch: &Batch) -> Result<()> {
        // By hand, since SQLite rolls back by itself on a full disk, which sqlx's own transactions lose track of.
        let written = self.write(batch).await;
        if written.is_err() {
            let _ = sqlx::query("ROLLBACK").execute(&mut self.db).await;
        }
        Ok(written?)
    }

    async fn write(&mut self, batch: &Batch) -> sqlx::Result<()> {
        let db = &mut self.db;
        sqlx::query("BEGIN IMMEDIATE").execute(&mut *db).await?;
        write_competitions(db, batch).await?;
        write_games(db, &batch.games).await?;
        write_attempts(db, &batch.games).await?;
        write_logs(db, batch).await?;
        sqlx::query("COMMIT").execute(db).await.map(drop)
    }

    /// Folds the log into the file, so that a copy of the file alone is whole.
    pub async fn close(mut self) {
        let _ = sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut self.db).await;
        let _ = self.db.close().await;
    }
}

async fn insert<T>(
    db: &mut SqliteConnection,
    [head, tail]: [&str; 2],
    rows: impl IntoIterator<Item = T>,
    bind: impl Fn(&mut Separated<'_, Sqlite, &'static str>, &T),
) -> sqlx::Result<()> {
    for chunk in Vec::from_iter(rows).chunks_mut(ROWS_AT_ONCE) {
        let mut query = QueryBuilder::new(head);
        query.push_values(&*chunk, |mut row, item| bind(&mut row, item)).push(tail);
        query.build().execute(&mut *db).await?;
    }
    Ok(())
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("what is stored has only text as keys")
}

async fn write_competitions(db: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO player (id, name, label, first_seen, connected_at, arrival) ",
        " ON CONFLICT (id) DO UPDATE SET connected_at = excluded.connected_at, arrival = excluded.arrival",
    ];
    insert(db, sql, batch.players.values(), |row, player| {
        row.push_bind(player.id).push_bind(player.player.name()).push_bind(player.player.as_str());
        row.push_bind(rfc3339(player.first_seen)).push_bind(rfc3339(player.connected_at)).push_bind(player.arrival);
    })
    .await?;

    let sql = [
        "INSERT INTO tournament (seq, id, name, game, format, clock, seed, status, created_at, launch, rules) ",
        " ON CONFLICT (seq) DO UPDATE SET clock = excluded.clock, rules = excluded.rules,
                                          launch = coalesce(excluded.launch, launch)",
    ];
    insert(db, sql, &batch.tournaments, |row, new| {
        let rules = &new.rules;
        row.push_bind(new.seq).push_bind(&new.id).push_bind(&rules.name).push_bind(rules.game.as_str());
        row.push_bind(rules.format.as_str()).push_bind(rules.clock.to_string()).push_bind(rules.seed as i64);
        row.push_bind(Status::Running.as_str()).push_bind(rfc3339(new.created_at));
        row.push_bind(new.launch.as_ref().map(json)).push_bind(json(rules));
    })
    .await?;

    for (seq, (status, failure)) in &batch.statuses {
        let update = sqlx::query("UPDATE tournament SET status = ?, failure = ? WHERE seq = ?");
        update.bind(status.as_str()).bind(failure).bind(seq).execute(&mut *db).await?;
    }

    let sql = ["INSERT OR REPLACE INTO entrant (tournament, rank, state) ", ""];
    insert(db, sql, &batch.entrants, |row, ((tournament, rank), entrant)| {
        row.push_bind(tournament).push_bind(*rank as i64).push_bind(json(entrant));
    })
    .await?;

    let sql = ["INSERT OR REPLACE INTO encounter (tournament, id, round, a, b, settled, played_to, progress) ", ""];
    insert(db, sql, &batch.encounters, |row, ((tournament, id), encounter)| {
        let progress = &encounter.progress;
        row.push_bind(tournament).push_bind(id).push_bind(encounter.round);
        row.push_bind(encounter.a as i64).push_bind(encounter.b.map(|b| b as i64));
        row.push_bind(progress.settled as i64).push_bind(progress.played_to as i64).push_bind(json(progress));
    })
    .await?;

    let sql = [
        "INSERT INTO rating_point (tournament, player, pairs, at, elo, elo_low, elo_high) ",
        " ON CONFLICT (tournament, player, pairs) DO NOTHING",
    ];
    insert(db, sql, &batch.ratings, |row, ((tournament, player), point)| {
        row.push_bind(tournament).push_bind(player).push_bind(point.pairs as i64).push_bind(rfc3339(point.at));
        row.push_bind(point.elo).push_bind(point.low).push_bind(point.high);
    })
    .await
}

async fn write_games(db: &mut SqliteConnection, finished: &[FinishedGame]) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO game (id, tournament, encounter, pair, leg, pair_id, player0, player1, result, reason,
            truncated, opening_plies, opening_key, repeat, plies, clock, started_at, finished_at, detail, moves,
            times_us, credits_us, infos, log) ",
        " ON CONFLICT (id) DO NOTHING",
    ];
    let games = finished.iter().filter_map(|game| match game.verdict.score {
        Score::Game(outcome) => Some((game, outcome)),
        Score::Puzzle(_) => None,
    });
    insert(db, sql, Vec::from_iter(games), |row, (game, outcome)| {
        let transcript = &game.transcript;
        let [first_cut, second_cut] = transcript.truncated().map(u8::from);
        let times = |part: fn(&Timing) -> Duration| {
            json(&transcript.timings().iter().map(|timing| micros(part(timing))).collect::<Vec<_>>())
        };
        let infos: Vec<_> = transcript.infos().iter().map(|info| info.as_deref().unwrap_or("null")).collect();
        row.push_bind(game.id.to_string()).push_bind(game.tournament).push_bind(game.key.encounter);
        row.push_bind(game.key.number as i64).push_bind(game.leg).push_bind(game.pair_id.to_string());
        row.push_bind(game.players[0]).push_bind(game.players[1]);
        row.push_bind(outcome.as_str()).push_bind(game.verdict.reason.as_str()).push_bind(first_cut | second_cut << 1);
        row.push_bind(transcript.opening_plies()).push_bind(game.opening_key as i64).push_bind(game.repeat);
        row.push_bind(transcript.plies()).push_bind(game.clock.to_string());
        row.push_bind(rfc3339(game.started_at)).push_bind(rfc3339(game.finished_at));
        row.push_bind(&game.verdict.detail).push_bind(transcript.moves());
        row.push_bind(times(|timing| timing.used)).push_bind(times(|timing| timing.credit));
        row.push_bind((!infos.is_empty()).then(|| format!("[{}]", infos.join(",")))).push_bind(&game.log);
    })
    .await
}

async fn write_attempts(db: &mut SqliteConnection, finished: &[FinishedGame]) -> sqlx::Result<()> {
    let sql = [
        "INSERT INTO attempt (id, tournament, encounter, pair, player, level, title, reason, moves, pushes,
            time_us, credit_us, started_at, finished_at, detail, info, log, solution) ",
        " ON CONFLICT (id) DO NOTHING",
    ];
    let attempts = finished.iter().filter_map(|attempt| match (&attempt.verdict.score, &attempt.level) {
        (Score::Puzzle(solution), Some(level)) => Some((attempt, solution.as_ref(), level)),
        _ => None,
    });
    insert(db, sql, Vec::from_iter(attempts), |row, (attempt, solution, (level, title))| {
        let timing = attempt.transcript.timings().first().copied().unwrap_or_default();
        row.push_bind(attempt.id.to_string()).push_bind(attempt.tournament).push_bind(attempt.key.encounter);
        row.push_bind(attempt.key.number as i64).push_bind(attempt.players[0]).push_bind(level).push_bind(title);
        row.push_bind(attempt.verdict.reason.as_str());
        row.push_bind(solution.map(|solution| solution.moves)).push_bind(solution.map(|solution| solution.pushes));
        row.push_bind(micros(timing.used)).push_bind(micros(timing.credit));
        row.push_bind(rfc3339(attempt.started_at)).push_bind(rfc3339(attempt.finished_at));
        row.push_bind(&attempt.verdict.detail).push_bind(attempt.transcript.infos().first().cloned().flatten());
        row.push_bind(&attempt.log).push_bind(solution.map(|solution| &solution.lurd));
    })
    .await
}

async fn write_logs(db: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    for (id, log) in &batch.logs {
        for update in [
            "UPDATE game SET log = ? WHERE id = ? AND log IS NULL",
            "UPDATE attempt SET log = ? WHERE id = ? AND log IS NULL",
        ] {
            sqlx::query(update).bind(log).bind(id).execute(&mut *db).await?;
        }
    }
    Ok(())
}

fn micros(time: Duration) -> i64 {
    time.as_micros() as i64
}
