//! `fairply play --web`: an arbiter with one bot, for a person to play against in a browser.

use std::time::Duration;

use anyhow::Result;
use fairply_match::GameType;
use fairply_runner::{HouseProcess, Referees, serve_until_stopped, start_server};
use fairply_server::Config;
use fairply_store::new_token;

use super::{clock::ClockArg, who::Who};
use crate::{
    bot_args::BotKind,
    failure::usage,
    notes::{Terminal, note},
    output::say,
    source::{runtime, segment},
};

pub fn serve(game: &GameType, players: &[Who], clock: Option<ClockArg>, referees: &Referees) -> Result<()> {
    let (bot, seat) = match players {
        [Who::Person] if game.key().is_sokoban() => (None, 0),
        [Who::Person, Who::Bot(bot, _)] if game.seats() == 2 => (Some(bot), 0),
        [Who::Bot(bot, _), Who::Person] if game.seats() == 2 => (Some(bot), 1),
        _ => {
            return Err(usage(
                "--web is for `me` and one bot in a game of two seats, as in: fairply play connect4 me ab4 --web",
            ));
        }
    };
    let folder = tempfile::tempdir()?;
    let mut config = Config::new(folder.path().join("play.db"));
    config.arbiter.games = referees.catalogue().clone();
    config.arbiter.max_guests = config.usual_guests();
    config.arbiter.clock_against_guests = clock.map(|clock| clock.0);
    let mut house = Vec::new();
    if let Some(bot) = bot {
        let token = new_token();
        let name = bot.find_name()?;
        config.arbiter.house_tokens.push((name.clone(), token.clone()));
        house.push(HouseProcess {
            bot: match &bot.kind {
                BotKind::House(house) => house.to_string(),
                BotKind::Program(program) => program.command.to_string(),
            },
            player: Some(name),
            token,
            slots: 1,
            pace: Duration::ZERO,
            referees: referees.commands(),
        });
    }
    runtime()?.block_on(async {
        let (server, interrupts) = start_server(config)?;
        let game = segment(&game.to_string());
        say!("Play at {}/play?game={game}&seat={seat}", server.address())?;
        note("Ctrl-C stops, and nothing is kept.");
        serve_until_stopped(server, &house, referees, None, interrupts, &Terminal::plain()).await
    })
}
