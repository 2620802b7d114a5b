//! A socket is closed with the code that RFC 6455 has for the cause.

use serde_json::json;
use tokio_tungstenite::tungstenite::{
    Message,
    protocol::frame::{
        Frame,
        coding::{Data, OpCode},
    },
};

use crate::{
    arbiter::cast::*,
    support::{Client, WAIT_TIMEOUT, hello},
};

#[track_caller]
fn close_code(client: &mut Client) -> u16 {
    client.socket.get_ref().set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
    loop {
        if let Message::Close(frame) = client.socket.read().unwrap() {
            return frame.unwrap().code.into();
        }
    }
}

#[test]
fn each_fault_has_its_code() {
    let (_scratch, served) = arbiter(&["--limit", "message_size=1KiB"]);
    for (changes, code) in [
        (json!({"protocol": 2}), 1002),
        (json!({"name": ""}), 1008),
        (json!({"slots": 9999}), 1008),
    ] {
        let mut client = Client::connect(served.authority());
        client.send(&with(hello("ada", 1), changes));
        assert_eq!(close_code(&mut client), code);
    }
    let frame = |data, bytes: &[u8]| Message::Frame(Frame::message(bytes.to_vec(), OpCode::Data(data), true));
    for (message, code) in [
        (Message::text(r#"{"type":"leave"}"#), 1000),
        (frame(Data::Continue, b"of nothing"), 1002),
        (frame(Data::Text, b"\xff"), 1007),
        (Message::text("x".repeat(1025)), 1009),
    ] {
        let mut client = served.join("ada", 1);
        client.socket.send(message).unwrap();
        assert_eq!(close_code(&mut client), code);
    }
}

#[cfg(unix)]
#[test]
fn an_arbiter_that_stops_is_going_away() {
    let (_scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 1);
    served.process.signal(nix::sys::signal::Signal::SIGTERM);
    assert_eq!(close_code(&mut ada), 1001);
}
