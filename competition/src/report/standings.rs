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
    stats::{fit::Fit, scale::Interval},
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
        let format = state.rules.format;
        let mut rows = totals(state);
        for (entrant, (row, rating)) in rows.iter_mut().zip(ratings).enumerate() {
            row.elo = rating.map(|it| it.elo);
            row.elo_low = rating.map(|it| it.low);
            row.elo_high = rating.map(|it| it.high);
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
        order.sort_by(|(_, a), (_, b)| compare(format, b, a));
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
            ties: ties(format, &rows),
            rows,
            ranks,
        }
    }
}

/// A row for each entrant, with what its games add up to.
fn totals(state: &TournamentState) -> Vec<Standing> {
    let blank = |entrant: &Entrant| Standing {
        bot: entrant.player.to_string(),
        status: if entrant.is_active() {
            EntrantStatus::Active
        } else {
            EntrantStatus::Withdrawn
        },
        cause: entrant.withdrawn.clone(),
        ..Standing::default()
    };
    let mut rows: Vec<_> = state.entrants.iter().map(blank).collect();
    for stats in state.all_stats() {
        let counts = &stats.counts;
        let [losses, draws, wins] = counts.results;
        let wins_and_losses = [(wins, losses), (losses, wins)];
        for (side, &entrant) in stats.sides.iter().enumerate() {
            let (wins, losses) = wins_and_losses[side];
            let row = &mut rows[entrant];
            row.games += counts.games();
            row.wins += wins;
            row.draws += draws;
            row.losses += losses;
            row.forfeits += u64::from(counts.forfeits[side]);
        }
    }
    rows.iter_mut().for_each(Standing::count_points);
    rows
}

/// A ladder shows only the latest version of each name, unless it is asked for all.
fn shown(state: &TournamentState, context: &ReportContext) -> Vec<bool> {
    let everyone = state.rules.format != Format::Ladder || context.all_versions;
    let mut latest = HashMap::default();
    for (index, entrant) in state.entrants.iter().enumerate() {
        let version = (context.last_connected.get(index), index);
        let newest = latest
            .entry(entrant.player.name().to_ascii_lowercase())
            .or_insert(version);
        *newest = version.max(*newest);
    }
    let mut shown = vec![everyone; state.entrants.len()];
    for (_, index) in latest.into_values() {
        shown[index] = true;
    }
    shown
}

/// Which of two rows is the better, by everything but starting rank.
pub(super) fn compare(format: Format, a: &Standing, b: &Standing) -> Ordering {
    let merit = |row: &Standing| {
        let figures = match format {
            Format::RoundRobin | Format::Gauntlet => [row.share, None, None],
            Format::Swiss => [Some(row.points), row.buchholz, None],
            Format::Knockout => [row.round_reached.map(f64::from), None, None],
            Format::Ladder => [row.elo, None, None],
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

/// In a knockout, sharing a round is no tie: the matches that starting rank decided are named instead.
fn ties(format: Format, rows: &[Standing]) -> Vec<String> {
    let level = rows.chunk_by(|a, b| compare(format, a, b).is_eq());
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
