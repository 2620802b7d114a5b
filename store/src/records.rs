//! How a bot has done against each opponent.

use std::collections::HashMap;

use fairply_match::{GameKey, SeatId};
use fairply_protocol::{Player, Reason};
use serde::{Deserialize, Serialize};
use sqlx::{Row, sqlite::SqliteRow};

use crate::{
    columns::{from_json, parse},
    error::{Error, Result},
    filter::Filter,
    games::{fetch_uncached, read_movers},
    history::History,
    selection::SeatOutcome,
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
}

/// A bot's record against one opponent.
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
    /// The player in the next seat. It is empty in a game of one seat.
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
        })
    }
}

impl Tally {
    /// Counts the games of `record`.
    pub fn add(&mut self, record: &SeatRecord) {
        self.games += record.games;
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
        for seat in self.seat_records(filter, None).await? {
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
    pub async fn seat_records(&self, filter: &Filter, latest: Option<usize>) -> Result<Vec<SeatRecord>> {
        if filter.bot.is_none() {
            return Err(Error::Invalid(
                "a record is for one bot; name it, as in `bot=ab3`".into(),
            ));
        }
        let mut db = self.connection().await?;
        let seats = filter.resolve(&mut db).await?.seats_of_bot();
        let outcome = SeatOutcome::sql("g");
        // Even a limit of -1, which is none, keeps the inner query apart, so that it uses its indexes in any schema.
        let limit = latest.map_or("LIMIT -1".to_owned(), |latest| {
            format!("ORDER BY s.game DESC LIMIT {latest}")
        });
        let sql = format!(
            "SELECT (SELECT game FROM tournament WHERE seq = r.tournament) AS game,
                    (SELECT label FROM player WHERE id = r.player) AS bot,
                    coalesce((SELECT label FROM player WHERE id = r.next_player), '') AS opponent,
                    seat, seats, outcome, fault, count(*) AS games
             FROM (SELECT s.game, g.tournament, s.player, s.seat, g.seats, {outcome} AS outcome, s.fault,
                          (SELECT n.player FROM seat n
                           WHERE n.game = s.game AND n.seat = (s.seat + 1) % g.seats AND g.seats > 1) AS next_player
                   {seats} {limit}) r
             GROUP BY r.tournament, r.player, r.next_player, seat, outcome, fault"
        );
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
        let seats = filter.resolve(&mut db).await?.seats_of_bot();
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
