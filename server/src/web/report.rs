//! A tournament's figures, worked out once for everyone who is looking at them.

use std::sync::Arc;

use fairply_competition::{Format, Status, Tournament, sprt_path, wording};

use super::rating_chart::MOST_LINES;
use crate::{RatingPoint, ReportOptions, Result, TournamentEntry, Viewer, api::Site};

/// The path of a longer test would take too long to read from its games.
const MOST_PAIRS_IN_A_PATH: u64 = 100_000;
const POINTS_IN_A_PATH: usize = 300;

/// The row id, the status, whether old versions are shown, and whether the admin is asking.
pub(super) type Key = (i64, String, bool, bool);

#[derive(Debug)]
pub(super) struct Report {
    pub tournament: Tournament,
    /// Whether this arbiter is playing it. An interrupted `run` stays `running` without one.
    pub is_played_here: bool,
    /// The numbers of a contest's levels.
    pub levels: Vec<u32>,
    /// Pairs and log-likelihood ratios. Empty without a test, and for a very long one.
    pub test_path: Vec<(u64, f64)>,
    /// The past ratings of a ladder's leaders.
    pub past_ratings: Vec<RatingPoint>,
}

impl Report {
    pub async fn of(site: &Site, entry: &TournamentEntry, all_versions: bool, viewer: &Viewer) -> Result<Arc<Self>> {
        let key = (entry.seq, entry.status.clone(), all_versions, viewer.is_admin());
        let work = Self::work_out(site.clone(), entry.seq, all_versions, viewer.clone());
        site.web.reports.get(key, site.readers.fit(work)).await
    }

    async fn work_out(site: Site, seq: i64, all_versions: bool, viewer: Viewer) -> Result<Self> {
        let stored = site.history.stored(seq).await?;
        let rules = stored.competition.rules().clone();
        let attendance = site.arbiter.core().attendance(seq);
        let is_played_here = attendance.is_some();
        let tournament = stored.report(&ReportOptions { anchor: None, all_versions }, &viewer, attendance).await?;
        let mut test_path = Vec::new();
        if let Some(test) = tournament.sprt.filter(|test| test.pairs <= MOST_PAIRS_IN_A_PATH) {
            let points = site.history.test_points(seq, test.pairs as u32).await?;
            test_path = sprt_path(&rules, points.into_iter(), POINTS_IN_A_PATH);
        }
        let mut past_ratings = Vec::new();
        for row in tournament.standings.iter().take(MOST_LINES).filter(|_| rules.format == Format::Ladder) {
            if let Ok(player) = row.bot.parse() {
                let points = site.history.rating_history(Some(&rules.game), Some(&player)).await?;
                past_ratings.extend(points.into_iter().filter(|point| point.bot.eq_ignore_ascii_case(&row.bot)));
            }
        }
        let levels = rules.levels.iter().map(|level| level.number).collect();
        Ok(Self { tournament, is_played_here, levels, test_path, past_ratings })
    }

    pub fn is_running(&self) -> bool {
        self.tournament.status == Status::Running
    }

    /// Such as `40 of 120 games`.
    pub fn progress(&self) -> String {
        let Tournament { games_played, games_planned, format, .. } = self.tournament;
        let noun = if format == Format::Contest { "attempt" } else { "game" };
        match games_planned.filter(|&planned| planned > games_played && self.tournament.status != Status::Finished) {
            Some(planned) => format!("{} of {}", wording::grouped(games_played), wording::counted(planned, noun)),
            None => wording::counted(games_played, noun),
        }
    }

    /// The summary with a capital letter, unless it starts with a bot's name.
    pub fn summary(&self) -> String {
        let Tournament { summary, standings, .. } = &self.tournament;
        let is_name = |bot: &str| summary.strip_prefix(bot).is_some_and(|rest| rest.starts_with(' '));
        let mut summary = format!("{summary}.");
        if let Some(first) = summary.get_mut(..1).filter(|_| !standings.iter().any(|row| is_name(&row.bot))) {
            first.make_ascii_uppercase();
        }
        summary
    }
}
