//! Ladders of house bots, slow enough to follow in a browser.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::Path,
    time::Duration,
};

use anyhow::Result;
use fairply_arbiter::LadderSettings;
use fairply_match::two_player_games;
use fairply_protocol::{Clock, DEFAULT_PORT};
use fairply_runner::{HouseProcess, serve_until_stopped, start_server};
use fairply_server::{Config, is_served_on_loopback};
use fairply_store::new_token;

use crate::{
    bot_args::BotArg,
    failure::usage,
    notes::{Terminal, note},
    output::say,
};

const BOTS: [&str; 4] = ["ab6", "mcts:playouts=1000", "mm2", "random"];
const PACE: Duration = Duration::from_millis(700);
/// One for every game.
const BOARDS: usize = 6;
/// More than the ladders can take, so that a guest does not wait.
const SLOTS: usize = BOARDS + 2;

pub async fn watch(db: &Path, listen: Option<SocketAddr>, json: bool) -> Result<()> {
    let mut config = Config {
        listen: listen.unwrap_or_else(usual_or_free_port),
        ..Config::new(db)
    };
    config.arbiter.access = config.access_by_address();
    config.arbiter.max_games = BOARDS;
    config.arbiter.max_guests = config.usual_guests();
    for name in two_player_games() {
        let clock = Some(Clock::PerMove { move_ms: 2000 });
        config.arbiter.ladders.push(LadderSettings {
            clock,
            ..LadderSettings::new(name.parse()?)
        });
    }
    let bots = BOTS.map(|bot| HouseProcess {
        bot: bot.to_owned(),
        player: None,
        token: new_token(),
        slots: SLOTS,
        pace: PACE,
        referees: Vec::new(),
    });
    for process in &bots {
        let name = process.bot.parse::<BotArg>().map_err(usage)?.find_name()?;
        config.arbiter.house_tokens.push((name, process.token.clone()));
    }
    let (server, interrupts) = start_server(config)?;
    let address = server.address();
    let invitation = format!("Watch the games at {address}");
    if json {
        note(&invitation)
    } else {
        say!("{invitation}")?
    }
    if server.arbiter().takes_guests() {
        note(&format!("Play against a bot at {address}/play"));
    }
    note(&format!("Join in with: fairply bot ab8 --server {address}"));
    note("Ctrl-C stops the arbiter.");
    serve_until_stopped(server, &bots, &Default::default(), None, interrupts, &Terminal::plain()).await
}

fn usual_or_free_port() -> SocketAddr {
    let usual = SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT));
    if !is_served_on_loopback(usual) && TcpListener::bind(usual).is_ok() {
        usual
    } else {
        (Ipv4Addr::LOCALHOST, 0).into()
    }
}
