//! A tournament's figures, worked out once for everyone who is looking at them.

use std::{sync::Arc, time::Duration};

use fairply_competition::{Format, Spsa, Status, Tournament, sprt_path, wording};

use fairply_store::{RatingPoint, ReportOptions, Result, TournamentEntry, TournamentSeq, Viewer, deadline_text};

use super::rating_chart::MAX_LINES;
use crate::http::{cache::Cache, state::AppState};

/// The path of a longer test would take too long to read from its games.
const MAX_PAIRS_IN_A_PATH: u64 = 100_000;
const POINTS_IN_A_PATH: usize = 300;

#[derive(Debug)]
pub(super) struct Reports {
    app: AppState,
    cache: Cache<ReportKey, Report>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct ReportKey {
    tournament: TournamentSeq,
    status: Status,
    all_versions: bool,
    for_admin: bool,
}

impl Reports {
    /// `keep` says how long a report is kept, given how long it took to work out.
    pub fn new(app: AppState, keep: fn(Duration) -> Duration) -> Self {
        Self {
            app,
            cache: Cache::new(keep),
        }
    }

    pub async fn get(&self, entry: &TournamentEntry, all_versions: bool, viewer: &Viewer) -> Result<Arc<Report>> {
        let key = ReportKey {
            tournament: entry.seq,
            status: entry.status,
            all_versions,
            for_admin: viewer.is_admin(),
        };
        let work = Report::work_out(self.app.clone(), entry.seq, all_versions, viewer.clone());
        self.cache.get(key, self.app.readers.fit(work)).await
    }
}

#[derive(Debug)]
pub(super) struct Report {
    pub tournament: Tournament,
    /// Whether this arbiter is playing it. An interrupted `run` stays `running` without one.
    pub is_played_here: bool,
    /// The numbers of a contest's levels.
    pub levels: Vec<u32>,
    /// Pairs and log-likelihood ratios. Empty without a test, and for a very long one.
    pub test_path: Vec<(u64, f64)>,
    /// Pairs and the parameters' values. Empty unless it is a tuning run, and for a very long one.
    pub tuning_path: Vec<(u64, Vec<f64>)>,
    /// The past ratings of a ladder's leaders.
    pub past_ratings: Vec<RatingPoint>,
}

impl Report {
    async fn work_out(app: AppState, seq: TournamentSeq, all_versions: bool, viewer: Viewer) -> Result<Self> {
        let stored = app.history.stored(seq).await?;
        let rules = stored.saved.rules.clone();
        let first = stored.saved.entrants.first().map(|entrant| entrant.player.clone());
        let attendance = app.arbiter.attendance(seq);
        let is_played_here = attendance.is_some();
        let tournament = stored
            .report(
                &ReportOptions {
                    all_versions,
                    ..ReportOptions::default()
                },
                &viewer,
                attendance,
            )
            .await?;
        let tuned_pairs = tournament.tuning.as_ref().map(|tuning| tuning.pairs);
        let pairs = tournament.sprt.map(|test| test.pairs).or(tuned_pairs);
        let mut test_path = Vec::new();
        let mut tuning_path = Vec::new();
        if let Some((pairs, first)) = pairs.filter(|&pairs| pairs <= MAX_PAIRS_IN_A_PATH).zip(first) {
            let advantages = app
                .history
                .test_advantages(seq, rules.scoring_of_advantages(), &first, pairs as u32)
                .await?;
            match Spsa::of(&rules) {
                Some(spsa) => tuning_path = spsa.path(&advantages, POINTS_IN_A_PATH),
                None => test_path = sprt_path(&rules, advantages.into_iter(), POINTS_IN_A_PATH),
            }
        }
        let mut past_ratings = Vec::new();
        for row in tournament
            .standings
            .iter()
            .take(MAX_LINES)
            .filter(|_| tournament.played_as() == Format::Ladder)
        {
            if let Ok(player) = row.bot.parse() {
                let points = app.history.rating_history(Some(&rules.game), Some(&player)).await?;
                past_ratings.extend(
                    points
                        .into_iter()
                        .filter(|point| point.bot.eq_ignore_ascii_case(&row.bot)),
                );
            }
        }
        let levels = if tournament.has_levels() {
            app.history.level_numbers(seq).await?
        } else {
            Vec::new()
        };
        Ok(Self {
            tournament,
            is_played_here,
            levels,
            test_path,
            tuning_path,
            past_ratings,
        })
    }

    pub fn is_running(&self) -> bool {
        self.tournament.status == Status::Running
    }

    /// What kind of tournament it is, in a word or two.
    pub fn format(&self) -> String {
        match &self.tournament {
            Tournament { sprt: Some(_), .. } => "sequential test".to_owned(),
            Tournament { tuning: Some(_), .. } => "tuning run".to_owned(),
            other => other.format.to_string(),
        }
    }

    /// Its name. One that was not chosen says what kind it is.
    pub fn name(&self) -> String {
        let Tournament { name, game, format, .. } = &self.tournament;
        if *name == format!("{game} {format}") {
            format!("{game} {}", self.format())
        } else {
            name.clone()
        }
    }

    /// Such as `40 of 120 games`.
    pub fn progress(&self) -> String {
        let Tournament {
            games_played,
            games_planned,
            ..
        } = self.tournament;
        let noun = self.tournament.game_noun();
        match games_planned.filter(|&planned| planned > games_played && self.tournament.status != Status::Finished) {
            Some(planned) => format!(
                "{} of {}",
                wording::grouped(games_played),
                wording::counted(planned, noun)
            ),
            None => wording::counted(games_played, noun),
        }
    }

    /// A ladder's deadline and the time left, if it has one.
    pub fn deadline(&self) -> Option<String> {
        deadline_text(&self.tournament)
    }

    /// The summary with a capital letter, unless it starts with a bot's name.
    pub fn summary(&self) -> String {
        let Tournament { summary, standings, .. } = &self.tournament;
        let is_name = |bot: &str| summary.strip_prefix(bot).is_some_and(|rest| rest.starts_with(' '));
        let mut summary = format!("{summary}.");
        if let Some(first) = summary
            .get_mut(..1)
            .filter(|_| !standings.iter().any(|row| is_name(&row.bot)))
        {
            first.make_ascii_uppercase();
        }
        summary
    }
}
