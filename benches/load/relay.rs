//! The least that a match server can cost: a relay with the same WebSocket library, and no parsing, rules or storage.
//!
//! Connections are paired as they arrive. Each message from one of a pair is answered with a ready-made turn to the other.

use std::{collections::VecDeque, process::Command};

use anyhow::{Context, Result};
use futures::{FutureExt, SinkExt, StreamExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::{
    WebSocketStream, accept_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use crate::process::Process;

type Socket = WebSocketStream<TcpStream>;

/// Runs this program again as a relay with `games` games on each pair of connections.
pub fn start(games: usize) -> Result<(Process, String)> {
    Process::listening(Command::new(std::env::current_exe()?).args(["--relay", &games.to_string()]))
}

pub async fn serve(games: usize) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("listening on http://{}", listener.local_addr()?);
    for first_game in (0..).step_by(games) {
        let pair = [accept(&listener).await?, accept(&listener).await?];
        let turns = |seat| (first_game + seat..first_game + games).step_by(2).map(turn).collect();
        tokio::spawn(relay(pair, [turns(0), turns(1)]));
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
    socket.send(Message::text(r#"{"type":"welcome"}"#)).await?;
    Ok(socket)
}

/// 230 bytes, with what the bots read of a turn.
fn turn(game: usize) -> Message {
    let start = format!(r#"{{"type":"turn","game_id":"{game:036}","ply":4,"legal":["1","2","3"],"state":""#);
    Message::text(format!(r#"{start:.<228}"}}"#))
}

/// `unanswered` has the turns that each seat is to answer, oldest first. All that is ready is written with one flush.
async fn relay(mut pair: [Socket; 2], mut unanswered: [VecDeque<Message>; 2]) -> Result<()> {
    for (socket, turns) in pair.iter_mut().zip(&unanswered) {
        for turn in turns {
            socket.send(turn.clone()).await?;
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
            message.context("the bot hung up")??;
            let turn = unanswered[seat].pop_front().context("a move without a turn")?;
            pair[1 - seat].feed(turn.clone()).await?;
            unanswered[1 - seat].push_back(turn);
            next = pair[seat].next().now_or_never();
        }
        pair[1 - seat].flush().await?;
    }
}
