//! The demo's results in one table, with a line for each game.

use fairply_competition::{Standing, Tournament};

use crate::output::Table;

const LEGEND: &str = "\
A figure is a bot's share of the points, or in Sokoban its moves for all levels.
ab6 looks 6 plies ahead, and mcts plays 10 random games before each move.";

pub fn text(tournaments: &[Tournament]) -> String {
    let mut table = Table::new(["game", "games", "first", "", "second", "", "third", ""]);
    for tournament in tournaments {
        let places = tournament
            .standings
            .iter()
            .flat_map(|row| [row.bot.clone(), figure(row)]);
        let about = [tournament.game.to_string(), tournament.games_played.to_string()];
        table.row(about.into_iter().chain(places));
    }
    format!("{}\n\n{LEGEND}", table.aligned())
}

fn figure(row: &Standing) -> String {
    match &row.contest {
        Some(contest) => contest.moves.to_string(),
        None => format!("{:.0}%", 100.0 * row.share.unwrap_or_default()),
    }
}
