//! Clocks, and the errors of a client.

use std::{path::PathBuf, time::Duration};

use fairply_sdk::{Client, Clock, Error, ErrorKind, LeaveHandle};
use serde_json::json;

pub fn check() {
    check_clocks();
    check_errors();
}

fn check_clocks() {
    let bank: Clock = "10s+100ms".parse().unwrap();
    let Clock::Bank { initial_ms, increment_ms } = bank else { panic!("{bank} is no bank") };
    assert_eq!([initial_ms, increment_ms], [10_000_u64, 100]);
    assert_eq!(bank.initial(), Duration::from_secs(10));
    assert_eq!(bank.after_move(bank.initial(), Duration::from_secs(1)), Duration::from_millis(9100));

    let per_move = Clock::PerMove { move_ms: 150_u64 };
    assert_eq!(per_move.to_string(), "150ms");
    assert_eq!(serde_json::to_value(per_move).unwrap(), json!({"move_ms": 150}));
    assert_eq!(serde_json::from_value::<Clock>(json!({"move_ms": 150})).unwrap(), per_move);
    assert!("soon".parse::<Clock>().unwrap_err().to_string().contains("soon"));
}

/// The client has no bot, so it fails before it connects.
fn check_errors() {
    let client = Client::new(String::from("idle")).server("127.0.0.1:0").token("none").ca_cert(PathBuf::from("ca.pem"));
    let leave: LeaveHandle = client.leave_handle();
    leave.leave();
    let error: Error = client.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Settings);
    assert!(![ErrorKind::Unreachable, ErrorKind::Refused, ErrorKind::System].contains(&error.kind()));
}
