//! Figures that span tournaments: pooled ratings, and ratings over time.

use std::collections::HashMap;

use fairply_competition::{Anchor, Interval, RatingList, Scoring};
use fairply_match::GameKey;
use fairply_protocol::{Player, RankBy};
use serde::{Deserialize, Serialize};
use sqlx::{Row, sqlite::SqliteRow};

use crate::{
    error::{Error, Result},
    filter::Filter,
    history::History,
    pooling::pool,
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
    /// The rating. Null in a game that is ranked by score.
    pub elo: Option<f64>,
    /// The low end of its 95% interval.
    pub elo_low: Option<f64>,
    /// The high end.
    pub elo_high: Option<f64>,
    /// The rating in a game that is ranked by score, in the game's units from the average bot.
    pub rating: Option<f64>,
    /// The low end of its 95% interval.
    pub rating_low: Option<f64>,
    /// The high end.
    pub rating_high: Option<f64>,
}

impl RatingPoint {
    /// The rating, in whichever unit it has.
    pub fn interval(&self) -> Option<Interval> {
        Interval::from_fields(
            [self.elo, self.elo_low, self.elo_high],
            [self.rating, self.rating_low, self.rating_high],
        )
    }

    fn from_row(row: &SqliteRow) -> Result<Self> {
        let stored = [row.try_get("elo")?, row.try_get("elo_low")?, row.try_get("elo_high")?];
        let scoring = Scoring {
            rank_by: if row.try_get("is_by_score")? {
                RankBy::Score
            } else {
                RankBy::Place
            },
            ..Scoring::default()
        };
        let ([elo, elo_low, elo_high], [rating, rating_low, rating_high]) =
            scoring.fields(Interval::from_parts(stored));
        Ok(Self {
            tournament_id: row.try_get("tournament_id")?,
            game: row.try_get("game")?,
            bot: row.try_get("bot")?,
            at: row.try_get("at")?,
            pairs: row.try_get("pairs")?,
            elo,
            elo_low,
            elo_high,
            rating,
            rating_low,
            rating_high,
        })
    }
}

impl History {
    /// One rating list from the sets whose games all pass `filter`, which must name a game.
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
        let mut db = self.connection().await?;
        let selection = filter.resolve(&mut db).await?;
        let pool = pool(&mut db, &selection, &players).await?;
        drop(db);
        let list = tokio::task::spawn_blocking(move || pool.report(anchor.as_ref())).await;
        list.map_err(|error| Error::Unavailable(format!("the ratings could not be fitted: {error}")))
    }

    /// Ratings over time, oldest first: of one game's ladder, of the versions that `bot` selects, or both.
    pub async fn rating_history(&self, game: Option<&GameKey>, bot: Option<&Player>) -> Result<Vec<RatingPoint>> {
        let mut db = self.connection().await?;
        let query = sqlx::query(
            "SELECT t.id AS tournament_id, t.game, p.label AS bot, r.at, r.pairs, r.elo, r.elo_low, r.elo_high,
                    json_extract(t.rules, '$.referee.rank_by') IS 'score' AS is_by_score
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
