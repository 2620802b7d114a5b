//! The pages of tournaments and ladders.

mod challenger;
mod contest;
mod crosstable;
mod rounds;
mod standings;
mod tuning;
mod window;

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use challenger::Challenger;
use contest::LevelGrid;
use crosstable::Crosstable;
use fairply_competition::{
    Format, SprtModel, Tournament,
    wording::{counted, fitted_gap, grouped},
};
use fairply_match::GameKey;
use rounds::Rounds;
pub(super) use standings::Standings;
use tuning::ParameterPlot;

use fairply_store::{TournamentEntry, TournamentSeq, Viewer};

use super::{
    chart::{Axis, Chart, Histogram},
    live_boards,
    page::{Page, render},
    rating_chart::ratings_over_time,
    report::Report,
    state::WebState,
};
use crate::http::params::Params;

const TOURNAMENTS_IN_A_PAGE: usize = 50;
/// The rows of the standings, until all are asked for.
const TOP: usize = 100;

#[derive(Template)]
#[template(path = "tournaments.html")]
struct ListPage {
    ladders: Vec<TournamentEntry>,
    tournaments: Vec<TournamentEntry>,
    next: Option<String>,
}

impl ListPage {
    const SECTION: &str = "tournaments";
}

pub(super) async fn list(State(app): State<WebState>, mut params: Params) -> Page {
    let cursor: Option<String> = params.take("cursor")?;
    let mut page = app
        .history
        .tournaments(cursor.as_deref(), TOURNAMENTS_IN_A_PAGE)
        .await?;
    page.tournaments.retain(|entry| entry.format != Format::Ladder);
    let ladders = if cursor.is_none() {
        app.history.ladders().await?
    } else {
        Vec::new()
    };
    render(&ListPage {
        ladders,
        tournaments: page.tournaments,
        next: page.next,
    })
}

pub(super) async fn by_id(State(app): State<WebState>, viewer: Viewer, Path(id): Path<String>, params: Params) -> Page {
    show(&app, app.history.find(&id).await?, &viewer, params).await
}

pub(super) async fn ladder(
    State(app): State<WebState>,
    viewer: Viewer,
    Path(game): Path<String>,
    params: Params,
) -> Page {
    let game = app.history.game_key(&game).await?;
    show(&app, app.history.find_ladder(&game).await?, &viewer, params).await
}

#[derive(Template)]
#[template(path = "tournament/page.html")]
struct TournamentTemplate {
    report: Arc<Report>,
    boards: String,
    all_versions: bool,
    /// Whether the standings have every row.
    all: bool,
    find: String,
    standings: Standings,
    challengers: Vec<Challenger>,
    crosstable: Option<Crosstable>,
    levels: Option<LevelGrid>,
    rounds: Rounds,
}

async fn show(app: &WebState, seq: TournamentSeq, viewer: &Viewer, mut params: Params) -> Page {
    let all = params.take("all")?.unwrap_or(false);
    let all_versions = params.take("all_versions")?.unwrap_or(false);
    let find: String = params.take("find")?.unwrap_or_default();
    let corner = (params.take("row")?.unwrap_or(1), params.take("column")?.unwrap_or(1));
    let report = app
        .reports
        .get(&app.history.entry(seq).await?, all_versions, viewer)
        .await?;
    let tournament = &report.tournament;
    render(&TournamentTemplate {
        boards: live_boards::markup_for(app, Some(tournament.id.clone())).await?,
        standings: Standings::new(tournament, &find, if all { usize::MAX } else { TOP }),
        challengers: Challenger::all(tournament, &find),
        find,
        crosstable: Crosstable::new(tournament, corner),
        levels: if tournament.has_levels() {
            Some(LevelGrid::load(app, seq, &report, corner, viewer).await?)
        } else {
            None
        },
        rounds: Rounds::new(tournament),
        report,
        all,
        all_versions,
    })
}

impl TournamentTemplate {
    const SECTION: &str = "tournaments";

    /// The rules, each in a few words.
    fn facts(&self) -> Vec<String> {
        let it = &self.report.tournament;
        let openings = match it.book_openings {
            Some(count) => format!("a book of {}", counted(count, "opening")),
            None if it.opening_plies == 0 => "no openings".to_owned(),
            None => format!("random openings of {}", counted(it.opening_plies.into(), "ply")),
        };
        let scoring = it.scoring();
        let pairs = |pairs| match (it.sprt, it.seats) {
            (Some(_), _) => format!("at most {}", scoring.sets(pairs)),
            (None, 1) => format!("{} for each bot", counted(pairs, "game")),
            (None, 2) => format!("{} a meeting", scoring.sets(pairs)),
            (None, seats) if it.standings.len() <= seats => scoring.sets(pairs),
            (None, _) => format!("about {} for two bots that meet", scoring.sets(pairs)),
        };
        let of_games = !it.has_levels();
        let facts = [
            Some(it.game.clone()),
            Some(self.report.format()),
            (it.seats > 2).then(|| format!("{} seats", it.seats)),
            (it.seats > 1 && scoring.is_by_score()).then(|| "ranked by score".to_owned()),
            it.duplicate.then(|| "duplicate deals".to_owned()),
            it.rounds_planned.map(|rounds| counted(rounds.into(), "round")),
            Some(it.conditions().join(", ")),
            it.pairs.filter(|_| of_games).map(pairs),
            of_games.then_some(openings),
            it.seed.map(|seed| format!("seed {seed}")),
            self.report.deadline(),
        ];
        facts.into_iter().flatten().collect()
    }

    fn seat_advantage(&self) -> Option<String> {
        self.report.tournament.seat_advantage.and_then(fitted_gap)
    }

    /// What each seat is worth, where there is no one advantage of moving first.
    fn seat_advantages(&self) -> Option<String> {
        let it = &self.report.tournament;
        it.scoring().seat_advantages(&it.seat_advantages)
    }

    /// In a match between two bots, how its pairs came out.
    fn pairs(&self) -> Option<(&str, Histogram)> {
        let Tournament {
            standings,
            head_to_head,
            ..
        } = &self.report.tournament;
        let record = head_to_head
            .first()
            .filter(|record| standings.len() == 2 && record.pentanomial.pairs() > 0)?;
        let labels = ["0 of 2", "½ of 2", "1 of 2", "1½ of 2", "2 of 2"].map(String::from);
        Some((
            &record.a,
            Histogram::new(labels.into_iter().zip(record.pentanomial.0).rev().collect()),
        ))
    }

    fn is_chess(&self) -> bool {
        GameKey::new(&self.report.tournament.game).is_chess()
    }

    fn parameters(&self) -> Vec<ParameterPlot> {
        let tuning = self.report.tournament.tuning.as_ref();
        tuning.map_or_else(Vec::new, |tuning| tuning::plots(tuning, &self.report.tuning_path))
    }

    fn past_ratings(&self) -> Option<Chart> {
        let bots = Vec::from_iter(self.report.tournament.standings.iter().map(|row| row.bot.as_str()));
        ratings_over_time(&bots, &self.report.past_ratings)
    }

    /// What is tested and how it stands, and the path of its log-likelihood ratio between the bounds.
    fn test(&self) -> Option<(String, Chart)> {
        let report = self.report.tournament.sprt?;
        let test = report.test;
        let scoring = self.report.tournament.scoring();
        let end = (report.pairs as f64, report.llr);
        let unit = if test.model == SprtModel::Normalized {
            "normalized Elo"
        } else {
            "Elo"
        };
        let sentence = format!(
            "The log-likelihood ratio is {:.2} after {}. The test runs at α = {} and β = {}.",
            report.llr,
            scoring.sets(report.pairs),
            test.alpha,
            test.beta
        );
        let (low, high) = (report.lower.min(report.llr), report.upper.max(report.llr));
        let margin = (high - low) * 0.12;
        let x = Axis::round(0.0, (end.0 * 1.04).max(10.0), 1.0, |pairs| grouped(pairs as u64));
        let y = Axis::round(low - margin, high + margin, 0.1, |llr| {
            ((llr * 10.0).round() / 10.0).to_string()
        });
        let (title, across) = match scoring.seats {
            2 => ("The log-likelihood ratio after each pair, between its bounds", "pairs"),
            _ => ("The log-likelihood ratio after each set, between its bounds", "sets"),
        };
        let mut chart = Chart::new(title, x, across, y);
        chart.rule(
            report.upper,
            format!("accept H1, {:+} {unit}, at {:.2}", test.elo1, report.upper),
        );
        chart.rule(
            report.lower,
            format!("accept H0, {:+} {unit}, at {:.2}", test.elo0, report.lower),
        );
        let path = Vec::from_iter(self.report.test_path.iter().map(|&(pairs, llr)| (pairs as f64, llr)));
        chart.line(
            0,
            if path.is_empty() {
                std::slice::from_ref(&end)
            } else {
                &path
            },
        );
        Some((sentence, chart))
    }
}
