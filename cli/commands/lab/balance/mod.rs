//! `fairply lab balance`.

mod args;
mod depths;
mod seats;

use anyhow::Result;
pub use args::Args;

use crate::game_args::{built_in_spec, choose_game};

pub fn run(args: Args) -> Result<()> {
    let referees = args.referee.install()?;
    let games = match &args.games[..] {
        [] => vec![choose_game(None, &referees)?],
        typed => typed
            .iter()
            .map(|game| choose_game(Some(game), &referees))
            .collect::<Result<_>>()?,
    };
    match games.iter().map(built_in_spec).collect::<Option<Vec<_>>>() {
        Some(specs) if args.bots.is_empty() => depths::run(args, &specs),
        _ => seats::run(&args, &games, &referees),
    }
}
