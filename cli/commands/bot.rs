//! `fairply bot`.

use std::{future::pending, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, bail};
use fairply_bots::HouseBot;
use fairply_games::Spec;
use fairply_protocol::{Address, DEFAULT_ADDRESS, Player, parse_duration};
use fairply_runner::{Carrier, Controls, Failure, Fault, Notice, Process};
use fairply_sdk::{Client, ErrorKind, link::Dialer};
use tokio::task::JoinSet;

use crate::{
    failure::usage,
    fleet::{BotArg, BotKind, Interrupts, LaunchArgs, note},
};

/// Connect a bot to an arbiter, and keep it connected
///
/// Any number of these may play under one name, from any number of machines. The first Ctrl-C finishes the pairs that
/// have begun, and a second quits at once.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply bot ab3
  fairply bot \"python3 my_bot.py\" --server wss://club.example.org --name ada --bot-version 2
  fairply bot ./my_bot --slots 8 --exit-when-idle 5m")]
pub struct Args {
    /// A house bot (see `fairply bots`) or a command line
    bot: BotArg,
    /// The arbiter
    #[arg(long, value_name = "URL", env = "FAIRPLY_SERVER", default_value = DEFAULT_ADDRESS)]
    server: Address,
    /// Play under this name [default: a house bot's spec, or the name in a program's hello]
    #[arg(long)]
    name: Option<Player>,
    /// Play as this version, which has a rating of its own
    #[arg(long, value_name = "VERSION")]
    bot_version: Option<String>,
    /// The name's token
    #[arg(long, env = "FAIRPLY_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// How many games to play at once. A program gets a process for each
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    slots: u32,
    /// Play only this game (repeatable)
    #[arg(long = "game", value_name = "NAME")]
    games: Vec<Spec>,
    /// Fail once the arbiter has been out of reach for this long [default: keep trying]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    wait: Option<Duration>,
    /// Leave once there has been no game for this long [default if no duration follows: 10s]
    #[arg(long, value_name = "DURATION", num_args = 0..=1, default_missing_value = "10s", value_parser = parse_duration)]
    exit_when_idle: Option<Duration>,
    /// Take at least this long over each move, for spectators, but never over half the time allowed
    #[arg(long, value_name = "DURATION", default_value = "0", value_parser = parse_duration)]
    pace: Duration,
    /// A PEM file of authorities to trust for wss://, beside the public ones
    #[arg(long, value_name = "FILE", env = "FAIRPLY_CA_CERT")]
    ca_cert: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
}

pub fn run(args: Args) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        match &args.bot.kind {
            BotKind::House(bot) => connect_house_bot(&args, bot).await,
            BotKind::Program(_) => connect_program(&args).await,
        }
    })
}

async fn connect_house_bot(args: &Args, bot: &HouseBot) -> Result<()> {
    args.games.iter().try_for_each(|game| bot.check(game)).map_err(usage)?;
    let player = args.player(&args.bot.known_name().ok_or_else(|| usage("give the bot a --name"))?)?;
    let client = Client::new(player.name()).server(args.server.to_string()).slots(args.slots as usize).pace(args.pace);
    let client = with(client, player.version(), Client::version);
    let client = with(client, args.token(), Client::token);
    let client = with(client, args.game_names(), Client::games);
    let client = with(client, args.wait, Client::give_up_after);
    let client = with(client, args.exit_when_idle, Client::exit_when_idle);
    let client = bot.install(with(client, args.ca_cert.as_ref(), Client::ca_cert));
    let (handle, (done, ended)) = (client.leave_handle(), tokio::sync::oneshot::channel());
    std::thread::spawn(move || done.send(client.run()));
    until_interrupted(async { ended.await?.map_err(client_error) }, || handle.leave()).await
}

fn with<T>(client: Client, setting: Option<T>, set: impl FnOnce(Client, T) -> Client) -> Client {
    match setting {
        Some(value) => set(client, value),
        None => client,
    }
}

async fn connect_program(args: &Args) -> Result<()> {
    let dialer = Dialer::new(args.server.clone(), args.ca_cert.as_deref(), args.wait).map_err(client_error)?;
    args.launch.prepare()?;
    let given_name = args.name.as_ref().or(args.bot.name.as_ref());
    let launch = args.launch.apply(args.bot.launch()?, 1, given_name.map(Player::as_str));
    let cannot_start = |fault: Fault| anyhow!("`{}` cannot start: {}", launch.command, fault.with_log());
    let greeted = Process::greet_patiently(&launch).await.map_err(cannot_start)?;
    let carrier = Carrier {
        launch: launch.clone(),
        dialer,
        player: args.player(args.bot.name.as_ref().unwrap_or(&greeted.player))?,
        token: args.token(),
        games: args.game_names(),
        pace: args.pace,
        may_leave: true,
        listener: Arc::new(|notice: Notice| note(&notice.to_string())),
    };
    let (controls, mut first, mut slots) = (Controls::default(), Some(greeted), JoinSet::new());
    for _ in 0..crate::fleet::games_within_file_limit(args.slots as usize, 1) {
        slots.spawn(carrier.clone().keep(first.take(), controls.clone()));
    }
    let all_ended = async {
        while let Some(ended) = slots.join_next().await {
            ended?.map_err(|failure| match failure {
                Failure::CannotStart(fault) => cannot_start(fault),
                Failure::Arbiter(error) => client_error(error),
            })?;
        }
        Ok(())
    };
    let retire_when_idle = async {
        if let Some(period) = args.exit_when_idle {
            controls.activity.idle_for(period).await;
            controls.retire.cancel();
        }
        pending().await
    };
    tokio::select! {
        ended = until_interrupted(all_ended, || controls.retire.cancel()) => ended,
        never = retire_when_idle => never,
    }
}

/// Waits for `playing`. The first interrupt calls `leave`, and the second gives up waiting.
async fn until_interrupted(playing: impl Future<Output = Result<()>>, leave: impl FnOnce()) -> Result<()> {
    let mut interrupts = Interrupts::listen()?;
    let interrupted_twice = async {
        interrupts.next().await;
        note("leaving once the begun pairs are over; press Ctrl-C again to quit now and lose them");
        leave();
        interrupts.next().await;
    };
    tokio::select! {
        ended = playing => ended,
        () = interrupted_twice => bail!("interrupted; any game in play is lost unless the bot returns in time"),
    }
}

fn client_error(error: fairply_sdk::Error) -> anyhow::Error {
    if error.kind() == ErrorKind::Settings { usage(error) } else { error.into() }
}

impl Args {
    /// The bot's `own` name and version, with the flags put in their places.
    fn player(&self, own: &Player) -> Result<Player> {
        let named = self.name.as_ref().unwrap_or(own);
        Player::new(named.name(), self.bot_version.as_deref().or(named.version()).or(own.version())).map_err(usage)
    }

    fn token(&self) -> Option<String> {
        self.token.as_deref().map(str::trim).filter(|token| !token.is_empty()).map(str::to_owned)
    }

    fn game_names(&self) -> Option<Vec<String>> {
        (!self.games.is_empty()).then(|| self.games.iter().map(|game| game.name().to_owned()).collect())
    }
}
