//! A running `fairply serve`, and its HTTP API. Dropping it kills it outright.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;

use super::{Client, Process, Scratch, WAIT_TIMEOUT, eventually, hello};

pub struct Served {
    /// Without signals, it is only there to be dropped.
    #[cfg_attr(not(unix), expect(dead_code))]
    pub process: Process,
    /// As in `http://127.0.0.1:40000`.
    pub url: String,
    /// The admin token, if the arbiter wrote one beside the default database.
    pub admin: String,
    log: PathBuf,
}

impl Served {
    pub fn start(scratch: &Scratch, mut command: Command) -> Self {
        let (_, log) = tempfile::Builder::new()
            .suffix(".log")
            .tempfile_in(scratch.dir())
            .unwrap()
            .keep()
            .unwrap();
        let mut process = Process(
            command
                .stdout(Stdio::piped())
                .stderr(File::create(&log).unwrap())
                .spawn()
                .unwrap(),
        );
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let Some(url) = line.trim_end().strip_prefix("listening on ") else {
            panic!("`serve` said {line:?}: {}", std::fs::read_to_string(&log).unwrap());
        };
        let admin = std::fs::read_to_string(scratch.dir().join("fairply.db.token")).unwrap_or_default();
        Self {
            process,
            url: url.to_owned(),
            admin: admin.trim().to_owned(),
            log,
        }
    }

    /// As in `127.0.0.1:40000`.
    pub fn authority(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    /// What it has written to stderr.
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// The same, once it has `text`. A thread of its own writes the log, so that may lag behind all else.
    pub fn log_with(&self, text: &str) -> String {
        eventually(&format!("`{text}` in the log"), || {
            Some(self.log()).filter(|log| log.contains(text))
        })
    }

    /// The status and the body of any request. `path` is from the root.
    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent: ureq::Agent = config.timeout_global(Some(WAIT_TIMEOUT)).build().into();
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = if body.is_empty() {
            agent.run(request.body(()).unwrap())
        } else {
            agent.run(request.body(body).unwrap())
        };
        let mut response = response.unwrap();
        (
            response.status().as_u16(),
            response
                .body_mut()
                .with_config()
                .limit(1 << 30)
                .read_to_string()
                .unwrap(),
        )
    }

    /// The status and the JSON of a request under `/api/v1`, made with `token` unless that is empty.
    pub fn api(&self, method: &str, path: &str, token: &str, body: &str) -> (u16, Value) {
        let bearer = format!("Bearer {token}");
        let headers = if token.is_empty() {
            vec![]
        } else {
            vec![("authorization", bearer.as_str())]
        };
        let (status, text) = self.request(method, &format!("/api/v1{path}"), &headers, body);
        (
            status,
            serde_json::from_str(&text).unwrap_or_else(|_| panic!("{method} {path}: {status} {text}")),
        )
    }

    /// What anyone may read at `path`, under `/api/v1`.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let (status, json) = self.api("GET", path, "", "");
        assert_eq!(status, 200, "{path}: {json}");
        json
    }

    /// Starts a tournament, and gives its id.
    #[track_caller]
    pub fn create(&self, body: Value) -> String {
        let (status, json) = self.api("POST", "/tournaments", &self.admin, &body.to_string());
        assert_eq!(status, 201, "{json}");
        json["id"].as_str().unwrap().to_owned()
    }

    /// The tournament, once it has finished.
    #[track_caller]
    pub fn finished(&self, id: &str) -> Value {
        eventually("the tournament to finish", || {
            Some(self.get(&format!("/tournaments/{id}"))).filter(|tournament| tournament["status"] == "finished")
        })
    }

    /// A bare client that has been welcomed.
    #[track_caller]
    pub fn join(&self, name: &str, slots: usize) -> Client {
        Client::join(self.authority(), &hello(name, slots))
    }
}
