//! Reading stored games.
//!
//! A page is read in steps: the numbers of its games first, and then their rows from each table by number.

use std::collections::{BTreeSet, HashMap, HashSet};

use fairply_competition::{Format, Status, games_in_a_set};
use fairply_match::{GameKey, SeatId, Start, match_id as id_of_match};
use fairply_protocol::{excerpt, strict_json};
use serde_json::value::RawValue;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

use crate::{
    columns::{fetch_uncached, from_json, parse, sql_list},
    error::{Error, Result, corrupt},
    filter::Filter,
    frames::add_frames,
    game::{Game, GamePage},
    history::History,
    ids::{TournamentSeq, match_id, parse_cursor},
    starts::load_starts,
    viewer::Viewer,
};

/// The most games in one page.
pub const PAGE_LIMIT: usize = 1000;

/// How much of each game is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Full,
    /// Without its start position, its moves and their `info`, which can be long.
    Summary,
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
        let mut seqs = filter
            .resolve(&mut db)
            .await?
            .newest(&mut db, cursor, limit + 1)
            .await?;
        let next = (seqs.len() > limit).then(|| seqs[limit - 1].to_string());
        seqs.truncate(limit);
        Ok(GamePage {
            games: load(&mut db, &seqs, Detail::Full, viewer).await?,
            next,
        })
    }

    /// The next page of a tournament's games after the one with the `seq` `after`, oldest first.
    pub async fn games_after(&self, tournament: TournamentSeq, after: i64) -> Result<Vec<Game>> {
        let mut db = self.connection().await?;
        let query = sqlx::query_scalar("SELECT seq FROM game WHERE tournament = ? AND seq > ? ORDER BY seq LIMIT ?");
        let query = query.bind(tournament.0).bind(after).bind(PAGE_LIMIT as i64);
        let seqs: Vec<i64> = query.fetch_all(&mut *db).await?;
        load(&mut db, &seqs, Detail::Full, &Viewer::FileOwner).await
    }

    /// The game whose id is `id`, or starts or ends with it. It has its frames.
    pub async fn game(&self, id: &str, viewer: &Viewer) -> Result<Game> {
        let mut db = self.connection().await?;
        let seqs = match_id(&mut db, "game", id_of_match(id)).await?;
        let id = excerpt(id);
        if seqs.len() > 1 {
            return Err(Error::Invalid(format!(
                "`{id}` fits several games; give more of the id, best from its end"
            )));
        }
        let game = load(&mut db, &seqs, Detail::Full, viewer).await?.pop();
        let mut game =
            game.ok_or_else(|| Error::NotFound(format!("no game has the id `{id}`; `fairply history` lists them")))?;
        add_frames(&mut db, &mut game, viewer).await?;
        Ok(game)
    }

    /// The newest `limit` games that do not have two seats, as anyone may see them. Attempts come without their solutions.
    pub async fn latest_without_two_seats(&self, limit: usize) -> Result<Vec<Game>> {
        let mut db = self.connection().await?;
        let query = sqlx::query_scalar("SELECT seq FROM game WHERE seats != 2 ORDER BY seq DESC LIMIT ?");
        let seqs: Vec<i64> = query.bind(limit as i64).fetch_all(&mut *db).await?;
        let mut games = load(&mut db, &seqs, Detail::Summary, &Viewer::Public).await?;
        let others = games.extract_if(.., |game| !game.is_attempt());
        let seqs: Vec<_> = others.map(|game| game.seq).collect();
        games.extend(load(&mut db, &seqs, Detail::Full, &Viewer::Public).await?);
        games.sort_by_key(|game| std::cmp::Reverse(game.seq));
        Ok(games)
    }

    /// How many of the games with a `seq` above `after` and up to `last` do not have two seats.
    pub async fn count_without_two_seats(&self, after: i64, last: i64) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT count(*) FROM game WHERE seats != 2 AND seq > ? AND seq <= ?");
        Ok(query
            .bind(after)
            .bind(last)
            .fetch_one(&mut *self.connection().await?)
            .await?)
    }
}

/// The games with these numbers, in the same order, as `viewer` may see them.
pub(crate) async fn load(
    db: &mut SqliteConnection,
    seqs: &[i64],
    detail: Detail,
    viewer: &Viewer,
) -> Result<Vec<Game>> {
    let numbers = sql_list(seqs);
    let long_columns = match detail {
        Detail::Full => "g.moves, g.movers, g.infos",
        Detail::Summary => "'[]' AS moves, NULL AS movers, NULL AS infos",
    };
    let sql = format!(
        "SELECT g.seq, g.id, g.tournament, t.id AS tournament_id, t.name, t.game, t.format, t.status, g.pair, g.pair_id, g.seats, g.leg,
                g.result, g.reason, g.detail, g.stats, g.opening_plies, g.times_us, g.credits_us, g.repeat,
                g.started_at, g.finished_at, {long_columns},
                (SELECT group_concat(o.leg || ' ' || o.id) FROM game o
                 WHERE (o.tournament, o.encounter, o.pair) = (g.tournament, g.encounter, g.pair) AND o.leg != g.leg) AS others
         FROM game g CROSS JOIN tournament t ON t.seq = g.tournament WHERE g.seq IN ({numbers})"
    );
    let rows = fetch_uncached(db, sql).await?;
    let starts = load_starts(db, &rows).await?;
    let hidden = hidden_tournaments(db, &rows).await?;
    let mut games = HashMap::new();
    for row in &rows {
        let start = starts.get(&(row.try_get("tournament")?, row.try_get("pair")?));
        let is_hidden = hidden.contains(&row.try_get("tournament")?);
        let game = read_game(row, start, is_hidden, detail, viewer)?;
        games.insert(game.seq, game);
    }

    let refused_move = if detail == Detail::Full {
        "s.refused_move"
    } else {
        "NULL"
    };
    let sql = format!(
        "SELECT s.game, s.seat, p.label, s.place, s.score, s.fault, s.clock, s.log, {refused_move} AS refused_move,
                s.log IS NOT NULL AND (SELECT seats FROM game WHERE seq = s.game) = 1 AND EXISTS (
                    SELECT 1 FROM submission WHERE name = p.name AND p.label = name || '@' || version) AS is_lone_submission
         FROM seat s CROSS JOIN player p ON p.id = s.player WHERE s.game IN ({numbers}) ORDER BY s.game, s.seat"
    );
    for row in fetch_uncached(db, sql).await? {
        if let Some(game) = games.get_mut(&row.try_get("game")?) {
            add_seat(game, &row, viewer)?;
        }
    }
    let whole_game = |seq| games.remove(seq).filter(|game: &Game| !game.bots.is_empty());
    let games: Option<Vec<_>> = seqs.iter().map(whole_game).collect();
    games.ok_or_else(|| corrupt("a game", "some of its rows are missing"))
}

/// The tournaments of `games` that are of a hidden game.
async fn hidden_tournaments(db: &mut SqliteConnection, games: &[SqliteRow]) -> Result<HashSet<i64>> {
    let mut of_referees = BTreeSet::<i64>::new();
    for game in games {
        if !GameKey::new(game.try_get("game")?).is_built_in() {
            of_referees.insert(game.try_get("tournament")?);
        }
    }
    if of_referees.is_empty() {
        return Ok(HashSet::new());
    }
    let sql = format!(
        "SELECT seq FROM tournament WHERE seq IN ({}) AND rules ->> '$.referee.hidden'",
        sql_list(of_referees)
    );
    let rows = fetch_uncached(db, sql).await?;
    rows.iter().map(|row| Ok(row.try_get(0)?)).collect()
}

/// The ids of the other games of a set, from the column `others`: those after `leg` in their order, and then the rest.
fn other_game_ids(others: Option<&str>, leg: u8) -> Vec<&str> {
    let others = others.unwrap_or_default().split_terminator(',');
    let mut others: Vec<_> = others.filter_map(|other| other.split_once(' ')).collect();
    others.sort_by_key(|(other_leg, _)| other_leg.parse().map(|other: u8| other.wrapping_sub(leg)).ok());
    others.into_iter().map(|(_, id)| id).collect()
}

/// A game without its seats.
fn read_game(row: &SqliteRow, start: Option<&Start>, is_hidden: bool, detail: Detail, viewer: &Viewer) -> Result<Game> {
    let format: Format = parse("a format", row.try_get("format")?)?;
    let status: Status = parse("a status", row.try_get("status")?)?;
    let seats: u8 = row.try_get("seats")?;
    let opening_plies: u32 = row.try_get("opening_plies")?;
    let other_game_ids = other_game_ids(row.try_get("others")?, row.try_get("leg")?);
    let moves: Vec<String> = from_json("moves", row.try_get("moves")?)?;
    let times_ms = milliseconds(opening_plies, row.try_get("times_us")?)?;

    let set_is_over = other_game_ids.len() + 1 == games_in_a_set(seats.into());
    let info_is_hidden = !viewer.sees_info(format, status, set_is_over);
    let mut info = vec![None; opening_plies as usize];
    if let Some(infos) = row.try_get::<Option<&str>, _>("infos")?
        && !info_is_hidden
    {
        // An earlier release stored each as it came.
        info.extend(from_json::<Vec<Option<Box<RawValue>>>>("an info", &strict_json(infos))?);
    }
    info.resize(times_ms.len(), None);

    let stats = row
        .try_get::<Option<&str>, _>("stats")?
        .map(|stats| from_json("a game's figures", stats));
    let level = start.filter(|_| seats == 1);
    let mut game = Game {
        seq: row.try_get("seq")?,
        id: row.try_get("id")?,
        tournament_id: row.try_get("tournament_id")?,
        pair_id: row.try_get("pair_id")?,
        game: GameKey::new(row.try_get("game")?),
        result: row.try_get("result")?,
        reason: row.try_get("reason")?,
        detail: row.try_get("detail")?,
        opening_plies,
        movers: read_movers(row.try_get("movers")?, seats, moves.len())?,
        moves,
        times_ms,
        credits_ms: milliseconds(opening_plies, row.try_get("credits_us")?)?,
        info,
        pair: row.try_get("pair")?,
        repeat: row.try_get("repeat")?,
        info_is_hidden,
        other_game_id: other_game_ids.first().map(|&id| id.to_owned()),
        started_at: row.try_get("started_at")?,
        finished_at: row.try_get("finished_at")?,
        level: level.map(|level| level.number),
        title: level.map(|level| level.title.clone()),
        start: start
            .filter(|_| detail == Detail::Full)
            .map(|start| start.position.clone()),
        stats: stats.transpose()?.unwrap_or_default(),
        bots: Vec::new(),
        places: Vec::new(),
        scores: Vec::new(),
        faults: Vec::new(),
        log_seat: None,
        refused_move: None,
        withheld: false,
        frames: Vec::new(),
        deal: None,
        clock: String::new(),
        clocks: Vec::new(),
        tournament_name: row.try_get("name")?,
        log: None,
    };
    if seats == 1 && !viewer.sees_levels(format, status) {
        withhold(&mut game, "Hidden until the contest is over.");
    } else if is_hidden && !viewer.sees_hidden_game(format, status, set_is_over) {
        withhold(&mut game, "Hidden until its set is over.");
    }
    Ok(game)
}

/// Takes out all that tells how the game went. A level's title can be looked up, and a refusal quotes the move.
fn withhold(game: &mut Game, detail: &str) {
    game.withheld = true;
    game.start = None;
    game.title = game.title.take().map(|_| String::new());
    detail.clone_into(&mut game.detail);
    game.moves.clear();
    game.movers.clear();
    game.info.fill(None);
    if !game.is_attempt() {
        game.opening_plies = 0;
        game.times_ms.clear();
        game.credits_ms.clear();
        game.info.clear();
    }
}

fn add_seat(game: &mut Game, row: &SqliteRow, viewer: &Viewer) -> Result<()> {
    let bot: String = row.try_get("label")?;
    let clock: &str = row.try_get("clock")?;
    if game.bots.is_empty() {
        game.clock = clock.to_owned();
    } else if clock != game.clock || !game.clocks.is_empty() {
        game.clocks.resize(game.bots.len(), game.clock.clone());
        game.clocks.push(clock.to_owned());
    }
    // A submission could write the level into its log, and its owner has no other way to see that.
    let could_tell_level = game.withheld && row.try_get("is_lone_submission")?;
    if game.log.is_none() && viewer.sees_log_of(&bot) && !could_tell_level {
        game.log = row.try_get("log")?;
        game.log_seat = game.log.as_ref().map(|_| SeatId(game.bots.len() as u8));
    }
    if game.refused_move.is_none() && !game.withheld {
        game.refused_move = row.try_get("refused_move")?;
    }
    game.bots.push(bot);
    game.places.push(row.try_get("place")?);
    game.scores.push(row.try_get("score")?);
    game.faults.push(row.try_get("fault")?);
    Ok(())
}

/// The seat of each of `plies`, from the column `movers`.
pub(crate) fn read_movers(stored: Option<&str>, seats: u8, plies: usize) -> Result<Vec<SeatId>> {
    match stored {
        Some(movers) => from_json("the seats of moves", movers),
        None => Ok(SeatId::all(seats.into()).cycle().take(plies).collect()),
    }
}

/// The stored microseconds of each turn, after a null for each move of the opening.
fn milliseconds(opening_plies: u32, stored: &str) -> Result<Vec<Option<f64>>> {
    let microseconds: Vec<f64> = from_json("move times", stored)?;
    let mut times = vec![None; opening_plies as usize];
    times.extend(microseconds.into_iter().map(|time| Some(time / 1000.0)));
    Ok(times)
}
