//! Making the requests of a golden file: command lines, and HTTP requests.

use crate::{
    released::database::{self, ADA_TOKEN},
    support::{Scratch, Served},
};

pub struct Answer {
    /// The HTTP or exit status, unless it is 200 or 0.
    pub status: Option<i32>,
    /// The body, or stdout.
    pub text: String,
    pub stderr: String,
}

/// An arbiter on one copy of the database, and a user's folder with another copy, `released.db`, that none has opened.
pub struct Requester {
    arbiter: Served,
    arbiter_folder: Scratch,
    pub user_folder: Scratch,
}

impl Requester {
    pub fn new() -> Self {
        Self::of(database::FULL)
    }

    pub fn of(database: &[u8]) -> Self {
        let arbiter_folder = Scratch::new();
        arbiter_folder.write("fairply.db", database);
        let user_folder = Scratch::new();
        user_folder.write("released.db", database);
        user_folder.write("levels.xsb", include_str!("inputs/levels.xsb"));
        user_folder.write("class.csv", include_str!("inputs/class.csv"));
        Self {
            arbiter: arbiter_folder.serve(&[]),
            arbiter_folder,
            user_folder,
        }
    }

    pub fn ask(&self, request: &str) -> Answer {
        match request.strip_prefix("fairply ") {
            Some(arguments) => self.run(arguments),
            None => ask_over_http(&self.arbiter, request),
        }
    }

    fn run(&self, arguments: &str) -> Answer {
        let served_db = self.arbiter_folder.dir().join("fairply.db");
        let words = shell_words::split(arguments).unwrap();
        let expanded = words.iter().map(|word| match word.as_str() {
            "$SERVER" => &self.arbiter.url,
            "$SERVED_DB" => served_db.to_str().unwrap(),
            "$ADA_TOKEN" => ADA_TOKEN,
            other => other,
        });
        let output = self.user_folder.output(&expanded.collect::<Vec<_>>());
        let status = output
            .status
            .code()
            .unwrap_or_else(|| panic!("{arguments}: {}", output.status));
        let mut text = String::from_utf8(output.stdout).unwrap();
        if cfg!(windows) && words[0] == "new" {
            text = text.replace(r"\\", "/");
        }
        Answer {
            status: (status != 0).then_some(status),
            text,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

/// `request` is `WHO METHOD PATH`, and perhaps a body. The path is under `/api/v1`.
pub fn ask_over_http(arbiter: &Served, request: &str) -> Answer {
    let mut parts = request.splitn(4, ' ');
    let [who, method, path, body] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let bearer = match who {
        "anyone" => None,
        "admin" => Some(format!("Bearer {}", arbiter.admin)),
        "ada" => Some(format!("Bearer {ADA_TOKEN}")),
        _ => panic!("`{request}` must begin with fairply, anyone, admin or ada"),
    };
    let headers: Vec<_> = bearer.iter().map(|bearer| ("authorization", bearer.as_str())).collect();
    let (status, text) = arbiter.request(method, &format!("/api/v1{path}"), &headers, body);
    Answer {
        status: (status != 200).then_some(status.into()),
        text,
        stderr: String::new(),
    }
}
