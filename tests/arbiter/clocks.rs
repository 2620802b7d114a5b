//! Time is charged to a bot only when the bot spent it.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::{
    arbiter::{cast::*, relay},
    support::{Client, eventually, hello},
};

#[test]
fn a_silent_bot_loses_at_its_deadline_and_the_tournament_goes_on() {
    let (scratch, served) = arbiter(&[]);
    let began = Instant::now();
    let Duel {
        id, mut ada, mut bo, ..
    } = duel(&served, json!({"clock": "200ms"}));
    let over = bo.expect("game_over");
    assert!(began.elapsed() > Duration::from_millis(225));
    assert_has(&over, json!({"result": "0-1", "reason": "timeout", "last_move": null}));
    assert_says(text(&over["detail"]), &["ada", "200 ms allowed", "25 ms"]);

    assert_eq!(ada.expect("game_over"), over);
    assert_eq!(ada.expect("game_start")["seat"], 1);
    assert_eq!(served.finished(&id)["games_played"], 2);
    assert_eq!(
        count(&scratch, "SELECT count(*) FROM games WHERE reason = 'timeout'"),
        2
    );
}

#[test]
fn a_bank_is_charged_the_stored_time_and_gains_the_increment() {
    let (_scratch, served) = arbiter(&[]);
    let Duel {
        mut ada, mut bo, turn, ..
    } = duel(&served, json!({"clock": "300+2", "max_lag": "0ms"}));
    assert_has(&turn, json!({"time_ms": 300_000, "opponent_time_ms": 300_000}));
    std::thread::sleep(Duration::from_millis(50));
    ada.answer(&turn);
    let reply = bo.expect("turn");
    bo.answer(&reply);
    let next = ada.expect("turn");
    ada.send(&resign(&next));

    let game = served.get(&format!("/games/{}", text(&ada.expect("game_over")["game_id"])));
    let used = number(&game["times_ms"][0]);
    let credit = number(&game["credits_ms"][0]);
    assert!(used + credit >= 50.0, "{game}");
    assert_eq!(number(&next["time_ms"]), (302_000.0 - used).floor());
    assert_eq!(reply["opponent_time_ms"], next["time_ms"]);
}

#[test]
fn network_delay_is_not_billed_as_thought_but_its_credit_is_capped() {
    let (scratch, served) = arbiter(&[]);
    let mut ada = Client::join(
        &relay::start(served.authority(), Duration::from_millis(450)),
        &hello("ada", 1),
    );
    eventually("a round trip to be measured", || {
        ada.poll(Duration::from_millis(20));
        served.get("/bots")["bots"][0]["round_trip_ms"].as_f64()
    });
    let _bo = regular(&served, "bo", 1);
    let mut first_game = |max_lag: &str| {
        let id = served.create(rules(
            json!({"game": "nim:heaps=1", "clock": "800ms", "max_lag": max_lag}),
        ));
        let turn = ada.skip_to("turn");
        ada.send(&with(
            Client::reply(&turn, &turn["legal"][0]),
            json!({"info": {"time_ms": 0}}),
        ));
        // Read from the history, since bo's win in the second game needs nothing more from ada.
        let games = await_page(&served, &format!("/games?tournament={id}"), |page| {
            !list(&page["games"]).is_empty()
        });
        list(&games["games"]).last().unwrap().clone()
    };
    assert_has(&first_game("5s"), json!({"result": "1-0", "reason": "normal"}));
    assert!(count(&scratch, "SELECT max(credit_ms) FROM moves") >= 900);

    // Time for which a busy machine starves the arbiter is credited too, and may save the move.
    let capped = first_game("10ms");
    assert!(
        capped["reason"] == "timeout" || number(&capped["credits_ms"][0]) > 75.0,
        "{capped}"
    );
    assert!(
        capped["reason"] == "timeout" || metric(&served, "stalled_seconds_total") > 0.06,
        "{capped}"
    );
}

#[test]
fn late_pongs_earn_a_fifth_of_a_move_at_most_and_nothing_on_this_machine() {
    for (flags, most) in [(&[][..], 0.0), (&["--allow-host", "club.example.org", "--open"], 60.0)] {
        let (_scratch, served) = arbiter(flags);
        let mut ada = Client::join(
            &relay::start(served.authority(), Duration::from_millis(100)),
            &hello("ada", 1),
        );
        eventually("a round trip to be measured", || {
            ada.poll(Duration::from_millis(20));
            served.get("/bots")["bots"][0]["round_trip_ms"].as_f64()
        });
        let _bo = regular(&served, "bo", 1);
        served.create(rules(json!({"game": "nim:heaps=1", "clock": "300ms", "margin": "1m"})));
        let turn = ada.skip_to("turn");
        ada.answer(&turn);
        let game = served.get(&format!("/games/{}", text(&ada.expect("game_over")["game_id"])));
        let stalled = 1000.0 * metric(&served, "stalled_seconds_total");
        assert!(
            (most..=most + stalled).contains(&number(&game["credits_ms"][0])),
            "{game}"
        );
    }
}

#[cfg(unix)]
mod stalls {
    use std::collections::HashMap;

    use nix::sys::signal::Signal::{SIGCONT, SIGSTOP};

    use super::*;
    use crate::support::WAIT_TIMEOUT;

    #[test]
    fn a_frozen_arbiter_costs_a_prompt_bot_nothing_and_does_not_save_a_silent_one() {
        let (_scratch, served) = arbiter(&[]);
        let Duel {
            mut ada, mut bo, turn, ..
        } = duel(&served, json!({"clock": "1500ms"}));
        served.process.signal(SIGSTOP);
        std::thread::sleep(Duration::from_millis(50));
        ada.answer(&turn);
        std::thread::sleep(Duration::from_secs(2));
        served.process.signal(SIGCONT);

        assert_has(&bo.expect("turn"), json!({"ply": 1, "time_ms": 1500}));
        let over = ada.expect("game_over");
        assert_has(&over, json!({"result": "1-0", "reason": "timeout"}));
        let game = served.get(&format!("/games/{}", text(&over["game_id"])));
        assert!(number(&game["credits_ms"][0]) > 1500.0, "{game}");
    }

    #[test]
    fn a_bot_that_gave_its_socket_up_during_a_stall_has_time_to_return() {
        let (_scratch, served) = arbiter(&[]);
        let Duel { ada, mut bo, turn, .. } = duel(&served, json!({"clock": "1s"}));
        served.process.signal(SIGSTOP);
        std::thread::sleep(Duration::from_millis(50));
        drop(ada);
        std::thread::sleep(Duration::from_millis(1500));
        served.process.signal(SIGCONT);
        assert_eq!(bo.poll(Duration::from_millis(1500)), None);

        let mut ada = served.join("ada", 1);
        assert_eq!(ada.welcome["resumed"], json!([turn["game_id"]]));
        let turn = ada.skip_to("turn");
        ada.answer(&turn);
        assert_eq!(bo.expect("turn")["ply"], 1);
    }

    /// The arbiter runs in short bursts, and the bots answer between them. However slow this test's own thread is, a
    /// bot has then had a turn in hand, while the arbiter could run, for one burst at most.
    #[test]
    fn a_starved_arbiter_with_256_games_blames_no_prompt_bot() {
        let (_scratch, served) = arbiter(&[]);
        // For each of a bot's games: whether it has seat 0, and whether its latest answer was prompt.
        let mut bots = ["ada", "bo"].map(|name| (served.join(name, 256), HashMap::new()));
        let mut resumed = Instant::now();
        served.create(rules(
            json!({"game": "nim:heaps=12", "pairs": 10_000, "clock": "50ms", "max_lag": "0ms"}),
        ));
        let mut played = 0;
        let deadline = resumed + WAIT_TIMEOUT;
        while played < 256 {
            assert!(Instant::now() < deadline, "only {played} prompt moves were played");
            served.process.signal(SIGSTOP);
            let short_burst = resumed.elapsed() < Duration::from_millis(30);
            for (bot, answered) in &mut bots {
                while let Some(message) = bot.poll(Duration::ZERO) {
                    let game = message["game_id"].to_string();
                    if message["type"] == "turn" {
                        bot.answer(&message);
                        let before = answered.insert(game, (message["seat"] == 0, short_burst));
                        played += usize::from(before.is_some_and(|(_, prompt)| prompt));
                    } else if message["reason"] == "timeout" {
                        let lost_in_seat_0 = message["result"] == "0-1";
                        assert_ne!(answered.get(&game), Some(&(lost_in_seat_0, true)), "{message}");
                    }
                }
            }
            std::thread::sleep(Duration::from_millis(80));
            resumed = Instant::now();
            served.process.signal(SIGCONT);
            std::thread::sleep(Duration::from_millis(12));
        }
        assert!(metric(&served, "stalled_seconds_total") > 0.1);
    }
}
