//! The list of tournaments, which for a match or a test of two bots has its result.

use anyhow::Result;
use fairply_competition::wording::{counted, grouped, short_time};
use fairply_protocol::head;
use fairply_store::ListedTournament;

use super::text::lines;
use crate::output::{Format, Table, json_line, say, short_id, terminal_width};

/// As many digits of a program's hash as tell builds apart at a glance.
const HASH_DIGITS: usize = 8;

pub fn print_list(tournaments: &[ListedTournament], format: Format) -> Result<()> {
    if format.json {
        return tournaments.iter().try_for_each(json_line);
    }
    if format.csv {
        return for_spreadsheets(tournaments).print(format);
    }
    let text = for_people(tournaments).unwrapped();
    let is_too_wide = |width: u16| text.lines().any(|line| line.chars().count() > usize::from(width));
    match terminal_width().is_some_and(is_too_wide) {
        true => tournaments.iter().try_for_each(print_on_two_lines),
        false => Ok(say!("{text}")?),
    }
}

fn print_on_two_lines(ListedTournament { entry, games, test }: &ListedTournament) -> Result<()> {
    let (id, time, games) = (
        short_id(&entry.id),
        short_time(&entry.created_at),
        counted(*games, "game"),
    );
    let heading = format!("{id}  {time}  {}: {}, {games}", entry.name, entry.status);
    let result = test.as_ref().map(|test| {
        let [a, b] = [0, 1].map(|side| match &test.builds[side] {
            Some(build) if *build != test.bots[side] => format!("{} ({})", test.bots[side], short_build(build)),
            _ => test.bots[side].clone(),
        });
        let parts = [Some(format!("{a} against {b}")), test.gap.clone(), test.verdict.clone()];
        format!("  {}", Vec::from_iter(parts.into_iter().flatten()).join(", "))
    });
    Ok(say!("{}", lines([heading].into_iter().chain(result)))?)
}

fn for_people(tournaments: &[ListedTournament]) -> Table {
    let header = [
        "id",
        "created (UTC)",
        "name",
        "clock",
        "status",
        "games",
        "bots",
        "builds",
        "Elo",
        "verdict",
    ];
    let mut table = Table::new(header);
    for ListedTournament { entry, games, test } in tournaments {
        let usual_name = format!("{} {}", entry.game, entry.format);
        let mut cells = vec![
            short_id(&entry.id).to_owned(),
            short_time(&entry.created_at),
            match entry.name == usual_name {
                true => usual_name,
                false => format!("{} ({usual_name})", entry.name),
            },
            entry.clock.clone(),
            entry.status.to_string(),
            grouped(*games),
        ];
        cells.extend(test.as_ref().map_or_else(Default::default, |test| {
            let builds = test.builds.iter().flatten().map(|build| short_build(build));
            [
                test.bots.join(" / "),
                Vec::from_iter(builds).join(" / "),
                test.gap.clone().unwrap_or_default().replace(" Elo", ""),
                test.verdict.clone().unwrap_or_default(),
            ]
        }));
        table.row(cells);
    }
    table
}

/// The start of a hash, or the whole of a house bot's spec.
fn short_build(build: &str) -> &str {
    let hash = build.trim_start_matches(fairply_competition::Entrant::ARCHIVE_BUILD);
    match hash.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        true => head(hash, HASH_DIGITS),
        false => build,
    }
}

fn for_spreadsheets(tournaments: &[ListedTournament]) -> Table {
    let mut table = Table::new([
        "id",
        "created_at",
        "name",
        "game",
        "format",
        "clock",
        "status",
        "games",
        "bot",
        "opponent",
        "build",
        "opponent_build",
        "elo",
        "elo_low",
        "elo_high",
        "verdict",
    ]);
    for ListedTournament { entry, games, test } in tournaments {
        let mut cells = vec![
            entry.id.clone(),
            entry.created_at.clone(),
            entry.name.clone(),
            entry.game.to_string(),
            entry.format.to_string(),
            entry.clock.clone(),
            entry.status.to_string(),
            games.to_string(),
        ];
        let test = test.clone().unwrap_or_default();
        cells.extend(test.bots);
        cells.extend(test.builds.map(Option::unwrap_or_default));
        let elos = [test.elo, test.elo_low, test.elo_high];
        cells.extend(elos.map(|elo| elo.map(|elo| format!("{elo:.1}")).unwrap_or_default()));
        cells.push(test.verdict.unwrap_or_default());
        table.row(cells);
    }
    table
}
