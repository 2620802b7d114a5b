//! Printing a tournament or a rating list: as JSON, as CSV, or for a person.

mod gauntlet;
mod head_to_head;
mod list;
mod opponents;
mod ratings;
mod rounds;
mod standings;
mod text;
mod tuning;

use anyhow::Result;
use fairply_competition::{
    EntrantStatus, Interval, RatingList, Scoring, SeatAdvantage, Sprt, SprtReport, Status, Tournament,
    wording::{counted, fitted_gap, grouped, listed},
};
pub use list::print_list;
use text::{legend, lines};

use crate::{
    notes::warn,
    output::{Format, Table, json_line, say, terminal_width},
};

/// The width that a table may take where there is no terminal to ask.
const PAGE_WIDTH: usize = 120;
/// The most absent bots that are named.
const MAX_AWAITED: usize = 10;

/// Prints `tournament`. CSV holds only the standings, so the warnings then go to stderr.
pub fn print(tournament: &Tournament, format: Format) -> Result<()> {
    if format.json {
        return json_line(tournament);
    }
    if format.csv {
        for warning in &tournament.warnings {
            warn(warning);
        }
        let table = tournament.tuning.as_ref().map(tuning::table);
        return table
            .unwrap_or_else(|| standings::for_spreadsheets(tournament))
            .print(format);
    }
    Ok(say!(
        "{}",
        text(tournament, terminal_width().map_or(PAGE_WIDTH, usize::from))
    )?)
}

/// Prints each bot's record against each opponent, as CSV.
pub fn print_by_opponent(tournament: &Tournament) -> Result<()> {
    for warning in &tournament.warnings {
        warn(warning);
    }
    opponents::table(tournament).print(Format { json: false, csv: true })
}

/// The table of the first `count` bots, or of as many parameters of a tuning run.
pub fn leaders(tournament: &Tournament, count: usize) -> String {
    let table = tournament.tuning.as_ref().map(tuning::table);
    let table = table.unwrap_or_else(|| standings::for_people(tournament));
    table.first_rows(count).unwrapped()
}

/// Prints `list`: in JSON, one bot to a line, with the warnings on stderr as for CSV.
pub fn print_ratings(list: &RatingList, format: Format) -> Result<()> {
    if format.json || format.csv {
        for warning in &list.warnings {
            warn(warning);
        }
    }
    if format.json {
        return list.ratings.iter().try_for_each(json_line);
    }
    if format.csv {
        let for_scores = if list.scoring().is_by_score() { 3 } else { 0 };
        let header = ["rank", "bot", "elo", "elo_low", "elo_high", "pairs", "group"].into_iter();
        let mut table = Table::new(header.chain(["rating", "rating_low", "rating_high"].into_iter().take(for_scores)));
        for row in &list.ratings {
            let elos =
                [row.elo, row.elo_low, row.elo_high].map(|elo| elo.map(|elo| format!("{elo:.1}")).unwrap_or_default());
            let ratings = [row.rating, row.rating_low, row.rating_high].into_iter().flatten();
            let before = [row.rank.to_string(), row.bot.clone()];
            let after = [row.pairs.to_string(), row.group.to_string()];
            table.row(
                before
                    .into_iter()
                    .chain(elos)
                    .chain(after)
                    .chain(ratings.map(|it| it.to_string())),
            );
        }
        return table.print(format);
    }
    let scoring = list.scoring();
    if scoring.seats == 1 {
        return Ok(say!(
            "This game is played alone, so there is nothing to rate; see `fairply standings`."
        )?);
    }
    if list.ratings.is_empty() {
        return Ok(say!(
            "No complete {} matches, so there is nothing to rate.",
            scoring.set_noun()
        )?);
    }
    let mut paragraphs = ratings::paragraphs(list);
    let basis = format!("{} counted.", scoring.sets(list.pairs));
    let notes = [basis]
        .into_iter()
        .chain(list.seat_advantage.and_then(seat_advantage))
        .chain(seat_advantages(scoring, &list.seat_advantages))
        .chain(warnings(&list.warnings));
    paragraphs.push(lines(notes));
    Ok(say!("{}", paragraphs.join("\n\n"))?)
}

/// The whole report, in paragraphs that end with the plain sentence.
fn text(tournament: &Tournament, width: usize) -> String {
    let mut paragraphs = vec![lines(heading(tournament))];
    if let Some(tuning) = &tournament.tuning {
        paragraphs.push(tuning::table(tuning).aligned());
        paragraphs.push(lines(warnings(&tournament.warnings)));
    } else {
        if !tournament.standings.is_empty() {
            paragraphs.push(standings::for_people(tournament).aligned());
        }
        paragraphs.extend(head_to_head::paragraphs(tournament, width));
        paragraphs.push(lines(notes(tournament)));
    }
    paragraphs.push(lines([tournament.summary.clone()]));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}

fn heading(tournament: &Tournament) -> [String; 2] {
    let Tournament {
        name,
        game,
        format,
        status,
        games_played,
        ..
    } = tournament;
    let unit = tournament.game_noun();
    let progress = match tournament.games_planned {
        Some(planned) if planned > *games_played => format!("{} of {}", grouped(*games_played), counted(planned, unit)),
        _ => counted(*games_played, unit),
    };
    let usual_name = format!("{game} {format}");
    let title = if *name == usual_name {
        usual_name
    } else {
        format!("{name} ({usual_name})")
    };
    let openings = match (tournament.book_openings, tournament.opening_plies) {
        _ if tournament.has_levels() => None,
        (Some(openings), _) => Some(format!("a book of {}", counted(openings, "opening"))),
        (None, 0) => Some("no openings".to_owned()),
        (None, plies) => Some(format!("openings of {}", counted(plies.into(), "ply"))),
    };
    let details = [
        Some(tournament.conditions().join(", ")),
        openings,
        tournament.duplicate.then(|| "duplicate deals".to_owned()),
        tournament.seed.map(|seed| format!("seed {seed}")),
        Some(format!("id {}", tournament.id)),
        fairply_store::deadline_text(tournament),
    ];
    [
        format!("{title}: {status}, {progress}"),
        details.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ]
}

fn notes(tournament: &Tournament) -> Vec<String> {
    let scoring = tournament.scoring();
    let withdrawn = tournament
        .standings
        .iter()
        .filter(|row| row.status == EntrantStatus::Withdrawn);
    let mut notes: Vec<_> = tournament.sprt.iter().map(|test| sprt(scoring, test)).collect();
    let anchor = tournament
        .standings
        .iter()
        .find(|row| row.interval().is_some_and(|rating| rating.margin() == 0.0));
    if let Some(record) = tournament.duel() {
        notes.extend(anchor.and_then(|anchor| head_to_head::anchored_rating(scoring, record, anchor)));
    } else if tournament.standings.iter().any(|row| row.interval().is_some()) {
        notes.push(legend(scoring, anchor.map(|row| row.bot.as_str())));
    }
    notes.extend(tournament.seat_advantage.and_then(seat_advantage));
    notes.extend(seat_advantages(scoring, &tournament.seat_advantages));
    notes.extend(withdrawn.map(|row| {
        format!(
            "{} was withdrawn: {}",
            row.bot,
            row.cause.as_deref().unwrap_or("no cause given")
        )
    }));
    let absent = tournament.not_connected();
    if tournament.status == Status::Running && !absent.is_empty() {
        notes.push(format!("Waiting for {} to connect.", listed(&absent, MAX_AWAITED)));
    }
    if let Some(failure) = &tournament.failure {
        notes.extend(format!("It failed: {failure}").lines().map(str::to_owned));
    }
    notes.extend(warnings(&tournament.warnings));
    notes
}

fn warnings(warnings: &[String]) -> impl Iterator<Item = String> {
    warnings.iter().map(|warning| format!("warning: {warning}"))
}

fn seat_advantage(advantage: Interval) -> Option<String> {
    Some(format!("Moving first is worth {}.", fitted_gap(advantage)?))
}

fn seat_advantages(scoring: Scoring, seats: &[SeatAdvantage]) -> Option<String> {
    let unit = if scoring.is_by_score() { "score" } else { "Elo" };
    Some(format!(
        "The seats are worth, in {unit}: {}.",
        scoring.seat_advantages(seats)?
    ))
}

fn sprt(
    scoring: Scoring,
    &SprtReport {
        llr,
        lower,
        upper,
        pairs,
        test,
        ..
    }: &SprtReport,
) -> String {
    let Sprt {
        elo0,
        elo1,
        alpha,
        beta,
        model,
    } = test;
    format!(
        "SPRT of H0 = {elo0} against H1 = {elo1} {model} Elo, alpha {alpha}, beta {beta}: LLR {llr:.2} after {} \
         (H0 at {lower:.2}, H1 at {upper:.2}).",
        scoring.sets(pairs)
    )
}
