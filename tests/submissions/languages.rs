//! Each language, built by its recipe.

use std::fs;

use serde_json::json;

use crate::{arbiter::cast::*, support::Scratch};

const C: &str = r#"
#include <stdio.h>
#include <string.h>
int main(void) {
    char line[9999], id[99], move[99];
    int ply;
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("{\"type\":\"hello\",\"protocol\":1,\"name\":\"c\"}");
    while (fgets(line, sizeof line, stdin)) {
        if (!strstr(line, "\"type\":\"turn\"")) continue;
        sscanf(strstr(line, "\"game_id\":"), "\"game_id\":\"%98[^\"]", id);
        sscanf(strstr(line, "\"ply\":"), "\"ply\":%d", &ply);
        sscanf(strstr(line, "\"legal\":"), "\"legal\":[\"%98[^\"]", move);
        printf("{\"type\":\"move\",\"game_id\":\"%s\",\"ply\":%d,\"move\":\"%s\"}\n", id, ply, move);
    }
}
"#;

#[test]
#[ignore = "needs bubblewrap, Python, Node.js, C and C++ compilers and a JDK"]
fn every_starter_and_one_file_of_c_are_valid_submissions() {
    let scratch = Scratch::new();
    for lang in ["cpp", "java", "js", "python", "rust"] {
        scratch.ok(&["new", &format!("in/{lang}"), "--lang", lang]);
    }
    scratch.write("in/c.c", C);
    // Optimising would only make the test slower.
    let manifest = scratch.dir().join("in/rust/Cargo.toml");
    let unoptimised = fs::read_to_string(&manifest).unwrap() + "\n[profile.release]\nopt-level = 0\n";
    fs::write(manifest, unoptimised).unwrap();

    let args = "run --game connect4 --submissions in --bot random --format gauntlet --pairs 1 --clock 1m";
    let output = scratch.output(&Vec::from_iter(args.split(' ')));
    let grades = scratch.json(&["grades"]);
    assert_eq!(column(&grades, "games"), json!([2, 2, 2, 2, 2, 2]), "{output:?}");
    assert_eq!(column(&grades, "forfeits"), json!([0, 0, 0, 0, 0, 0]), "{output:?}");
}
