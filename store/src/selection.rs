//! A checked filter as SQL, and finding its games by an index.

use fairply_match::ResultLabel;
use fairply_protocol::{Clock, Reason};
use sqlx::{AssertSqlSafe, SqliteConnection};

use crate::{columns::sql_list, error::Result};

/// How a game went for one seat: the first place alone is a win, and a share of it a draw. A seat that plays alone
/// wins unless it forfeits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SeatOutcome {
    Loss,
    Draw,
    Win,
}

impl SeatOutcome {
    /// The SQL for the outcome of the seat `s` in the game `game`, which is its index in [`Self::ALL`].
    pub(crate) fn sql(game: &str) -> String {
        format!(
            "CASE WHEN s.place > 1 THEN 0
                  WHEN {game}.result = '1/2-1/2' THEN 1
                  WHEN s.fault IS NOT NULL THEN 0
                  WHEN {game}.result = 'ranked' AND EXISTS (
                      SELECT 1 FROM seat tied WHERE tied.game = s.game AND tied.seat != s.seat AND tied.place = 1
                  ) THEN 1
                  ELSE 2 END"
        )
    }

    pub(crate) const ALL: [Self; 3] = [Self::Loss, Self::Draw, Self::Win];
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum WantedResult {
    Label(ResultLabel),
    /// For the filter's bot.
    ForBot(SeatOutcome),
}

/// The index that a query reads its games by. Without statistics SQLite cannot tell which is the narrowest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Index {
    Player,
    Tournament,
    Time,
    Ending,
    /// The games' own numbers.
    None,
}

/// It holds only row numbers, fixed words and times that were written here, so it can go into SQL as it is.
#[derive(Debug)]
pub(crate) struct Selection {
    pub tournaments: Option<Vec<i64>>,
    pub excluded: Vec<i64>,
    /// `None` for any number.
    pub seats: Option<u8>,
    pub clock: Option<Clock>,
    pub bots: Option<Vec<i64>>,
    pub opponents: Option<Vec<i64>>,
    pub result: Option<WantedResult>,
    pub reason: Option<Reason>,
    pub since: Option<String>,
    pub until: Option<String>,
}

impl Selection {
    fn label(&self) -> Option<ResultLabel> {
        match self.result {
            Some(WantedResult::Label(label)) => Some(label),
            _ => None,
        }
    }

    fn names_a_player(&self) -> bool {
        self.bots.is_some() || self.opponents.is_some()
    }

    fn best_index(&self) -> Index {
        if self.names_a_player() {
            Index::Player
        } else if self.tournaments.is_some() {
            Index::Tournament
        } else if self.since.is_some() || self.until.is_some() {
            Index::Time
        } else if self.label().is_some() || self.reason.is_some() {
            Index::Ending
        } else if self.seats.is_none() {
            // The attempts of schema 1 are numbered after its games, whenever they were made.
            Index::Time
        } else {
            Index::None
        }
    }

    /// The condition on the game `alias` that does not concern its players, written so that only `index` can serve it.
    fn game_condition(&self, alias: &str, index: Index) -> String {
        // SQLite uses no index for a column with a `+` in front.
        let column =
            |name: &str, served_by: Index| format!("{}{alias}.{name}", if served_by == index { "" } else { "+" });
        let mut terms = vec!["true".to_owned()];
        if let Some(tournaments) = &self.tournaments {
            terms.push(format!(
                "{} IN ({})",
                column("tournament", Index::Tournament),
                sql_list(tournaments)
            ));
        }
        if !self.excluded.is_empty() {
            terms.push(format!("{alias}.tournament NOT IN ({})", sql_list(&self.excluded)));
        }
        match self.seats {
            None => {}
            Some(2) => terms.push(format!("{alias}.seats = 2")),
            // The first half lets SQLite use the index of the games without two seats.
            Some(seats) => terms.push(format!("{alias}.seats != 2 AND {alias}.seats = {seats}")),
        }
        if self.label().is_some() || self.reason.is_some() {
            // Naming every value of the other column lets one index serve both filters.
            let reasons = self.reason.map_or(Reason::STORED.to_vec(), |reason| vec![reason]);
            let labels = self.label().map_or(ResultLabel::ALL.to_vec(), |label| vec![label]);
            let reasons = sql_list(reasons.iter().map(|reason| format!("'{reason}'")));
            let labels = sql_list(labels.iter().map(|label| format!("'{label}'")));
            terms.push(format!("{} IN ({reasons})", column("reason", Index::Ending)));
            terms.push(format!("{} IN ({labels})", column("result", Index::Ending)));
        }
        if let Some(since) = &self.since {
            terms.push(format!("{} >= '{since}'", column("finished_at", Index::Time)));
        }
        if let Some(until) = &self.until {
            terms.push(format!("{} <= '{until}'", column("finished_at", Index::Time)));
        }
        if let Some(clock) = self.clock {
            terms.push(format!(
                "EXISTS (SELECT 1 FROM seat c WHERE c.game = {alias}.seq AND c.clock = '{clock}')"
            ));
        }
        terms.join(" AND ")
    }

    /// The condition on the seat `s` of the game `alias`: it is the bot's, or without a bot the opponent's.
    fn seat_condition(&self, alias: &str) -> String {
        let players = self.bots.iter().chain(&self.opponents).next();
        let mut terms = vec![format!("s.player IN ({})", sql_list(players.into_iter().flatten()))];
        match (&self.bots, &self.opponents) {
            (Some(_), Some(opponents)) => terms.push(format!(
                "EXISTS (SELECT 1 FROM seat o WHERE o.game = s.game AND o.seat != s.seat AND +o.player IN ({}))",
                sql_list(opponents)
            )),
            (None, Some(_)) => terms.push(format!("{alias}.seats > 1")),
            (_, None) => {}
        }
        if let Some(WantedResult::ForBot(outcome)) = self.result {
            terms.push(format!("{} = {}", SeatOutcome::sql(alias), outcome as u8));
        }
        terms.join(" AND ")
    }

    /// The whole condition on the game `alias`, for a query that reads it by `index`.
    pub fn condition(&self, alias: &str, index: Index) -> String {
        let game = self.game_condition(alias, index);
        if !self.names_a_player() {
            return game;
        }
        format!(
            "{game} AND EXISTS (SELECT 1 FROM seat s WHERE s.game = {alias}.seq AND {})",
            self.seat_condition(alias)
        )
    }

    /// The `FROM` and `WHERE` for each seat `s` of the filter's bot, with its game `g`.
    pub fn seats_of_bot(&self) -> String {
        let seat = self.seat_condition("g");
        let game = self.game_condition("g", Index::Player);
        format!("FROM seat s CROSS JOIN game g ON g.seq = s.game WHERE {seat} AND {game}")
    }

    /// The numbers of the newest `count` games before the game `cursor`, newest first.
    pub async fn newest(&self, db: &mut SqliteConnection, cursor: Option<i64>, count: usize) -> Result<Vec<i64>> {
        let before = cursor.unwrap_or(i64::MAX);
        let query = match self.best_index() {
            Index::Player => format!(
                "SELECT s.game {} AND s.game < {before} ORDER BY s.game DESC",
                self.seats_of_bot()
            ),
            Index::Time => {
                let earlier = match cursor {
                    Some(seq) => {
                        format!("(g.finished_at, g.seq) < (SELECT finished_at, seq FROM game WHERE seq = {seq})")
                    }
                    None => "true".to_owned(),
                };
                let condition = self.condition("g", Index::Time);
                format!(
                    "SELECT g.seq, g.finished_at FROM game g WHERE {earlier} AND {condition}
                     ORDER BY g.finished_at DESC, g.seq DESC"
                )
            }
            index => {
                let condition = self.condition("g", index);
                format!("SELECT g.seq FROM game g WHERE g.seq < {before} AND {condition} ORDER BY g.seq DESC")
            }
        };
        // A game in which two versions of the bot met comes twice, so more rows than `count` may be needed.
        let mut limit = count;
        loop {
            let rows = sqlx::query_scalar(AssertSqlSafe(format!("{query} LIMIT {limit}")));
            let mut seqs: Vec<i64> = rows.persistent(false).fetch_all(&mut *db).await?;
            let is_all = seqs.len() < limit;
            seqs.dedup();
            if is_all || seqs.len() >= count {
                seqs.truncate(count);
                return Ok(seqs);
            }
            limit *= 2;
        }
    }
}
