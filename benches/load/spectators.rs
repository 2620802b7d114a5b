//! Readers of the live feed.

use anyhow::{Result, ensure};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy, sink},
    net::TcpStream,
};

/// Opens the live feed `count` times, and reads every other one.
pub async fn open(authority: &str, count: usize) -> Result<()> {
    for index in 0..count {
        let mut feed = TcpStream::connect(authority).await?;
        feed.write_all(b"GET /api/v1/events HTTP/1.1\r\nhost: localhost\r\n\r\n")
            .await?;
        let mut status = [0; 12];
        feed.read_exact(&mut status).await?;
        ensure!(&status == b"HTTP/1.1 200", "a spectator was refused");
        tokio::task::spawn_local(async move {
            if index % 2 == 0 {
                copy(&mut feed, &mut sink()).await
            } else {
                std::future::pending().await
            }
        });
    }
    Ok(())
}
