//! How the versions of one name stand on each ladder, and whether the latest is better.

use askama::{Template, filters::HtmlSafe};
use fairply_arbiter::BotStatus;
use fairply_competition::{Interval, Standing, Tournament, wording::grouped};
use fairply_protocol::Player;
use fairply_store::{Result, Viewer};

use super::state::WebState;

#[derive(Debug, Template)]
#[template(path = "versions.html")]
pub(super) struct OnLadder {
    game: String,
    /// The latest first.
    rows: Vec<Row>,
    verdict: Option<String>,
}

impl HtmlSafe for OnLadder {}

#[derive(Debug)]
struct Row {
    bot: String,
    figure: String,
    games: String,
    forfeits: String,
    withdrawn: Option<String>,
}

/// Every version of the name of `bot` that the arbiter knows, the latest first.
pub(super) fn known(app: &WebState, bot: &Player) -> Vec<BotStatus> {
    let mut versions = app.arbiter.bots();
    versions.retain(|version| version.name.parse().is_ok_and(|player| bot.same_name(&player)));
    versions.sort_by(|one, other| other.connected_at.cmp(&one.connected_at));
    versions
}

/// One for each ladder that any of the `versions` is on.
pub(super) async fn on_ladders(app: &WebState, versions: &[BotStatus]) -> Result<Vec<OnLadder>> {
    let mut all = Vec::new();
    for entry in app.history.ladders().await? {
        let ladder = &app.reports.get(&entry, true, &Viewer::Public).await?.tournament;
        let row_of = |version: &BotStatus| {
            let mut rows = ladder.standings.iter();
            rows.find(|row| row.bot.eq_ignore_ascii_case(&version.name))
        };
        let rows = Vec::from_iter(versions.iter().filter_map(row_of));
        all.extend((!rows.is_empty()).then(|| OnLadder {
            game: ladder.game.clone(),
            verdict: verdict(ladder, &rows),
            rows: rows.iter().map(|row| Row::of(ladder, row)).collect(),
        }));
    }
    Ok(all)
}

impl Row {
    fn of(ladder: &Tournament, row: &Standing) -> Self {
        let solved = row
            .contest
            .map(|it| format!("solved {} of {}, score {:.2}", it.solved, it.levels, it.score));
        let rating = row.interval().map(|rating| ladder.scoring().with_interval(rating));
        Self {
            bot: row.bot.clone(),
            figure: solved.or(rating).unwrap_or_else(|| "not rated".to_owned()),
            games: grouped(row.games),
            forfeits: grouped(row.forfeits),
            withdrawn: row.cause.clone(),
        }
    }
}

/// Compares the first of `rows` with the next that has played.
fn verdict(ladder: &Tournament, rows: &[&Standing]) -> Option<String> {
    let (latest, earlier) = rows.split_first()?;
    let earlier = earlier.iter().find(|row| row.games > 0)?;
    let (new, old) = (&latest.bot, &earlier.bot);
    if let Some((now, before)) = latest.contest.zip(earlier.contest) {
        return Some(format!(
            "{new} has solved {} of {} levels, and {old} solved {} of {}.",
            now.solved, now.levels, before.solved, before.levels
        ));
    }
    let ratings = latest.interval().zip(earlier.interval());
    let Some((now, before)) = ratings.filter(|_| latest.group == earlier.group) else {
        return Some(format!("{new} cannot be compared with {old} yet."));
    };
    // Two versions never meet, so their errors are taken to be independent.
    let (value, margin) = (now.value - before.value, now.margin().hypot(before.margin()));
    let gap = Interval {
        value,
        low: value - margin,
        high: value + margin,
    };
    let words = ladder.scoring().with_interval(gap);
    Some(match gap {
        _ if gap.low > 0.0 => format!("{new} is stronger than {old}: {words}."),
        _ if gap.high < 0.0 => format!("{new} is weaker than {old}: {words}."),
        _ => format!("The games so far do not tell {new} from {old}: {words}."),
    })
}
