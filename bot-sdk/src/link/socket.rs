//! One WebSocket to an arbiter.

use std::{
    pin::Pin,
    time::{Duration, Instant},
};

use futures::{SinkExt, StreamExt};
use tokio::{
    net::TcpStream,
    time::{Sleep, sleep, timeout},
};
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config,
    tungstenite::{self, Message, Utf8Bytes, protocol::WebSocketConfig},
};

use super::transport::Transport;

/// A socket that is quiet for this long is pinged, and given up when it stays quiet for as long again.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(20);
const BUFFER_SIZE: usize = 8 << 10;
const MAX_MESSAGE_SIZE: usize = 16 << 20;

/// A connection that answers pings whenever it is being read, and notices when the network has gone.
pub struct Socket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    heartbeat: Pin<Box<Sleep>>,
    /// Heartbeats since anything was read. Counting them spares each message a timer of its own.
    silent_heartbeats: u8,
    broken: bool,
}

impl Socket {
    pub(super) async fn open(url: &str, tls: Option<Connector>) -> Result<Self, tungstenite::Error> {
        let config = WebSocketConfig::default()
            .read_buffer_size(BUFFER_SIZE)
            .write_buffer_size(BUFFER_SIZE)
            .max_write_buffer_size(2 * MAX_MESSAGE_SIZE)
            .max_message_size(Some(MAX_MESSAGE_SIZE))
            .max_frame_size(Some(MAX_MESSAGE_SIZE));
        let disable_nagle = true;
        let (stream, _) = connect_async_tls_with_config(url, Some(config), disable_nagle, tls).await?;
        Ok(Self {
            stream,
            heartbeat: Box::pin(sleep(HEARTBEAT_INTERVAL)),
            silent_heartbeats: 0,
            broken: false,
        })
    }

    /// The next message, or `None` once the connection has ended. Safe to cancel.
    pub async fn receive(&mut self) -> Option<Utf8Bytes> {
        while !self.broken {
            tokio::select! {
                biased;
                frame = self.stream.next() => {
                    self.silent_heartbeats = 0;
                    match frame {
                        Some(Ok(Message::Text(text))) => return Some(text),
                        Some(Ok(Message::Close(_)) | Err(_)) | None => self.broken = true,
                        Some(Ok(_)) => {}
                    }
                }
                () = &mut self.heartbeat => self.on_heartbeat().await,
            }
        }
        None
    }

    async fn on_heartbeat(&mut self) {
        self.heartbeat
            .as_mut()
            .reset((Instant::now() + HEARTBEAT_INTERVAL).into());
        self.silent_heartbeats += 1;
        match self.silent_heartbeats {
            1 => {}
            2 => self.write([Message::Ping(Default::default())]).await,
            _ => self.broken = true,
        }
    }

    /// Sends one message. A failure shows as the end of the connection.
    pub async fn send(&mut self, message: String) {
        self.write([Message::text(message)]).await;
    }

    async fn write(&mut self, frames: impl IntoIterator<Item = Message>) {
        let written = async {
            for frame in frames {
                self.stream.feed(frame).await?;
            }
            self.stream.flush().await
        };
        // After a failed write the arbiter's last messages can still be read, and then reading fails too.
        if timeout(HEARTBEAT_INTERVAL, written).await.is_err() {
            self.broken = true;
        }
    }
}

impl Transport for Socket {
    async fn next(&mut self) -> Option<(impl AsRef<str> + use<>, Instant)> {
        self.receive().await.map(|text| (text, Instant::now()))
    }

    async fn send_all(&mut self, messages: impl Iterator<Item = String>) {
        self.write(messages.map(Message::text)).await;
    }
}
