//! A slow network between one bot and the arbiter.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

/// Carries one connection to `authority`, `delay` late in each direction, and gives the address to connect to.
pub fn start(authority: &str, delay: Duration) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let far = TcpStream::connect(authority).unwrap();
    thread::spawn(move || {
        let near = listener.accept().unwrap().0;
        carry(near.try_clone().unwrap(), far.try_clone().unwrap(), delay);
        carry(far, near, delay);
    });
    address.to_string()
}

fn carry(mut from: TcpStream, mut to: TcpStream, delay: Duration) {
    let (queue, queued) = mpsc::channel();
    thread::spawn(move || {
        // The first part is the HTTP handshake, which nobody times.
        let mut buffer = [0; 4096];
        let mut wait = Duration::ZERO;
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let _ = queue.send((Instant::now() + wait, buffer[..length].to_vec()));
            wait = delay;
        }
    });
    thread::spawn(move || {
        to.set_nodelay(true)?;
        queued.iter().try_for_each(|(due, bytes)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)
        })
    });
}
