//! Which certificates the Rust SDK trusts for `wss://`.
//!
//! The certificates share one throwaway key. All but `signed` are marked as authorities, as `openssl req -x509` marks
//! them. `other-host` signed `signed`, and alone is not for 127.0.0.1. All but `expired` hold from 2020 to 2120.
//! `version-1` is an X.509 version 1 certificate, which the arbiter refuses to serve.

use crate::{programs::assert_has, support::Scratch};

fn pem(name: &str) -> String {
    format!("{}/tests/programs/certificates/{name}.pem", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_certificate_is_trusted_only_if_it_or_its_signer_was_given_and_it_fits() {
    for (served, trusted, said) in [
        ("signed", Some("other-host"), "is connected"),
        ("self-signed", Some("self-signed"), "is connected"),
        ("signed", None, "FAIRPLY_CA_CERT"),
        ("self-signed", Some("other-host"), "invalid peer certificate"),
        ("other-host", Some("other-host"), "not valid for name"),
        ("expired", Some("expired"), "expired"),
    ] {
        let scratch = Scratch::new();
        let arbiter = scratch.serve(&["--tls-cert", &pem(served), "--tls-key", &pem("key")]);
        let server = format!("wss://{}", arbiter.authority());
        let mut bot = scratch.command(&["bot", "random", "--server", &server, "--exit-when-idle", "0"]);
        let output = bot
            .envs(trusted.map(|name| ("FAIRPLY_CA_CERT", pem(name))))
            .output()
            .unwrap();
        assert_has(&String::from_utf8_lossy(&output.stderr), &[said]);
        assert_eq!(output.status.success(), said == "is connected");
    }
}
