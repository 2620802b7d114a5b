//! Figures that span tournaments: pooled ratings, and ratings over time.

use std::collections::{BTreeMap, HashMap, HashSet};

use fairply_competition::{Anchor, Pool, RatingList};
use fairply_games::Outcome;
use fairply_match::GameKey;
use fairply_protocol::{Player, Reason};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Row, SqliteConnection, sqlite::SqliteRow};

use crate::{
    columns::parse,
    error::{Error, Result, corrupt},
    filter::Filter,
    history::History,
    ids::TournamentSeq,
    selection::Index,
    tournaments::entrants,
};

/// A ladder rating, as it stood at one time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

impl RatingPoint {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        Ok(Self {
            tournament_id: row.try_get("tournament_id")?,
            game: row.try_get("game")?,
            bot: row.try_get("bot")?,
            at: row.try_get("at")?,
            pairs: row.try_get("pairs")?,
            elo: row.try_get("elo")?,
            elo_low: row.try_get("elo_low")?,
            elo_high: row.try_get("elo_high")?,
        })
    }
}

impl History {
    /// One rating list from the pairs whose two games both pass `filter`, which must name a game.
    pub async fn ratings(&self, filter: &Filter, anchor: Option<Anchor>) -> Result<RatingList> {
        if filter.game.is_none() {
            return Err(Error::Invalid(
                "ratings are for one game; name it, as in `game=isolation`".into(),
            ));
        }
        let players: HashMap<i64, Player> = self
            .players()
            .await?
            .into_iter()
            .map(|row| (row.id.0, row.player))
            .collect();
        let player = |id| {
            players
                .get(&id)
                .ok_or_else(|| corrupt("a game", "its player is missing"))
        };
        let mut db = self.connection().await?;
        let selection = filter.resolve(&mut db).await?;
        let withdrawn = withdrawn_from_ladders(&mut db).await?;
        let query = sqlx::query_scalar("SELECT seq FROM tournament WHERE json_extract(rules, '$.count_repeats')");
        let counting_repeats: HashSet<i64> = query.fetch_all(&mut *db).await?.into_iter().collect();
        let first = selection.condition("a", Index::Tournament);
        let second = selection.condition("b", Index::None);
        let sql = format!(
            "SELECT a.tournament, (SELECT player FROM seat WHERE game = a.seq AND seat = 0),
                    (SELECT player FROM seat WHERE game = a.seq AND seat = 1),
                    a.result, b.result, a.opening_key, a.reason, b.reason, a.seq
             FROM game a CROSS JOIN game b ON (b.tournament, b.encounter, b.pair, b.leg) = (a.tournament, a.encounter, a.pair, 1)
             WHERE a.seats = 2 AND b.seats = 2 AND a.leg = 0 AND {first} AND {second} ORDER BY a.tournament, a.seq"
        );
        let mut pool = Pool::default();
        let mut rated: BTreeMap<i64, HashSet<&Player>> = BTreeMap::new();
        let mut rows = sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch(&mut *db);
        while let Some(row) = rows.try_next().await? {
            let (tournament, a, b): (i64, _, _) = (row.try_get(0)?, player(row.try_get(1)?)?, player(row.try_get(2)?)?);
            if withdrawn
                .get(&tournament)
                .is_some_and(|out| out.contains(a) || out.contains(b))
            {
                continue;
            }
            let first = parse("a result", row.try_get(3)?)?;
            let second = parse("a result", row.try_get(4)?)?;
            pool.add(
                a,
                b,
                first,
                second,
                row.try_get::<i64, _>(5)? as u64,
                counting_repeats.contains(&tournament),
            );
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
            for entrant in entrants(&mut db, TournamentSeq(tournament)).await?.0 {
                if players.contains(&entrant.player) {
                    pool.add_builds(&entrant.player, &entrant.builds);
                }
            }
        }
        drop(db);
        let list = tokio::task::spawn_blocking(move || pool.report(anchor.as_ref())).await;
        list.map_err(|error| Error::Unavailable(format!("the ratings could not be fitted: {error}")))
    }

    /// Ratings over time, oldest first: of one game's ladder, of the versions that `bot` selects, or both.
    pub async fn rating_history(&self, game: Option<&GameKey>, bot: Option<&Player>) -> Result<Vec<RatingPoint>> {
        let mut db = self.connection().await?;
        let query = sqlx::query(
            "SELECT t.id AS tournament_id, t.game, p.label AS bot, r.at, r.pairs, r.elo, r.elo_low, r.elo_high
             FROM tournament t CROSS JOIN player p CROSS JOIN rating_point r ON (r.tournament, r.player) = (t.seq, p.id)
             WHERE t.format = 'ladder' AND (?1 IS NULL OR t.game = ?1) AND (?2 IS NULL OR p.name = ?2 OR p.label = ?2)
             ORDER BY r.at, p.label",
        );
        let rows = query
            .bind(game.map(GameKey::as_str))
            .bind(bot.map(Player::as_str))
            .fetch_all(&mut *db)
            .await?;
        rows.iter().map(RatingPoint::from_row).collect()
    }
}

/// For each ladder, the players whose pairs are out of the ratings.
async fn withdrawn_from_ladders(db: &mut SqliteConnection) -> Result<HashMap<i64, HashSet<Player>>> {
    let mut withdrawn = HashMap::new();
    let ladders = sqlx::query_scalar("SELECT seq FROM tournament WHERE format = 'ladder'");
    for seq in ladders.fetch_all(&mut *db).await? {
        let out = entrants(db, TournamentSeq(seq))
            .await?
            .0
            .into_iter()
            .filter(|entrant| entrant.withdrawn.is_some());
        withdrawn.insert(seq, out.map(|entrant| entrant.player).collect());
    }
    Ok(withdrawn)
}
