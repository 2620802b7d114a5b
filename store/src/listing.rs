//! The record of tournaments and tests, as `standings --list` prints it.

use fairply_competition::{Format, Status, Tournament};
use fairply_match::GameKey;
use serde::Serialize;

use crate::{error::Result, history::History, tournament_list::TournamentEntry, tournaments::ReportOptions};

/// A tournament, with its result if it is between two bots.
#[derive(Debug, Clone, Serialize)]
pub struct ListedTournament {
    /// What it is.
    #[serde(flatten)]
    pub entry: TournamentEntry,
    /// Its finished games.
    pub games: u64,
    /// Its result, if it is a match or a test of two bots.
    #[serde(flatten)]
    pub test: Option<TestResult>,
}

/// How the first of two bots did against the second.
#[derive(Debug, Clone, Default, Serialize)]
pub struct TestResult {
    /// Their names.
    pub bots: [String; 2],
    /// The build that each last played as, if fairply launched it.
    pub builds: [Option<String>; 2],
    /// How much stronger the first is.
    pub elo: Option<f64>,
    /// The lower end of that gap's interval.
    pub elo_low: Option<f64>,
    /// Its upper end.
    pub elo_high: Option<f64>,
    /// The gap in words, in whichever unit the game has.
    #[serde(skip)]
    pub gap: Option<String>,
    /// `H0`, `H1`, or `inconclusive` for a sequential test that finished with neither.
    pub verdict: Option<String>,
}

impl TestResult {
    fn of(tournament: &Tournament) -> Option<Self> {
        let bots = tournament.two_bots()?;
        let record = tournament.duel();
        let verdict = tournament.sprt.and_then(|test| match test.verdict {
            None => (tournament.status == Status::Finished).then(|| "inconclusive".to_owned()),
            Some(verdict) => Some(verdict.to_string()),
        });
        Some(Self {
            bots: bots.map(|row| row.bot.clone()),
            builds: bots.map(|row| row.builds.last().cloned()),
            elo: record.and_then(|record| record.elo),
            elo_low: record.and_then(|record| record.elo_low),
            elo_high: record.and_then(|record| record.elo_high),
            gap: tournament.worded_gap(),
            verdict,
        })
    }
}

impl From<Tournament> for ListedTournament {
    fn from(tournament: Tournament) -> Self {
        Self {
            games: tournament.games_played,
            test: TestResult::of(&tournament),
            entry: TournamentEntry {
                id: tournament.id,
                name: tournament.name,
                game: GameKey::new(&tournament.game),
                format: tournament.format,
                clock: tournament.clock,
                status: tournament.status,
                created_at: tournament.created_at,
                seq: Default::default(),
                is_friendly: false,
            },
        }
    }
}

impl History {
    /// Every tournament, newest first. Only those of two bots have their ratings fitted.
    pub async fn listing(&self) -> Result<Vec<ListedTournament>> {
        let mut listing = Vec::new();
        for entry in self.tournaments(None, usize::MAX).await?.tournaments {
            let query = sqlx::query_as(
                "SELECT (SELECT count(*) FROM entrant WHERE tournament = ?1),
                        (SELECT CAST(total(progress ->> '$.g[0]') + total(progress ->> '$.g[1]')
                                     + total(progress ->> '$.g[2]') + total(progress ->> '$.a') AS INTEGER)
                         FROM encounter WHERE tournament = ?1)",
            );
            let (bots, games): (u64, u64) = query
                .bind(entry.seq.0)
                .fetch_one(&mut *self.connection().await?)
                .await?;
            listing.push(match bots == 2 && entry.format != Format::Ladder {
                true => self.standings(entry.seq, &ReportOptions::default()).await?.into(),
                false => ListedTournament {
                    entry,
                    games,
                    test: None,
                },
            });
        }
        Ok(listing)
    }
}
