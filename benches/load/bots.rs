//! Random bots that cost as little as they can, so that the figures are the arbiter's.

use std::{
    cell::RefCell,
    collections::{HashMap, VecDeque},
    rc::Rc,
    time::Duration,
};

use anyhow::{Context, Result};
use fairply_games::Rng;
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::json;
use tokio::{net::TcpStream, task::JoinHandle, time::Instant};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

const GAMES: [&str; 8] = [
    "connect4",
    "tictactoe",
    "nim",
    "sokoban",
    "count",
    "kuhn",
    "pynim",
    "snakes",
];
pub const WARM_UP: Duration = Duration::from_secs(1);

/// What all the bots have seen.
#[derive(Debug, Default)]
pub struct Tally {
    pub moves: u64,
    /// Two for each game.
    pub game_overs: u64,
    pub timeouts: u64,
    pub errors: u64,
    /// Whether each bot is to say `leave` when it next hears anything.
    is_leaving: bool,
    /// From a move being sent to the opponent's turn arriving, if that is being measured.
    pub turn_arounds: Option<Vec<Duration>>,
    /// When each game's last move was sent, by the random end of its id.
    sent: HashMap<[u8; 12], Instant>,
}

pub type Shared = Rc<RefCell<Tally>>;

impl Tally {
    /// Forgets the counts so far, and measures turn-arounds from here on.
    pub fn restart(&mut self) {
        *self = Self {
            turn_arounds: Some(Vec::new()),
            ..Self::default()
        };
    }

    /// The reply to `message`, if it is a turn.
    fn hear(&mut self, message: &str, rng: &mut Rng) -> Option<String> {
        let (kind, rest) = message.strip_prefix(r#"{"type":""#)?.split_once('"')?;
        self.errors += u64::from(kind == "error");
        let id = rest.strip_prefix(r#","game_id":""#)?.get(..36)?;
        let key = id.as_bytes()[24..].try_into().ok()?;
        if kind == "game_over" {
            self.game_overs += 1;
            self.timeouts += u64::from(rest.contains(r#""reason":"timeout""#));
            self.sent.remove(&key);
        }
        if kind != "turn" {
            return None;
        }
        let ply = rest.split_once(r#""ply":"#)?.1.split_once(',')?.0;
        // The one game without a list is Sokoban, on levels that one push solves.
        let legal = rest
            .split_once(r#""legal":["#)
            .map_or(Some((r#""R""#, "")), |(_, list)| list.split_once(']'))?
            .0;
        let chosen = legal.split(',').nth(rng.below(legal.split(',').count()))?;
        self.moves += 1;
        if let Some(samples) = &mut self.turn_arounds {
            let now = Instant::now();
            samples.extend(self.sent.insert(key, now).map(|sent| now - sent));
        }
        Some(
            [
                r#"{"type":"move","game_id":""#,
                id,
                r#"","ply":"#,
                ply,
                r#","move":"#,
                chosen,
                "}",
            ]
            .concat(),
        )
    }
}

/// One connection. Dropping it drops the socket.
pub struct Bot(JoinHandle<Result<()>>);

impl Drop for Bot {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("bot{index}")).collect()
}

/// Connects `sockets` sockets, shared out among `names`.
pub async fn connect_all(
    authority: &str,
    names: &[String],
    [sockets, slots]: [usize; 2],
    thought: Duration,
    tally: &Shared,
) -> Result<Vec<Bot>> {
    let mut opened = Vec::new();
    for name in names.iter().cycle().take(sockets) {
        opened.push(open(authority, name, slots).await?);
    }
    // None plays before all are in, or each handshake would queue behind the games.
    opened.into_iter().map(|socket| start(socket, thought, tally)).collect()
}

/// Has the bots of `tally` finish the pairs that they have begun, so that none waits for them, and drops them.
pub async fn leave(bots: Vec<Bot>, tally: &Shared) {
    tally.borrow_mut().is_leaving = true;
    loop {
        let moves = tally.borrow().moves;
        tokio::time::sleep(Duration::from_millis(100)).await;
        if tally.borrow().moves == moves {
            return drop(bots);
        }
    }
}

/// Connects a bot that waits for `thought` before each move.
pub async fn connect(authority: &str, name: &str, slots: usize, thought: Duration, tally: &Shared) -> Result<Bot> {
    start(open(authority, name, slots).await?, thought, tally)
}

async fn open(authority: &str, name: &str, slots: usize) -> Result<WebSocketStream<TcpStream>> {
    let stream = TcpStream::connect(authority).await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(4096);
    let (mut socket, _) = client_async_with_config(format!("ws://{authority}/ws"), stream, Some(config)).await?;
    let hello = json!({"type": "hello", "protocol": 1, "name": name, "slots": slots, "games": GAMES});
    socket.send(Message::text(hello.to_string())).await?;
    while !socket.next().await.context("closed before `welcome`")??.is_text() {}
    Ok(socket)
}

fn start(socket: WebSocketStream<TcpStream>, thought: Duration, tally: &Shared) -> Result<Bot> {
    let seed = socket.get_ref().local_addr()?.port().into();
    Ok(Bot(tokio::task::spawn_local(play(
        socket,
        thought,
        Rng::new(seed),
        tally.clone(),
    ))))
}

/// Reads all that has come, then writes all that is due with one flush.
async fn play(mut socket: WebSocketStream<TcpStream>, thought: Duration, mut rng: Rng, tally: Shared) -> Result<()> {
    let mut replies: VecDeque<(Instant, String)> = VecDeque::new();
    let mut has_left = false;
    loop {
        let mut next = match replies.front() {
            None => Some(socket.next().await),
            Some(&(due, _)) => tokio::time::timeout_at(due, socket.next()).await.ok(),
        };
        let now = Instant::now();
        while let Some(message) = next {
            if let Message::Text(text) = message.context("the arbiter hung up")?? {
                replies.extend(
                    tally
                        .borrow_mut()
                        .hear(&text, &mut rng)
                        .map(|reply| (now + thought, reply)),
                );
            }
            next = socket.next().now_or_never();
        }
        while let Some((_, reply)) = replies.pop_front_if(|(due, _)| *due <= now) {
            socket.feed(Message::text(reply)).await?;
        }
        if !has_left && tally.borrow().is_leaving {
            has_left = true;
            socket.feed(Message::text(r#"{"type":"leave"}"#)).await?;
        }
        socket.flush().await?;
    }
}
