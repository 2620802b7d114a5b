//! `fairply demo`, and its `--watch`.

use serde_json::json;

use crate::{programs::assert_has, support::Scratch};

#[test]
fn the_demo_plays_every_game_and_again_on_the_same_database() {
    let scratch = Scratch::new();
    let screen = scratch.ok(&["demo"]);
    assert!(screen.lines().count() < 24, "{screen}");
    assert!(screen.lines().all(|line| line.chars().count() <= 80), "{screen}");
    let cells = |game| {
        let line = screen.lines().find(|line| line.starts_with(game)).unwrap();
        Vec::from_iter(line.split_whitespace())
    };
    for game in ["tictactoe", "connect4", "nim", "isolation", "sith-vs-rebels", "chess"] {
        let report = &scratch.json(&["standings", &format!("{game} round-robin")])[0]["standings"][0];
        let share = format!("{:.0}%", 100.0 * report["share"].as_f64().unwrap());
        assert_eq!(cells(game)[1..4], ["60", report["bot"].as_str().unwrap(), &share]);
    }
    assert_eq!(cells("sokoban")[1], "12");
    assert_has(
        &scratch.ok(&cells("  fairply standings")[1..]),
        &["round-robin: finished"],
    );
    second_demo(&scratch);
    let played = scratch.sql(
        "SELECT count(DISTINCT game) AS kinds, count(*) AS games, (SELECT count(*) FROM attempts) AS attempts
         FROM games WHERE tournament_id IN (SELECT id FROM tournaments WHERE status = 'finished')",
    );
    assert_eq!(played, [json!({"kinds": 6, "games": 720, "attempts": 24})]);
    assert_eq!(
        scratch.sql("SELECT count(*) AS n FROM games WHERE reason = 'disconnect'"),
        [json!({"n": 0})]
    );
}

#[cfg(not(unix))]
fn second_demo(scratch: &Scratch) {
    assert_eq!(scratch.json(&["demo"]).len(), 7);
}

/// With `--watch`, it keeps ladders going until it is interrupted, and then leaves no process behind.
#[cfg(unix)]
fn second_demo(scratch: &Scratch) {
    use std::fs::File;

    use crate::{
        programs::script::{children, lines, wait_until_gone},
        support::{Process, eventually},
    };

    let file = |name| File::create(scratch.dir().join(name)).unwrap();
    let mut demo = scratch.command(&["demo", "--json", "--watch", "--listen", "127.0.0.1:0"]);
    let mut demo = Process(demo.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap());
    // Each tournament gets its own share of patience.
    for tournaments in 1..=7 {
        crate::programs::script::wait_for_lines(scratch, "stdout", tournaments);
    }
    let invitation = |line: &String| Some(line.strip_prefix("Watch the games at ")?.to_owned());
    let url = eventually("the address", || lines(scratch, "stderr").iter().find_map(invitation));
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let get = |path| {
        agent
            .get(format!("{url}/api/v1/{path}"))
            .call()
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap()
    };
    eventually("four bots", || {
        (get("bots").matches(r#""online":true"#).count() == 4).then_some(())
    });
    assert_eq!(get("tournaments").matches(r#""format":"ladder""#).count(), 6);

    let launched = children(&demo);
    demo.signal(nix::sys::signal::Signal::SIGINT);
    assert!(demo.wait().success());
    if cfg!(target_os = "linux") {
        wait_until_gone(&launched);
    }
}
