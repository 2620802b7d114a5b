//! Progress in words: a few lines that are drawn again and again, or one line for a log.

use fairply_competition::{
    SprtReport, Tournament,
    wording::{counted, grouped, rated_with_interval},
};
use fairply_protocol::printable;

use super::figures::Figures;
use crate::report;

/// The places on the scale between a test's bounds.
const SCALE_WIDTH: usize = 31;
/// The rows of the screen that are not for the table of a field.
const OTHER_ROWS: usize = 6;

/// The lines of the live display.
pub(super) fn live(tournament: &Tournament, figures: &Figures) -> String {
    let size = crossterm::terminal::size()
        .ok()
        .filter(|&(width, height)| width > 0 && height > 0);
    let (width, height) = size.unwrap_or((80, 24));
    let mut lines = Vec::new();
    if let Some([a, b]) = figures.bots {
        lines.push(format!("{a} against {b}, in {}", tournament.game));
        lines.extend(tournament.sprt.as_ref().map(scale));
        lines.extend(gaps(tournament, figures));
        lines.extend(pentanomial(figures));
    } else {
        let shown = usize::from(height).saturating_sub(OTHER_ROWS).max(2);
        lines.push(match tournament.standings.len() {
            bots if bots > shown => format!("{}: the first {shown} of {bots}", tournament.name),
            _ => tournament.name.clone(),
        });
        lines.extend(report::leaders(tournament, shown).lines().map(str::to_owned));
    }
    lines.push(pace(tournament, figures));
    // A line that wrapped would push the last ones off a small screen.
    let fitted = |line: &String| String::from_iter(printable(line).chars().take(usize::from(width)));
    Vec::from_iter(lines.iter().map(fitted)).join("\n")
}

/// The same on one line.
pub(super) fn plain(tournament: &Tournament, figures: &Figures) -> String {
    let mut parts = Vec::new();
    if let Some([a, b]) = figures.bots {
        parts.push(format!("{a} against {b}"));
        let ratio = |test: SprtReport| format!("LLR {:.2} ({:.2}, {:.2})", test.llr, test.lower, test.upper);
        parts.extend(tournament.sprt.map(ratio));
        parts.extend(gaps(tournament, figures));
        parts.extend(pentanomial(figures));
    } else {
        parts.push(tournament.summary.clone());
    }
    parts.push(pace(tournament, figures));
    parts.join("; ")
}

/// The ratio, and where it stands between its bounds.
fn scale(test: &SprtReport) -> String {
    let SprtReport { llr, lower, upper, .. } = *test;
    let place = |ratio: f64| (((ratio - lower) / (upper - lower)).clamp(0.0, 1.0) * (SCALE_WIDTH - 1) as f64).round();
    let mark = |index| match index as f64 {
        at if at == place(llr) => '#',
        at if at == place(0.0) => '|',
        _ => '-',
    };
    let marks: String = (0..SCALE_WIDTH).map(mark).collect();
    format!("LLR {llr:5.2}   H0 {lower:.2} [{marks}] {upper:.2} H1")
}

/// The first bot's lead, once the games bound it.
fn gaps(tournament: &Tournament, figures: &Figures) -> Option<String> {
    let gap = tournament.worded_gap()?;
    Some(match figures.pentanomial.and_then(|pairs| pairs.compare()) {
        Some(it) => {
            let normalized = rated_with_interval(it.nelo, it.nelo_low, it.nelo_high);
            format!("{gap}, {}", normalized.replace("Elo", "normalized Elo"))
        }
        None => gap,
    })
}

fn pentanomial(figures: &Figures) -> Option<String> {
    let counts = figures.pentanomial?.0.map(|count| count.to_string());
    Some(format!("pairs with 0 to 2 points: {}", counts.join(", ")))
}

/// The games so far, the forfeits, the rate and the times.
fn pace(tournament: &Tournament, figures: &Figures) -> String {
    let (played, noun) = (tournament.games_played, tournament.game_noun());
    let games = match tournament.games_planned.filter(|_| tournament.sprt.is_none()) {
        Some(planned) => format!("{} of {}", grouped(played), counted(planned, noun)),
        None => counted(played, noun),
    };
    let rate = figures.games_per_s.map(|rate| match rate {
        1.0.. => format!("{rate:.1} a second"),
        _ => format!("{:.1} a minute", 60.0 * rate),
    });
    let parts = [
        Some(format!("{games} in {}", rough_time(figures.elapsed_s))),
        Some(counted(figures.forfeits, "forfeit")),
        rate,
        figures
            .time_left_s
            .map(|left| format!("about {} left", rough_time(left))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

fn rough_time(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.0} s"),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use fairply_competition::{Sprt, SprtModel};

    use super::*;

    #[test]
    fn the_mark_stays_between_the_bounds() {
        let at = |llr| {
            scale(&SprtReport {
                llr,
                lower: -2.0,
                upper: 4.0,
                verdict: None,
                pairs: 1,
                test: Sprt {
                    elo0: 0.0,
                    elo1: 5.0,
                    alpha: 0.05,
                    beta: 0.05,
                    model: SprtModel::Logistic,
                },
            })
        };
        assert_eq!(
            at(1.0),
            "LLR  1.00   H0 -2.00 [----------|----#---------------] 4.00 H1"
        );
        assert_eq!(
            at(-9.0),
            "LLR -9.00   H0 -2.00 [#---------|--------------------] 4.00 H1"
        );
        assert_eq!(
            at(4.1),
            "LLR  4.10   H0 -2.00 [----------|-------------------#] 4.00 H1"
        );
    }
}
