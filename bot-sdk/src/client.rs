//! The builder that holds a bot's settings and players.

use std::{
    env, fmt,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fairply_games::{Game, two_player_games};
use fairply_protocol::{Address, DEFAULT_ADDRESS, Hello, PROTOCOL, Player};

use crate::{
    active_games::ActiveGames,
    bot::{Bot, Solver, Untyped, solver_instance, typed_instance, untyped_instance},
    bot_instance::BotFactories,
    error::{Error, ErrorKind},
    link::{Dialer, new_instance},
    session::{LeaveHandle, Session},
    turn::Turn,
};

/// As much as a main thread has, for searches that recurse deeply.
const STACK_SIZE: usize = 8 << 20;

/// One bot's connection to an arbiter: name it, register what it plays, and [`run`](Self::run) it.
///
/// With `FAIRPLY_STDIO=1`, which fairply sets for the programs that it launches, it speaks JSON lines on standard input
/// and output instead, and the settings that concern the connection are left to the launcher.
#[must_use = "a client does nothing until it is run"]
pub struct Client {
    name: String,
    version: Option<String>,
    server: Option<String>,
    token: Option<String>,
    ca_cert: Option<PathBuf>,
    slots: usize,
    games: Option<Vec<String>>,
    max_wait: Option<Duration>,
    idle_limit: Option<Duration>,
    pace: Duration,
    leave: LeaveHandle,
    factories: BotFactories,
}

/// Leaves out the token.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("name", &self.name)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

impl Client {
    /// A client that plays as `name`, and has no bot yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: None,
            server: None,
            token: None,
            ca_cert: None,
            slots: 1,
            games: None,
            max_wait: None,
            idle_limit: None,
            pace: Duration::ZERO,
            leave: LeaveHandle::new(),
            factories: BotFactories::default(),
        }
    }

    /// Plays the game `G` with a fresh clone of `bot` for each game. A later bot for the same game replaces it.
    pub fn bot<G: Game>(self, bot: impl Bot<G> + Clone) -> Self {
        let clone_bot = cloner(bot);
        self.bot_factory(move |_| clone_bot())
    }

    /// Plays the game `G` with the bot that `factory` makes at each game's first turn.
    pub fn bot_factory<G: Game, B: Bot<G>>(mut self, factory: impl Fn(&Turn) -> B + Send + Sync + 'static) -> Self {
        self.factories
            .typed
            .insert(G::NAME, Arc::new(move |first| typed_instance(factory(first), first)));
        self
    }

    /// Plays every game that has no other bot, with a fresh clone of `bot` for each game. It offers every game that
    /// lists its legal moves, a referee's included, unless [`games`](Self::games) names others. Beside a
    /// [`solver`](Self::solver), it offers only the built-in games by default.
    pub fn untyped_bot(self, bot: impl FnMut(&Untyped, &mut Turn) -> String + Clone + Send + 'static) -> Self {
        let clone_bot = cloner(bot);
        self.untyped_bot_factory(move |_| clone_bot())
    }

    /// Like [`untyped_bot`](Self::untyped_bot), with the bot that `factory` makes from each game's spec. It is called
    /// when the game is announced, and the arbiter waits a few seconds for it before any clock runs.
    pub fn untyped_bot_factory<B>(mut self, factory: impl Fn(&str) -> B + Send + Sync + 'static) -> Self
    where
        B: FnMut(&Untyped, &mut Turn) -> String + Send + 'static,
    {
        self.factories.untyped = Some(Arc::new(move |spec| untyped_instance(factory(spec))));
        self
    }

    /// Attempts Sokoban levels, with a fresh clone of `solver` for each.
    pub fn solver(mut self, solver: impl Solver + Clone) -> Self {
        let clone_bot = cloner(solver);
        self.factories
            .typed
            .insert("sokoban", Arc::new(move |_| Ok(solver_instance(clone_bot()))));
        self
    }

    /// The bot's version. Each `name@version` has its own rating.
    pub fn version(self, version: impl Into<String>) -> Self {
        Self {
            version: Some(version.into()),
            ..self
        }
    }

    /// The arbiter, as `host:port` or a URL. The default is `FAIRPLY_SERVER`, or else `http://127.0.0.1:7440`.
    pub fn server(self, address: impl Into<String>) -> Self {
        Self {
            server: Some(address.into()),
            ..self
        }
    }

    /// The name's token. The default is `FAIRPLY_TOKEN`.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self {
            token: Some(token.into()),
            ..self
        }
    }

    /// A PEM file of authorities to trust for `wss://`, beside the public ones. The default is `FAIRPLY_CA_CERT`.
    pub fn ca_cert(self, path: impl Into<PathBuf>) -> Self {
        Self {
            ca_cert: Some(path.into()),
            ..self
        }
    }

    /// How many games to play at once, each thinking on its own thread. The default is 1.
    pub fn slots(self, slots: usize) -> Self {
        Self { slots, ..self }
    }

    /// Offers only the games with these names. The default is all that have a bot.
    pub fn games(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            games: Some(
                names
                    .into_iter()
                    .map(|name| name.into().trim().to_ascii_lowercase())
                    .collect(),
            ),
            ..self
        }
    }

    /// Fails once the arbiter has been out of reach for this long. The default is to try for ever.
    pub fn give_up_after(self, max_wait: Duration) -> Self {
        Self {
            max_wait: Some(max_wait),
            ..self
        }
    }

    /// Leaves once there has been no game for this long.
    pub fn exit_when_idle(self, limit: Duration) -> Self {
        Self {
            idle_limit: Some(limit),
            ..self
        }
    }

    /// Holds each move back until it has taken this long, so that people can follow, but never past half its time.
    pub fn pace(self, pace: Duration) -> Self {
        Self { pace, ..self }
    }

    /// A handle with which another thread can make this client leave.
    pub fn leave_handle(&self) -> LeaveHandle {
        self.leave.clone()
    }

    /// Plays until the client has left or, on stdio, until the input ends. Lost connections are made again, and a line
    /// goes to stderr for each connection and each forfeit.
    ///
    /// # Errors
    /// If a setting is unusable, the arbiter refuses the bot, or [`give_up_after`](Self::give_up_after) has passed.
    pub fn run(self) -> Result<(), Error> {
        let on_stdio = setting(None, "FAIRPLY_STDIO").is_some_and(|value| value == "1");
        let dialer = if on_stdio { None } else { Some(self.dialer()?) };
        let mut hello = self.hello()?;
        if !on_stdio {
            hello.token = setting(self.token, "FAIRPLY_TOKEN");
            hello.instance = Some(new_instance());
        }
        let games = ActiveGames::new(self.factories, self.pace);
        let session = Session {
            hello,
            games,
            leave: self.leave,
            idle_limit: self.idle_limit,
        };
        let system_error = |error| Error::new(ErrorKind::System, format!("cannot start the client: {error}"));
        let play = move || {
            // A game that is over may still have a thread thinking, so there are more threads than slots.
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .max_blocking_threads(self.slots.saturating_add(512).min(1 << 16))
                .thread_stack_size(STACK_SIZE)
                .thread_name("bot")
                .build()
                .map_err(system_error)?;
            let ended = match dialer {
                Some(dialer) => runtime.block_on(session.over_sockets(dialer)),
                None => runtime.block_on(session.over_stdio()),
            };
            runtime.shutdown_background();
            ended
        };
        // On a thread of its own, the runtime does not clash with one that the caller may be in.
        let thread = std::thread::Builder::new()
            .name("fairply".into())
            .spawn(play)
            .map_err(system_error)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn dialer(&self) -> Result<Dialer, Error> {
        let address = setting(self.server.clone(), "FAIRPLY_SERVER");
        let address: Address = address
            .as_deref()
            .unwrap_or(DEFAULT_ADDRESS)
            .parse()
            .map_err(settings_error)?;
        Dialer::new(address, self.ca_cert.as_deref(), self.max_wait)
    }

    fn hello(&self) -> Result<Hello, Error> {
        Player::new(&self.name, self.version.as_deref()).map_err(settings_error)?;
        if self.slots == 0 {
            return Err(settings_error(
                "a client with 0 slots can play nothing; give it at least 1",
            ));
        }
        Ok(Hello {
            protocol: PROTOCOL,
            name: self.name.clone(),
            version: self.version.clone(),
            games: self.offered_games()?,
            slots: Some(self.slots as u64),
            ready: Some(true),
            ..Hello::default()
        })
    }

    /// `None` offers every game that lists its moves. Sokoban does not, so a solver needs the list.
    fn offered_games(&self) -> Result<Option<Vec<String>>, Error> {
        let BotFactories { typed, untyped } = &self.factories;
        if self.games.is_none() && untyped.is_some() && !typed.contains_key("sokoban") {
            return Ok(None);
        }
        let unclaimed = two_player_games().filter(|name| untyped.is_some() && !typed.contains_key(name));
        let played: Vec<String> = typed.keys().copied().chain(unclaimed).map(str::to_owned).collect();
        let offered = self.games.as_ref().unwrap_or(&played);
        if played.is_empty() || offered.is_empty() {
            return Err(settings_error(
                "the client plays no game; register a bot or a solver, and offer its game",
            ));
        }
        // An untyped bot can play any game, even one that this SDK does not know.
        if untyped.is_none()
            && let Some(name) = offered.iter().find(|name| !played.contains(name))
        {
            return Err(settings_error(format!(
                "{} does not play `{name}`; use: {}",
                self.name,
                played.join(", ")
            )));
        }
        Ok(Some(offered.clone()))
    }
}

/// Lets any thread clone `prototype`, which need not be `Sync`.
fn cloner<T: Clone + Send + 'static>(prototype: T) -> impl Fn() -> T + Send + Sync + 'static {
    let prototype = Mutex::new(prototype);
    move || prototype.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// What was `given`, or else the environment's `variable`, without the spaces that come with pasting.
fn setting(given: Option<String>, variable: &str) -> Option<String> {
    given
        .or_else(|| env::var(variable).ok())
        .map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty())
}

fn settings_error(why: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Settings, why)
}
