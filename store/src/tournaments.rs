//! Reading a tournament's state. Standings come from the same stored state that an arbiter resumes from.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use fairply_competition::{
    Anchor, AttemptScore, Book, BookEntry, Competition, Entrant, PairScore, PairingId, PairingStats, Presence,
    RecordedGame, ReportContext, Rules, SavedState, Scoring, SetKey, Status, Tournament,
};
use fairply_match::{Catalogue, GameType, MoveList, ResultLabel, SeatResult, Start, Stats};
use fairply_protocol::Player;
use futures::TryStreamExt;
use sqlx::{Connection, Row, SqliteConnection, sqlite::SqliteRow};
use uuid::Uuid;

use crate::{
    columns::{from_json, parse},
    error::{Error, Result, corrupt},
    history::History,
    ids::TournamentSeq,
    viewer::Viewer,
};

/// How to present a tournament.
#[derive(Debug, Clone, Default)]
pub struct ReportOptions {
    /// Fixes one bot's Elo.
    pub anchor: Option<Anchor>,
    /// On a ladder, show every version and not only each name's latest.
    pub all_versions: bool,
    /// Show a ladder as it stood at this time, which is as a user typed it.
    pub until: Option<String>,
}

/// Which of a tournament's entrants are there, as the arbiter that plays it knows.
#[derive(Debug)]
pub struct Attendance {
    /// By entrant.
    pub presence: Vec<Presence>,
    /// The entrants that it waits for although they are connected.
    pub playing_other_games: Vec<usize>,
    /// What else keeps it from going well.
    pub warnings: Vec<String>,
}

/// All that is stored about a tournament, short of its book and its settled games.
#[derive(Debug)]
pub struct StoredTournament {
    /// Its row.
    pub seq: TournamentSeq,
    /// Its whole id.
    pub id: String,
    /// Whether it goes on.
    pub status: Status,
    /// Whether `run` made it.
    pub made_by_run: bool,
    /// What its competition is restored from.
    pub saved: SavedState,
    pub(crate) last_connected: Vec<i64>,
    pub(crate) not_yet_joined: HashSet<usize>,
    pub(crate) attempts: Vec<AttemptScore>,
    pair_scores: Vec<PairScore>,
    failure: Option<String>,
    created_at: String,
    set_ids: HashMap<SetKey, Uuid>,
}

/// A stored tournament that is ready to be played on.
pub struct ResumedTournament {
    /// Its row.
    pub seq: TournamentSeq,
    /// Its whole id.
    pub id: String,
    /// Its stored status.
    pub status: Status,
    /// Its game.
    pub game: GameType,
    /// Its state.
    pub competition: Competition,
    /// The ids of the sets that are not yet settled.
    pub set_ids: HashMap<SetKey, Uuid>,
}

impl StoredTournament {
    /// Makes it ready to be played on with this `book`.
    pub async fn resume(self, book: Book, games: &Catalogue) -> Result<ResumedTournament> {
        let StoredTournament {
            seq,
            id,
            status,
            saved,
            set_ids,
            ..
        } = self;
        let game = saved.rules.find_game(games).map_err(|why| match saved.rules.referee {
            Some(_) => Error::Conflict(format!("`{}` ({id}) cannot go on: {why}", saved.rules.name)),
            None => corrupt("a game", why),
        })?;
        if book.len() as u64 != saved.rules.book_size {
            return Err(corrupt("a tournament", "some of its openings are missing"));
        }
        // A large schedule would hold up this thread's other tasks.
        let restore = tokio::task::spawn_blocking(move || {
            let competition = Competition::for_play(saved, &game, book);
            ResumedTournament {
                seq,
                id,
                status,
                game,
                competition,
                set_ids,
            }
        });
        restore.await.map_err(|error| corrupt("a tournament", error))
    }

    /// The standings. There is an `attendance` if an arbiter is playing this tournament. Ratings are fitted here.
    pub async fn report(
        self,
        options: &ReportOptions,
        viewer: &Viewer,
        attendance: Option<Attendance>,
    ) -> Result<Tournament> {
        let rules = &self.saved.rules;
        let mut context = ReportContext {
            id: self.id,
            status: self.status,
            failure: self.failure.map(|failure| viewer.part_of_failure(&failure).to_owned()),
            created_at: self.created_at,
            presence: None,
            playing_other_games: Vec::new(),
            warnings: Vec::new(),
            show_seed: viewer.sees_seed(rules, self.status),
            anchor: options.anchor.clone(),
            all_versions: options.all_versions,
            last_connected: self.last_connected,
            not_yet_joined: self.not_yet_joined,
            attempts: self.attempts,
            pair_scores: self.pair_scores,
        };
        if let Some(Attendance {
            mut presence,
            playing_other_games,
            warnings,
        }) = attendance
        {
            // The arbiter may be a few joins ahead of what is stored.
            presence.resize(self.saved.entrants.len(), Presence::Absent);
            context.presence = Some(presence);
            context.playing_other_games = playing_other_games;
            context.warnings = warnings;
        }
        let report = tokio::task::spawn_blocking(move || Competition::for_report(self.saved).report(&context)).await;
        report.map_err(|error| Error::Unavailable(format!("the standings could not be worked out: {error}")))
    }
}

impl History {
    /// The state of the tournament in this row.
    pub async fn stored(&self, seq: TournamentSeq) -> Result<StoredTournament> {
        let mut connection = self.connection().await?;
        // One snapshot, so that the counts and the games agree while an arbiter writes.
        let mut db = connection.begin().await?;
        let row = sqlx::query(
            "SELECT id, status, failure, created_at, launch IS NOT NULL AS made_by_run, rules
             FROM tournament WHERE seq = ?",
        );
        let row = row.bind(seq.0).fetch_one(&mut *db).await?;
        let rules: Rules = from_json("rules", row.try_get("rules")?)?;
        let (entrants, last_connected) = entrants(&mut db, seq).await?;
        let pairings = pairings(&mut db, seq).await?;
        let (unsettled_games, set_ids) = unsettled_games(&mut db, seq).await?;
        let attempts = match rules.is_contest() {
            true => attempt_scores(&mut db, seq, &pairings, None).await?,
            false => Vec::new(),
        };
        let pair_scores = match rules.compares_challengers() {
            true => pair_scores(&mut db, seq, &rules).await?,
            false => Vec::new(),
        };
        db.commit().await?;
        Ok(StoredTournament {
            seq,
            id: row.try_get("id")?,
            status: parse("a status", row.try_get("status")?)?,
            made_by_run: row.try_get("made_by_run")?,
            saved: SavedState {
                rules,
                entrants,
                pairings,
                unsettled_games,
            },
            failure: row.try_get("failure")?,
            created_at: row.try_get("created_at")?,
            set_ids,
            last_connected,
            not_yet_joined: HashSet::new(),
            attempts,
            pair_scores,
        })
    }

    /// Gives `stored` its game and its book. It is a conflict if `games` lack the referee that it began with.
    pub async fn resume(&self, stored: StoredTournament, games: &Catalogue) -> Result<ResumedTournament> {
        let book = self.book(stored.seq).await?;
        stored.resume(book, games).await
    }

    /// The openings that are stored with a tournament.
    pub async fn book(&self, seq: TournamentSeq) -> Result<Book> {
        let mut db = self.connection().await?;
        let query = sqlx::query(
            "SELECT moves, start_number, start_title, start FROM opening WHERE tournament = ? ORDER BY number",
        );
        let mut rows = query.bind(seq.0).fetch(&mut *db);
        let mut book = Vec::new();
        while let Some(row) = rows.try_next().await? {
            let start = match row.try_get("start")? {
                Some(position) => Some(Arc::new(Start {
                    number: row.try_get(1)?,
                    title: row.try_get(2)?,
                    position,
                })),
                None => None,
            };
            book.push(BookEntry {
                start,
                moves: row.try_get("moves")?,
            });
        }
        Ok(book.into())
    }

    /// The numbers that a contest's levels have in their file.
    pub async fn level_numbers(&self, contest: TournamentSeq) -> Result<Vec<u32>> {
        let query = sqlx::query_scalar("SELECT start_number FROM opening WHERE tournament = ? ORDER BY number");
        Ok(query.bind(contest.0).fetch_all(&mut *self.connection().await?).await?)
    }

    /// The advantage of the `first` bot in each of the first `sets` sets of a test, as `sprt_path` takes them.
    pub async fn test_advantages(
        &self,
        test: TournamentSeq,
        scoring: Scoring,
        first: &Player,
        sets: u32,
    ) -> Result<Vec<f64>> {
        // The counting is left to SQLite, as handing over a row costs more than reading it.
        let query = sqlx::query_scalar(if scoring.seats == 1 {
            "SELECT json_group_array(advantage ORDER BY pair) FROM (
                 SELECT g.pair, sum(iif(s.player = (SELECT id FROM player WHERE label = ?4), s.score, -s.score)) AS advantage
                 FROM game g CROSS JOIN seat s ON s.game = g.seq WHERE g.tournament = ?2 AND g.pair < ?3
                 GROUP BY g.pair)"
        } else {
            "SELECT json_group_array(advantage ORDER BY pair) FROM (
                 SELECT g.pair, avg(iif(?1, a.score - b.score, sign(b.place - a.place) / 2.0)) AS advantage
                 FROM game g CROSS JOIN seat a ON a.game = g.seq CROSS JOIN seat b ON b.game = g.seq
                 WHERE g.tournament = ?2 AND g.encounter = 0 AND g.pair < ?3
                   AND +a.player = (SELECT id FROM player WHERE label = ?4) AND b.player != a.player
                 GROUP BY g.pair)"
        });
        let query = query
            .bind(scoring.is_by_score())
            .bind(test.0)
            .bind(sets)
            .bind(first.as_str());
        let advantages: String = query.fetch_one(&mut *self.connection().await?).await?;
        from_json("the sets of a test", &advantages)
    }
}

/// How a seat did, from a row with its `place`, `score`, `fault` and `truncated`.
pub(crate) fn seat_result(row: &SqliteRow) -> Result<SeatResult> {
    Ok(SeatResult {
        place: row.try_get("place")?,
        score: row.try_get("score")?,
        fault: row
            .try_get::<Option<&str>, _>("fault")?
            .map(|fault| parse("a reason", fault))
            .transpose()?,
        truncated: row.try_get("truncated")?,
    })
}

/// The entrants in starting order, and for each a number that is highest for the one that connected last.
pub(crate) async fn entrants(db: &mut SqliteConnection, seq: TournamentSeq) -> Result<(Vec<Entrant>, Vec<i64>)> {
    let query = sqlx::query_as(
        "SELECT e.state,
                coalesce(iif(t.status = 'running', NULL, json_extract(e.state, '$.last_connected')),
                         (SELECT arrival FROM player WHERE label = json_extract(e.state, '$.player')), 0)
         FROM entrant e JOIN tournament t ON t.seq = e.tournament WHERE t.seq = ? ORDER BY e.rank",
    );
    let rows: Vec<(String, i64)> = query.bind(seq.0).fetch_all(db).await?;
    rows.iter()
        .map(|(state, arrival)| Ok((from_json::<Entrant>("an entrant", state)?, *arrival)))
        .collect()
}

pub(crate) async fn pairings(db: &mut SqliteConnection, seq: TournamentSeq) -> Result<Vec<PairingStats>> {
    let query = sqlx::query("SELECT id, round, sides, progress FROM encounter WHERE tournament = ? ORDER BY id");
    let mut rows = query.bind(seq.0).fetch(db);
    let mut pairings = Vec::new();
    while let Some(row) = rows.try_next().await? {
        pairings.push(PairingStats {
            id: PairingId(row.try_get(0)?),
            round: row.try_get(1)?,
            sides: from_json("a pairing", row.try_get(2)?)?,
            counts: from_json("a pairing", row.try_get(3)?)?,
        });
    }
    Ok(pairings)
}

/// The games of sets that are not yet settled, and the ids of those sets. There are about as many as were ever in play
/// at once.
async fn unsettled_games(
    db: &mut SqliteConnection,
    seq: TournamentSeq,
) -> Result<(Vec<RecordedGame>, HashMap<SetKey, Uuid>)> {
    // Without MATERIALIZED, the views over schema 1 make SQLite read all the games of the tournament.
    let query = sqlx::query(
        "WITH e AS MATERIALIZED (
             SELECT tournament, id, settled FROM encounter WHERE tournament = ? AND settled < played_to)
         SELECT g.seq, s.seat, e.id, g.pair, g.leg, g.pair_id, g.moves, s.place, s.score, s.fault, s.truncated
         FROM e
         CROSS JOIN game g ON (g.tournament, g.encounter) = (e.tournament, e.id) AND g.pair >= e.settled
         CROSS JOIN seat s ON s.game = g.seq
         ORDER BY g.seq, s.seat",
    );
    let mut games: Vec<RecordedGame> = Vec::new();
    let mut set_ids = HashMap::new();
    for row in query.bind(seq.0).fetch_all(db).await? {
        let key = SetKey {
            pairing: PairingId(row.try_get("id")?),
            number: row.try_get("pair")?,
        };
        let leg = row.try_get("leg")?;
        let seat = seat_result(&row)?;
        set_ids.insert(key, parse("an id", row.try_get("pair_id")?)?);
        match games.last_mut().filter(|game| (game.key, game.leg) == (key, leg)) {
            Some(game) => game.seats.push(seat),
            None => {
                let mut moves = MoveList::default();
                for text in from_json::<Vec<String>>("moves", row.try_get("moves")?)? {
                    moves.push(&text);
                }
                games.push(RecordedGame {
                    key,
                    leg,
                    seats: [seat].into_iter().collect(),
                    moves_hash: Some(moves.hash()),
                });
            }
        }
    }
    Ok((games, set_ids))
}

/// How the first side did in each counted pair of a game of two seats. It has seat 0 in a pair's first game.
async fn pair_scores(db: &mut SqliteConnection, seq: TournamentSeq, rules: &Rules) -> Result<Vec<PairScore>> {
    // The pairs come in one row, as handing over a row costs more than reading it.
    let query = sqlx::query_scalar(
        "SELECT json_group_array(json_array(encounter, pair, advantage)) FROM (
             SELECT g.encounter, g.pair,
                    avg(iif(?2, a.score - b.score, sign(b.place - a.place) / 2.0) * (1 - 2 * g.leg)) AS advantage
             FROM game g
             CROSS JOIN seat a ON (a.game, a.seat) = (g.seq, 0) CROSS JOIN seat b ON (b.game, b.seat) = (g.seq, 1)
             WHERE g.tournament = ?1 AND (?3 OR NOT g.repeat)
             GROUP BY g.encounter, g.pair HAVING count(*) = 2)",
    );
    let query = query.bind(seq.0).bind(rules.scoring().is_by_score());
    let pairs: String = query.bind(rules.count_repeats).fetch_one(db).await?;
    let score = |(pairing, number, advantage)| PairScore {
        pairing: PairingId(pairing),
        number,
        advantage,
    };
    Ok(from_json::<Vec<_>>("the pairs of a gauntlet", &pairs)?
        .into_iter()
        .map(score)
        .collect())
}

/// What the standings of a contest are made from: all its attempts, or those that had ended at `until`.
pub(crate) async fn attempt_scores(
    db: &mut SqliteConnection,
    seq: TournamentSeq,
    pairings: &[PairingStats],
    until: Option<&str>,
) -> Result<Vec<AttemptScore>> {
    let solvers: HashMap<_, _> = pairings.iter().map(|pairing| (pairing.id, pairing.sides[0])).collect();
    let query = sqlx::query(
        "SELECT encounter, pair, result, reason != 'normal' AS failed, stats, times_us, s.score
         FROM game g CROSS JOIN seat s ON s.game = g.seq WHERE tournament = ?1 AND (?2 IS NULL OR finished_at <= ?2)",
    );
    let mut scores = Vec::new();
    for row in query.bind(seq.0).bind(until).fetch_all(db).await? {
        let solver = solvers.get(&PairingId(row.try_get("encounter")?));
        let stats: Stats = from_json(
            "a game's figures",
            row.try_get::<Option<&str>, _>("stats")?.unwrap_or("{}"),
        )?;
        let times_us: Vec<u64> = from_json("move times", row.try_get("times_us")?)?;
        scores.push(AttemptScore {
            entrant: *solver.ok_or_else(|| corrupt("an attempt", "its solver is missing"))?,
            level: row.try_get("pair")?,
            score: row.try_get("score")?,
            failed: row.try_get("failed")?,
            solved: row.try_get::<&str, _>("result")? == ResultLabel::Solved.as_str(),
            moves: stats.get("moves").copied().unwrap_or(0),
            pushes: stats.get("pushes").copied().unwrap_or(0),
            time_ms: times_us.iter().sum::<u64>() as f64 / 1000.0,
        });
    }
    Ok(scores)
}
