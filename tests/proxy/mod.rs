//! The proxy of `deploy/nginx.conf`, for real: only its port, names and paths are changed.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
    process::Command,
};

use crate::support::{Process, Scratch, WAIT_TIMEOUT, eventually};
use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// Starts nginx in front of `upstream`, and gives its port.
fn nginx(scratch: &Scratch, upstream: &str) -> (Process, u16) {
    let mut openssl = Command::new("openssl");
    openssl.args("req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost".split(' '));
    openssl.args([
        "-addext",
        "subjectAltName=DNS:localhost",
        "-addext",
        "basicConstraints=critical,CA:FALSE",
    ]);
    assert!(openssl.current_dir(scratch.dir()).output().unwrap().status.success());

    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let site = include_str!("../../deploy/nginx.conf")
        .replace("listen 443", &format!("listen 127.0.0.1:{port}"))
        .replace("/etc/ssl/club/", "")
        .replace("127.0.0.1:7440", upstream);
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};"));
    let main = "daemon off; master_process off; pid nginx.pid; events {}";
    let config = scratch.write(
        "nginx.conf",
        format!("{main} http {{ access_log off; {}\n{site} }}", folders.concat()),
    );
    let mut nginx = Command::new("nginx");
    let nginx = Process(
        nginx
            .args(["-e", "stderr", "-p"])
            .arg(scratch.dir())
            .arg("-c")
            .arg(config)
            .spawn()
            .unwrap(),
    );
    eventually("nginx to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
    (nginx, port)
}

#[test]
#[ignore = "needs nginx and openssl"]
fn bots_the_admin_and_spectators_all_get_through_nginx() {
    let scratch = Scratch::new();
    let served = scratch.serve(&["--allow-host", "localhost"]);
    let (_nginx, port) = nginx(&scratch, served.authority());
    let url = format!("https://localhost:{port}");
    let remote = |args: &[&str]| {
        let mut command = scratch.command(args);
        command.env("FAIRPLY_SERVER", &url).env("FAIRPLY_CA_CERT", "cert.pem");
        command
    };

    // Through a proxy every bot comes from loopback, which must not let it in without a token.
    let stranger = remote(&["bot", "random"]).output().unwrap();
    assert!(!stranger.status.success() && String::from_utf8_lossy(&stranger.stderr).contains("token"));

    let _bots = ["ada", "bo"].map(|name| {
        let token = scratch.ok(&["token", "add", name]);
        Process(
            remote(&["bot", "random", "--name", name, "--token", token.trim()])
                .spawn()
                .unwrap(),
        )
    });
    let new = "tournament new --game nim --bot ada --bot bo --pairs 3 --clock 1m --wait --json";
    let played = remote(&Vec::from_iter(new.split(' ')))
        .env("FAIRPLY_ADMIN_TOKEN", &served.admin)
        .output()
        .unwrap();
    assert!(played.status.success(), "{}", String::from_utf8_lossy(&played.stderr));
    let tournament: Value = serde_json::from_slice(&played.stdout).unwrap();
    assert_eq!(
        (&tournament["status"], &tournament["games_played"]),
        (&"finished".into(), &6.into())
    );

    let certificate = Certificate::from_pem(&std::fs::read(scratch.dir().join("cert.pem")).unwrap()).unwrap();
    #[expect(deprecated, reason = "the provider that the arbiter itself is built with")]
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let tls = tls.root_certs(RootCerts::new_with_certs(&[certificate])).build();
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .tls_config(tls);
    let browser: ureq::Agent = config.timeout_global(Some(WAIT_TIMEOUT)).build().into();
    let get = |path: &str| browser.get(format!("{url}{path}")).call().unwrap();
    assert_eq!(
        (get("/").status().as_u16(), get("/metrics").status().as_u16()),
        (200, 404)
    );
    // The feed never ends, so a line of it arrives only if the proxy does not hold it back.
    let mut feed = BufReader::new(get("/api/v1/events").into_body().into_reader()).lines();
    assert!(feed.any(|line| line.unwrap().starts_with("data:")));
}
