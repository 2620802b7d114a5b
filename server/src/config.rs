//! How an arbiter is set up.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use fairply_competition::Rules;
use fairply_games::Spec;
use fairply_protocol::{Clock, Player};

/// Everything that [`Server::start`](crate::Server::start) needs.
#[derive(Debug, Clone)]
pub struct Config {
    /// The SQLite file.
    pub db: PathBuf,
    /// Where to listen. Port 0 takes a free one.
    pub listen: SocketAddr,
    /// Which bots may connect.
    pub access: Access,
    /// Tokens that last for this run alone, for bots that the operator's own process launches.
    pub house_tokens: Vec<(Player, String)>,
    /// Who may change things over HTTP.
    pub admin: Admin,
    /// Host names, besides loopback's, under which a proxy serves the arbiter.
    pub allow_hosts: Vec<String>,
    /// The most games in play at once.
    pub max_games: usize,
    /// Which stored tournaments to take up.
    pub resume: Resume,
    /// Ladders to open, or to take up again.
    pub ladders: Vec<Ladder>,
    /// What one client may cost.
    pub limits: Limits,
    /// Serve HTTPS and `wss://` with this certificate.
    pub tls: Option<Tls>,
    /// Show the history, and neither hold the database nor admit a bot.
    pub read_only: bool,
}

impl Config {
    /// A free loopback port, no admin, and nothing resumed.
    pub fn new(db: impl Into<PathBuf>) -> Self {
        Self {
            db: db.into(),
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            access: Access::ByAddress,
            house_tokens: Vec::new(),
            admin: Admin::Nobody,
            allow_hosts: Vec::new(),
            max_games: usize::MAX,
            resume: Resume::Nothing,
            ladders: Vec::new(),
            limits: Limits::default(),
            tls: None,
            read_only: false,
        }
    }

    /// Whether connections from this machine may be a proxy's, and so stand for clients anywhere.
    pub(crate) fn is_proxied(&self) -> bool {
        !self.allow_hosts.is_empty()
    }

    /// Whether a bot whose name has no token is turned away.
    pub fn needs_tokens(&self) -> bool {
        match self.access {
            Access::ByAddress => !self.listen.ip().is_loopback() || self.is_proxied(),
            Access::Open => false,
            Access::Tokens | Access::Secret(_) => true,
        }
    }
}

/// Which bots may connect. Except under `Secret`, a name that has a token always needs it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    /// `Open` on a loopback address without a proxy, and `Tokens` anywhere else.
    ByAddress,
    /// Any name that has no token is free to use.
    Open,
    /// Every bot needs its name's token.
    Tokens,
    /// Every bot needs this one token, whatever its name.
    Secret(String),
}

/// Where the admin token comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Admin {
    /// There is none: nothing can be changed over HTTP.
    Nobody,
    /// It is kept in `<db>.token`, and drawn if that file is missing.
    File,
    /// The operator chose it.
    Token(String),
}

/// Which unfinished tournaments an arbiter takes up when it starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resume {
    /// None.
    Nothing,
    /// All but those that `run` made, whose bots nobody would launch.
    Served,
}

/// A ladder to keep open. A setting left out keeps its stored value, or else its default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ladder {
    /// The game.
    pub game: Spec,
    /// The time control.
    pub clock: Option<Clock>,
    /// How far past its time a move may arrive.
    pub margin: Option<Duration>,
    /// The most lag credit for one move.
    pub max_lag: Option<Duration>,
    /// How long an owed game waits for an absent bot.
    pub absence: Option<Duration>,
}

impl Ladder {
    /// A ladder with no setting of its own.
    pub fn new(game: Spec) -> Self {
        Self { game, clock: None, margin: None, max_lag: None, absence: None }
    }

    /// Puts its settings into `rules`.
    pub(crate) fn apply(&self, rules: &mut Rules) {
        rules.clock = self.clock.unwrap_or(rules.clock);
        rules.margin = self.margin.unwrap_or(rules.margin);
        rules.absence = self.absence.unwrap_or(rules.absence);
        if let Some(max_lag) = self.max_lag {
            rules.choose_max_lag(max_lag);
        }
    }
}

/// PEM files for TLS.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tls {
    /// The certificate chain.
    pub cert: PathBuf,
    /// Its private key.
    pub key: PathBuf,
}

/// What one client may cost. A refusal names the field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limits {
    /// Bytes in one message from a bot.
    pub message_size: usize,
    /// The time to say `hello`.
    pub hello_timeout: Duration,
    /// The time to answer a ping, while no clock of the bot's own runs.
    pub ping_timeout: Duration,
    /// `slots` for one connection.
    pub slots: usize,
    /// Bots' connections. The open-file limit may lower it.
    pub connections: usize,
    /// New versions of one name in 24 hours.
    pub versions_per_day: usize,
    /// Messages that earn an `error`, in 10 s on one connection.
    pub errors: usize,
    /// Bytes waiting for one bot to read them.
    pub unread_output: usize,
    /// Bytes in the body of an HTTP request.
    pub body_size: usize,
    /// The time to send a request's headers, and again its body.
    pub request_timeout: Duration,
    /// Open event streams.
    pub spectators: usize,
    /// Entrants of one tournament.
    pub entrants: usize,
    /// Players of one ladder, old versions included.
    pub ladder_players: usize,
    /// The time that one query made over HTTP may take.
    pub query_timeout: Duration,
    /// The time that a bot has to say `ready`, before the clocks start without it.
    pub ready_timeout: Duration,
    /// Plies of a game whose rules would let it go on for ever. It is then drawn.
    pub plies: usize,
    /// Moves of a Sokoban solution, once its counts are expanded.
    pub solution_moves: usize,
    /// Players that the arbiter knows, beyond which a new one needs a token.
    pub players: usize,
    /// Standings and rating lists that are worked out at once for readers over HTTP.
    pub fits: usize,
    /// Bytes of HTTP responses that wait for their readers.
    pub unsent_responses: usize,
    /// The time that an HTTP client may go without reading what waits for it.
    pub send_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_size: 1 << 20,
            hello_timeout: Duration::from_secs(10),
            ping_timeout: Duration::from_secs(30),
            slots: 4096,
            connections: 16_384,
            versions_per_day: 50,
            errors: 1000,
            unread_output: 16 << 20,
            body_size: 8 << 20,
            request_timeout: Duration::from_secs(10),
            spectators: 256,
            entrants: 1000,
            ladder_players: 10_000,
            query_timeout: Duration::from_secs(5),
            ready_timeout: Duration::from_secs(5),
            plies: 10_000,
            solution_moves: 1_000_000,
            players: 20_000,
            fits: 2,
            unsent_responses: 256 << 20,
            send_timeout: Duration::from_secs(20),
        }
    }
}
