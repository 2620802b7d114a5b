//! Turning a competition's counts into what people read.

pub(crate) mod contest;
pub(crate) mod context;
mod rounds;
pub(crate) mod sprt_path;
mod standings;
mod summary;
pub(crate) mod tournament;

use context::ReportContext;
use tournament::{HeadToHead, SprtReport, Standing, Status, Tournament};

use crate::{
    competition::Competition,
    format::Format,
    pairing::{PairingCounts, PairingStats},
    schedule,
    state::TournamentState,
    stats::{fit::Fit, table::PairTable},
    warnings,
};

/// How many of a ladder's bots have their records against each other listed. All of 500 would be 40 MB of JSON.
const LADDER_HEAD_TO_HEAD: usize = 100;

/// All the pairings of two entrants, added up, from the side of the better starting rank.
#[derive(Debug, Clone, Copy)]
struct MergedStats {
    a: usize,
    b: usize,
    table: PairTable,
    results: [u64; 3],
    repeats: u64,
}

impl Competition {
    /// The standings as they are now. Ratings are fitted afresh, which is too slow for the thread that referees.
    pub fn report(&self, context: &ReportContext) -> Tournament {
        let state = &self.state;
        let rules = self.rules();
        let players: Vec<_> = state.entrants.iter().map(|entrant| entrant.player.clone()).collect();
        let name = |entrant: usize| players[entrant].to_string();
        let records = records(state);
        let rated = |entrant: usize| rules.format != Format::Ladder || state.entrants[entrant].is_active();
        let tables = records.iter().map(|record| (record.a, record.b, record.table));
        let fit = Fit::new(&players, tables.filter(|&(a, b, _)| rated(a) && rated(b)), |_| 0.0);
        let (ratings, rating_warnings) = fit.explained(&players, context.anchor.as_ref());
        let history = schedule::of(rules.format).and_then(|schedule| schedule.history(state));
        let table = standings::Ranking::new(state, context, &fit, &ratings, history.as_ref());

        let mut warnings = warnings::of_rules_and_games(state);
        warnings.extend(warnings::forfeits_warning(state, &table.rows));
        warnings.extend(rating_warnings);
        warnings.extend(history.iter().flat_map(|history| rounds::tie_breaks(state, history)));
        warnings.extend(table.ties.into_iter().filter(|_| context.status == Status::Finished));

        let running = context.status == Status::Running;
        let presence = context.presence.as_ref().filter(|_| running);
        let waiting_for = presence.map_or_else(Vec::new, |presence| self.waiting_for(presence));
        let playing_other_games = waiting_for
            .iter()
            .filter(|entrant| context.playing_other_games.contains(entrant));
        let playing_other_games: Vec<_> = playing_other_games.copied().map(name).collect();
        warnings.extend(warnings::other_games_warning(rules, &playing_other_games));
        let last_listed = if rules.format == Format::Ladder {
            LADDER_HEAD_TO_HEAD
        } else {
            usize::MAX
        };
        let is_listed = |entrant: usize| table.ranks[entrant].is_some_and(|rank| rank <= last_listed);
        let listed = records
            .iter()
            .filter(|record| is_listed(record.a) && is_listed(record.b));
        let mut tournament = Tournament {
            id: context.id.clone(),
            name: rules.name.clone(),
            game: rules.game.to_string(),
            format: rules.format,
            clock: rules.clock.to_string(),
            seed: context.show_seed.then_some(rules.seed),
            opening_plies: rules.opening_plies,
            book_openings: (rules.format != Format::Contest && rules.book_size > 0).then_some(rules.book_size),
            pairs: rules.pairs,
            count_repeats: rules.count_repeats,
            status: context.status,
            failure: context.failure.clone(),
            created_at: context.created_at.clone(),
            games_played: self.games_played(),
            games_planned: self.planned_games(),
            waiting_for: waiting_for.into_iter().map(name).collect(),
            playing_other_games,
            warnings,
            head_to_head: listed
                .map(|record| record.head_to_head(name(record.a), name(record.b)))
                .collect(),
            standings: table.rows,
            seat_advantage: fit.seat_advantage(),
            connected: fit.group_count() <= 1,
            separated: fit.separated(),
            challengers: (0..rules.challengers).map(name).collect(),
            rounds: history
                .iter()
                .flat_map(|history| rounds::describe(state, history))
                .collect(),
            rounds_planned: history.is_some().then_some(rules.rounds),
            sprt: sprt_report(state),
            summary: String::new(),
        };
        tournament.summary = summary::of(&tournament, &|first, second| {
            let entrant = |row: &Standing| table.ranks.iter().position(|&rank| rank == Some(row.rank));
            fit.gap(entrant(first)?, entrant(second)?)
        });
        tournament
    }
}

/// In the order of their entrants.
fn records(state: &TournamentState) -> Vec<MergedStats> {
    let record = |stats: &PairingStats| {
        let PairingCounts {
            table,
            results,
            repeats,
            ..
        } = stats.counts;
        let [a, b] = stats.sides[..] else { return None };
        (stats.counts.games() > 0).then_some(MergedStats {
            a,
            b,
            table,
            results,
            repeats,
        })
    };
    let mut records: Vec<_> = state.all_stats().filter_map(record).collect();
    records.sort_unstable_by_key(|record| (record.a, record.b));
    records.dedup_by(|rematch, record| {
        let same = (rematch.a, rematch.b) == (record.a, record.b);
        if same {
            record.table += rematch.table;
            record.repeats += rematch.repeats;
            for (total, games) in record.results.iter_mut().zip(rematch.results) {
                *total += games;
            }
        }
        same
    });
    records
}

impl MergedStats {
    fn head_to_head(&self, a: String, b: String) -> HeadToHead {
        let [losses, draws, wins] = self.results;
        let pentanomial = self.table.pentanomial();
        let comparison = pentanomial.compare();
        HeadToHead {
            a,
            b,
            wins,
            draws,
            losses,
            pentanomial,
            repeats: self.repeats,
            score: comparison.map(|it| it.score),
            score_low: comparison.map(|it| it.score_low),
            score_high: comparison.map(|it| it.score_high),
            elo: comparison.map(|it| it.elo),
            elo_low: comparison.map(|it| it.elo_low),
            elo_high: comparison.map(|it| it.elo_high),
            nelo: comparison.map(|it| it.nelo),
            los: comparison.map(|it| it.los),
        }
    }
}

fn sprt_report(state: &TournamentState) -> Option<SprtReport> {
    let test = state.rules.sprt?;
    let so_far = state
        .all_stats()
        .find_map(|stats| stats.counts.test.as_deref().copied())
        .unwrap_or_default();
    let (lower, upper) = test.bounds();
    Some(SprtReport {
        llr: test.llr(so_far.pairs),
        lower,
        upper,
        verdict: so_far.verdict,
        pairs: so_far.pairs.pairs(),
        test,
    })
}
