//! The other end of one connection, and the limit on how long it may leave its responses unread.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll},
    time::Duration,
};

use fairply_protocol::format_duration;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::OwnedSemaphorePermit,
    time::{Sleep, sleep},
};

/// What a request's handler knows about its connection.
#[derive(Debug)]
pub(crate) struct Peer {
    /// Whether it comes from this machine.
    pub is_loopback: bool,
    is_bot: AtomicBool,
    /// One of the sockets that the process may have open.
    _permit: OwnedSemaphorePermit,
}

impl Peer {
    pub fn new(is_loopback: bool, permit: OwnedSemaphorePermit) -> Self {
        Self {
            is_loopback,
            is_bot: AtomicBool::new(false),
            _permit: permit,
        }
    }

    /// Lifts the limit on unread output. A bot may stop reading while it thinks, and has limits of its own.
    pub fn become_bot(&self) {
        self.is_bot.store(true, Ordering::Relaxed);
    }
}

/// A socket whose writes fail once its peer has taken nothing for too long.
#[derive(Debug)]
pub(crate) struct PeerStream {
    socket: TcpStream,
    peer: Arc<Peer>,
    send_timeout: Duration,
    /// Runs while a write is blocked.
    blocked: Option<Pin<Box<Sleep>>>,
}

impl PeerStream {
    pub fn new(socket: TcpStream, peer: Arc<Peer>, send_timeout: Duration) -> Self {
        let _ = socket.set_nodelay(true);
        // The system would otherwise take megabytes for a peer that reads nothing, and so hide that for minutes.
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&socket).set_tcp_notsent_lowat(128 << 10);
        #[cfg(not(target_os = "linux"))]
        let _ = socket2::SockRef::from(&socket).set_send_buffer_size(128 << 10);
        Self {
            socket,
            peer,
            send_timeout,
            blocked: None,
        }
    }

    fn limit_wait(&mut self, cx: &mut Context<'_>, written: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        if written.is_ready() || self.peer.is_bot.load(Ordering::Relaxed) {
            self.blocked = None;
            return written;
        }
        std::task::ready!(
            self.blocked
                .get_or_insert_with(|| Box::pin(sleep(self.send_timeout)))
                .as_mut()
                .poll(cx)
        );
        let wait = format_duration(self.send_timeout);
        tracing::info!("closed an HTTP connection that read nothing for {wait} (limit `send_timeout`)");
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for PeerStream {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(cx, buffer)
    }
}

/// Windows takes the whole of a write, however large, unless its buffer is full already.
const MAX_WRITE_ON_WINDOWS: usize = 64 << 10;

impl AsyncWrite for PeerStream {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let most = if cfg!(windows) {
            MAX_WRITE_ON_WINDOWS
        } else {
            bytes.len()
        };
        let written = Pin::new(&mut self.socket).poll_write(cx, &bytes[..bytes.len().min(most)]);
        self.limit_wait(cx, written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if cfg!(windows)
            && let Some(first) = slices.iter().find(|slice| !slice.is_empty())
        {
            return self.poll_write(cx, first);
        }
        let written = Pin::new(&mut self.socket).poll_write_vectored(cx, slices);
        self.limit_wait(cx, written)
    }

    /// Without this, hyper would copy each shared response into a buffer of the connection's own.
    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
