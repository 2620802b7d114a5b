//! The least that a match server can cost: a relay with the same WebSocket library, and no parsing, rules or storage.
//!
//! Connections are paired as they arrive. Each message from one of a pair is answered with a ready-made turn to the other.

use std::{
    collections::VecDeque,
    process::Command,
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Context, Result};
use futures::{FutureExt, SinkExt, StreamExt};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::{TcpListener, TcpStream},
};
use tokio_tungstenite::{
    WebSocketStream, accept_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use crate::process::Process;

type Socket = WebSocketStream<TcpStream>;
/// A game's turn in this round of both seats, and in the next. An SDK would answer a repeated turn without asking its bot.
type Turns = [Message; 2];

static MOVES: AtomicU64 = AtomicU64::new(0);

/// Runs this program again as a relay for `sockets` connections, with `games` games on each pair of them.
pub fn start(sockets: usize, games: usize) -> Result<(Process, String)> {
    let sizes = [sockets, games].map(|size| size.to_string());
    Process::listening(Command::new(std::env::current_exe()?).arg("--relay").args(sizes))
}

/// How many moves `relay` has passed on. It answers once all its bots have connected.
pub fn moves(relay: &Process) -> Result<f64> {
    Ok(relay.ask()?.parse()?)
}

pub async fn serve(sockets: usize, games: usize) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("listening on http://{}", listener.local_addr()?);
    let mut pairs = Vec::new();
    for _ in 0..sockets / 2 {
        pairs.push([accept(&listener).await?, accept(&listener).await?]);
    }
    for (pair, first_game) in pairs.into_iter().zip((0..).step_by(games)) {
        let of_seat = |seat| (first_game + seat..first_game + games).step_by(2).map(turns).collect();
        tokio::spawn(relay(pair, [of_seat(0), of_seat(1)]));
    }
    let mut questions = BufReader::new(tokio::io::stdin()).lines();
    while questions.next_line().await?.is_some() {
        println!("{}", MOVES.load(Ordering::Relaxed));
    }
    Ok(())
}

async fn accept(listener: &TcpListener) -> Result<Socket> {
    let (stream, _) = listener.accept().await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .write_buffer_size(4096);
    let mut socket = accept_async_with_config(stream, Some(config)).await?;
    socket.next().await.context("no `hello`")??;
    let welcome = r#"{"type":"welcome","protocol":1,"name":"bot","server":"relay","resumed":[]}"#;
    socket.send(Message::text(welcome)).await?;
    Ok(socket)
}

/// Each has 230 bytes.
fn turns(game: usize) -> Turns {
    [4, 6].map(|ply| {
        let start = format!(
            r#"{{"type":"turn","game_id":"{game:036}","game":"relay","ply":{ply},"seat":0,"legal":["1","2","3"],"time_ms":5000,"state":""#
        );
        Message::text(format!(r#"{start:.<228}"}}"#))
    })
}

/// `unanswered` has the games in which each seat is to move, oldest first. All that is ready is written with one flush.
async fn relay(mut pair: [Socket; 2], mut unanswered: [VecDeque<Turns>; 2]) -> Result<()> {
    for (socket, games) in pair.iter_mut().zip(&unanswered) {
        for turns in games {
            socket.send(turns[0].clone()).await?;
        }
    }
    loop {
        let [first, second] = &mut pair;
        let (seat, message) = tokio::select! {
            message = first.next() => (0, message),
            message = second.next() => (1, message),
        };
        let mut next = Some(message);
        while let Some(message) = next {
            if message.context("the bot hung up")??.is_text() {
                let mut turns = unanswered[seat].pop_front().context("a move without a turn")?;
                turns.rotate_left(seat);
                pair[1 - seat].feed(turns[0].clone()).await?;
                unanswered[1 - seat].push_back(turns);
                MOVES.fetch_add(1, Ordering::Relaxed);
            }
            next = pair[seat].next().now_or_never();
        }
        pair[1 - seat].flush().await?;
    }
}
