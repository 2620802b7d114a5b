//! One bot's socket: it stamps each message as it is read, and writes what the arbiter has queued.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use fairply_protocol::{ErrorCode, FromBot, Hello, PROTOCOL, format_duration};
use futures::{SinkExt, StreamExt};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        protocol::{CloseFrame, Role, WebSocketConfig},
    },
};
use tokio_util::task::TaskTracker;

use crate::{
    connection::{ConnectionId, Link},
    core::Inbound,
    handle::Arbiter,
    outbox::{CloseCode, Frame, Outbox},
    refusal::Refusal,
};

/// How long a closing socket gets to take its last frames.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// A connection, with or without TLS.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// A connection whose WebSocket handshake is over.
pub struct BotSocket {
    /// The connection.
    pub stream: Box<dyn Stream>,
    /// What has been read from it beyond the handshake.
    pub unread: Vec<u8>,
    /// Whether the bot is on this machine, and so has no network delay to be credited.
    pub is_local: bool,
}

/// Serves `socket` until either side ends it, in a new task of the current runtime.
pub fn serve_bot(socket: BotSocket, arbiter: Arbiter, sessions: &TaskTracker) {
    sessions.spawn(run_session(socket, arbiter));
}

async fn run_session(socket: BotSocket, arbiter: Arbiter) {
    let BotSocket {
        stream,
        unread,
        is_local,
    } = socket;
    let limits = arbiter.limits();
    // The default buffers would cost 128 KiB for each idle bot, and are cleared on every read.
    let config = WebSocketConfig::default()
        .read_buffer_size(3072)
        .write_buffer_size(32 << 10)
        .max_write_buffer_size(limits.unread_output.saturating_add(1 << 20))
        .max_message_size(Some(limits.message_size))
        .max_frame_size(Some(limits.message_size));
    let mut session = Session {
        socket: WebSocketStream::from_partially_read(stream, unread, Role::Server, Some(config)).await,
        outbox: Arc::new(Outbox::new(limits.unread_output)),
        unsent: VecDeque::new(),
        unflushed: false,
        arbiter,
    };
    // Boxed, so that an idle session does not carry the state of its first and last moments.
    match Box::pin(session.admit(is_local)).await {
        Ok(Some((connection, slots))) => {
            let refusal = poll_fn(|cx| session.poll_traffic(cx, connection, slots)).await;
            session.arbiter.core().disconnect(connection, refusal);
        }
        Ok(None) => {}
        Err(refusal) => {
            tracing::info!(code = refusal.code.as_str(), "refused a bot: {}", refusal.message);
            refusal.send(&session.outbox);
        }
    }
    let _ = Box::pin(timeout(CLOSE_TIMEOUT, session.close())).await;
}

struct Session {
    socket: WebSocketStream<Box<dyn Stream>>,
    outbox: Arc<Outbox>,
    unsent: VecDeque<Frame>,
    unflushed: bool,
    arbiter: Arbiter,
}

impl Session {
    /// Waits for `hello` and enters the lobby. Gives `None` if the socket or the arbiter went away first.
    async fn admit(&mut self, is_local: bool) -> Result<Option<(ConnectionId, usize)>, Refusal> {
        let arbiter = self.arbiter.clone();
        let allowed = arbiter.limits().hello_timeout;
        let hello = match arbiter
            .stopping()
            .run_until_cancelled(timeout(allowed, self.read_hello()))
            .await
        {
            Some(Ok(hello)) => hello?,
            Some(Err(_)) => {
                let within = format_duration(allowed);
                return Err(Refusal::limit(format!(
                    "no `hello` within {within} (limit `hello_timeout`); send it first"
                )));
            }
            None => None,
        };
        let Some(hello) = hello else { return Ok(None) };
        arbiter.refresh_tokens().await;
        let slots = hello.slots.unwrap_or(1) as usize;
        let link = Link {
            outbox: self.outbox.clone(),
            is_local,
        };
        let connection = arbiter.core().connect(Instant::now(), hello, link)?;
        Ok(connection.map(|connection| (connection, slots)))
    }

    async fn read_hello(&mut self) -> Result<Option<Hello>, Refusal> {
        loop {
            match self.socket.next().await {
                Some(Ok(Message::Text(text))) => return parse_hello(&text).map(Some),
                Some(Ok(Message::Binary(_))) => return Err(Refusal::bad_hello("send `hello` in a text frame")),
                Some(Ok(_)) => {}
                Some(Err(error)) => return self.refusal_for(&error).map_or(Ok(None), Err),
                None => return Ok(None),
            }
        }
    }

    /// Reads and writes until the connection ends, and gives the refusal that the bot has earned, if any.
    fn poll_traffic(&mut self, cx: &mut Context<'_>, connection: ConnectionId, slots: usize) -> Poll<Option<Refusal>> {
        // Enough for a move in every game, so that no honest reply waits for a later round, and no more, so that a
        // flood cannot hold the thread.
        let mut budget = slots + 32;
        while let Poll::Ready(message) = self.socket.poll_next_unpin(cx) {
            let now = Instant::now();
            let message = match message {
                Some(Ok(message)) => message,
                Some(Err(error)) => return Poll::Ready(self.refusal_for(&error)),
                None => return Poll::Ready(None),
            };
            let receive = |inbound: Inbound<'_>| self.arbiter.core().receive(now, connection, inbound);
            match &message {
                Message::Text(text) => Inbound::read(text, receive),
                Message::Binary(_) => receive(Inbound::Binary),
                Message::Pong(payload) => receive(Inbound::Pong(payload[..].try_into().ok().map(u64::from_be_bytes))),
                Message::Ping(_) | Message::Frame(_) => receive(Inbound::Pong(None)),
                Message::Close(_) => return Poll::Ready(None),
            }
            budget -= 1;
            if budget == 0 {
                cx.waker().wake_by_ref();
                break;
            }
        }
        loop {
            if !self.outbox.collect(&mut self.unsent, cx.waker()) {
                return Poll::Ready(self.outbox.overflow().map(Refusal::limit));
            }
            let had_frames = !self.unsent.is_empty();
            match self.poll_write(cx) {
                Poll::Ready(Err(_)) => return Poll::Ready(None),
                // What was queued while the socket was full has not been collected yet.
                Poll::Ready(Ok(())) if had_frames => {}
                _ => return Poll::Pending,
            }
        }
    }

    /// Writes all that is unsent with one flush.
    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), tungstenite::Error>> {
        while !self.unsent.is_empty() {
            std::task::ready!(self.socket.poll_ready_unpin(cx))?;
            self.unflushed = true;
            match self.unsent.pop_front() {
                Some(Frame::Text(text)) => self.socket.start_send_unpin(Message::text(text))?,
                Some(Frame::Ping(number)) => {
                    self.socket
                        .start_send_unpin(Message::Ping(number.to_be_bytes().to_vec().into()))?;
                }
                None => {}
            }
        }
        if self.unflushed {
            std::task::ready!(self.socket.poll_flush_unpin(cx))?;
            self.unflushed = false;
        }
        Poll::Ready(Ok(()))
    }

    /// The refusal that a failed read has earned, if any. An error in the framing is told by the close code alone.
    fn refusal_for(&self, error: &tungstenite::Error) -> Option<Refusal> {
        let close = match error {
            tungstenite::Error::Capacity(_) => return Some(Refusal::too_long(self.arbiter.limits().message_size)),
            tungstenite::Error::Utf8(_) => CloseCode::Invalid,
            _ => CloseCode::Protocol,
        };
        self.outbox.close(close);
        None
    }

    async fn close(&mut self) -> Result<(), tungstenite::Error> {
        let is_stopping = self.arbiter.stopping().is_cancelled();
        let code = self.outbox.close(if is_stopping {
            CloseCode::Away
        } else {
            CloseCode::Normal
        });
        self.outbox.collect(&mut self.unsent, std::task::Waker::noop());
        poll_fn(|cx| self.poll_write(cx)).await?;
        let close = Message::Close(Some(CloseFrame {
            code,
            reason: "".into(),
        }));
        if self.socket.send(close).await.is_err() {
            // The bot closed first, and the reply to that is still to be written.
            self.socket.flush().await?;
        }
        // Dropping a socket with unread input resets it, which could destroy the last error before the bot reads it.
        let stream = self.socket.get_mut();
        stream.shutdown().await?;
        tokio::io::copy(stream, &mut tokio::io::sink()).await?;
        Ok(())
    }
}

fn parse_hello(text: &str) -> Result<Hello, Refusal> {
    // The version is judged first, since a later protocol's `hello` may have other fields.
    #[derive(serde::Deserialize)]
    struct Versioned {
        protocol: i64,
    }
    if let Ok(Versioned { protocol }) = serde_json::from_str(text)
        && protocol != i64::from(PROTOCOL)
    {
        let message = format!("protocol {protocol} is not spoken here; send \"protocol\": {PROTOCOL}");
        return Err(Refusal {
            code: ErrorCode::UnsupportedProtocol,
            message,
            close: CloseCode::Protocol,
        });
    }
    let example = r#"begin with {"type":"hello","protocol":1,"name":"my-bot"}"#;
    match FromBot::parse(text) {
        Ok(FromBot::Hello(hello)) => Ok(hello),
        Ok(_) => Err(Refusal::bad_hello(format!(
            "the first message was not `hello`; {example}"
        ))),
        Err(error) => Err(Refusal::bad_hello(format!("{error}; {example}"))),
    }
}
