//! The commands of the guides that lead to a ladder, in order.

use std::fs;

use crate::{
    starters::{in_project, read, shell},
    support::{Process, Scratch, Served, eventually},
};

/// A game's id, as tables print it.
fn id_in(text: &str) -> Option<&str> {
    text.split_whitespace()
        .find(|word| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Follows the guide in `file` until `player` has played on the ladder of `game`, and gives the last command's output.
///
/// A Python block is saved under the name in its first line. `serve` gets a free port, it and `bot` stay running, and
/// the id in a `show` gives way to the first that `history` printed.
fn follow(file: &str, game: &str, player: &str) -> String {
    let scratch = Scratch::new();
    let page = read(in_project(file));
    let mut dir = scratch.dir().to_owned();
    let mut id = String::new();
    let mut output = String::new();
    let mut arbiter = None::<Served>;
    let mut bots = Vec::new();
    for (language, block) in shell::blocks(&page) {
        if language == "python" {
            fs::write(
                dir.join(block.lines().next().unwrap().strip_prefix("# ").unwrap()),
                block,
            )
            .unwrap();
            continue;
        }
        assert_eq!(language, "console", "this block would go untested:\n{block}");
        for line in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
            if let Some(folder) = line.strip_prefix("cd ") {
                dir.push(folder);
            } else if line.starts_with("fairply serve ") {
                let command = shell::command(&dir, &format!("exec {line} --listen 127.0.0.1:0"));
                arbiter = Some(Served::start(&scratch, command));
            } else if line.starts_with("fairply bot ") {
                let arbiter = arbiter.as_ref().unwrap();
                let mut command = shell::command(&dir, &format!("exec {line} --server {}", arbiter.url));
                bots.push(Process(command.spawn().unwrap()));
            } else {
                if let Some(arbiter) = arbiter.as_ref().filter(|_| !bots.is_empty()) {
                    wait_for_games(arbiter, game, player);
                }
                output = shell::run(
                    &dir,
                    &id_in(line).map_or(line.to_owned(), |shown| line.replace(shown, &id)),
                );
                if line.starts_with("fairply history ") {
                    id = id_in(&output).unwrap().to_owned();
                }
            }
        }
    }
    output
}

fn wait_for_games(arbiter: &Served, game: &str, player: &str) {
    eventually("the bot to play on the ladder", || {
        let ladder = arbiter.get(&format!("/ladders/{game}"));
        let played = |row: &serde_json::Value| row["bot"] == player && row["games"].as_u64() >= Some(6);
        ladder["standings"].as_array().unwrap().iter().any(played).then_some(())
    });
}

#[test]
#[ignore = "needs Python"]
fn the_tutorial_leads_from_new_to_a_ladder() {
    let output = follow("docs/guides/writing-a-bot.md", "isolation", "ada@2");
    assert!(
        output.contains("isolation ladder") && output.contains("ada@2"),
        "{output}"
    );
}

#[test]
#[ignore = "needs Python"]
fn the_guide_to_a_game_of_ones_own_leads_from_new_to_its_ladder() {
    let output = follow("docs/guides/own-game.md", "pig", "hold20");
    assert!(output.contains("pig ladder") && output.contains("hold5"), "{output}");
}
