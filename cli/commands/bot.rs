//! `fairply bot`.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use fairply_bots::{HouseBot, RefereeGames};
use fairply_match::{Catalogue, is_spec_name};
use fairply_protocol::{Address, DEFAULT_ADDRESS, Player, parse_duration};
use fairply_runner::{
    Bridge, CommandLine, Controls, DEFAULT_START_TIMEOUT, Endpoint, GiveUp, Interrupts, Launch, Notice, Process,
    ProcessError, games_within_file_limit, keep_playing,
};
use fairply_sdk::{Client, ErrorKind, link::Dialer};

use crate::{
    bot_args::{BotArg, BotKind, EngineArgs, LaunchArgs},
    failure::{start_failure, usage},
    game_args::{CHESS, GameArg, game_of_engine, install_referees},
    notes::{Terminal, note},
    source::runtime,
};

/// Connect a bot to an arbiter, and keep it connected
///
/// Any number of these may play under one name, from any number of machines. The first Ctrl-C finishes the pairs that
/// have begun, and a second quits at once.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply bot ab3
  fairply bot \"python3 my_bot.py\" --server wss://club.example.org --name ada --bot-version 2
  fairply bot --engine cmd=./my-engine option.Hash=64 --server wss://club.example.org
  fairply bot mcts --referee \"python3 referee.py\"
  fairply bot ./my_bot --slots 8 --exit-when-idle 5m")]
pub struct Args {
    /// A house bot (see `fairply bots`) or a command line
    #[arg(required_unless_present = "engine", conflicts_with = "engine")]
    bot: Option<BotArg>,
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
    /// Play only this game, which may be a referee's (repeatable)
    #[arg(long = "game", value_name = "NAME")]
    games: Vec<GameArg>,
    /// The command line of a referee, so that mcts can search its game (repeatable)
    #[arg(long = "referee", value_name = "COMMAND")]
    referees: Vec<CommandLine>,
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
    engines: EngineArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

pub fn run(args: Args) -> Result<()> {
    let bot = args.bot()?;
    let games = args.catalogue(&bot)?;
    args.games.iter().try_for_each(|game| check_game(&bot, game, &games))?;
    runtime()?.block_on(async {
        match &bot.kind {
            BotKind::House(house) => connect_house_bot(&args, house, bot.known_name(), &games).await,
            BotKind::Program(_) => connect_program(&args, &bot).await,
        }
    })
}

async fn connect_house_bot(args: &Args, bot: &HouseBot, name: Option<Player>, games: &Catalogue) -> Result<()> {
    let player = args.player(&name.ok_or_else(|| usage("give the bot a --name"))?)?;
    let client = Client::new(player.name())
        .server(args.server.to_string())
        .slots(args.slots as usize)
        .pace(args.pace);
    let client = bot.install(client, games);
    let client = with(client, player.version(), Client::version);
    let client = with(client, args.token(), Client::token);
    let client = with(client, args.game_names(), Client::games);
    let client = with(client, args.wait, Client::give_up_after);
    let client = with(client, args.exit_when_idle, Client::exit_when_idle);
    let client = with(client, args.ca_cert.as_ref(), Client::ca_cert);
    let handle = client.leave_handle();
    let (done, ended) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || done.send(client.run()));
    until_interrupted(async { ended.await?.map_err(client_error) }, || handle.leave()).await
}

fn with<T>(client: Client, setting: Option<T>, set: impl FnOnce(Client, T) -> Client) -> Client {
    match setting {
        Some(value) => set(client, value),
        None => client,
    }
}

async fn connect_program(args: &Args, bot: &BotArg) -> Result<()> {
    let dialer = Dialer::new(args.server.clone(), args.ca_cert.as_deref(), args.wait).map_err(client_error)?;
    args.launch.prepare()?;
    let given_name = args.name.as_ref().or(bot.name.as_ref());
    let conditions = args.launch.conditions();
    let launch = conditions.apply(bot.launch()?, 1, given_name.map(Player::as_str));
    let cannot_start = |error: ProcessError| {
        start_failure(
            format!("`{}` cannot start: {}", launch.command, error.with_log()),
            &error,
        )
    };
    let first = Launch {
        may_be_engine: !launch.is_uci() && args.games.iter().any(|game| game.name() == CHESS),
        ..launch.clone()
    };
    let started = Process::start_with_retries(&first).await;
    let mut named = launch.clone();
    if given_name.is_none() {
        let (name, process) = started
            .as_ref()
            .ok()
            .map(|it| (it.player.as_str(), &it.process))
            .unzip();
        named.log_file = conditions.name_log(1, name, process);
    }
    let ready = started.map_err(cannot_start)?;
    let bridge = Bridge {
        launch: named,
        endpoint: Endpoint::Remote(dialer),
        cores: None,
        player: args.player(bot.name.as_ref().unwrap_or(&ready.player))?,
        token: args.token(),
        games: args.game_names(),
        pace: args.pace,
        may_leave: true,
        listener: Arc::new(|notice: Notice| note(&notice.to_string())),
    };
    let slots = games_within_file_limit(args.slots as usize, 1, &Terminal::plain());
    let controls = Controls::default();
    let playing = async {
        match keep_playing(bridge, ready, slots, args.exit_when_idle, &controls).await {
            Ok(()) => Ok(()),
            Err(GiveUp::CannotStart(error)) => Err(cannot_start(error)),
            Err(GiveUp::Arbiter(error)) => Err(client_error(error)),
        }
    };
    until_interrupted(playing, || controls.retire.cancel()).await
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
    if error.kind() == ErrorKind::Settings {
        usage(error)
    } else {
        error.into()
    }
}

fn check_game(bot: &BotArg, game: &GameArg, games: &Catalogue) -> Result<()> {
    let name = game.name();
    let house = match &bot.kind {
        BotKind::House(bot) => Some(bot),
        BotKind::Program(_) => None,
    };
    if game.is_among(games) || !is_spec_name(&name) {
        let game = game.find(games).map_err(usage)?;
        return house.map_or(Ok(()), |bot| bot.check_game(&game)).map_err(usage);
    }
    house.map_or(Ok(()), |bot| bot.check_unknown(&name)).map_err(usage)?;
    note(&format!(
        "{name} is not built in, so only an arbiter that has its referee can play it"
    ));
    Ok(())
}

impl Args {
    fn bot(&self) -> Result<BotArg> {
        let Some(engine) = self.engines.read_one(&game_of_engine(&self.games))? else {
            return self
                .bot
                .clone()
                .ok_or_else(|| usage("there is no bot to connect; give one, or --engine"));
        };
        if engine.time.clock.is_some() || engine.time.margin.is_some() {
            return Err(usage(
                "the arbiter sets the time of its games; drop tc=, st= and timemargin=",
            ));
        }
        Ok(engine.bot)
    }

    /// The games that it knows. A referee is started only if the bot searches with one, or --game is to be checked.
    fn catalogue(&self, bot: &BotArg) -> Result<Catalogue> {
        let searches =
            matches!(&bot.kind, BotKind::House(bot) if bot.referee_games() == Some(RefereeGames::Searchable));
        if !searches && self.games.is_empty() {
            return Ok(Catalogue::default());
        }
        let launches = self.referees.iter().map(|command| Launch {
            start_timeout: self.launch.start_timeout.unwrap_or(DEFAULT_START_TIMEOUT),
            ..Launch::new(command.clone())
        });
        Ok(install_referees(launches)?.catalogue().clone())
    }

    /// The bot's `own` name and version, with the flags put in their places.
    fn player(&self, own: &Player) -> Result<Player> {
        let named = self.name.as_ref().unwrap_or(own);
        Player::new(
            named.name(),
            self.bot_version.as_deref().or(named.version()).or(own.version()),
        )
        .map_err(usage)
    }

    fn token(&self) -> Option<String> {
        self.token
            .as_deref()
            .map(str::trim)
            .filter(|token| !token.is_empty())
            .map(str::to_owned)
    }

    fn game_names(&self) -> Option<Vec<String>> {
        (!self.games.is_empty()).then(|| self.games.iter().map(GameArg::name).collect())
    }
}
