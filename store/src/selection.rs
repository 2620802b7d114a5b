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

impl Index {
    const OF_FILTERS: [Self; 4] = [Self::Player, Self::Tournament, Self::Time, Self::Ending];
}

/// For a page, an index that does not give the newest games first is read whole, so it must have fewer than this.
const MAX_SORTED_GAMES: u64 = 16_000;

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

    /// Whether no filter but those on tournaments, seats and players is given.
    pub fn takes_whole_pairings(&self) -> bool {
        let has_time = self.since.is_some() || self.until.is_some();
        !has_time && self.clock.is_none() && self.result.is_none() && self.reason.is_none()
    }

    /// The same, and none on players.
    pub fn takes_whole_tournaments(&self) -> bool {
        self.takes_whole_pairings() && !self.names_a_player()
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

    /// The index by which the fewest games have to be read. It is the `usual` one unless another has fewer, and
    /// fewer than `most`. Counting an index's entries costs far less than reading their games.
    pub async fn narrowest_index(&self, db: &mut SqliteConnection, usual: Index, most: u64) -> Result<Index> {
        let mut candidates = Vec::from_iter(
            Index::OF_FILTERS
                .into_iter()
                .filter_map(|index| Some((index, self.entries(index)?))),
        );
        if candidates.iter().all(|&(index, _)| index == usual) {
            return Ok(usual);
        }
        candidates.sort_by_key(|&(index, _)| index != usual);
        let mut limit = 1000;
        while limit <= most {
            for (index, entries) in &candidates {
                let sql = format!("SELECT count(*) FROM (SELECT 1 {entries} LIMIT {limit})");
                let count: u64 = sqlx::query_scalar(AssertSqlSafe(sql))
                    .persistent(false)
                    .fetch_one(&mut *db)
                    .await?;
                if count < limit {
                    return Ok(*index);
                }
            }
            limit *= 4;
        }
        Ok(usual)
    }

    /// The `FROM` and `WHERE` for the entries of `index` that the filter passes, if it has a use for that index.
    fn entries(&self, index: Index) -> Option<String> {
        if index == Index::Player {
            let players = self.bots.as_ref().or(self.opponents.as_ref())?;
            return Some(format!("FROM seat WHERE player IN ({})", sql_list(players)));
        }
        let terms = self.indexed_terms("g", index).into_iter();
        let terms = Vec::from_iter(terms.filter(|&(served_by, _)| served_by == index).map(|(_, term)| term));
        (!terms.is_empty()).then(|| format!("FROM game g WHERE {}", terms.join(" AND ")))
    }

    /// The conditions that an index can serve, each with its index. They are written so that only `index` is used.
    fn indexed_terms(&self, alias: &str, index: Index) -> Vec<(Index, String)> {
        let mut terms = Vec::new();
        let mut add = |served_by: Index, condition: String| {
            // SQLite uses no index for a column with a `+` in front.
            let plus = if served_by == index { "" } else { "+" };
            terms.push((served_by, format!("{plus}{alias}.{condition}")));
        };
        if let Some(tournaments) = &self.tournaments {
            add(Index::Tournament, format!("tournament IN ({})", sql_list(tournaments)));
        }
        if self.label().is_some() || self.reason.is_some() {
            // Naming every value of the other column lets one index serve both filters.
            let reasons = self.reason.map_or(Reason::STORED.to_vec(), |reason| vec![reason]);
            let labels = self.label().map_or(ResultLabel::ALL.to_vec(), |label| vec![label]);
            let reasons = sql_list(reasons.iter().map(|reason| format!("'{reason}'")));
            let labels = sql_list(labels.iter().map(|label| format!("'{label}'")));
            add(Index::Ending, format!("reason IN ({reasons})"));
            add(Index::Ending, format!("result IN ({labels})"));
        }
        if let Some(since) = &self.since {
            add(Index::Time, format!("finished_at >= '{since}'"));
        }
        if let Some(until) = &self.until {
            add(Index::Time, format!("finished_at <= '{until}'"));
        }
        terms
    }

    /// The condition on the game `alias` that does not concern its players, written so that only `index` can serve it.
    pub fn game_condition(&self, alias: &str, index: Index) -> String {
        let mut terms = vec!["true".to_owned()];
        terms.extend(self.indexed_terms(alias, index).into_iter().map(|(_, term)| term));
        if !self.excluded.is_empty() {
            terms.push(format!("{alias}.tournament NOT IN ({})", sql_list(&self.excluded)));
        }
        match self.seats {
            None => {}
            Some(2) => terms.push(format!("{alias}.seats = 2")),
            // The first half lets SQLite use the index of the games without two seats.
            Some(seats) => terms.push(format!("{alias}.seats != 2 AND {alias}.seats = {seats}")),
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
        if index == Index::Player {
            return format!("{alias}.seq IN (SELECT s.game {})", self.seats_of_bot(index));
        }
        let game = self.game_condition(alias, index);
        if !self.names_a_player() {
            return game;
        }
        format!(
            "{game} AND EXISTS (SELECT 1 FROM seat s WHERE s.game = {alias}.seq AND {})",
            self.seat_condition(alias)
        )
    }

    /// The `FROM` and `WHERE` for each seat `s` of the filter's bot, with its game `g`, read by `index`.
    pub fn seats_of_bot(&self, index: Index) -> String {
        let tables = match index {
            Index::Player => "seat s CROSS JOIN game g",
            _ => "game g CROSS JOIN seat s",
        };
        let (seat, game) = (self.seat_condition("g"), self.game_condition("g", index));
        format!("FROM {tables} ON g.seq = s.game WHERE {seat} AND {game}")
    }

    /// The numbers of the newest `count` games before the game `cursor`, newest first.
    pub async fn newest(&self, db: &mut SqliteConnection, cursor: Option<i64>, count: usize) -> Result<Vec<i64>> {
        let before = cursor.unwrap_or(i64::MAX);
        let usual = self.best_index();
        // The order by time is not quite that of the numbers, and all the pages of a list must have the same.
        let most = if usual == Index::Time { 0 } else { MAX_SORTED_GAMES };
        let query = match self.narrowest_index(db, usual, most).await? {
            index if index != usual => {
                let condition = self.condition("g", index);
                format!("SELECT g.seq FROM game g WHERE +g.seq < {before} AND {condition} ORDER BY +g.seq DESC")
            }
            Index::Player => format!(
                "SELECT s.game {} AND s.game < {before} ORDER BY s.game DESC",
                self.seats_of_bot(Index::Player)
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
