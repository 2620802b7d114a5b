//! Figures that span tournaments: pooled ratings, a bot's record, and ratings over time.

use std::collections::{BTreeMap, HashMap, HashSet};

use fairply_competition::{Anchor, Pool, RatingList};
use fairply_games::{Outcome, Seat, Spec};
use fairply_protocol::{Player, Reason};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Row, SqliteConnection};
use utoipa::ToSchema;

use super::{Filter, History, corrupt, parse, tournaments::entrants};
use crate::{Error, Result};

/// Games, from one bot's side.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    /// All of them.
    pub games: u64,
    /// Those it won.
    pub wins: u64,
    /// Those it drew.
    pub draws: u64,
    /// Those it lost, forfeits included.
    pub losses: u64,
    /// Those it lost by `timeout`, `illegal_move`, `crash` or `disconnect`.
    pub forfeits: u64,
    /// One for a win and a half for a draw.
    pub points: f64,
}

impl Tally {
    pub(crate) fn add(&mut self, value: i32, reason: Reason, games: u64) {
        self.games += games;
        self.points += f64::from(value + 1) / 2.0 * games as f64;
        *[&mut self.losses, &mut self.draws, &mut self.wins][(value + 1) as usize] += games;
        self.forfeits += if value < 0 && reason.is_forfeit() { games } else { 0 };
    }
}

/// A bot's record against one opponent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Record {
    /// The player.
    pub bot: String,
    /// Its opponent.
    pub opponent: String,
    /// All their games.
    #[serde(flatten)]
    pub total: Tally,
    /// The same, by the seat that `bot` had.
    pub seats: [Tally; 2],
}

/// A ladder rating, as it stood at one time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct RatingPoint {
    /// The ladder.
    pub tournament_id: String,
    /// Its canonical spec.
    pub game: String,
    /// The player.
    pub bot: String,
    /// RFC 3339, in UTC.
    pub at: String,
    /// The pairs that had counted for it.
    pub pairs: u32,
    /// The rating.
    pub elo: f64,
    /// The low end of its 95% interval.
    pub elo_low: f64,
    /// The high end.
    pub elo_high: f64,
}

impl History {
    /// One rating list from the pairs whose two games both pass `filter`, which must name a game.
    pub async fn ratings(&self, filter: &Filter, anchor: Option<Anchor>) -> Result<RatingList> {
        if filter.game.is_none() {
            return Err(Error::Invalid("ratings are for one game; name it, as in `game=isolation`".into()));
        }
        let players: HashMap<i64, Player> = self.players().await?.into_iter().map(|row| (row.id, row.player)).collect();
        let player = |id| players.get(&id).ok_or_else(|| corrupt("a game", "its player is missing"));
        let mut db = self.connection().await?;
        let selection = filter.resolve(&mut db).await?;
        let withdrawn = withdrawn_from_ladders(&mut db).await?;
        let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE json_extract(rules, '$.count_repeats')");
        let counting_repeats: HashSet<i64> = query.fetch_all(&mut *db).await?.into_iter().collect();
        let (first, second) = (selection.either_seat("a"), selection.either_seat("b"));
        let sql = format!(
            "SELECT a.tournament, a.player0, a.player1, a.result, b.result, a.opening_key, a.reason, b.reason
             FROM game a CROSS JOIN game b ON (b.tournament, b.encounter, b.pair, b.leg) = (a.tournament, a.encounter, a.pair, 1)
             WHERE a.leg = 0 AND {first} AND {second} ORDER BY a.tournament, a.seq"
        );
        let mut pool = Pool::default();
        let mut rated: BTreeMap<i64, HashSet<&Player>> = BTreeMap::new();
        let mut rows = sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch(&mut *db);
        while let Some(row) = rows.try_next().await? {
            let (tournament, a, b): (i64, _, _) = (row.try_get(0)?, player(row.try_get(1)?)?, player(row.try_get(2)?)?);
            if withdrawn.get(&tournament).is_some_and(|out| out.contains(a) || out.contains(b)) {
                continue;
            }
            let (first, second) = (parse("a result", row.try_get(3)?)?, parse("a result", row.try_get(4)?)?);
            pool.add(a, b, first, second, row.try_get::<i64, _>(5)? as u64, counting_repeats.contains(&tournament));
            for (outcome, reason, seats) in [(first, row.try_get(6)?, [a, b]), (second, row.try_get(7)?, [b, a])] {
                if let Outcome::Win(winner) = outcome
                    && parse::<Reason>("a reason", reason)?.is_forfeit()
                {
                    pool.add_forfeit(seats[winner.other().index()]);
                }
            }
            rated.entry(tournament).or_default().extend([a, b]);
        }
        drop(rows);
        for (tournament, players) in rated {
            for entrant in entrants(&mut db, tournament).await?.0 {
                if players.contains(&entrant.player) {
                    pool.add_builds(&entrant.player, &entrant.builds);
                }
            }
        }
        drop(db);
        let list = tokio::task::spawn_blocking(move || pool.report(anchor.as_ref())).await;
        list.map_err(|error| Error::Unavailable(format!("the ratings could not be fitted: {error}")))
    }

    /// The record of the filter's bot, for each of its versions and each opponent, most games first.
    pub async fn record(&self, filter: &Filter) -> Result<Vec<Record>> {
        if filter.bot.is_none() {
            return Err(Error::Invalid("a record is for one bot; name it, as in `bot=ab3`".into()));
        }
        let mut db = self.connection().await?;
        let selection = filter.resolve(&mut db).await?;
        let mut records: HashMap<(String, String), Record> = HashMap::new();
        for seat in Seat::BOTH.into_iter().filter(|_| !selection.is_empty()) {
            let (own, other, condition) = (seat.index(), seat.other().index(), selection.condition("g", seat));
            let sql = format!(
                "SELECT (SELECT label FROM player WHERE id = player{own}), (SELECT label FROM player WHERE id = player{other}),
                        result, reason, count(*)
                 FROM game g INDEXED BY game_by_player{own} WHERE {condition} GROUP BY player0, player1, result, reason"
            );
            let rows: Vec<(String, String, String, String, u64)> =
                sqlx::query_as(AssertSqlSafe(sql)).persistent(false).fetch_all(&mut *db).await?;
            for (bot, opponent, result, reason, games) in rows {
                let (value, reason) =
                    (parse::<Outcome>("a result", &result)?.value_for(seat), parse("a reason", &reason)?);
                let key = (bot.clone(), opponent.clone());
                let record = records.entry(key).or_insert_with(|| Record { bot, opponent, ..Record::default() });
                record.total.add(value, reason, games);
                record.seats[own].add(value, reason, games);
            }
        }
        let mut records: Vec<_> = records.into_values().collect();
        records.sort_by(|x, y| (y.total.games, &x.bot, &x.opponent).cmp(&(x.total.games, &y.bot, &y.opponent)));
        Ok(records)
    }

    /// Ratings over time, oldest first: of one game's ladder, of the versions that `bot` selects, or both.
    pub async fn rating_history(&self, game: Option<&Spec>, bot: Option<&Player>) -> Result<Vec<RatingPoint>> {
        let mut db = self.connection().await?;
        let query = sqlx::query_as(
            "SELECT t.id AS tournament_id, t.game, p.label AS bot, r.at, r.pairs, r.elo, r.elo_low, r.elo_high
             FROM tournament t CROSS JOIN player p CROSS JOIN rating_point r ON (r.tournament, r.player) = (t.seq, p.id)
             WHERE t.format = 'ladder' AND (?1 IS NULL OR t.game = ?1) AND (?2 IS NULL OR p.name = ?2 OR p.label = ?2)
             ORDER BY r.at, p.label",
        );
        Ok(query.bind(game.map(Spec::as_str)).bind(bot.map(Player::as_str)).fetch_all(&mut *db).await?)
    }
}

/// For each ladder, the players whose pairs are out of the ratings.
async fn withdrawn_from_ladders(db: &mut SqliteConnection) -> Result<HashMap<i64, HashSet<Player>>> {
    let mut withdrawn = HashMap::new();
    let ladders = sqlx::query_scalar("SELECT seq FROM tournament WHERE format = 'ladder'");
    for seq in ladders.fetch_all(&mut *db).await? {
        let out = entrants(db, seq).await?.0.into_iter().filter(|entrant| entrant.withdrawn.is_some());
        withdrawn.insert(seq, out.map(|entrant| entrant.player).collect());
    }
    Ok(withdrawn)
}
