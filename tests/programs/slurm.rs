//! The manual's recipe for a cluster, with a stand-in for `sbatch` that runs one task here.

use std::{net::TcpListener, process::Command};

use crate::programs::script::{lines, script, with_bot};

#[test]
fn the_recipe_plays_and_keeps_the_tokens_from_the_bots() {
    let manual = include_str!("../../docs/guides/deploying.md");
    let recipe = &manual[manual.find("new_token=").unwrap()..];
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string();
    let recipe = recipe[..recipe.find("```").unwrap()]
        .replace(
            "0.0.0.0:7440 &",
            &format!("{address} --require-tokens >/dev/null & trap \"kill $!\" EXIT"),
        )
        .replace("$(hostname):7440", &address)
        .replace("--clock 1s", "--clock 1m --pairs 2")
        .replace("deploy/workers.sbatch", "workers.sbatch")
        .replace("./new_bot ./old_bot", "./bot ./bot");
    let scratch = with_bot("env >>seen; hello; play");
    scratch.write(
        "workers.sbatch",
        include_str!("../../deploy/workers.sbatch").replace("idle 1m", "idle 3s"),
    );
    script(&scratch, "bin/sbatch", r#"exec sh "$@""#);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_fairply"), scratch.dir().join("bin/fairply")).unwrap();

    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &recipe])
        .current_dir(scratch.dir())
        .env_clear()
        .env("FAIRPLY_SERVER", address);
    let output = shell
        .env("PATH", format!("{}/bin:/usr/bin:/bin", scratch.dir().display()))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(scratch.sql("SELECT id FROM games WHERE reason = 'normal'").len(), 4);
    let seen = lines(&scratch, "seen");
    assert!(
        !seen.is_empty() && !seen.iter().any(|line| line.to_uppercase().contains("TOKEN")),
        "{seen:?}"
    );
}
