//! How a bot has done against each opponent.

use std::collections::HashMap;

use fairply_match::{GameKey, SeatId};
use fairply_protocol::{Player, Reason};
use serde::{Deserialize, Serialize};
use sqlx::{Row, sqlite::SqliteRow};

use crate::{
    columns::{fetch_uncached, from_json, is_schema_1, parse, sql_list},
    error::{Error, Result},
    filter::Filter,
    games::read_movers,
    history::History,
    selection::{Index, SeatOutcome, Selection},
};

/// Games, from one bot's side.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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
    /// The mean of its scores. Null without a game.
    pub mean_score: Option<f64>,
    /// The mean of its places, of which 1 is the best. Null without a game.
    pub mean_place: Option<f64>,
}

/// A bot's record against one opponent.
///
/// With more than two seats, each seat of the bot against each of the opponent's counts as a game, which the better
/// place wins.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Record {
    /// The player.
    pub bot: String,
    /// Its opponent. It is empty for the attempts that the bot made alone, of which a solved one is a win.
    pub opponent: String,
    /// All their games.
    #[serde(flatten)]
    pub total: Tally,
    /// The same, by the seat that `bot` had.
    pub seats: Vec<Tally>,
}

/// How one or more games went for one seat.
#[derive(Debug)]
pub struct SeatRecord {
    /// The game.
    pub game: GameKey,
    /// The player in the seat.
    pub bot: String,
    /// The player in another seat. It is empty in a game of one seat, and in a record against all of them together.
    pub opponent: String,
    /// The seat.
    pub seat: SeatId,
    /// How many seats the game has.
    pub seats: usize,
    /// How it went.
    pub outcome: SeatOutcome,
    /// Why the seat forfeited, if it did.
    pub fault: Option<Reason>,
    /// How many games went so.
    pub games: u64,
    /// The seat's mean score in them.
    pub mean_score: f64,
    /// The seat's mean place in them.
    pub mean_place: f64,
}

/// Whom a [`SeatRecord`] is against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Against {
    /// Each other seat in turn, unless the same bot fills it.
    EachOpponent,
    /// All the other seats together, so that each game counts once.
    All,
}

impl SeatRecord {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        Ok(Self {
            game: GameKey::new(row.try_get("game")?),
            bot: row.try_get("bot")?,
            opponent: row.try_get("opponent")?,
            seat: SeatId(row.try_get("seat")?),
            seats: row.try_get::<u8, _>("seats")?.into(),
            outcome: SeatOutcome::ALL[usize::from(row.try_get::<u8, _>("outcome")?)],
            fault: row
                .try_get::<Option<&str>, _>("fault")?
                .map(|fault| parse("a reason", fault))
                .transpose()?,
            games: row.try_get("games")?,
            mean_score: row.try_get("mean_score")?,
            mean_place: row.try_get("mean_place")?,
        })
    }
}

impl Tally {
    /// Counts the games of `record`.
    pub fn add(&mut self, record: &SeatRecord) {
        self.games += record.games;
        let weight = record.games as f64 / self.games as f64;
        for (mean, more) in [
            (&mut self.mean_score, record.mean_score),
            (&mut self.mean_place, record.mean_place),
        ] {
            *mean = Some(mean.map_or(more, |mean| mean + weight * (more - mean)));
        }
        match record.outcome {
            SeatOutcome::Win => self.wins += record.games,
            SeatOutcome::Draw => self.draws += record.games,
            SeatOutcome::Loss => self.losses += record.games,
        }
        if record.fault.is_some_and(Reason::is_forfeit) {
            self.forfeits += record.games;
        }
        self.points = self.wins as f64 + self.draws as f64 / 2.0;
    }
}

impl Record {
    /// Counts the games of `record`.
    pub fn add(&mut self, record: &SeatRecord) {
        self.total.add(record);
        self.seats.resize(self.seats.len().max(record.seats), Tally::default());
        self.seats[record.seat.index()].add(record);
    }
}

impl History {
    /// The record of the filter's bot, for each of its versions and each opponent, most games first.
    pub async fn record(&self, filter: &Filter) -> Result<Vec<Record>> {
        let mut records: HashMap<(String, String), Record> = HashMap::new();
        for seat in self.seat_records(filter, None, Against::EachOpponent).await? {
            let record = records
                .entry((seat.bot.clone(), seat.opponent.clone()))
                .or_insert_with(|| Record {
                    bot: seat.bot.clone(),
                    opponent: seat.opponent.clone(),
                    ..Record::default()
                });
            record.add(&seat);
        }
        let mut records: Vec<_> = records.into_values().collect();
        records.sort_by(|x, y| (y.total.games, &x.bot, &x.opponent).cmp(&(x.total.games, &y.bot, &y.opponent)));
        Ok(records)
    }

    /// How the games of the filter's bot went: all of them, or only the `latest` so many.
    pub async fn seat_records(
        &self,
        filter: &Filter,
        latest: Option<usize>,
        against: Against,
    ) -> Result<Vec<SeatRecord>> {
        if filter.bot.is_none() {
            return Err(Error::Invalid(
                "a record is for one bot; name it, as in `bot=ab3`".into(),
            ));
        }
        let mut db = self.connection().await?;
        let selection = filter.resolve(&mut db).await?;
        let has_totals = latest.is_none() && against == Against::EachOpponent && selection.takes_whole_pairings();
        let sql = match has_totals && !is_schema_1(&mut db).await? {
            true => records_from_totals(&selection),
            false => {
                let most = if latest.is_some() { 0 } else { u64::MAX };
                let index = selection.narrowest_index(&mut db, Index::Player, most).await?;
                records_from_games(&selection, index, latest, against)
            }
        };
        fetch_uncached(&mut db, sql)
            .await?
            .iter()
            .map(SeatRecord::from_row)
            .collect()
    }

    /// The microseconds of each turn that `bot` took in its `latest` games.
    pub async fn turn_times(&self, bot: &Player, latest: usize) -> Result<Vec<u64>> {
        let mut db = self.connection().await?;
        let filter = Filter {
            bot: Some(bot.to_string()),
            ..Filter::default()
        }
        .with_any_seats_by_default();
        let seats = filter.resolve(&mut db).await?.seats_of_bot(Index::Player);
        let sql = format!(
            "SELECT s.game, s.seat, g.seats, g.opening_plies, g.times_us, g.movers {seats} ORDER BY s.game DESC LIMIT {latest}"
        );
        let mut own_times = Vec::new();
        for row in fetch_uncached(&mut db, sql).await? {
            let seat = SeatId(row.try_get("seat")?);
            let times: Vec<u64> = from_json("move times", row.try_get("times_us")?)?;
            let opening_plies = row.try_get::<u32, _>("opening_plies")? as usize;
            let movers = read_movers(
                row.try_get("movers")?,
                row.try_get("seats")?,
                opening_plies + times.len(),
            )?;
            let turns = movers.into_iter().skip(opening_plies).zip(times);
            own_times.extend(turns.filter(|&(mover, _)| mover == seat).map(|(_, time)| time));
        }
        Ok(own_times)
    }
}

/// The first columns of a [`SeatRecord`], from the rows `r`.
const NAMES: &str = "(SELECT game FROM tournament WHERE seq = r.tournament) AS game,
                     (SELECT label FROM player WHERE id = r.player) AS bot,
                     coalesce((SELECT label FROM player WHERE id = r.opponent), '') AS opponent";
/// One group for each [`SeatRecord`].
const GROUPS: &str = "GROUP BY 1, r.player, r.opponent, seat, seats, outcome, fault";

fn records_from_totals(selection: &Selection) -> String {
    let bots = sql_list(selection.bots.iter().flatten());
    let is_opponent = selection
        .opponents
        .as_ref()
        .map(|opponents| format!("+r.opponent IN ({})", sql_list(opponents)));
    format!(
        "SELECT {NAMES}, seat, seats, outcome, nullif(fault, '') AS fault, sum(games) AS games,
                total(scores) / sum(games) AS mean_score, total(places) / sum(games) AS mean_place
         FROM seat_total r WHERE r.player IN ({bots}) AND {} AND {} {GROUPS}",
        is_opponent.as_deref().unwrap_or("true"),
        selection.game_condition("r", Index::Player)
    )
}

fn records_from_games(selection: &Selection, index: Index, latest: Option<usize>, against: Against) -> String {
    let seats = selection.seats_of_bot(index);
    let is_opponent = match (against, &selection.opponents) {
        (Against::All, _) => "false".to_owned(),
        (Against::EachOpponent, Some(opponents)) => format!("+n.player IN ({})", sql_list(opponents)),
        (Against::EachOpponent, None) => "true".to_owned(),
    };
    let may_be_alone = against == Against::All || selection.opponents.is_none();
    let outcome = SeatOutcome::sql("g");
    // Even a limit of -1, which is none, keeps the inner query apart, so that it uses its indexes in any schema.
    let limit = latest.map_or("LIMIT -1".to_owned(), |latest| {
        format!("ORDER BY s.game DESC LIMIT {latest}")
    });
    format!(
        "SELECT {NAMES}, seat, seats, outcome, fault, count(*) AS games, avg(score) AS mean_score, avg(place) AS mean_place
         FROM (SELECT o.tournament, o.player, o.seat, o.seats, o.fault, o.score, o.place, n.player AS opponent,
                      coalesce(1 + sign(n.place - o.place), o.outcome) AS outcome
               FROM (SELECT s.game, g.tournament, s.player, s.seat, g.seats, {outcome} AS outcome, s.fault, s.score, s.place
                     {seats} {limit}) o
               LEFT JOIN seat n ON n.game = o.game AND n.player != o.player AND {is_opponent}) r
         WHERE r.opponent IS NOT NULL OR {may_be_alone} {GROUPS}"
    )
}
