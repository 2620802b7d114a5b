//! Printing a tournament or a rating list: as JSON, as CSV, or for a person.

mod meetings;
mod standings;

use std::io::{self, IsTerminal};

use anyhow::Result;
use fairply_competition::{
    EntrantStatus, Format as Schedule, Interval, RatingList, SprtReport, Status, Tournament,
    wording::{counted, grouped, signed},
};
use fairply_protocol::printable;

use crate::output::{Format, Table, json_line, say};

/// The width that a table may take where there is no terminal to ask.
const PAGE_WIDTH: usize = 120;

/// Prints `tournament`. CSV holds only the standings, so the warnings then go to stderr.
pub fn print(tournament: &Tournament, format: Format) -> Result<()> {
    if format.json {
        return json_line(tournament);
    }
    if format.csv {
        tournament.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
        return standings::for_spreadsheets(tournament).print(format);
    }
    Ok(say!("{}", text(tournament, page_width()))?)
}

/// Prints `list`: in JSON, one bot to a line, with the warnings on stderr as for CSV.
pub fn print_ratings(list: &RatingList, format: Format) -> Result<()> {
    if format.json || format.csv {
        list.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
    }
    if format.json {
        return list.ratings.iter().try_for_each(json_line);
    }
    if format.csv {
        let mut table = Table::new(["rank", "bot", "elo", "elo_low", "elo_high", "pairs", "group"]);
        for row in &list.ratings {
            let elos = [row.elo, row.elo_low, row.elo_high].map(|elo| format!("{elo:.1}"));
            let (before, after) =
                ([row.rank.to_string(), row.bot.clone()], [row.pairs.to_string(), row.group.to_string()]);
            table.row(before.into_iter().chain(elos).chain(after));
        }
        return table.print(format);
    }
    if list.ratings.is_empty() {
        return Ok(say!("No complete pair matches, so there is nothing to rate.")?);
    }
    let mut table =
        Table::new(["#", "bot", "Elo", "±", "pairs"].into_iter().chain((!list.connected).then_some("group")));
    for row in &list.ratings {
        let cells =
            [row.rank.to_string(), row.bot.clone(), whole(row.elo), whole(row.elo_high - row.elo), grouped(row.pairs)];
        table.row(cells.into_iter().chain((!list.connected).then(|| row.group.to_string())));
    }
    let basis = format!("Rated from {}; ± is a 95% interval.", counted(list.pairs, "pair"));
    let notes = [basis].into_iter().chain(list.seat_advantage.map(seat_advantage)).chain(warnings(&list.warnings));
    Ok(say!("{}\n\n{}", table.aligned(), lines(notes))?)
}

fn page_width() -> usize {
    let terminal = io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    terminal.map(|(columns, _)| usize::from(columns)).filter(|&columns| columns > 0).unwrap_or(PAGE_WIDTH)
}

/// The whole report, in paragraphs that end with the plain sentence.
fn text(tournament: &Tournament, width: usize) -> String {
    let mut paragraphs = vec![lines(heading(tournament))];
    if !tournament.standings.is_empty() {
        paragraphs.push(standings::for_people(tournament).aligned());
    }
    paragraphs.extend(meetings::paragraphs(tournament, width));
    paragraphs.push(lines(notes(tournament)));
    paragraphs.push(lines([tournament.summary.clone()]));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}

/// One line for each of `texts`, with nothing in them that could steer the terminal.
fn lines(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().map(|text| printable(&text).into_owned()).collect::<Vec<_>>().join("\n")
}

/// A rating without decimals, and never `-0`.
fn whole(elo: f64) -> String {
    (elo.round() as i64).to_string()
}

fn heading(tournament: &Tournament) -> [String; 2] {
    let Tournament { name, game, format, status, games_played, .. } = tournament;
    let unit = if *format == Schedule::Contest { "attempt" } else { "game" };
    let progress = match tournament.games_planned {
        Some(planned) if planned > *games_played => format!("{} of {}", grouped(*games_played), counted(planned, unit)),
        _ => counted(*games_played, unit),
    };
    let usual_name = format!("{game} {format}");
    let title = if *name == usual_name { usual_name } else { format!("{name} ({usual_name})") };
    let openings = match (tournament.book_openings, tournament.opening_plies) {
        _ if *format == Schedule::Contest => None,
        (Some(openings), _) => Some(format!("a book of {}", counted(openings, "opening"))),
        (None, 0) => Some("no openings".to_owned()),
        (None, plies) => Some(format!("openings of {}", counted(plies.into(), "ply"))),
    };
    let details = [
        Some(format!("clock {}", tournament.clock)),
        openings,
        tournament.seed.map(|seed| format!("seed {seed}")),
        Some(format!("id {}", tournament.id)),
    ];
    [format!("{title}: {status}, {progress}"), details.into_iter().flatten().collect::<Vec<_>>().join(", ")]
}

fn notes(tournament: &Tournament) -> Vec<String> {
    let withdrawn = tournament.standings.iter().filter(|row| row.status == EntrantStatus::Withdrawn);
    let mut notes: Vec<_> = tournament.sprt.iter().map(sprt).collect();
    notes.extend(tournament.seat_advantage.map(seat_advantage));
    notes.extend(
        withdrawn.map(|row| format!("{} was withdrawn: {}", row.bot, row.cause.as_deref().unwrap_or("no cause given"))),
    );
    if tournament.status == Status::Running && !tournament.waiting_for.is_empty() {
        notes.push(format!("Waiting for {} to connect.", tournament.waiting_for.join(", ")));
    }
    notes.extend(tournament.failure.iter().map(|failure| format!("It failed: {failure}")));
    notes.extend(warnings(&tournament.warnings));
    notes
}

fn warnings(warnings: &[String]) -> impl Iterator<Item = String> {
    warnings.iter().map(|warning| format!("warning: {warning}"))
}

fn seat_advantage(Interval { elo, low, high }: Interval) -> String {
    format!("Moving first is worth {} Elo ({} to {}).", signed(elo), whole(low), whole(high))
}

fn sprt(&SprtReport { llr, lower, upper, pairs, test, .. }: &SprtReport) -> String {
    format!(
        "SPRT of {} against {} {} Elo, alpha {}, beta {}: LLR {llr:.2} after {} (H0 at {lower:.2}, H1 at {upper:.2}).",
        test.elo1,
        test.elo0,
        test.model,
        test.alpha,
        test.beta,
        counted(pairs, "pair")
    )
}
