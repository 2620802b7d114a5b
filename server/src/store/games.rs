//! Reading stored games.

use std::time::Duration;

use fairply_games::{AnyGame, Outcome, Spec};
use fairply_protocol::{Clock, excerpt, strict_json};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::{AssertSqlSafe, Row, sqlite::SqliteRow};
use utoipa::ToSchema;

use super::{Attempt, Filter, History, attempts, corrupt, from_json, match_id, parse};
use crate::{
    Error, Result, Viewer,
    referee::{Position, TurnMessage},
};

/// The most games in one page.
pub const PAGE_LIMIT: usize = 1000;

const SELECT: &str = "
    SELECT g.seq, g.id, t.id AS tournament_id, g.pair_id, t.game, p0.label AS bot0, p1.label AS bot1, g.result,
           g.reason, g.detail, g.opening_plies, g.moves, g.times_us, g.credits_us, g.infos, g.clock, g.pair, g.repeat,
           g.log, g.started_at, g.finished_at, t.format, t.status,
           (SELECT o.id FROM game o
            WHERE (o.tournament, o.encounter, o.pair, o.leg) = (g.tournament, g.encounter, g.pair, 1 - g.leg)) AS other
    FROM game g
    CROSS JOIN tournament t ON t.seq = g.tournament
    CROSS JOIN player p0 ON p0.id = g.player0
    CROSS JOIN player p1 ON p1.id = g.player1";

/// One finished game.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Game {
    /// The game's id.
    pub id: String,
    /// Its tournament or ladder.
    pub tournament_id: String,
    /// Shared with the other game on the same opening.
    pub pair_id: String,
    /// The canonical spec.
    pub game: String,
    /// The players, by seat.
    pub bots: [String; 2],
    /// `1-0`, `0-1` or `1/2-1/2`.
    pub result: String,
    /// Why it ended.
    pub reason: String,
    /// A sentence for a person.
    pub detail: String,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// Every move, the opening included.
    pub moves: Vec<String>,
    /// The time charged for each move; null in the opening.
    pub times_ms: Vec<Option<f64>>,
    /// The time not charged, for lag and for stalls of the arbiter.
    pub credits_ms: Vec<Option<f64>>,
    /// What the bot said about each move. Over HTTP, all are null until the pair is over.
    #[schema(value_type = Vec<Option<Object>>)]
    pub info: Vec<Option<Box<RawValue>>>,
    /// The time control.
    pub clock: String,
    /// The index of the opening, from 0.
    pub pair: u64,
    /// Whether these bots had met on this opening before, in this same tournament.
    pub repeat: bool,
    /// The other game of the pair, once it has been played.
    pub other_game_id: Option<String>,
    /// The end of the output of the program that lost. Over HTTP, only its owner and the admin get it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    /// RFC 3339, in UTC.
    pub finished_at: String,
}

/// Games, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct GamePage {
    /// This page.
    pub games: Vec<Game>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

/// What an id can name.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Played {
    /// A two-player game.
    Game(Game),
    /// An attempt at a level in a contest.
    Attempt(Attempt),
}

impl Game {
    fn from_row(row: &SqliteRow, viewer: &Viewer) -> Result<Self> {
        let opening_plies: u32 = row.try_get("opening_plies")?;
        let moves: Vec<String> = row.try_get::<&str, _>("moves")?.split_whitespace().map(str::to_owned).collect();
        let millis = |column| -> Result<Vec<Option<f64>>> {
            let micros: Vec<f64> = from_json("move times", row.try_get(column)?)?;
            Ok((0..opening_plies).map(|_| None).chain(micros.into_iter().map(|us| Some(us / 1000.0))).collect())
        };
        let other_game_id: Option<String> = row.try_get("other")?;
        let format = parse("a format", row.try_get("format")?)?;
        let shows_info = viewer.sees_info(format, parse("a status", row.try_get("status")?)?, other_game_id.is_some());
        let mut info = vec![None; opening_plies as usize];
        if let Some(infos) = row.try_get::<Option<&str>, _>("infos")?.filter(|_| shows_info) {
            // An earlier release stored each as it came.
            info.extend(from_json::<Vec<Option<Box<RawValue>>>>("an info", &strict_json(infos))?);
        }
        info.resize(moves.len(), None);
        let mut game = Self {
            id: row.try_get("id")?,
            tournament_id: row.try_get("tournament_id")?,
            pair_id: row.try_get("pair_id")?,
            game: row.try_get("game")?,
            bots: [row.try_get("bot0")?, row.try_get("bot1")?],
            result: row.try_get("result")?,
            reason: row.try_get("reason")?,
            detail: row.try_get("detail")?,
            opening_plies,
            moves,
            times_ms: millis("times_us")?,
            credits_ms: millis("credits_us")?,
            info,
            clock: row.try_get("clock")?,
            pair: row.try_get("pair")?,
            repeat: row.try_get("repeat")?,
            other_game_id,
            log: None,
            started_at: row.try_get("started_at")?,
            finished_at: row.try_get("finished_at")?,
        };
        if game.loser().is_some_and(|loser| viewer.sees_log_of(loser)) {
            game.log = row.try_get("log")?;
        }
        Ok(game)
    }

    /// The player who lost, unless the game was drawn.
    pub fn loser(&self) -> Option<&str> {
        match self.result.parse() {
            Ok(Outcome::Win(winner)) => Some(&self.bots[winner.other().index()]),
            _ => None,
        }
    }

    /// The position before each move, and last the final one.
    pub fn positions(&self) -> Result<Vec<Box<dyn AnyGame>>> {
        let start = parse::<Spec>("a game", &self.game)?.start();
        let mut position = start.ok_or_else(|| corrupt("a game", "it is not for two players"))?;
        let mut positions = vec![position.clone()];
        for text in &self.moves {
            position.try_play(text).map_err(|error| corrupt("a move", error))?;
            positions.push(position.clone());
        }
        Ok(positions)
    }

    /// The most that each seat's next move could take, once `ply` plies had been played.
    pub fn time_left(&self, ply: usize) -> Result<[Duration; 2]> {
        let clock: Clock = parse("a clock", &self.clock)?;
        let mut left = [clock.initial(); 2];
        for (index, used) in self.times_ms.iter().enumerate().take(ply).filter_map(|(i, ms)| Some((i, (*ms)?))) {
            left[index % 2] = clock.after_move(left[index % 2], Duration::from_micros((used * 1000.0).round() as u64));
        }
        Ok(left)
    }

    /// The `turn` message that asked for the move at `ply`.
    pub fn turn(&self, ply: usize) -> Result<String> {
        let mut positions = self.positions()?;
        positions.retain(|position| !position.is_over());
        if ply >= positions.len() {
            let last = positions.len().saturating_sub(1);
            return Err(Error::Invalid(format!("this game has no turn at ply {ply}; choose one from 0 to {last}")));
        }
        let game = positions.swap_remove(ply);
        let (left, seat) = (self.time_left(ply)?, game.to_move());
        let turn = TurnMessage {
            game_id: &self.id,
            game: &self.game,
            position: &Position::Game(game),
            last_move: ply.checked_sub(1).map(|last| self.moves[last].as_str()),
            time: left[seat.index()],
            opponent_time: left[seat.other().index()],
        };
        Ok(turn.to_json())
    }
}

impl History {
    /// Up to `limit` games that pass `filter`, newest first, from `cursor` on.
    pub async fn games(
        &self,
        filter: &Filter,
        cursor: Option<&str>,
        limit: usize,
        viewer: &Viewer,
    ) -> Result<GamePage> {
        let cursor = cursor.map(parse_cursor).transpose()?;
        let limit = limit.clamp(1, PAGE_LIMIT);
        let mut db = self.connection().await?;
        let selection = filter.resolve(&mut db).await?;
        if selection.is_empty() {
            return Ok(GamePage::default());
        }
        let (newest, order) = selection.newest(cursor, limit + 1);
        let sql = format!("{SELECT} WHERE g.seq IN ({newest}) ORDER BY {order} LIMIT {}", limit + 1);
        let rows = sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch_all(&mut *db).await?;
        let next = if rows.len() > limit { Some(rows[limit - 1].try_get::<i64, _>("seq")?.to_string()) } else { None };
        let games = rows.iter().take(limit).map(|row| Game::from_row(row, viewer)).collect::<Result<_>>()?;
        Ok(GamePage { games, next })
    }

    /// The game or attempt whose id is `id`, or starts or ends with it.
    pub async fn played(&self, id: &str, viewer: &Viewer) -> Result<Played> {
        let mut db = self.connection().await?;
        let (games, attempts) = (match_id(&mut db, "game", id).await?, match_id(&mut db, "attempt", id).await?);
        let id = excerpt(id);
        match (&games[..], &attempts[..]) {
            ([seq], []) => {
                let query = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE g.seq = ?"))).bind(seq);
                Game::from_row(&query.fetch_one(&mut *db).await?, viewer).map(Played::Game)
            }
            ([], [seq]) => attempts::one(&mut db, *seq, viewer).await.map(Played::Attempt),
            ([], []) => Err(Error::NotFound(format!("no game has the id `{id}`; `fairply history` lists them"))),
            _ => Err(Error::Invalid(format!("`{id}` fits several games; give more of the id, best from its end"))),
        }
    }
}

pub(super) fn parse_cursor(text: &str) -> Result<i64> {
    let bad = |_| Error::Invalid(format!("`{}` is not a cursor; pass the `next` of the last page", excerpt(text)));
    text.parse().map_err(bad)
}
