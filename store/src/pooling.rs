//! Reading the stored sets of one game into a pool, for one rating list.

use std::collections::{BTreeMap, HashMap, HashSet};

use fairply_competition::{Format, Pool, Rules, Scoring};
use fairply_games::Outcome;
use fairply_match::SeatResult;
use fairply_protocol::{Player, Reason};
use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use crate::{
    columns::{from_json, parse, sql_list},
    error::{Result, corrupt},
    ids::TournamentSeq,
    selection::{Index, Selection},
    tournaments::{entrants, seat_result},
};

/// A pool that is being filled.
pub(crate) struct Pooling<'a> {
    /// That of the newest tournament. Any that an earlier referee ranked in another way is left out.
    pub scoring: Scoring,
    pub pool: Pool,
    /// By tournament, the players whose sets are in the pool.
    pub rated: BTreeMap<i64, HashSet<&'a Player>>,
    players: &'a HashMap<i64, Player>,
    tournaments: HashMap<i64, Source>,
}

/// What decides which sets of a tournament count.
struct Source {
    /// Whether a set counts although its bots have had its opening before.
    counts_repeats: bool,
    /// On a ladder, the players whose sets are out of the ratings.
    withdrawn: HashSet<Player>,
}

/// The games of one set that have been read so far.
#[derive(Default)]
struct SetGames<'a> {
    /// Its tournament, pairing and number.
    key: (i64, i64, i64),
    opening_key: i64,
    games: Vec<Vec<(&'a Player, SeatResult)>>,
}

impl<'a> Pooling<'a> {
    /// An empty pool for the tournaments of `selection`. `players` are by id.
    pub async fn new(
        db: &mut SqliteConnection,
        selection: &Selection,
        players: &'a HashMap<i64, Player>,
    ) -> Result<Self> {
        let chosen = selection.tournaments.iter().flatten();
        let chosen = sql_list(chosen.filter(|seq| !selection.excluded.contains(seq)));
        let sql = format!("SELECT seq, rules FROM tournament WHERE seq IN ({chosen}) ORDER BY seq DESC");
        let rows: Vec<(i64, String)> = sqlx::query_as(AssertSqlSafe(sql))
            .persistent(false)
            .fetch_all(&mut *db)
            .await?;
        let mut scoring = None;
        let mut tournaments = HashMap::new();
        for (seq, rules) in rows {
            let rules: Rules = from_json("rules", &rules)?;
            // The two entrants of a tuning run are another bot in each pair.
            if rules.tuning.is_some() || rules.is_friendly || *scoring.get_or_insert(rules.scoring()) != rules.scoring()
            {
                continue;
            }
            let mut withdrawn = HashSet::new();
            if rules.format == Format::Ladder {
                let all = entrants(db, TournamentSeq(seq)).await?.0.into_iter();
                withdrawn.extend(all.filter(|it| it.withdrawn.is_some()).map(|it| it.player));
            }
            let counts_repeats = rules.count_repeats || rules.referee.is_some_and(|hello| hello.chance);
            tournaments.insert(
                seq,
                Source {
                    counts_repeats,
                    withdrawn,
                },
            );
        }
        let scoring = scoring.unwrap_or_default();
        Ok(Self {
            scoring,
            pool: Pool::new(scoring),
            rated: BTreeMap::new(),
            players,
            tournaments,
        })
    }

    fn player(&self, id: i64) -> Result<&'a Player> {
        self.players
            .get(&id)
            .ok_or_else(|| corrupt("a game", "its player is missing"))
    }

    /// Notes that a set of `players` goes into the pool, and says whether it counts even as a repeat. `None` if it is
    /// to be left out.
    fn admit(&mut self, tournament: i64, players: impl Iterator<Item = &'a Player> + Clone) -> Option<bool> {
        let source = self.tournaments.get(&tournament)?;
        if players.clone().any(|player| source.withdrawn.contains(player)) {
            return None;
        }
        self.rated.entry(tournament).or_default().extend(players);
        Some(source.counts_repeats)
    }

    /// Adds the sets of a game that has a pentanomial. One row holds all that is needed of each.
    pub async fn add_pairs(&mut self, db: &mut SqliteConnection, selection: &Selection) -> Result<()> {
        let first = selection.condition("a", Index::Tournament);
        let second = selection.condition("b", Index::None);
        let sql = format!(
            "SELECT a.tournament, (SELECT player FROM seat WHERE game = a.seq AND seat = 0),
                    (SELECT player FROM seat WHERE game = a.seq AND seat = 1),
                    a.result, b.result, a.opening_key, a.reason, b.reason, a.seq
             FROM game a CROSS JOIN game b ON (b.tournament, b.encounter, b.pair, b.leg) = (a.tournament, a.encounter, a.pair, 1)
             WHERE a.seats = 2 AND b.seats = 2 AND a.leg = 0 AND {first} AND {second} ORDER BY a.tournament, a.seq"
        );
        let mut rows = sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch(db);
        while let Some(row) = rows.try_next().await? {
            let (a, b) = (self.player(row.try_get(1)?)?, self.player(row.try_get(2)?)?);
            let Some(counts_repeats) = self.admit(row.try_get(0)?, [a, b].into_iter()) else {
                continue;
            };
            let first = parse("a result", row.try_get(3)?)?;
            let second = parse("a result", row.try_get(4)?)?;
            self.pool
                .add(a, b, first, second, row.try_get::<i64, _>(5)? as u64, counts_repeats);
            for (outcome, reason, seats) in [(first, row.try_get(6)?, [a, b]), (second, row.try_get(7)?, [b, a])] {
                if let Outcome::Win(winner) = outcome
                    && parse::<Reason>("a reason", reason)?.is_forfeit()
                {
                    self.pool.add_forfeit(seats[winner.other().index()]);
                }
            }
        }
        Ok(())
    }

    /// Adds the sets of any other game, seat by seat.
    pub async fn add_sets(&mut self, db: &mut SqliteConnection, selection: &Selection) -> Result<()> {
        let sql = format!(
            "SELECT g.tournament, g.encounter, g.pair, g.opening_key, own.seat, own.player, own.place, own.score,
                    own.fault, own.truncated
             FROM game g CROSS JOIN seat own ON own.game = g.seq
             WHERE {} ORDER BY g.tournament, g.encounter, g.pair, g.leg, own.seat",
            selection.condition("g", Index::Tournament)
        );
        let mut rows = sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch(db);
        let mut set = SetGames::default();
        while let Some(row) = rows.try_next().await? {
            let key = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
            if key != set.key {
                self.add_if_complete(&set);
                set = SetGames {
                    key,
                    opening_key: row.try_get("opening_key")?,
                    games: Vec::new(),
                };
            }
            let seat = (self.player(row.try_get("player")?)?, seat_result(&row)?);
            match set.games.last_mut() {
                Some(game) if row.try_get::<u8, _>("seat")? > 0 => game.push(seat),
                _ => set.games.push(vec![seat]),
            }
        }
        self.add_if_complete(&set);
        Ok(())
    }

    fn add_if_complete(&mut self, set: &SetGames<'a>) {
        if set.games.len() == self.scoring.games_in_a_set()
            && let Some(counts_repeats) = self.admit(set.key.0, set.games[0].iter().map(|&(player, _)| player))
        {
            self.pool
                .add_set(&set.games, (!counts_repeats).then_some(set.opening_key as u64));
        }
    }
}
