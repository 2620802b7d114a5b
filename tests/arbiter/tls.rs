//! An arbiter that serves TLS itself, with certificates as `openssl` makes them.

use std::process::Command;

use crate::{
    arbiter::cast::*,
    support::{Scratch, eventually},
};

#[track_caller]
fn shell(scratch: &Scratch, commands: &str) {
    let output = Command::new("sh")
        .args(["-ec", commands])
        .current_dir(scratch.dir())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
#[ignore = "needs openssl, to make a certificate"]
fn over_tls_a_bot_plays_a_house_bot_and_the_commands_check_the_certificate() {
    let scratch = Scratch::new();
    for name in ["ours", "other"] {
        let request = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN={name} -out {name}.pem \
             -keyout {name}.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        let made = std::process::Command::new("openssl")
            .args(request.split(' '))
            .current_dir(scratch.dir())
            .output();
        assert!(made.unwrap().status.success());
    }
    let mismatch = [
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--tls-cert",
        "ours.pem",
        "--tls-key",
        "other.key",
    ];
    assert_says(&scratch.fails(2, &mismatch), &["belong together"]);

    let served = scratch.serve(&["--tls-cert", "ours.pem", "--tls-key", "ours.key", "--house", "random"]);
    assert!(served.url.starts_with("https://"));
    let trusting = |authority: &str, args: &[&str]| {
        let mut command = scratch.command(args);
        command
            .args(["--server", &format!("wss://{}", served.authority())])
            .env("FAIRPLY_CA_CERT", authority);
        command
    };
    let _bot = crate::support::Process(
        trusting("ours.pem", &["bot", "ab1"])
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap(),
    );
    let new = [
        "tournament",
        "new",
        "--game",
        "nim",
        "--bot",
        "ab1",
        "--bot",
        "random",
        "--pairs",
        "1",
        "--clock",
        "5m",
    ];
    assert!(trusting("ours.pem", &new).output().unwrap().status.success());
    eventually("both games", || {
        (count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'") == 2).then_some(())
    });

    let refused = trusting("other.pem", &["standings"]).output().unwrap();
    assert_eq!(refused.status.code(), Some(1));
    assert_says(
        &String::from_utf8_lossy(&refused.stderr),
        &["certificate", "FAIRPLY_CA_CERT"],
    );
    assert_says(
        &scratch.fails(1, &["standings", "--server", served.authority()]),
        &["https://"],
    );
}

#[test]
#[ignore = "needs openssl, to make a certificate"]
fn the_manuals_certificate_is_accepted_by_commands_and_by_bots() {
    let manual = include_str!("../../docs/guides/deploying.md");
    let recipe = &manual[manual.find("openssl req").unwrap()..];
    let scratch = Scratch::new();
    shell(
        &scratch,
        &recipe[..recipe.find("\nfairply ").unwrap()].replace("club.example.org", "localhost"),
    );
    let served = scratch.serve(&["--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
    let server = served.url.replace("127.0.0.1", "localhost");
    for args in [&["tournament", "list"][..], &["bot", "random", "--exit-when-idle", "0"]] {
        let output = scratch
            .command(args)
            .args(["--server", &server])
            .env("FAIRPLY_CA_CERT", "cert.pem")
            .output();
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    }
}

#[test]
#[ignore = "needs openssl, to make a certificate"]
fn a_certificate_or_key_that_cannot_be_used_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    shell(
        &scratch,
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out nameless.pem \
             -addext basicConstraints=critical,CA:FALSE
         openssl pkey -in key.pem -aes256 -passout pass:secret -out locked.pem",
    );
    let version_1 = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/certificates/version-1.pem");
    let serve = |cert, key| ["serve", "--listen", "127.0.0.1:0", "--tls-cert", cert, "--tls-key", key];
    assert_says(
        &scratch.fails(2, &serve("nameless.pem", "locked.pem")),
        &["encrypted", "openssl pkey"],
    );
    assert_says(
        &scratch.fails(2, &serve(version_1, "key.pem")),
        &["version 1", "subjectAltName"],
    );

    let served = scratch.serve(&["--tls-cert", "nameless.pem", "--tls-key", "key.pem"]);
    let server = served.url.replace("127.0.0.1", "localhost");
    for args in [&["tournament", "list"][..], &["bot", "random"]] {
        let output = scratch
            .command(args)
            .args(["--server", &server])
            .env("FAIRPLY_CA_CERT", "nameless.pem")
            .output();
        assert_says(
            &String::from_utf8_lossy(&output.unwrap().stderr),
            &["names no host", "subjectAltName"],
        );
    }
}
