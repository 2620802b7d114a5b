//! How large a run would be.

use anyhow::Result;
use fairply_competition::{Estimate, NewTournament, Rules, wording::counted};
use fairply_protocol::printable;
use fairply_runner::Roster;
use serde::Serialize;
use serde_json::Value;

use super::challengers;
use crate::{
    notes::warn,
    output::{Format, Table, json_line, say},
};

#[derive(Serialize)]
struct Plan {
    #[serde(flatten)]
    estimate: Estimate,
    concurrency: usize,
    /// The longest from the first game to the last, if `concurrency` games can always be played at once.
    longest_elapsed_s: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    challengers: Vec<String>,
}

pub fn print(tournament: &NewTournament, roster: &Roster, concurrency: usize, format: Format) -> Result<()> {
    let rules = &tournament.rules;
    for warning in tournament.warnings() {
        warn(&warning);
    }
    let bots = roster.entries.len();
    let estimate = tournament.estimate();
    // The games of a set never overlap, so a run takes whole sets, in as many lanes as the concurrency allows.
    let in_a_row = rules.scoring().games_in_a_set() as u64;
    let longest_lane = estimate
        .most_games
        .map(|games| games.div_ceil(in_a_row * concurrency as u64) * in_a_row);
    let longest_elapsed_s = longest_lane
        .zip(estimate.longest_game_s)
        .map(|(games, seconds)| games as f64 * seconds);
    let plan = Plan {
        estimate,
        concurrency,
        longest_elapsed_s,
        challengers: challengers::names(roster, rules),
    };
    if format.json {
        return json_line(&plan);
    }
    if format.csv {
        let fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(&plan)?)?;
        let mut table = Table::new(fields.keys());
        table.row(fields.values().map(cell));
        return table.print(format);
    }
    let mut clocks = Vec::from_iter((0..bots).map(|rank| rules.time_control(rank).clock.to_string()));
    clocks.truncate(if rules.has_time_odds() { bots } else { 1 });
    say!(
        "{}: {}, clock {}",
        rules.name,
        counted(bots as u64, "bot"),
        clocks.join(" against ")
    )?;
    if !plan.challengers.is_empty() {
        say!("Challengers: {}.", printable(&plan.challengers.join(", ")))?;
    }
    say!("{}", games(rules, &estimate))?;
    match (estimate.longest_game_s, estimate.longest_s, longest_elapsed_s) {
        (Some(one), Some(all), Some(elapsed)) => say!(
            "If every move uses all its time: {} for one, {} for all, or {} with {concurrency} at once.",
            rough(one),
            rough(all),
            rough(elapsed)
        ),
        (Some(one), ..) => say!("If every move uses all its time, one takes {}.", rough(one)),
        (None, ..) => say!("This game has no ply limit, so nothing bounds the time; give it a max_plies."),
    }?;
    Ok(())
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Array(names) => Vec::from_iter(names.iter().filter_map(Value::as_str)).join(", "),
        other => other.to_string(),
    }
}

fn games(rules: &Rules, estimate: &Estimate) -> String {
    let unit = if rules.game.is_sokoban() { "attempt" } else { "game" };
    match (estimate.games, estimate.most_games) {
        (None, _) => "Games are played until the test decides; --pairs sets a cap.".to_owned(),
        (Some(games), _) if rules.sprt.is_some() => {
            format!("At most {}, or until the test decides.", counted(games, unit))
        }
        (Some(games), Some(max)) if max > games => {
            format!(
                "{}, or up to {} with tie-breaks.",
                counted(games, unit),
                counted(max, unit)
            )
        }
        (Some(games), _) => format!("{}.", counted(games, unit)),
    }
}

/// Seconds, in the unit that a person would use.
fn rough(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds >= 2.0 * size)
        .unwrap_or((1.0, "s"));
    format!("{:.1} {unit}", seconds / size)
}
