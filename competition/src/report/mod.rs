//! Turning a competition's counts into what people read.

pub(crate) mod challengers;
pub(crate) mod contest;
pub(crate) mod context;
mod doubts;
mod forecast;
mod head_to_head;
mod rounds;
pub(crate) mod sprt_path;
mod standings;
mod summary;
pub(crate) mod tournament;

use std::collections::{HashMap, HashSet};

use context::ReportContext;
use tournament::{SprtReport, Standing, Status, Tournament, TuningReport};

use crate::{
    competition::Competition,
    format::Format,
    pairing::{PairingStats, fit},
    schedule,
    spsa::Spsa,
    state::TournamentState,
    warnings,
};

/// How many of a ladder's bots have their records against each other listed. All of 500 would be 40 MB of JSON.
const LADDER_HEAD_TO_HEAD: usize = 100;

impl Competition {
    /// The standings as they are now. Ratings are fitted afresh, which is too slow for the thread that referees.
    pub fn report(&self, context: &ReportContext) -> Tournament {
        let state = &self.state;
        let rules = self.rules();
        let players: Vec<_> = state.entrants.iter().map(|entrant| entrant.player.clone()).collect();
        let name = |entrant: usize| players[entrant].to_string();
        let scoring = rules.scoring();
        let is_rated = |stats: &&PairingStats| rules.format != Format::Ladder || state.are_active(&stats.sides);
        let rated = state.all_stats().filter(is_rated);
        let rated = rated.map(|PairingStats { sides, counts, .. }| (&sides[..], counts.table, counts.sums.as_deref()));
        let fit = fit(scoring, &players, rated, |_| 0.0);
        let (ratings, rating_warnings) = fit.explained(&players, context.anchor.as_ref());
        let history = schedule::of(rules.format).and_then(|schedule| schedule.history(state));
        let table = standings::Ranking::new(state, context, &fit, &ratings, history.as_ref());

        let mut warnings = warnings::of_rules_and_games(state);
        warnings.extend(warnings::forfeits_warning(state, &table.rows));
        warnings.extend(rating_warnings);
        warnings.extend(history.iter().flat_map(|history| rounds::tie_breaks(state, history)));
        if context.status == Status::Finished && state.rules.tuning.is_none() {
            warnings.extend(table.ties);
        }

        let running = context.status == Status::Running;
        let presence = context.presence.as_ref().filter(|_| running);
        let waiting_for = presence.map_or_else(Vec::new, |presence| match rules.format {
            Format::Ladder if rules.is_contest() => Vec::new(),
            _ => self.waiting_for(presence),
        });
        let elsewhere = HashSet::<&usize>::from_iter(&context.playing_other_games);
        let playing_other_games = waiting_for.iter().filter(|entrant| elsewhere.contains(entrant));
        let playing_other_games: Vec<_> = playing_other_games.copied().map(name).collect();
        warnings.extend(warnings::other_games_warning(rules, &playing_other_games));
        warnings.extend(presence.and_then(|presence| warnings::empty_seats_warning(state, presence)));
        warnings.extend(context.warnings.iter().filter(|_| running).cloned());
        let last_listed = if rules.format == Format::Ladder {
            LADDER_HEAD_TO_HEAD
        } else {
            usize::MAX
        };
        let is_listed = |entrant: usize| table.ranks[entrant].is_some_and(|rank| rank <= last_listed);
        let mut ranked_challengers = Vec::from_iter((0..rules.challengers).filter(|&it| state.are_active(&[it])));
        ranked_challengers.sort_by_key(|&challenger| table.ranks[challenger]);
        let mut tournament = Tournament {
            id: context.id.clone(),
            name: rules.name.clone(),
            game: rules.game.to_string(),
            seats: scoring.seats,
            rank_by: scoring.rank_by,
            duplicate: rules.duplicate,
            has_chance: rules.referee.as_ref().is_some_and(|hello| hello.chance),
            format: rules.format,
            clock: rules.clock.to_string(),
            seed: context.show_seed.then_some(rules.seed),
            opening_plies: rules.opening_plies,
            book_openings: rules.given_openings(),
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
            head_to_head: head_to_head::records(state, &fit, is_listed),
            standings: table.rows,
            seat_advantage: fit.seat_advantage(),
            seat_advantages: fit.seat_advantages(),
            connected: fit.group_count() <= 1,
            separated: fit.separated(),
            challengers: (0..rules.challengers).map(name).collect(),
            challenger_gaps: challengers::gaps(state, &fit, &context.pair_scores, &ranked_challengers),
            rounds: history
                .iter()
                .flat_map(|history| rounds::describe(state, history))
                .collect(),
            rounds_planned: history.is_some().then(|| match rules.format {
                Format::Knockout => schedule::knockout::seeded(state).len().next_power_of_two().ilog2(),
                _ => rules.rounds,
            }),
            sprt: sprt_report(state),
            summary: String::new(),
            clocks: (0..players.len())
                .filter(|_| rules.has_time_odds())
                .map(|rank| (name(rank), rules.time_control(rank).clock.to_string()))
                .collect(),
            adjudication: rules.adjudication,
            tuning: tuning_report(state),
            closes_at: rules.closes_at.clone(),
        };
        let doubts = [tournament.one_build_warning(), tournament.one_sided_openings_warning()];
        tournament.warnings.extend(doubts.into_iter().flatten());
        let first_entrant = players.first().map_or("", |player| player.as_str());
        tournament.summary = summary::of(&tournament, first_entrant, &|first, second| {
            let entrant = |row: &Standing| table.ranks.iter().position(|&rank| rank == Some(row.rank));
            match rules.played_as() {
                Format::Contest => contest::gap(rules, &context.attempts, entrant(first)?, entrant(second)?),
                _ => {
                    let on_shared_openings = tournament.challenger_gap(&first.bot, &second.bot);
                    on_shared_openings.or(fit.gap(entrant(first)?, entrant(second)?))
                }
            }
        });
        tournament
    }

    /// By an entrant and an opponent that `is_wanted`, the share of the points that the entrant took from it.
    pub fn shares_against(&self, is_wanted: impl Fn(usize) -> bool) -> HashMap<(usize, usize), f64> {
        head_to_head::shares_against(&self.state, is_wanted)
    }
}

fn tuning_report(state: &TournamentState) -> Option<TuningReport> {
    Some(TuningReport {
        pairs: state.all_stats().map(|stats| stats.counts.settled).sum(),
        parameters: state.rules.tuning.as_ref()?.parameters.clone(),
        values: state.tuned(Spsa::of(&state.rules)?),
    })
}

fn sprt_report(state: &TournamentState) -> Option<SprtReport> {
    let test = state.rules.sprt?;
    let so_far = state.test();
    let (lower, upper) = test.bounds();
    Some(SprtReport {
        llr: so_far.llr(&test),
        lower,
        upper,
        verdict: so_far.verdict,
        pairs: so_far.sets(),
        test,
    })
}
