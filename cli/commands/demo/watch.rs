//! Ladders of house bots, slow enough to follow in a browser.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    time::Duration,
};

use anyhow::Result;
use fairply_games::two_player_games;
use fairply_protocol::{Clock, DEFAULT_PORT};
use fairply_server::{Config, Ladder, Server, new_token};

use super::Args;
use crate::{
    fleet::{Interrupts, Sparring, Worker, house_name, note},
    output::say,
};

const BOTS: [&str; 4] = ["ab6", "mcts:playouts=1000", "mm2", "random"];
const PACE: Duration = Duration::from_millis(700);
/// Four bots with three slots each keep six boards going, which is one or more for every game.
const SLOTS: usize = 3;

pub async fn watch(args: &Args) -> Result<()> {
    let (mut interrupts, token) = (Interrupts::listen()?, new_token());
    let mut config = Config { listen: args.listen.unwrap_or_else(usual_or_free_port), ..Config::new(&args.db) };
    for name in two_player_games() {
        config.ladders.push(Ladder { clock: Some(Clock::PerMove { move_ms: 2000 }), ..Ladder::new(name.parse()?) });
    }
    for bot in BOTS {
        config.house_tokens.push((house_name(bot)?, token.clone()));
    }
    let server = Server::start(config)?;
    let address = server.address();
    let workers = BOTS.map(|bot| Worker { bot, player: None, token: &token, slots: SLOTS, pace: PACE });
    let bots = Sparring::of(&address, workers)?;
    let invitation = format!("Watch the games at {address}");
    if args.json {
        note(&invitation)
    } else {
        say!("{invitation}")?
    }
    note(&format!("Join in with: fairply bot ab8 --server {address}"));
    note("Ctrl-C stops the arbiter.");
    server.arbiter().stopping().run_until_cancelled(interrupts.next()).await;
    // The arbiter goes first, so that the games in play are void and not lost.
    let stopped = server.stop();
    drop(bots);
    Ok(stopped?)
}

fn usual_or_free_port() -> SocketAddr {
    let usual = SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT));
    if TcpListener::bind(usual).is_ok() { usual } else { (Ipv4Addr::LOCALHOST, 0).into() }
}
