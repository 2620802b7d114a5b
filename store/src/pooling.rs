//! Reading the stored sets of one game into a pool, for one rating list.
//!
//! Whole tournaments are taken from their running counts. Games are read only under a filter that divides a tournament,
//! and for bots that have met in several pairings, whose openings must be compared.

use std::collections::{BTreeMap, HashMap, HashSet};

use fairply_competition::{Entrant, Format, PairingStats, Pool, Rules, Scoring};
use fairply_games::Outcome;
use fairply_match::SeatResult;
use fairply_protocol::{Player, Reason};
use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use crate::{
    columns::{from_json, parse, sql_list, to_json},
    error::{Result, corrupt},
    ids::TournamentSeq,
    selection::{Index, Selection},
    tournaments::{entrants, pairings, seat_result},
};

/// The sets of `selection`, which is of one game. `players` are by id.
pub(crate) async fn pool(
    db: &mut SqliteConnection,
    selection: &Selection,
    players: &HashMap<i64, Player>,
) -> Result<Pool> {
    let mut pooling = Pooling::new(db, selection, players).await?;
    let scoring = pooling.scoring;
    if scoring.seats == 1 {
        return Ok(pooling.pool);
    }
    let wanted = if selection.takes_whole_tournaments() && selection.seats.is_none() {
        let to_read = to_json(&pooling.add_counts(db).await?);
        format!("(a.tournament, a.encounter) IN (SELECT value ->> 0, value ->> 1 FROM json_each('{to_read}'))")
    } else {
        let index = selection.narrowest_index(db, Index::Tournament, u64::MAX).await?;
        selection.condition("a", index)
    };
    if scoring.has_pentanomial() {
        pooling
            .add_pairs(db, &wanted, &selection.condition("b", Index::None))
            .await?;
    } else {
        pooling.add_sets(db, &wanted).await?;
    }
    for source in pooling.tournaments.values() {
        for entrant in source.entrants.iter().filter(|it| source.rated.contains(&it.player)) {
            pooling.pool.add_builds(&entrant.player, &entrant.builds);
        }
    }
    Ok(pooling.pool)
}

/// A pool that is being filled.
struct Pooling<'a> {
    /// That of the newest tournament. Any that an earlier referee ranked in another way is left out.
    scoring: Scoring,
    pool: Pool,
    players: &'a HashMap<i64, Player>,
    tournaments: BTreeMap<i64, Source<'a>>,
}

/// A tournament whose sets may count.
struct Source<'a> {
    /// Whether a set counts although its bots have had its opening before.
    counts_repeats: bool,
    entrants: Vec<Entrant>,
    /// On a ladder, the players whose sets are out of the ratings.
    withdrawn: HashSet<Player>,
    /// The players whose sets are in the pool.
    rated: HashSet<&'a Player>,
}

/// A pairing that has a set to count.
struct Meeting<'a> {
    tournament: i64,
    stats: PairingStats,
    sides: Vec<&'a Player>,
    counts_repeats: bool,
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
    /// An empty pool for the tournaments of `selection`.
    async fn new(db: &mut SqliteConnection, selection: &Selection, players: &'a HashMap<i64, Player>) -> Result<Self> {
        let chosen = selection.tournaments.iter().flatten();
        let chosen = sql_list(chosen.filter(|seq| !selection.excluded.contains(seq)));
        let sql = format!("SELECT seq, rules FROM tournament WHERE seq IN ({chosen}) ORDER BY seq DESC");
        let rows: Vec<(i64, String)> = sqlx::query_as(AssertSqlSafe(sql))
            .persistent(false)
            .fetch_all(&mut *db)
            .await?;
        let mut scoring = None;
        let mut tournaments = BTreeMap::new();
        for (seq, rules) in rows {
            let rules: Rules = from_json("rules", &rules)?;
            // The two entrants of a tuning run are another bot in each pair.
            if rules.tuning.is_some() || rules.is_friendly || *scoring.get_or_insert(rules.scoring()) != rules.scoring()
            {
                continue;
            }
            let (entrants, _) = entrants(db, TournamentSeq(seq)).await?;
            let is_out = |entrant: &&Entrant| rules.format == Format::Ladder && entrant.withdrawn.is_some();
            let withdrawn = entrants.iter().filter(is_out).map(|it| it.player.clone()).collect();
            let counts_repeats = rules.count_repeats || rules.referee.is_some_and(|hello| hello.chance);
            tournaments.insert(
                seq,
                Source {
                    counts_repeats,
                    entrants,
                    withdrawn,
                    rated: HashSet::new(),
                },
            );
        }
        let scoring = scoring.unwrap_or_default();
        Ok(Self {
            scoring,
            pool: Pool::new(scoring),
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
        let source = self.tournaments.get_mut(&tournament)?;
        if players.clone().any(|player| source.withdrawn.contains(player)) {
            return None;
        }
        source.rated.extend(players);
        Some(source.counts_repeats)
    }

    /// The pairings that have a set to count, oldest first.
    async fn meetings(&mut self, db: &mut SqliteConnection) -> Result<Vec<Meeting<'a>>> {
        let known: HashSet<&'a Player> = self.players.values().collect();
        let mut meetings = Vec::new();
        for tournament in Vec::from_iter(self.tournaments.keys().copied()) {
            let entrants = &self.tournaments[&tournament].entrants;
            let players = Vec::from_iter(entrants.iter().map(|entrant| known.get(&entrant.player).copied()));
            for stats in pairings(db, TournamentSeq(tournament)).await? {
                // A player who is not known has come since the players were read.
                let sides: Option<Vec<_>> = stats.sides.iter().map(|&side| *players.get(side)?).collect();
                if let Some(sides) = sides.filter(|sides| sides.len() > 1 && stats.counts.complete_sets(false) > 0)
                    && let Some(counts_repeats) = self.admit(tournament, sides.iter().copied())
                {
                    meetings.push(Meeting {
                        tournament,
                        stats,
                        sides,
                        counts_repeats,
                    });
                }
            }
        }
        Ok(meetings)
    }

    /// Adds the counts of each pairing whose openings concern no other. Gives the rest, by tournament and id.
    async fn add_counts(&mut self, db: &mut SqliteConnection) -> Result<Vec<(i64, u32)>> {
        let meetings = self.meetings(db).await?;
        let mut by_players = HashMap::<Vec<&str>, Vec<&Meeting>>::new();
        for meeting in &meetings {
            meeting.sides.iter().for_each(|player| self.pool.add_player(player));
            let mut players = Vec::from_iter(meeting.sides.iter().map(|player| player.as_str()));
            players.sort_unstable();
            by_players.entry(players).or_default().push(meeting);
        }
        let mut groups = Vec::from_iter(by_players.into_values());
        groups.sort_unstable_by_key(|group| (group[0].tournament, group[0].stats.id));
        let mut to_read = Vec::new();
        for group in groups {
            // A pairing that leaves repeats out must be compared with all before it. Sums cannot be joined at all.
            let last_compared = match self.scoring.has_pentanomial() {
                true => group.iter().rposition(|meeting| !meeting.counts_repeats),
                false => Some(group.len() - 1),
            };
            let compared = last_compared.filter(|&last| last > 0).map_or(0, |last| last + 1);
            for (place, meeting) in group.into_iter().enumerate() {
                let counts = &meeting.stats.counts;
                if place < compared || counts.may_have_unpaired_forfeit(self.scoring, meeting.counts_repeats) {
                    to_read.push((meeting.tournament, meeting.stats.id.0));
                } else {
                    counts.add_to(&mut self.pool, &meeting.sides, meeting.counts_repeats);
                }
            }
        }
        Ok(to_read)
    }

    /// Adds the pairs whose games `a` and `b` meet the conditions `first` and `second`. One row holds all that is needed
    /// of each.
    async fn add_pairs(&mut self, db: &mut SqliteConnection, first: &str, second: &str) -> Result<()> {
        let sql = format!(
            "SELECT a.tournament, (SELECT player FROM seat WHERE game = a.seq AND seat = 0),
                    (SELECT player FROM seat WHERE game = a.seq AND seat = 1),
                    a.result, b.result, a.opening_key, a.reason, b.reason, a.seq
             FROM game a CROSS JOIN game b ON (b.tournament, b.encounter, b.pair, b.leg) = (a.tournament, a.encounter, a.pair, 1)
             WHERE a.seats = 2 AND b.seats = 2 AND a.leg = 0 AND {first} AND {second} ORDER BY +a.tournament, a.seq"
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

    /// Adds the sets without a pentanomial whose games `a` all meet the `condition`, seat by seat.
    async fn add_sets(&mut self, db: &mut SqliteConnection, condition: &str) -> Result<()> {
        let sql = format!(
            "SELECT a.tournament, a.encounter, a.pair, a.opening_key, own.seat, own.player, own.place, own.score,
                    own.fault, own.truncated
             FROM game a CROSS JOIN seat own ON own.game = a.seq
             WHERE {condition} ORDER BY +a.tournament, a.encounter, a.pair, a.leg, own.seat"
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
