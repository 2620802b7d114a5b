//! The manual's commands for a class, and its recipe for workers on a cluster.

use std::fs;

use super::class::*;
use crate::{
    arbiter::cast::*,
    programs::script::script,
    starters::shell,
    support::{Scratch, Served, eventually},
};

/// The commands of a console block, each with the output that is shown for it.
fn commands(block: &str) -> Vec<(&str, &str)> {
    let parts = block.strip_prefix("$ ").unwrap().split("\n$ ");
    parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect()
}

/// The guide is followed as it stands, but on a free port, with a deadline that never comes, and with fewer games. A file
/// that it shows before it exists is written.
#[test]
#[ignore = "needs bubblewrap and Python"]
fn the_class_guide_leads_from_the_list_to_the_gradebook() {
    let scratch = Scratch::new();
    let read = |name: &str| fs::read_to_string(scratch.dir().join(name)).unwrap_or_default();
    let mut arbiter = None::<Served>;
    let mut output = String::new();
    for (language, block) in shell::blocks(include_str!("../../docs/guides/class-ladder.md")) {
        if language == "toml" {
            scratch.write("class.toml", block.replace("2027-", "2999-").replace("200ms", "1m"));
            continue;
        }
        assert_eq!(language, "console", "this block would go untested:\n{block}");
        for (line, shown) in commands(block) {
            if let Some(file) = line.strip_prefix("cat ").filter(|file| read(file).is_empty()) {
                scratch.write(file, shown);
            } else if line.starts_with("fairply serve ") {
                let command = shell::command(scratch.dir(), &format!("exec {line} --listen 127.0.0.1:0"));
                arbiter = Some(Served::start(&scratch, command));
            } else {
                let url = arbiter.as_ref().map_or("", |arbiter| &arbiter.url);
                let tokens = read("tokens.csv");
                let token = tokens.lines().find_map(|row| row.strip_prefix("knightrider,"));
                let line = line
                    .replace("club.example.org", url)
                    .replace("fp_…", token.unwrap_or_default())
                    .replace("200ms", "1m")
                    .replace("--pairs 10", "--pairs 1")
                    .replace("--pairs 50", "--pairs 2");
                let mut command = shell::command(scratch.dir(), &line);
                command.envs(arbiter.as_ref().map(|arbiter| ("FAIRPLY_SERVER", &arbiter.url)));
                output = shell::ok(command);
                if line.starts_with("fairply submit ") {
                    let path = "/games?bot=knightrider&limit=4";
                    await_page(arbiter.as_ref().unwrap(), path, |page| list(&page["games"]).len() == 4);
                }
            }
        }
    }
    let absent = "20273,2,deep-teal,,,0,0,,,,,,absent: nothing was handed in";
    assert_says(
        &read("grades.csv"),
        &["Student ID,Group,bot,", "20271,1,knightrider,1,", absent],
    );
    assert_says(&output, &["20271,1,knightrider,", ",8,0,", "20273,2,deep-teal,,,0,0,"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_recipe_for_slurm_starts_a_worker() {
    let class = Class::start(&[&["--submissions", "--cores", "0"]]);
    let _submit = class.begin_to_submit("ada", "good");
    let manual = include_str!("../../docs/guides/deploying.md");
    let (_, recipe) = shell::blocks(manual)
        .find(|(_, block)| block.starts_with("worker_token="))
        .unwrap();
    let recipe = recipe
        .replace("$(hostname):7440", class.served.authority())
        .replace("sbatch deploy/", "./sbatch ");
    let task = include_str!("../../deploy/submissions.sbatch").replace("idle 10m", "idle 1s");
    class.scratch.write("submissions.sbatch", task);
    script(&class.scratch, "sbatch", r#"exec sh "$@""#);
    shell::run(class.scratch.dir(), &recipe);
    eventually("the build", || {
        (class.submissions()[0]["status"] == "ready").then_some(())
    });
}
