//! The server-sent events of the live feed.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::{
    released::pin::{self, NewMembers, Report},
    support::{Scratch, Served, WAIT_TIMEOUT},
};

#[test]
fn the_events_of_a_game_keep_their_members() {
    let scratch = Scratch::new();
    let arbiter = scratch.serve(&[]);
    let mut ada = arbiter.join("ada@1", 1);
    let _bob = arbiter.join("bob", 1);
    arbiter.create(json!({"game": "nim", "bots": ["ada", "bob"], "pairs": 1, "seed": 1, "clock": "1h"}));
    let turn = ada.skip_to("turn");

    let mut feed = Feed::open(&arbiter);
    let status = feed.skip_to("status", |status| status["games_in_play"] != 0);
    let live = feed.skip_to("live", |live| live["games"] != json!([]));
    ada.send(&json!({"type": "resign", "game_id": turn["game_id"]}));
    let game_over = feed.skip_to("game_over", |_| true);

    let today = json!({"status": status, "live": live, "game_over": game_over});
    let mut report = Report::new();
    for case in pin::cases("events") {
        let released = serde_json::from_str(&case.lines[0]).unwrap();
        report.compare(&case, &released, today[&case.name].clone(), NewMembers::Anywhere);
    }
    report.assert_empty();
}

struct Feed(std::io::Lines<BufReader<ureq::BodyReader<'static>>>);

impl Feed {
    fn open(arbiter: &Served) -> Self {
        let agent: ureq::Agent = ureq::Agent::config_builder()
            .proxy(None)
            .timeout_global(Some(WAIT_TIMEOUT))
            .build()
            .into();
        let response = agent.get(format!("{}/api/v1/events", arbiter.url)).call().unwrap();
        Self(BufReader::new(response.into_body().into_reader()).lines())
    }

    /// The data of the next `event` that is wanted. The feed is sampled, so it may begin with an earlier state.
    fn skip_to(&mut self, event: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut current = String::new();
        for line in &mut self.0 {
            let line = line.unwrap_or_else(|error| panic!("no `{event}` came: {error}"));
            if let Some(name) = line.strip_prefix("event: ") {
                current = name.to_owned();
            } else if let Some(data) = line.strip_prefix("data: ") {
                let data = serde_json::from_str(data).unwrap();
                if current == event && is_wanted(&data) {
                    return data;
                }
            }
        }
        panic!("the feed ended before `{event}`");
    }
}
