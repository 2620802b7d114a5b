//! `fairply serve`.

mod config_checks;
mod config_file;
mod ladders;
mod limit_table;
mod logging;
mod settings;
mod values;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use fairply_arbiter::SubmissionMode;
use fairply_protocol::Player;
use fairply_runner::{HouseProcess, Launch, LocalWorker, Unheard, serve_until_stopped, start_server};
use fairply_server::{Admin, Config, Server, admin_token_path};
use fairply_store::new_token;
use settings::Settings;

use crate::{
    bot_args::BotArg,
    failure::usage,
    game_args::install_referees,
    notes::Terminal,
    output::say,
    sandbox::start_builder,
    source::{db_flag, runtime, server_flag},
};

/// Run the arbiter: bots connect at /ws, and the API and the web view are on the same port
///
/// It resumes the unfinished tournaments and ladders in its database, except those of `run`. Ctrl-C or SIGTERM stops
/// it: games in play are void, and are played again after a restart.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply serve
  fairply serve --ladder isolation --house ab3 --clock 200ms
  fairply serve --ladder isolation --house random --submissions-only --closes-at 2027-03-31T23:59+02:00
  fairply serve --referee \"python3 kuhn.py\" --ladder kuhn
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
        Some(path) => {
            let file = config_file::read(path, !args.settings.referees.is_empty())?;
            args.settings.over(file)
        }
        None => args.settings,
    };
    let referees = install_referees(settings.referees.iter().map(|command| Launch::new(command.0.clone())))?;
    let mut config = settings.config(referees.catalogue())?;
    settings.warn_of_unused();
    let mut house = Vec::new();
    for bot in &settings.house {
        let name = bot.parse::<BotArg>().map_err(usage)?.find_name()?;
        let token = new_token();
        config.arbiter.house_tokens.push((name, token.clone()));
        house.push(HouseProcess {
            bot: bot.clone(),
            player: None,
            token,
            slots: settings.house_slots(),
            pace: Duration::ZERO,
            referees: referees.commands(),
        });
    }
    warn_of_shared_names(&config.arbiter.house_tokens);

    let _log = logging::start(settings.log_format.unwrap_or_default(), settings.log_level);
    let runtime = runtime()?;
    let served = runtime.block_on(async {
        let mut own_worker = None;
        if let Some((cores, conditions)) = settings.worker()? {
            let secrets = settings.secrets().chain([config.db.clone()]).chain(args.config.clone());
            own_worker = Some((cores, start_builder(&conditions, secrets.collect()).await?));
        }
        let (server, interrupts) = start_server(config.clone())?;
        let worker = own_worker.map(|(cores, builder)| {
            // The arbiter logs whatever a worker declines.
            let games = referees.catalogue().clone();
            LocalWorker::start(server.arbiter(), builder, games, cores, Vec::new(), Arc::new(Unheard))
        });
        let scheme = if config.tls.is_some() { "https" } else { "http" };
        say!("listening on {scheme}://{}", server.bound())?;
        describe(&config, &server);
        serve_until_stopped(server, &house, &referees, worker, interrupts, &Terminal::plain()).await
    });
    // A trial game is not waited for. Its program ends with this process.
    runtime.shutdown_background();
    served
}

/// The versions of a name share one token, so only the last of them can connect.
fn warn_of_shared_names(house: &[(Player, String)]) {
    let mut names = std::collections::HashSet::new();
    for (player, _) in house
        .iter()
        .filter(|(player, _)| !names.insert(player.name().to_ascii_lowercase()))
    {
        let name = player.name();
        crate::notes::warn(&format!(
            "two house bots are called {name}, so only the last plays; put NAME= before one"
        ));
    }
}

fn describe(config: &Config, server: &Server) {
    let db = config.db.display();
    if config.read_only {
        return tracing::info!("showing {db}, read-only");
    }
    tracing::info!(
        "games are kept in {db}; bots connect at {}",
        server.address().websocket()
    );
    if config.admin == Admin::File {
        tracing::info!("the admin token is in {}", admin_token_path(&config.db).display());
    }
    let server_flag = server_flag(&server.address());
    let db_flag = db_flag(&config.db);
    if !(server_flag.is_empty() && db_flag.is_empty()) {
        tracing::info!("to steer this arbiter, give `fairply tournament` the flags{server_flag}{db_flag}");
    }
    if config.arbiter.submissions != SubmissionMode::Off {
        tracing::info!("code is handed in with `fairply submit` and a token from `fairply token add NAME{db_flag}`");
    }
    let has_levels = config.arbiter.ladders.iter().any(|ladder| ladder.game.seats() == 1);
    if has_levels && config.arbiter.submissions == SubmissionMode::Beside {
        tracing::warn!("a bot that connects is sent the ladder's levels; --submissions-only keeps them hidden");
    }
    if let Some(deadline) = config.arbiter.closes_at {
        tracing::info!("the deadline is {deadline:.0}");
    }
    if config.needs_tokens() {
        tracing::info!("every bot needs its name's token; make one with `fairply token add NAME{db_flag}`");
    }
}
