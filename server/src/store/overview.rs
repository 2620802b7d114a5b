//! Queries that only spectators need. None reads more than a fixed number of games, however many are stored.

use fairply_games::{Outcome, Seat};
use fairply_protocol::Reason;
use serde::Serialize;
use sqlx::{AssertSqlSafe, Row, sqlite::SqliteRow};

use super::{Filter, History, TournamentEntry, from_json, parse, tournaments::TOURNAMENTS};
use crate::Result;

/// A stored game, as the event feed announces it.
#[derive(Debug, Serialize)]
pub(crate) struct Finished {
    #[serde(skip)]
    pub seq: i64,
    pub id: String,
    pub tournament_id: String,
    pub pair_id: String,
    pub game: String,
    pub bots: [String; 2],
    pub result: String,
    pub reason: String,
    pub moves: Vec<String>,
    pub started_at: String,
    pub finished_at: String,
}

/// One game, from the side of one of its players.
#[derive(Debug)]
pub(crate) struct Outing {
    pub game: String,
    pub bot: String,
    pub opponent: String,
    pub seat: Seat,
    pub outcome: Outcome,
    pub reason: Reason,
}

/// A bot's latest games, newest first, and the time of each of its moves in the latest of those.
#[derive(Debug, Default)]
pub(crate) struct Form {
    pub outings: Vec<Outing>,
    pub move_times_us: Vec<u64>,
}

impl History {
    /// The `limit` games stored last, newest first.
    pub(crate) async fn latest_games(&self, limit: u32) -> Result<Vec<Finished>> {
        let query = sqlx::query(
            "SELECT g.seq, g.id, t.id AS tournament_id, g.pair_id, t.game, p0.label AS bot0, p1.label AS bot1,
                    g.result, g.reason, g.moves, g.started_at, g.finished_at
             FROM game g
             CROSS JOIN tournament t ON t.seq = g.tournament
             CROSS JOIN player p0 ON p0.id = g.player0
             CROSS JOIN player p1 ON p1.id = g.player1
             ORDER BY g.seq DESC LIMIT ?",
        );
        let finished = |row: &SqliteRow| {
            Ok(Finished {
                seq: row.try_get("seq")?,
                id: row.try_get("id")?,
                tournament_id: row.try_get("tournament_id")?,
                pair_id: row.try_get("pair_id")?,
                game: row.try_get("game")?,
                bots: [row.try_get("bot0")?, row.try_get("bot1")?],
                result: row.try_get("result")?,
                reason: row.try_get("reason")?,
                moves: row.try_get::<&str, _>("moves")?.split_whitespace().map(str::to_owned).collect(),
                started_at: row.try_get("started_at")?,
                finished_at: row.try_get("finished_at")?,
            })
        };
        query.bind(limit).fetch_all(&mut *self.connection().await?).await?.iter().map(finished).collect()
    }

    /// The tournament with this row id.
    pub(crate) async fn entry(&self, seq: i64) -> Result<TournamentEntry> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{TOURNAMENTS} WHERE seq = ?")));
        Ok(query.bind(seq).fetch_one(&mut *self.connection().await?).await?)
    }

    /// The tournament with this whole id, as a game or an attempt gives it.
    pub(crate) async fn entry_of(&self, id: &str) -> Result<TournamentEntry> {
        self.entry(self.find(id).await?).await
    }

    /// Every ladder, by game.
    pub(crate) async fn ladders(&self) -> Result<Vec<TournamentEntry>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{TOURNAMENTS} WHERE format = 'ladder' ORDER BY game")));
        Ok(query.fetch_all(&mut *self.connection().await?).await?)
    }

    /// The newest tournaments that are `running`, or the newest that are not. Ladders are left out.
    pub(crate) async fn latest_tournaments(&self, running: bool, limit: u32) -> Result<Vec<TournamentEntry>> {
        let sql =
            format!("{TOURNAMENTS} WHERE format != 'ladder' AND (status = 'running') = ? ORDER BY seq DESC LIMIT ?");
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(running).bind(limit);
        Ok(query.fetch_all(&mut *self.connection().await?).await?)
    }

    /// The first entrant's half-points in each of the first `pairs` pairs of a test.
    pub(crate) async fn test_points(&self, tournament: i64, pairs: u32) -> Result<Vec<u8>> {
        // It has seat 0 in a pair's first game, and seat 1 in its second. The counting is left to SQLite, as handing
        // over a row costs more than reading it.
        let query = sqlx::query_scalar(
            "SELECT coalesce(group_concat(points, '' ORDER BY pair), '') FROM (
                 SELECT pair, sum(CASE result WHEN '1-0' THEN 2 - 2 * leg WHEN '0-1' THEN 2 * leg ELSE 1 END) AS points
                 FROM game WHERE tournament = ? AND encounter = 0 AND pair < ? GROUP BY pair)",
        );
        let digits: String = query.bind(tournament).bind(pairs).fetch_one(&mut *self.connection().await?).await?;
        Ok(digits.bytes().map(|digit| digit - b'0').collect())
    }

    /// The latest `games` games of the versions that `bot` selects, with the move times of the latest `timed`.
    pub(crate) async fn form(&self, bot: &str, games: usize, timed: usize) -> Result<Form> {
        let mut db = self.connection().await?;
        let selection = Filter { bot: Some(bot.to_owned()), ..Filter::default() }.resolve(&mut db).await?;
        let mut form = Form::default();
        if selection.is_empty() {
            return Ok(form);
        }
        // Two versions of one name can meet, so a game may be the bot's from both seats.
        let sides = Seat::BOTH.map(|seat| selection.condition("g", seat)).join(", ");
        let own_seats =
            |row: &SqliteRow| Seat::BOTH.map(|seat| row.try_get(seat.index()).unwrap_or(false).then_some(seat));
        let latest = |limit: usize| {
            let (newest, order) = selection.newest(None, limit);
            format!("WHERE g.seq IN ({newest}) ORDER BY {order} LIMIT {limit}")
        };

        let sql = format!(
            "SELECT {sides}, p0.label, p1.label, t.game, g.result, g.reason FROM game g
             CROSS JOIN tournament t ON t.seq = g.tournament
             CROSS JOIN player p0 ON p0.id = g.player0
             CROSS JOIN player p1 ON p1.id = g.player1 {}",
            latest(games)
        );
        for row in sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch_all(&mut *db).await? {
            for seat in own_seats(&row).into_iter().flatten() {
                form.outings.push(Outing {
                    game: row.try_get("game")?,
                    bot: row.try_get(2 + seat.index())?,
                    opponent: row.try_get(2 + seat.other().index())?,
                    seat,
                    outcome: parse("a result", row.try_get("result")?)?,
                    reason: parse("a reason", row.try_get("reason")?)?,
                });
            }
        }

        let sql = format!("SELECT {sides}, g.opening_plies, g.times_us FROM game g {}", latest(timed));
        for row in sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch_all(&mut *db).await? {
            let times: Vec<u64> = from_json("move times", row.try_get("times_us")?)?;
            let opening_plies = row.try_get::<u32, _>("opening_plies")? as usize;
            for seat in own_seats(&row).into_iter().flatten() {
                form.move_times_us.extend(times.iter().skip((opening_plies + seat.index()) % 2).step_by(2));
            }
        }
        Ok(form)
    }
}
