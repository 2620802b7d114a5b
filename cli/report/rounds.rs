//! The matches of a Swiss or a knockout, round by round.

use std::collections::HashMap;

use fairply_competition::{
    Decision, RoundMatch, Tournament,
    wording::{counted, listed, score},
};

use crate::output::Table;

/// With more matches than this, only those of the first few bots are listed.
const MAX_MATCHES: usize = 40;

pub(super) fn table(tournament: &Tournament) -> String {
    let ranks: HashMap<_, _> = tournament.standings.iter().map(|row| (&row.bot, row.rank)).collect();
    let best_rank = |game: &RoundMatch| {
        [&game.a, &game.b]
            .into_iter()
            .flatten()
            .filter_map(|bot| ranks.get(bot))
            .min()
    };
    let played = tournament
        .rounds
        .iter()
        .flat_map(|round| &round.matches)
        .filter(|game| game.b.is_some());
    let mut best_ranks: Vec<_> = played.filter_map(best_rank).collect();
    best_ranks.sort_unstable();
    let leaders = best_ranks
        .get(MAX_MATCHES)
        .map(|&&first_left_out| first_left_out.max(2) - 1);

    let is_by_score = tournament.scoring().is_by_score();
    let mut table = Table::new([
        "round",
        "bot",
        if is_by_score { "scores" } else { "points" },
        "opponent",
        "note",
    ]);
    for round in &tournament.rounds {
        let is_shown =
            |game: &&RoundMatch| best_rank(game).is_some_and(|&rank| leaders.is_none_or(|last| rank <= last));
        let (matches, byes): (Vec<_>, Vec<_>) =
            round.matches.iter().filter(is_shown).partition(|game| game.b.is_some());
        let mut number = Some(round.round.to_string());
        for cells in matches
            .into_iter()
            .filter_map(|game| match_row(game, is_by_score))
            .chain(byes_row(&byes))
        {
            table.row([number.take().unwrap_or_default()].into_iter().chain(cells));
        }
    }
    match leaders {
        Some(leaders) => {
            let bots = counted(ranks.len() as u64, "bot");
            format!(
                "The matches of the first {leaders} of {bots}; --json has them all:\n{}",
                table.aligned()
            )
        }
        None => table.aligned(),
    }
}

/// One row for all the byes of a round, as a bracket's first can have hundreds.
fn byes_row(byes: &[&RoundMatch]) -> Option<[String; 4]> {
    let bots: Vec<_> = byes.iter().filter_map(|bye| bye.a.as_deref()).collect();
    match bots[..] {
        [] => None,
        [bot] => Some([bot.to_owned(), String::new(), String::new(), "bye".to_owned()]),
        _ => Some([
            String::new(),
            String::new(),
            String::new(),
            format!("byes for {}", listed(&bots, 2)),
        ]),
    }
}

/// A match with its winner first.
fn match_row(game: &RoundMatch, is_by_score: bool) -> Option<[String; 4]> {
    let (a, b) = game.a.clone().zip(game.b.clone())?;
    let mut sides = [(a, game.points_a), (b, game.points_b)];
    if game.winner.is_some() && game.winner == game.b {
        sides.reverse();
    }
    let [(first, ours), (second, theirs)] = sides;
    let note = match game.decided_by {
        None => "in play".to_owned(),
        Some(Decision::StartingRank) => "won by starting rank".to_owned(),
        Some(Decision::Withdrawal) if game.winner.is_some() => format!("{second} withdrew"),
        Some(Decision::Withdrawal) => "both withdrew".to_owned(),
        Some(Decision::Points | Decision::Bye) => String::new(),
    };
    let result = if is_by_score {
        format!("{} to {}", score(ours), score(theirs))
    } else {
        format!("{ours:.1} - {theirs:.1}")
    };
    Some([first, result, second, note])
}
