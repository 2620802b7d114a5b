//! What the rules and the games give cause to warn of.

use crate::{
    entrant::Presence,
    format::Format,
    pairing::PairingStats,
    report::tournament::Standing,
    rules::Rules,
    state::TournamentState,
    wording::{counted, forfeits, listed},
};

pub(crate) fn of_rules_and_games(state: &TournamentState) -> Vec<String> {
    let rules = &state.rules;
    let counting = format!(
        "count_repeats is on: {}s on a repeated opening count as new evidence, which overstates certainty unless the \
         bots randomise their play",
        rules.scoring().set_noun()
    );
    let mut warnings = rules.warnings.clone();
    warnings.extend(openings_warning(rules, state.all_stats()));
    warnings.extend(rules.count_repeats.then_some(counting));
    warnings.extend(truncation_warning(state));
    warnings.extend(rebuilt_warning(state));
    warnings
}

/// That some entrants played as more than one program.
fn rebuilt_warning(state: &TournamentState) -> Option<String> {
    let rebuilt = state.entrants.iter().filter(|entrant| entrant.builds.len() > 1);
    let names: Vec<_> = rebuilt.map(|entrant| entrant.player.as_str()).collect();
    (!names.is_empty()).then(|| {
        format!(
            "the program of {} changed in the middle: its figures mix the games of several builds",
            listed(&names, 5)
        )
    })
}

/// That games were decided by a forfeit, and not by play. A ladder always has some, and a contest has no opponent.
pub(crate) fn forfeits_warning(state: &TournamentState, rows: &[Standing]) -> Option<String> {
    let counts: Vec<_> = rows
        .iter()
        .filter(|row| row.forfeits > 0)
        .map(|row| (&*row.bot, row.forfeits))
        .collect();
    if counts.is_empty() || matches!(state.rules.format, Format::Ladder | Format::Contest) {
        return None;
    }
    Some(forfeits(counts, state.games()))
}

/// That the tournament waits for `names`, which are connected but do not offer its game.
pub(crate) fn other_games_warning(rules: &Rules, names: &[String]) -> Option<String> {
    let verbs = match names {
        [] => return None,
        [_] => "is connected, but does not",
        _ => "are connected, but do not",
    };
    let game = rules.game.name();
    let of_house_bots = match &rules.referee {
        Some(hello) if !hello.lists_moves => ", and no house bot plays a game of free text",
        Some(hello) if hello.chance || hello.hidden => ", and of the house bots only `random` can play it",
        Some(_) => ", and the house bot `mcts` needs --referee",
        None => "",
    };
    Some(format!(
        "{} {verbs} play {game}: a bot's `hello` must list \"{game}\" in `games`{of_house_bots}",
        listed(names, 5)
    ))
}

/// That a ladder of more than two seats has too few bots for a table.
pub(crate) fn empty_seats_warning(state: &TournamentState, presence: &[Presence]) -> Option<String> {
    let seats = state.rules.seats;
    let entrants = state.entrants.iter().zip(presence);
    let here = entrants
        .filter(|(entrant, presence)| entrant.is_active() && **presence != Presence::Absent)
        .count();
    (state.rules.format == Format::Ladder && seats > 2 && here < seats).then(|| {
        format!(
            "a table needs {seats} bots with different names, and the ladder has {here} connected: connect more, \
             such as house bots"
        )
    })
}

/// That the openings have run out in one of `pairings`, or are sure to.
pub(crate) fn openings_warning<'a>(
    rules: &Rules,
    mut pairings: impl Iterator<Item = &'a PairingStats>,
) -> Option<String> {
    // A test or a ladder wants more as soon as it has had the last. Others may have planned for just so many.
    let open_ended = rules.played_as() == Format::Ladder || rules.sprt.is_some();
    let wants_more = |distinct: &u64| rules.pairs.is_none_or(|pairs| pairs > *distinct);
    let foreseen = rules
        .distinct_openings
        .filter(|distinct| !open_ended && wants_more(distinct));
    let distinct = foreseen.or_else(|| {
        pairings.find_map(|PairingStats { counts, .. }| {
            let stopped = |distinct: &u64| open_ended && counts.verdict().is_none() && wants_more(distinct);
            counts
                .distinct_openings
                .filter(|distinct| counts.repeats > 0 || stopped(distinct))
        })
    })?;
    let (source, remedy) = match rules.given_openings() {
        None if rules.referee.is_some() && rules.opening_plies == 0 => (
            "at 0 plies".to_owned(),
            "give the game `chance`, or add --count-repeats if the bots randomise their play",
        ),
        None => (
            format!("at {}", counted(rules.opening_plies.into(), "ply")),
            "use longer openings",
        ),
        _ => ("in the book".to_owned(), "add more openings"),
    };
    let openings = if distinct == 1 { "opening" } else { "openings" };
    let set = rules.scoring().set_noun();
    let warning = format!("only {distinct} distinct {openings} {source}: further {set}s are not counted; {remedy}");
    (!rules.count_repeats && rules.tuning.is_none()).then_some(warning)
}

/// That the clock cut short searches of a fixed depth.
pub(crate) fn truncation_warning(state: &TournamentState) -> Option<String> {
    let mut games = vec![0; state.entrants.len()];
    for stats in state.all_stats() {
        for (&entrant, &truncated) in stats.sides.iter().zip(&stats.counts.truncated) {
            games[entrant] += u64::from(truncated);
        }
    }
    let bots = state.entrants.iter().zip(games).filter(|(_, games)| *games > 0);
    let bots: Vec<_> = bots
        .map(|(entrant, games)| format!("{} in {}", entrant.player, counted(games, "game")))
        .collect();
    (!bots.is_empty()).then(|| {
        format!(
            "the clock truncated the fixed-depth search of {}: such games are weaker than that depth and do not \
             repeat; use a longer clock",
            listed(&bots, 5)
        )
    })
}
