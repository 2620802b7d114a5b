//! The rounds of a Swiss, and the bracket of a knockout.

use askama::{Template, filters::HtmlSafe};
use fairply_competition::{Decision, Format, RoundMatch, Tournament, wording::score};

use super::crosstable::games_of;
use crate::http::web::text;

/// A knockout's rounds with more matches than this are listed, and the bracket starts after them.
const TALLEST_BRACKET: usize = 16;

#[derive(Debug, Template)]
#[template(path = "tournament/rounds.html")]
pub(super) struct Rounds {
    pub bracket: Bracket,
    listed: Vec<Round>,
}

impl HtmlSafe for Rounds {}

#[derive(Debug, Default, Template)]
#[template(path = "tournament/bracket.html")]
pub(super) struct Bracket {
    rounds: Vec<Round>,
}

impl HtmlSafe for Bracket {}

#[derive(Debug)]
struct Round {
    title: String,
    matches: Vec<MatchCard>,
}

#[derive(Debug, Default, Clone, Template)]
#[template(path = "tournament/match.html")]
struct MatchCard {
    /// Each side's name, its points, and whether it won.
    sides: [(Option<String>, String, bool); 2],
    /// What stands for a side without a name.
    vacancy: &'static str,
    note: &'static str,
    games: Option<String>,
}

impl HtmlSafe for MatchCard {}

impl MatchCard {
    fn new(tournament: &Tournament, it: &RoundMatch) -> Self {
        let figure = if tournament.scoring().is_by_score() {
            score
        } else {
            text::points
        };
        let both =
            it.a.as_deref()
                .zip(it.b.as_deref())
                .filter(|_| it.points_a != 0.0 || it.points_b != 0.0);
        let side = |bot: &Option<String>, points: f64| {
            (
                bot.clone(),
                both.map(|_| figure(points)).unwrap_or_default(),
                bot.is_some() && *bot == it.winner,
            )
        };
        Self {
            sides: [side(&it.a, it.points_a), side(&it.b, it.points_b)],
            vacancy: "bye",
            note: match it.decided_by {
                None => "not decided",
                Some(Decision::StartingRank) => "by starting rank",
                Some(Decision::Withdrawal) => "by withdrawal",
                Some(_) => "",
            },
            games: both.map(|(a, b)| games_of(&tournament.id, a, b)),
        }
    }
}

impl Rounds {
    pub fn new(tournament: &Tournament) -> Self {
        let paired = tournament.rounds.iter().map(|round| Round {
            title: format!("Round {}", round.round),
            matches: round.matches.iter().map(|it| MatchCard::new(tournament, it)).collect(),
        });
        let mut listed = Vec::from_iter(paired);
        if tournament.format != Format::Knockout {
            return Self {
                bracket: Bracket::default(),
                listed,
            };
        }
        let mut bracket = listed.split_off(listed.partition_point(|round| round.matches.len() > TALLEST_BRACKET));
        // The rounds to come, with those who have already won their places in the next.
        while let Some(last) = bracket.last().filter(|last| last.matches.len() > 1) {
            let winner = |card: Option<&MatchCard>| card?.sides.iter().find(|side| side.2)?.0.clone();
            let card = |feeders: &[MatchCard]| MatchCard {
                sides: [0, 1].map(|side| (winner(feeders.get(side)), String::new(), false)),
                vacancy: "…",
                ..MatchCard::default()
            };
            let title = format!("Round {}", listed.len() + bracket.len() + 1);
            bracket.push(Round {
                title,
                matches: last.matches.chunks(2).map(card).collect(),
            });
        }
        for (round, title) in bracket.iter_mut().rev().zip(["Final", "Semi-finals", "Quarter-finals"]) {
            round.title = title.to_owned();
        }
        Self {
            bracket: Bracket { rounds: bracket },
            listed,
        }
    }
}
