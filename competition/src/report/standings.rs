//! Each entrant's totals, and their order.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::{
    contest,
    context::ReportContext,
    tournament::{EntrantStatus, Standing},
};
use crate::{
    entrant::Entrant,
    format::Format,
    schedule::plan::RoundHistory,
    state::TournamentState,
    stats::{fit::Fit, scale::Interval, scoring::Scoring},
    totals::SideTotals,
    wording::listed,
};

/// How many ties are named one by one, and how many bots of each.
const MAX_NAMED: usize = 5;

pub(super) struct Ranking {
    /// Best first.
    pub rows: Vec<Standing>,
    /// By entrant, if it has a row.
    pub ranks: Vec<Option<usize>>,
    /// A warning for each set of bots that only their starting ranks put in order.
    pub ties: Vec<String>,
}

impl Ranking {
    pub fn new(
        state: &TournamentState,
        context: &ReportContext,
        fit: &Fit,
        ratings: &[Option<Interval>],
        history: Option<&RoundHistory>,
    ) -> Self {
        let format = state.rules.played_as();
        let scoring = state.rules.scoring();
        let mut rows = totals(state);
        for (entrant, (row, rating)) in rows.iter_mut().zip(ratings).enumerate() {
            (
                [row.elo, row.elo_low, row.elo_high],
                [row.rating, row.rating_low, row.rating_high],
            ) = scoring.fields(*rating);
            row.pairs = fit.pairs(entrant);
            row.group = fit.group(entrant);
            match history.map(|history| history.merits[entrant]) {
                Some(merit) if format == Format::Swiss => {
                    row.points = merit.half_points as f64 / 2.0;
                    row.buchholz = Some(merit.buchholz as f64 / 2.0);
                }
                merit => row.round_reached = merit.map(|merit| merit.reached),
            }
        }
        if format == Format::Contest {
            contest::score(&state.rules, &context.attempts, &mut rows);
        }
        let shown = shown(state, context);
        let mut order: Vec<_> = rows
            .into_iter()
            .enumerate()
            .filter(|&(entrant, _)| shown[entrant])
            .collect();
        order.sort_by(|(_, a), (_, b)| compare(format, scoring, b, a));
        if format == Format::Ladder {
            // A ladder is in the order of its ratings, which say nothing across groups.
            let places = fit.group_places();
            let place = |row: &Standing| row.group.map_or(usize::MAX, |group| places[group]);
            order.sort_by_key(|(_, row)| (row.status != EntrantStatus::Active, place(row)));
        }
        let mut rows = Vec::new();
        let mut ranks = vec![None; shown.len()];
        for ((entrant, row), rank) in order.into_iter().zip(1..) {
            ranks[entrant] = Some(rank);
            rows.push(Standing { rank, ..row });
        }
        Self {
            ties: ties(format, scoring, &rows),
            rows,
            ranks,
        }
    }
}

/// A row for each entrant, with what its games add up to.
fn totals(state: &TournamentState) -> Vec<Standing> {
    let blank = |(entrant, starting_rank): (&Entrant, usize)| Standing {
        starting_rank,
        builds: entrant.builds.clone(),
        bot: entrant.player.to_string(),
        status: if entrant.is_active() {
            EntrantStatus::Active
        } else {
            EntrantStatus::Withdrawn
        },
        cause: entrant.withdrawn.clone(),
        ..Standing::default()
    };
    let mut rows: Vec<_> = state.entrants.iter().zip(1..).map(blank).collect();
    let mut sums = vec![SideTotals::default(); rows.len()];
    for stats in state.all_stats().filter(|stats| stats.counts.games() > 0) {
        let counts = &stats.counts;
        for (side, (&entrant, totals)) in stats.sides.iter().zip(&counts.totals().sides).enumerate() {
            let row = &mut rows[entrant];
            row.games += counts.games();
            row.forfeits += counts.forfeits.get(side).copied().map_or(0, u64::from);
            sums[entrant] += *totals;
        }
    }
    for (row, sums) in rows.iter_mut().zip(sums).filter(|(row, _)| row.games > 0) {
        [row.mean_score, row.mean_place] = [sums.scores, sums.places].map(|sum| Some(sum / row.games as f64));
        if state.rules.seats > 1 {
            row.wins = sums.wins;
            row.draws = sums.draws;
            row.losses = row.games - sums.wins - sums.draws;
            row.points = sums.points;
            row.share = Some(sums.points / row.games as f64);
        }
    }
    rows
}

/// A ladder shows only the latest version of each name, unless it is asked for all.
fn shown(state: &TournamentState, context: &ReportContext) -> Vec<bool> {
    let everyone = state.rules.format != Format::Ladder || context.all_versions;
    let mut latest = HashMap::default();
    let has_joined = Vec::from_iter((0..state.entrants.len()).map(|index| !context.not_yet_joined.contains(&index)));
    for (index, entrant) in state
        .entrants
        .iter()
        .enumerate()
        .filter(|&(index, _)| has_joined[index])
    {
        let version = (context.last_connected.get(index), index);
        let newest = latest
            .entry(entrant.player.name().to_ascii_lowercase())
            .or_insert(version);
        *newest = version.max(*newest);
    }
    let mut shown = Vec::from_iter(has_joined.iter().map(|&has_joined| has_joined && everyone));
    for (_, index) in latest.into_values() {
        shown[index] = true;
    }
    shown
}

/// Which of two rows is the better, by everything but starting rank.
pub(super) fn compare(format: Format, scoring: Scoring, a: &Standing, b: &Standing) -> Ordering {
    let rating = |row: &Standing| row.elo.or(row.rating);
    let merit = |row: &Standing| {
        let figures = match format {
            Format::RoundRobin | Format::Gauntlet if scoring.has_pentanomial() => [row.share, None, None],
            // Bots at different tables have had different opponents, for which only a rating allows.
            Format::RoundRobin | Format::Gauntlet => [rating(row).map(to_six_decimals), None, None],
            Format::Swiss => [Some(row.points), row.buchholz, None],
            Format::Knockout => [row.round_reached.map(f64::from), None, None],
            Format::Ladder => [rating(row).map(to_six_decimals), None, None],
            Format::Contest if scoring.is_by_score() => [row.mean_score.map(to_six_decimals), None, None],
            Format::Contest => {
                let contest = row.contest.unwrap_or_default();
                // Equal sums of fractions can differ in their last bits.
                [contest.solved as f64, (contest.score * 1e9).round(), -contest.time_ms].map(Some)
            }
        };
        (row.status == EntrantStatus::Active, figures)
    };
    merit(a).partial_cmp(&merit(b)).unwrap_or(Ordering::Equal)
}

/// Figures that are equal can differ in their last bits.
fn to_six_decimals(figure: f64) -> f64 {
    (figure * 1e6).round()
}

/// In a knockout, sharing a round is no tie: the matches that starting rank decided are named instead.
fn ties(format: Format, scoring: Scoring, rows: &[Standing]) -> Vec<String> {
    let level = rows.chunk_by(|a, b| compare(format, scoring, a, b).is_eq());
    let mut level =
        level.filter(|rows| rows.len() > 1 && rows[0].status == EntrantStatus::Active && format != Format::Knockout);
    let named = level.by_ref().take(MAX_NAMED).map(|rows| {
        let names: Vec<_> = rows.iter().map(|row| &row.bot).collect();
        format!(
            "{} are level: the tie is broken by starting rank",
            listed(&names, MAX_NAMED)
        )
    });
    let mut warnings: Vec<_> = named.collect();
    if level.next().is_some() {
        warnings.push("more ties, further down the table, are also broken by starting rank".to_owned());
    }
    warnings
}
