//! Carrying a worker's messages over a WebSocket. Both ends use the same code.

use futures::{SinkExt, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::mpsc;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use crate::session::Stream;

/// The settings of a socket whose incoming messages may have `max_size` bytes.
pub fn worker_socket_config(max_size: usize) -> WebSocketConfig {
    WebSocketConfig::default()
        .max_message_size(Some(max_size))
        .max_frame_size(Some(max_size))
}

/// Writes what is in `outgoing` and hands what is read to `receive`, until either ends or a message makes no sense.
/// A long write holds up no read.
pub async fn relay<Out: Serialize, In: DeserializeOwned>(
    socket: WebSocketStream<impl Stream>,
    mut outgoing: mpsc::Receiver<Out>,
    mut receive: impl FnMut(In),
) {
    let (mut writer, mut reader) = socket.split();
    let write = async {
        while let Some(message) = outgoing.recv().await {
            writer
                .send(Message::text(serde_json::to_string(&message).ok()?))
                .await
                .ok()?;
        }
        Some(())
    };
    let read = async {
        while let Some(message) = reader.next().await {
            if let Message::Text(text) = message.ok()? {
                receive(serde_json::from_str(&text).ok()?);
            }
        }
        Some(())
    };
    tokio::select! {
        _ = write => {}
        _ = read => {}
    }
}
