//! Workers on other hosts, which are network namespaces here.

use std::{fs, process::Command};

use super::class::hand_in;
use crate::{arbiter::cast::*, support::Scratch};

#[test]
#[ignore = "needs bubblewrap, iproute2, and root, to make network namespaces"]
fn as_root_two_hosts_share_the_games_and_one_may_drop_off_the_network() {
    let scratch = Scratch::new();
    hand_in(&scratch, "slow", "on_turn() { sleep 0.1; answer; }; hello; play", "");
    let output = Command::new("timeout")
        .args([
            "120",
            "unshare",
            "--net",
            "--mount",
            "sh",
            "-c",
            include_str!("hosts.sh"),
        ])
        .args(["hosts", env!("CARGO_BIN_EXE_fairply")])
        .env_clear()
        .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
        .current_dir(scratch.dir())
        .output()
        .unwrap();
    let log = fs::read_to_string(scratch.dir().join("arbiter.log")).unwrap_or_default();
    assert!(output.status.success(), "{output:?}\n{log}");
    assert_says(&log, &["fallen silent"]);
    // One worker has the cores for one game at a time.
    let at_once = "SELECT count(*) FROM games a, games b WHERE a.id != b.id \
        AND a.started_at <= b.started_at AND b.started_at < a.finished_at";
    assert!(count(&scratch, at_once) > 0);
    let reasons = scratch.sql("SELECT reason, count(*) AS games FROM games GROUP BY reason");
    assert_eq!(reasons, [serde_json::json!({"reason": "normal", "games": 8})]);
}
