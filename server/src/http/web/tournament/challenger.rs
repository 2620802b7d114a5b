//! A gauntlet's table for one challenger.

use askama::{Template, filters::HtmlSafe};
use fairply_competition::{
    HeadToHead, Tournament,
    wording::{grouped, percent},
};

use crate::http::web::text;

/// With more challengers than this, a search chooses among them.
const MAX_SHOWN: usize = 12;

#[derive(Debug, Template)]
#[template(path = "tournament/challenger.html")]
pub(super) struct Challenger {
    bot: String,
    rows: Vec<Row>,
    /// How far it is behind the best challenger, on the openings that they share.
    behind: Option<String>,
}

impl HtmlSafe for Challenger {}

#[derive(Debug)]
struct Row {
    opponent: String,
    results: String,
    link: String,
    share: String,
    gap: String,
}

impl Challenger {
    /// The first few that a search for `find` gives, and that have played.
    pub fn all(tournament: &Tournament, find: &str) -> Vec<Self> {
        let row = |record: &HeadToHead| {
            let share = record.score.map(percent).unwrap_or_default();
            let interval = record.score_low.zip(record.score_high);
            let query = [
                ("tournament", &tournament.id),
                ("bot", &record.a),
                ("opponent", &record.b),
            ];
            Row {
                opponent: record.b.clone(),
                results: [record.wins, record.draws, record.losses].map(grouped).join(" / "),
                link: text::link("/games", &query),
                share: match interval {
                    Some((low, high)) => format!("{share} ({} to {})", percent(low), percent(high)),
                    None => share,
                },
                gap: record
                    .gap()
                    .and_then(|gap| tournament.scoring().gap(gap))
                    .unwrap_or_default(),
            }
        };
        let behind = |bot: &String| {
            let it = tournament.challenger_gaps.iter().find(|it| it.b == *bot)?;
            let gap = tournament.scoring().gap(it.gap()?)?;
            Some(format!(
                "On the same opponents and openings, {} leads it by {gap}.",
                it.a
            ))
        };
        let table = |bot: &String| Self {
            behind: behind(bot),
            bot: bot.clone(),
            rows: tournament
                .head_to_head
                .iter()
                .filter(|it| it.a == *bot)
                .map(row)
                .collect(),
        };
        let found = tournament.challengers.iter().filter(|bot| text::holds(bot, find));
        found
            .map(table)
            .filter(|it| !it.rows.is_empty())
            .take(MAX_SHOWN)
            .collect()
    }
}
