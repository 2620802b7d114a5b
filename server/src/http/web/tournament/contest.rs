//! A contest's grid of levels by solver.

use askama::{Template, filters::HtmlSafe};
use fairply_competition::wording::grouped;
use fairply_match::GameKey;

use fairply_store::{Attempt, Result, TournamentSeq, Viewer};

use super::window::Window;
use crate::http::web::{report::Report, state::WebState, text};

const LEVELS: usize = 50;
const SOLVERS: usize = 10;

#[derive(Debug, Template)]
#[template(path = "tournament/levels.html")]
pub(super) struct LevelGrid {
    pub windows: [Window; 2],
    /// What a solution's length is counted in.
    pub unit: &'static str,
    solvers: Vec<String>,
    /// The level's number, its title, and each solver's attempt if it has made one.
    rows: Vec<(u32, String, Vec<Option<Cell>>)>,
}

impl HtmlSafe for LevelGrid {}

#[derive(Debug)]
struct Cell {
    id: String,
    text: String,
    solved: bool,
    /// Whether no solver found a shorter solution.
    best: bool,
    description: String,
}

impl LevelGrid {
    pub async fn load(
        app: &WebState,
        seq: TournamentSeq,
        report: &Report,
        corner: (usize, usize),
        viewer: &Viewer,
    ) -> Result<Self> {
        let tournament = &report.tournament;
        let levels = &report.levels;
        let windows = [
            Window::new("row", "Levels", levels.len(), LEVELS, corner.0),
            Window::new("column", "Solvers", tournament.standings.len(), SOLVERS, corner.1),
        ];
        let shown = windows[0].shown.clone();
        let attempts = app
            .history
            .attempts(seq, shown.start as i64..shown.end as i64, viewer)
            .await?;
        let by_pushes = GameKey::new(&tournament.game).option("metric") == Some("pushes");
        let length = |attempt: &Attempt| if by_pushes { attempt.pushes } else { attempt.moves };
        let solvers = Vec::from_iter(
            tournament.standings[windows[1].shown.clone()]
                .iter()
                .map(|row| row.bot.clone()),
        );
        let row = |&level: &u32| {
            let attempts = Vec::from_iter(attempts.iter().filter(|attempt| attempt.level == level));
            let shortest = attempts.iter().filter_map(|attempt| length(attempt)).min();
            let cell = |solver: &String| {
                let attempt = attempts
                    .iter()
                    .find(|attempt| attempt.bot.eq_ignore_ascii_case(solver))?;
                Some(Cell {
                    id: attempt.id.clone(),
                    text: length(attempt).map_or_else(|| text::reason(&attempt.reason), |it| grouped(it.into())),
                    solved: attempt.solved,
                    best: attempt.solved && length(attempt) == shortest,
                    description: format!("{solver}: {} in {}", attempt.result, text::millis(attempt.time_ms)),
                })
            };
            let title = attempts
                .first()
                .map(|attempt| attempt.title.clone())
                .filter(|it| *it != level.to_string());
            (level, title.unwrap_or_default(), solvers.iter().map(cell).collect())
        };
        let rows = levels[shown].iter().map(row).collect();
        Ok(Self {
            windows,
            unit: if by_pushes { "pushes" } else { "moves" },
            solvers,
            rows,
        })
    }
}
