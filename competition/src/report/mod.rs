//! Turning a competition's counts into what people read.

mod contest;
mod rounds;
mod standings;
mod summary;
mod tournament;
mod warnings;

pub use contest::AttemptScore;
pub use tournament::{
    ContestScore, Decision, EntrantStatus, HeadToHead, Match, Round, SprtReport, Standing, Status, Tournament,
};
pub(crate) use warnings::{openings_warning, truncation_warning};

use crate::{
    Anchor, Competition, Encounter, Format, PairTable, Pentanomial, Presence, Progress, Rules, ledger::Ledger,
    schedule, stats::Fit,
};

/// How many of a ladder's bots have their records against each other listed. All of 500 would be 40 MB of JSON.
const LADDER_HEAD_TO_HEAD: usize = 100;

/// What a report needs that a [`Competition`] does not know.
#[derive(Debug, Clone, Default)]
pub struct ReportContext {
    /// The tournament's id.
    pub id: String,
    /// Whether it goes on.
    pub status: Status,
    /// Why it failed.
    pub failure: Option<String>,
    /// When it was created.
    pub created_at: String,
    /// By entrant. `None` when the tournament is read from a file.
    pub presence: Option<Vec<Presence>>,
    /// The absent entrants that are connected for other games.
    pub playing_other_games: Vec<usize>,
    /// Whether the reader may see the seed.
    pub show_seed: bool,
    /// The bot that ratings are measured from.
    pub anchor: Option<Anchor>,
    /// Whether a ladder shows every version of a name, and not only its latest.
    pub all_versions: bool,
    /// By entrant, when it last connected, on any scale. The highest of a name is its latest version.
    pub last_connected: Vec<i64>,
    /// The attempts of a contest.
    pub attempts: Vec<AttemptScore>,
}

/// All the encounters of two entrants, added up, from the side of the better starting rank.
#[derive(Debug, Clone, Copy)]
struct Record {
    a: usize,
    b: usize,
    table: PairTable,
    results: [u64; 3],
    repeats: u64,
}

impl Competition {
    /// The standings as they are now. Ratings are fitted afresh, which is too slow for the thread that referees.
    pub fn report(&self, context: &ReportContext) -> Tournament {
        let (ledger, rules) = (&self.ledger, self.rules());
        let players: Vec<_> = ledger.entrants.iter().map(|entrant| entrant.player.clone()).collect();
        let name = |entrant: usize| players[entrant].to_string();
        let records = records(ledger);
        let rated = |entrant: usize| rules.format != Format::Ladder || ledger.entrants[entrant].is_active();
        let tables = records.iter().map(|record| (record.a, record.b, record.table));
        let fit = Fit::new(&players, tables.filter(|&(a, b, _)| rated(a) && rated(b)), |_| 0.0);
        let (ratings, rating_warnings) = fit.explained(&players, context.anchor.as_ref());
        let history = schedule::of(rules.format).and_then(|schedule| schedule.history(ledger));
        let table = standings::Table::new(ledger, context, &fit, &ratings, history.as_ref());

        let mut warnings = warnings::of_rules_and_games(ledger);
        warnings.extend(warnings::forfeits_warning(ledger, &table.rows));
        warnings.extend(rating_warnings);
        warnings.extend(history.iter().flat_map(|history| rounds::tie_breaks(ledger, history)));
        warnings.extend(table.ties.into_iter().filter(|_| context.status == Status::Finished));

        let running = context.status == Status::Running;
        let presence = context.presence.as_ref().filter(|_| running);
        let waiting_for = presence.map_or_else(Vec::new, |presence| self.waiting_for(presence));
        let playing_other_games = waiting_for.iter().filter(|entrant| context.playing_other_games.contains(entrant));
        let playing_other_games: Vec<_> = playing_other_games.copied().map(name).collect();
        warnings.extend(warnings::other_games_warning(rules, &playing_other_games));
        let last_listed = if rules.format == Format::Ladder { LADDER_HEAD_TO_HEAD } else { usize::MAX };
        let is_listed = |entrant: usize| table.ranks[entrant].is_some_and(|rank| rank <= last_listed);
        let listed = records.iter().filter(|record| is_listed(record.a) && is_listed(record.b));
        let mut tournament = Tournament {
            id: context.id.clone(),
            name: rules.name.clone(),
            game: rules.game.to_string(),
            format: rules.format,
            clock: rules.clock.to_string(),
            seed: context.show_seed.then_some(rules.seed),
            opening_plies: rules.opening_plies,
            book_openings: (!rules.book.is_empty()).then_some(rules.book.len() as u64),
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
            head_to_head: listed.map(|record| record.head_to_head(name(record.a), name(record.b))).collect(),
            standings: table.rows,
            seat_advantage: fit.seat_advantage(),
            connected: fit.group_count() <= 1,
            separated: fit.separated(),
            challengers: (0..rules.challengers).map(name).collect(),
            rounds: history.iter().flat_map(|history| rounds::describe(ledger, history)).collect(),
            rounds_planned: history.is_some().then_some(rules.rounds),
            sprt: sprt_report(ledger),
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
fn records(ledger: &Ledger) -> Vec<Record> {
    let record = |&Encounter { a, b, ref progress, .. }: &Encounter| {
        let Progress { table, results, repeats, .. } = *progress;
        Some(Record { a, b: b.filter(|_| progress.games() > 0)?, table, results, repeats })
    };
    let mut records: Vec<_> = ledger.encounters().filter_map(record).collect();
    records.sort_unstable_by_key(|record| (record.a, record.b));
    records.dedup_by(|rematch, record| {
        let same = (rematch.a, rematch.b) == (record.a, record.b);
        if same {
            record.table += rematch.table;
            record.repeats += rematch.repeats;
            record.results.iter_mut().zip(rematch.results).for_each(|(total, games)| *total += games);
        }
        same
    });
    records
}

impl Record {
    fn head_to_head(&self, a: String, b: String) -> HeadToHead {
        let ([losses, draws, wins], pentanomial) = (self.results, self.table.pentanomial());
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

fn sprt_report(ledger: &Ledger) -> Option<SprtReport> {
    let test = ledger.rules.sprt?;
    let so_far =
        ledger.encounters().find_map(|encounter| encounter.progress.test.as_deref().copied()).unwrap_or_default();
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

/// The course of a test, for a plot: up to `at_most` evenly spaced points of (pairs, log-likelihood ratio).
///
/// `pair_points` gives the first bot's half-points in each complete pair, from 0 to 4, in the order of the pairs'
/// numbers. The path ends at the verdict.
pub fn sprt_path(rules: &Rules, pair_points: impl Iterator<Item = u8>, at_most: usize) -> Vec<(u64, f64)> {
    let Some(test) = rules.sprt else { return Vec::new() };
    let points: Vec<_> = pair_points.collect();
    let stride = points.len().div_ceil(at_most.saturating_sub(1).max(1)).max(1);
    let (mut pairs, mut path) = (Pentanomial::default(), vec![(0, 0.0)]);
    for stretch in points.chunks(stride) {
        // One pair moves the ratio little, so only the last stretch and any that ends beyond a bound are searched.
        let before = pairs;
        stretch.iter().for_each(|&half_points| pairs.add(half_points.min(4)));
        if pairs.pairs() == points.len() as u64 || test.verdict(test.llr(pairs)).is_some() {
            pairs = before;
            for &half_points in stretch {
                pairs.add(half_points.min(4));
                if test.verdict(test.llr(pairs)).is_some() {
                    break;
                }
            }
        }
        let llr = test.llr(pairs);
        path.push((pairs.pairs(), llr));
        if test.verdict(llr).is_some() {
            break;
        }
    }
    path
}
