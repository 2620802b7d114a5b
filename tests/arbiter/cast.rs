//! Set-ups and scripted bots that many tests share.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    thread::JoinHandle,
    time::Duration,
};

use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

use crate::support::{Client, Scratch, Served, eventually};

/// How long to listen for something that must not come. A busy machine can only make such a check too kind.
pub const A_WHILE: Duration = Duration::from_millis(300);

/// `base` with the fields of `changes` set.
pub fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    base
}

/// One pair between ada and bo, who take turns at one heap with all the time they need, unless `changes` says otherwise.
pub fn rules(changes: Value) -> Value {
    with(
        json!({"game": "nim:heaps=6", "bots": ["ada", "bo"], "pairs": 1, "opening_plies": 0, "clock": "5m"}),
        changes,
    )
}

/// A fresh arbiter in a fresh folder.
pub fn arbiter(flags: &[&str]) -> (Scratch, Served) {
    let scratch = Scratch::new();
    let served = scratch.serve(flags);
    (scratch, served)
}

/// The first game of a tournament, just begun.
pub struct Duel {
    pub id: String,
    /// Seat 0.
    pub ada: Client,
    pub bo: Client,
    /// The first turn, which ada has yet to answer.
    pub turn: Value,
}

#[track_caller]
pub fn duel(served: &Served, changes: Value) -> Duel {
    let mut ada = served.join("ada", 1);
    let mut bo = served.join("bo", 1);
    let id = served.create(rules(changes));
    assert_eq!(ada.expect("game_start")["seat"], 0);
    assert_eq!(bo.expect("game_start")["seat"], 1);
    Duel {
        id,
        turn: ada.expect("turn"),
        ada,
        bo,
    }
}

pub fn resign(message: &Value) -> Value {
    json!({"type": "resign", "game_id": message["game_id"]})
}

pub fn hash(value: impl Hash) -> usize {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as usize
}

/// A move that depends only on who is asked and on the position.
pub fn habit(name: &str, turn: &Value) -> Value {
    let legal = turn["legal"].as_array().unwrap();
    Client::reply(turn, &legal[hash((name, turn["state"].to_string())) % legal.len()])
}

/// Plays on a thread until the socket closes, and gives the `game_over`s. `decide` gets each `game_start` and `turn`.
pub fn script(
    mut client: Client,
    mut decide: impl FnMut(&Value, &Value) -> Option<Value> + Send + 'static,
) -> JoinHandle<Vec<Value>> {
    std::thread::spawn(move || {
        let mut starts = HashMap::new();
        let mut endings = Vec::new();
        while !client.closed {
            let Some(message) = client.poll(Duration::from_secs(1)) else {
                continue;
            };
            let game = message["game_id"].to_string();
            match text(&message["type"]) {
                "game_start" => drop(starts.insert(game, message)),
                "turn" => decide(&starts[&game], &message)
                    .iter()
                    .for_each(|reply| client.send(reply)),
                "game_over" => endings.push(message),
                _ => {}
            }
        }
        endings
    })
}

/// A bot that plays by its [`habit`].
pub fn regular(served: &Served, name: &str, slots: usize) -> JoinHandle<Vec<Value>> {
    let own = name.to_owned();
    script(served.join(name, slots), move |_, turn| Some(habit(&own, turn)))
}

/// A bot that resigns to every name that sorts before its own, so that results are known in advance.
pub fn alphabetical(served: &Served, name: &str, slots: usize) -> JoinHandle<Vec<Value>> {
    let own = name.to_owned();
    script(served.join(name, slots), move |start, turn| {
        Some(if text(&start["opponent"]) < own.as_str() {
            resign(turn)
        } else {
            Client::reply(turn, &turn["legal"][0])
        })
    })
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// One field of every row, as a JSON list.
pub fn column<'a>(rows: impl IntoIterator<Item = &'a Value>, field: &str) -> Value {
    rows.into_iter().map(|row| row[field].clone()).collect()
}

/// Checks that `value` has every field of `expected`.
#[track_caller]
pub fn assert_has(value: &Value, expected: Value) {
    for (field, wanted) in expected.as_object().unwrap() {
        assert_eq!(value.get(field), Some(wanted), "`{field}` of {value}");
    }
}

#[track_caller]
pub fn assert_says(said: &str, parts: &[&str]) {
    for part in parts {
        assert!(said.contains(part), "{part:?} is not in: {said}");
    }
}

/// Checks that the next error has this code and says these things, and that the socket then closes.
#[track_caller]
pub fn assert_refused(client: &mut Client, code: &str, parts: &[&str]) {
    let error = client.skip_to("error");
    assert_eq!(error["code"], code, "{error}");
    assert_says(text(&error["message"]), parts);
    assert_eq!(client.receive(), None);
}

/// The one number that `query` selects.
#[track_caller]
pub fn count(scratch: &Scratch, query: &str) -> usize {
    number(scratch.sql(query)[0].as_object().unwrap().values().next().unwrap()) as usize
}

/// The row of `bot` in a tournament's standings.
#[track_caller]
pub fn standing<'a>(tournament: &'a Value, bot: &str) -> &'a Value {
    list(&tournament["standings"])
        .iter()
        .find(|row| row["bot"] == bot)
        .unwrap_or_else(|| panic!("{bot}: {tournament}"))
}

/// Waits until the entry of `name` in `/bots` passes `check`.
#[track_caller]
pub fn await_bot(served: &Served, name: &str, check: impl Fn(&Value) -> bool) {
    eventually(name, || {
        list(&served.get("/bots")["bots"])
            .iter()
            .any(|bot| bot["name"] == name && check(bot))
            .then_some(())
    });
}

/// Waits until the answer at `path` passes `check`, and gives it.
#[track_caller]
pub fn await_page(served: &Served, path: &str, check: impl Fn(&Value) -> bool) -> Value {
    eventually(path, || Some(served.get(path)).filter(&check))
}

/// Another program with a database open. Dropping it lets go of any lock.
pub struct Outsider {
    db: Option<SqliteConnection>,
    runtime: tokio::runtime::Runtime,
}

impl Outsider {
    pub fn run(scratch: &Scratch, file: &str, statements: &'static str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let options = sqlx::sqlite::SqliteConnectOptions::new()
            .filename(scratch.dir().join(file))
            .create_if_missing(true);
        let mut db = runtime
            .block_on(SqliteConnection::connect_with(
                &options.busy_timeout(crate::support::WAIT_TIMEOUT),
            ))
            .unwrap();
        runtime.block_on(sqlx::raw_sql(statements).execute(&mut db)).unwrap();
        Self { db: Some(db), runtime }
    }
}

impl Drop for Outsider {
    fn drop(&mut self) {
        let _ = self.db.take().map(|db| self.runtime.block_on(db.close()));
    }
}

/// The value of `fairply_NAME` at `/metrics`.
#[track_caller]
pub fn metric(served: &Served, name: &str) -> f64 {
    let (_, page) = served.request("GET", "/metrics", &[], "");
    let value = page
        .lines()
        .find_map(|line| line.strip_prefix(&format!("fairply_{name} ")));
    value.unwrap_or_else(|| panic!("no {name} in {page}")).parse().unwrap()
}
