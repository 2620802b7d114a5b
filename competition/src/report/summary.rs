//! The result of a tournament in one plain sentence.

use std::collections::HashSet;

use super::{
    standings::compare,
    tournament::{EntrantStatus, HeadToHead, SprtReport, Standing, Status, Tournament},
};
use crate::{
    format::Format,
    stats::{
        pentanomial::Comparison,
        pool::TOLERATED_FORFEITS,
        scale::Interval,
        scoring::Scoring,
        sprt::{SprtModel, Verdict},
    },
    wording::{counted, gap, listed, percent, score},
};

/// A gap that would take more pairs than this to settle is as good as none.
const MAX_PAIRS_TO_SUGGEST: u64 = 100_000;
/// With fewer sets than this, an interval is too rough to reckon from.
const MIN_SETS_TO_SUGGEST: u64 = 5;

/// How far one bot is rated above another, from everyone's games.
type RatedGap<'a> = &'a dyn Fn(&Standing, &Standing) -> Option<Interval>;

/// `first_entrant` is the bot that a test is of.
pub(super) fn of(tournament: &Tournament, first_entrant: &str, rated_gap: RatedGap) -> String {
    let finding = match &tournament.tuning {
        Some(tuning) => format!(
            "{} tuned over {}; only a test against the start can tell whether that is a gain",
            counted(tuning.parameters.len() as u64, "parameter"),
            counted(tuning.pairs, "pair")
        ),
        None => finding(tournament, first_entrant, rated_gap),
    };
    let forfeited = tournament.forfeits() as f64 / tournament.games_played as f64;
    if tournament.duel().is_some() && forfeited > TOLERATED_FORFEITS {
        return format!("{finding}; but {} of the games were forfeited", percent(forfeited));
    }
    finding
}

fn finding(tournament: &Tournament, first_entrant: &str, rated_gap: RatedGap) -> String {
    let active: Vec<_> = tournament
        .standings
        .iter()
        .filter(|row| row.status == EntrantStatus::Active)
        .collect();
    let is_duel = tournament.duel().is_some() && tournament.format != Format::Knockout;
    match (
        tournament.sprt.as_ref(),
        tournament.head_to_head.first(),
        active.as_slice(),
    ) {
        _ if tournament.games_played == 0 && tournament.status == Status::Running => {
            "no games have been played yet".into()
        }
        _ if tournament.games_played == 0 => "no games were played".into(),
        (_, _, []) => "every bot has been withdrawn".into(),
        (Some(test), Some(record), _) => test_result(tournament, test, [&record.a, &record.b], tournament.worded_gap()),
        (Some(test), None, &[one, other]) if tournament.format == Format::Contest => {
            let [a, b] = if one.bot == first_entrant {
                [one, other]
            } else {
                [other, one]
            };
            let measured = rated_gap(a, b).and_then(|gap| tournament.scoring().gap(gap));
            test_result(tournament, test, [&a.bot, &b.bot], measured)
        }
        (_, _, [only]) if tournament.standings.len() > 1 => format!("only {} has not been withdrawn", only.bot),
        (_, Some(record), _) if is_duel && tournament.scoring().has_pentanomial() => duel(record),
        (_, Some(record), _) if is_duel => fitted_duel(tournament.scoring(), record),
        (_, _, [first, rest @ ..]) => match (tournament.played_as(), tournament.challengers.as_slice()) {
            (Format::Contest, _) if tournament.has_levels() => contest(tournament, first, rest.first().copied()),
            (Format::Contest, _) => {
                let mean = first.mean_score.map_or_else(String::new, score);
                let feat = if rest.is_empty() {
                    "has".to_owned()
                } else {
                    format!("{} with", wins_or_leads(tournament))
                };
                top(
                    tournament,
                    &active,
                    &format!("{feat} a mean score of {mean}"),
                    rated_gap,
                )
            }
            (Format::Knockout, _) if tournament.status != Status::Finished => knockout_so_far(tournament),
            (Format::Ladder, _) if !tournament.connected => {
                "no bot leads: the bots fall into groups that have not met".into()
            }
            (Format::Gauntlet, [challenger]) => lone_challenger(tournament, challenger),
            (Format::Gauntlet, challengers) => {
                let challengers = HashSet::<&String>::from_iter(challengers);
                let rivals: Vec<_> = active
                    .iter()
                    .copied()
                    .filter(|row| challengers.contains(&row.bot))
                    .collect();
                match rivals.len() {
                    0 => "every challenger has been withdrawn".into(),
                    _ => top(tournament, &rivals, "did best of the challengers", rated_gap),
                }
            }
            _ => top(tournament, &active, wins_or_leads(tournament), rated_gap),
        },
    }
}

/// What the first of `rows` has done, and how sure it is to be the strongest.
fn top(tournament: &Tournament, rows: &[&Standing], feat: &str, rated_gap: RatedGap) -> String {
    let first = rows[0];
    let format = tournament.played_as();
    let scoring = tournament.scoring();
    let is_ranked_by_rating = format == Format::Ladder || (!scoring.has_pentanomial() && tournament.rounds.is_empty());
    let level: Vec<_> = rows
        .iter()
        .take_while(|row| compare(format, scoring, first, row).is_eq())
        .map(|row| &row.bot)
        .collect();
    match rows.get(1) {
        _ if first.interval().is_none() && is_ranked_by_rating => no_set(scoring),
        _ if level.len() > 1 => format!("too close to call: {} are level at the top", listed(&level, 3)),
        Some(second) => format!(
            "{} {feat}{}",
            first.bot,
            lead(tournament, first, second, rated_gap(first, second))
        ),
        None => format!("{} {feat}", first.bot),
    }
}

fn no_set(scoring: Scoring) -> String {
    format!("no {} is complete yet", scoring.set_noun())
}

fn wins_or_leads(tournament: &Tournament) -> &'static str {
    if tournament.status == Status::Finished {
        "wins"
    } else {
        "leads"
    }
}

/// A figure to end a sentence with, if there is one.
fn after_colon(figure: Option<String>) -> String {
    figure.map_or_else(String::new, |figure| format!(": {figure}"))
}

/// Which of two bots is the stronger, or what it would take to know.
fn duel(record: &HeadToHead) -> String {
    let Some((forward, backward)) = record
        .pentanomial
        .compare()
        .zip(record.pentanomial.reversed().compare())
    else {
        return no_set(Scoring::default());
    };
    let (ahead, behind, result) = if forward.score >= 0.5 {
        (&record.a, &record.b, forward)
    } else {
        (&record.b, &record.a, backward)
    };
    if result.score_low > 0.5 {
        return format!("{ahead} is stronger than {behind}{}", after_colon(gap(&result)));
    }
    let played = record.pentanomial.pairs();
    let needed = record.pentanomial.pairs_to_settle(played + MAX_PAIRS_TO_SUGGEST);
    match (gap(&result), needed) {
        (None, _) => format!(
            "too close to call: {} cannot tell {ahead} from {behind}",
            counted(played, "pair")
        ),
        (Some(gap), None) => format!("too close to call: {ahead} and {behind} are level at {gap}"),
        (Some(gap), Some(needed)) => {
            let more = counted(two_digits_up(needed - played), "more pair");
            format!("too close to call: {ahead} leads by {gap}, and about {more} would settle a gap this size")
        }
    }
}

/// The same where sets have no pentanomial, from the gap between the two ratings.
fn fitted_duel(scoring: Scoring, record: &HeadToHead) -> String {
    let (ahead, behind, lead) = match record.gap() {
        None => return no_set(scoring),
        Some(gap) if gap.value >= 0.0 => (&record.a, &record.b, gap),
        Some(gap) => (&record.b, &record.a, gap.reversed()),
    };
    if lead.low > 0.0 {
        return format!("{ahead} is stronger than {behind}{}", after_colon(scoring.gap(lead)));
    }
    // An interval narrows with the root of the sets.
    let more = record.pairs as f64 * ((lead.margin() / lead.value).powi(2) - 1.0);
    match scoring.gap(lead).filter(|_| record.pairs >= MIN_SETS_TO_SUGGEST) {
        None => format!(
            "too close to call: {} cannot tell {ahead} from {behind}",
            scoring.sets(record.pairs)
        ),
        Some(gap) if more <= MAX_PAIRS_TO_SUGGEST as f64 => {
            let more = counted(two_digits_up(more as u64 + 1), &format!("more {}", scoring.set_noun()));
            format!("too close to call: {ahead} leads by {gap}, and about {more} would settle a gap this size")
        }
        Some(gap) => format!("too close to call: {ahead} and {behind} are level at {gap}"),
    }
}

/// `number` rounded up to two significant digits.
fn two_digits_up(number: u64) -> u64 {
    number.next_multiple_of(10u64.pow(number.max(10).ilog10() - 1))
}

fn test_result(tournament: &Tournament, report: &SprtReport, [a, b]: [&str; 2], measured: Option<String>) -> String {
    let test = report.test;
    let scoring = tournament.scoring();
    let pairs = scoring.sets(report.pairs);
    let measured = after_colon(measured);
    let unit = if test.model == SprtModel::Normalized {
        "normalized Elo"
    } else {
        "Elo"
    };
    let finding = match report.verdict {
        Some(Verdict::H1) if test.elo0 >= 0.0 => format!("{a} is stronger than {b}"),
        Some(Verdict::H1) => format!("{a} is not {} {unit} weaker than {b}", -test.elo0),
        Some(Verdict::H0) if test.elo1 > 0.0 => format!("{a} is not {} {unit} stronger than {b}", test.elo1),
        Some(Verdict::H0) => format!("{a} is weaker than {b}"),
        None if tournament.status == Status::Running => {
            return format!("no verdict yet after {pairs}, {a} against {b}{measured}");
        }
        None => return format!("the test is inconclusive after {pairs}, {a} against {b}{measured}"),
    };
    let verdict = report.verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
    format!("{verdict} accepted after {pairs}, so {finding}{measured}")
}

/// Whether the first of two rows is shown to be the stronger, as the end of a sentence about it.
fn lead(tournament: &Tournament, first: &Standing, second: &Standing, rated: Option<Interval>) -> String {
    let direct = tournament
        .head_to_head
        .iter()
        .find_map(|record| match (&record.a, &record.b) {
            (a, b) if *a == first.bot && *b == second.bot => record.pentanomial.compare(),
            (a, b) if *a == second.bot && *b == first.bot => record.pentanomial.reversed().compare(),
            _ => None,
        });
    // Without a pentanomial, a record has the rated gap too, or a better bound on it.
    let records = tournament
        .head_to_head
        .iter()
        .filter(|_| !tournament.scoring().has_pentanomial());
    let recorded = records.filter_map(|record| match [&record.a, &record.b] {
        bots if bots == [&first.bot, &second.bot] => record.gap(),
        bots if bots == [&second.bot, &first.bot] => record.gap().map(Interval::reversed),
        _ => None,
    });
    let rated = recorded.chain(rated).next();
    let rival = &second.bot;
    // As a share, since the table already has one Elo figure for this gap.
    let taken = |result: Comparison| {
        let [score, low, high] = [result.score, result.score_low, result.score_high].map(percent);
        format!("it took {score} of the points in their games ({low} to {high})")
    };
    match (direct, rated) {
        (Some(result), _) if result.score_low > 0.5 => format!(", and is stronger than {rival}: {}", taken(result)),
        (Some(result), _) if result.score_high < 0.5 => format!(", but loses to {rival}: {}", taken(result)),
        // With two bots the ratings rest on these same games, so they have nothing to add.
        (Some(result), _) if tournament.duel().is_some() => {
            format!(
                ", but it is too close to call against {rival}{}",
                after_colon(gap(&result))
            )
        }
        (_, Some(rated)) => {
            let finding = match (rated.low > 0.0, rated.high < 0.0) {
                (true, _) => "and is rated clearly above",
                (_, true) => "but is rated clearly below",
                _ => "but it is too close to call against",
            };
            format!(", {finding} {rival}{}", after_colon(tournament.scoring().gap(rated)))
        }
        _ => String::new(),
    }
}

fn lone_challenger(tournament: &Tournament, challenger: &str) -> String {
    let records = || tournament.head_to_head.iter().filter(|record| record.a == challenger);
    let gaps = || records().filter_map(HeadToHead::gap);
    let compared = gaps().count();
    let stronger = gaps().filter(|gap| gap.low > 0.0).count();
    let weaker = gaps().filter(|gap| gap.high < 0.0).count();
    let opponents = tournament.standings.len() - 1;
    let parts = [
        ("stronger than", stronger),
        ("weaker than", weaker),
        ("too close to call against", compared - stronger - weaker),
        ("untested against", opponents - compared),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(how, count)| format!("{how} {count}"))
        .collect();
    let parts = listed(&parts, 4);
    let row = tournament.standings.iter().find(|row| row.bot == challenger);
    let feat = if tournament.scoring().is_by_score() {
        format!(
            "has a mean score of {}",
            score(row.and_then(|row| row.mean_score).unwrap_or(0.0))
        )
    } else {
        format!(
            "took {} of the points",
            percent(row.and_then(|row| row.share).unwrap_or(0.0))
        )
    };
    format!("{challenger} {feat}: of {opponents} opponents, it is {parts}")
}

fn knockout_so_far(tournament: &Tournament) -> String {
    let round = tournament.rounds.len();
    let of = tournament.rounds_planned.unwrap_or(0);
    match tournament.status {
        Status::Running => format!("round {round} of {of} is in play"),
        _ => format!("there is no winner: it stopped in round {round} of {of}"),
    }
}

fn contest(tournament: &Tournament, first: &Standing, second: Option<&Standing>) -> String {
    let best = first.contest.unwrap_or_default();
    let bot = &first.bot;
    let solved = format!("{} of {}", best.solved, counted(best.levels, "level"));
    let Some(second) = second else {
        return format!("{bot} solved {solved}");
    };
    let next = second.contest.unwrap_or_default();
    let rival = &second.bot;
    let verb = wins_or_leads(tournament);
    if best.solved == 0 {
        "nobody has solved a level".into()
    } else if best.solved > next.solved {
        format!("{bot} {verb}: it solved {solved}, and {rival} {}", next.solved)
    } else if best.score - next.score > 1e-9 {
        format!("{bot} {verb}: it solved {solved} as {rival} did, with shorter solutions")
    } else {
        format!("{bot} {verb} on time: it solved {solved} as {rival} did, with solutions as short")
    }
}
