//! `fairply serve`.

mod config_checks;
mod config_file;
mod logging;
mod settings;
mod values;

use std::path::PathBuf;

use anyhow::Result;
use fairply_protocol::Player;
use fairply_server::{Admin, Config, Server, admin_token_path, new_token};
use settings::Settings;

use crate::{
    fleet::{Interrupts, Sparring, db_flag, house_name},
    output::say,
    source::{runtime, server_flag},
};

/// Run the arbiter: bots connect at /ws, and the API and the web view are on the same port
///
/// It resumes the unfinished tournaments and ladders in its database, except those of `run`. Ctrl-C or SIGTERM stops
/// it: games in play are void, and are played again after a restart.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply serve
  fairply serve --ladder isolation --house ab3 --clock 200ms
  fairply serve --listen 0.0.0.0:7440 --config class.toml
  fairply serve --read-only --db last-run.db")]
pub struct Args {
    /// A TOML file of these settings. Flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> Result<()> {
    let settings = match &args.config {
        Some(path) => args.settings.over(config_file::read(path)?),
        None => args.settings,
    };
    let mut config = settings.config()?;
    settings.warn_of_unused();
    let house: Vec<(String, String)> = settings.house.iter().map(|bot| (bot.clone(), new_token())).collect();
    let name = |(bot, token): &(String, String)| Ok((house_name(bot)?, token.clone()));
    config.house_tokens = house.iter().map(name).collect::<Result<Vec<(Player, _)>>>()?;
    warn_of_shared_names(&config.house_tokens);

    let _log = logging::start(settings.log_format.unwrap_or_default(), settings.log_level);
    let runtime = runtime()?;
    let _context = runtime.enter();
    let mut interrupts = Interrupts::listen()?;
    let server = Server::start(config.clone())?;
    say!("listening on {}://{}", if config.tls.is_some() { "https" } else { "http" }, server.bound())?;
    describe(&config, &server);
    let sparring = Sparring::start(&server.house_address(), &house, settings.house_slots())?;

    runtime.block_on(server.arbiter().stopping().run_until_cancelled(interrupts.next()));
    tracing::info!("stopping; games in play are void, and are played again after a restart");
    // The arbiter first, or its sparring partners' games would be lost rather than void.
    let stopped = server.stop();
    drop(sparring);
    Ok(stopped?)
}

/// The versions of a name share one token, so only the last of them can connect.
fn warn_of_shared_names(house: &[(Player, String)]) {
    let mut names = std::collections::HashSet::new();
    for (player, _) in house.iter().filter(|(player, _)| !names.insert(player.name().to_ascii_lowercase())) {
        let name = player.name();
        crate::fleet::warn(&format!("two house bots are called {name}, so only the last plays; put NAME= before one"));
    }
}

fn describe(config: &Config, server: &Server) {
    let db = config.db.display();
    if config.read_only {
        return tracing::info!("showing {db}, read-only");
    }
    tracing::info!("games are kept in {db}; bots connect at {}", server.address().websocket());
    if config.admin == Admin::File {
        tracing::info!("the admin token is in {}", admin_token_path(&config.db).display());
    }
    let (server_flag, db_flag) = (server_flag(&server.address()), db_flag(&config.db));
    if !(server_flag.is_empty() && db_flag.is_empty()) {
        tracing::info!("to steer this arbiter, give `fairply tournament` the flags{server_flag}{db_flag}");
    }
    if config.needs_tokens() {
        tracing::info!("every bot needs its name's token; make one with `fairply token add NAME{db_flag}`");
    }
}
