//! What is generated from the code. `bot-sdk/python/tests/test_schema.py` holds real messages against the schema.

use serde_json::Value;

use crate::{in_project, read, support::Scratch};

#[test]
fn the_published_schema_is_the_generated_one() {
    let published: Value = serde_json::from_str(&read(in_project("docs/protocol.schema.json"))).unwrap();
    let generated: Value = serde_json::from_str(&Scratch::new().ok(&["schema"])).unwrap();
    assert!(published == generated, "it is stale; run: cargo run -- schema > docs/protocol.schema.json");
    assert_eq!(Scratch::new().json(&["schema"]), [generated]);
}

#[test]
fn every_shell_gets_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Scratch::new().ok(&["completions", shell]);
        assert!(script.contains("standings") && script.contains("opening-plies"), "{shell}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs bash"]
fn bash_completes_a_language() {
    let script = r#"eval "$(fairply completions bash)"; COMP_WORDS=(fairply new ada --lang py); COMP_CWORD=4
        _fairply fairply py --lang; echo "${COMPREPLY[@]}""#;
    let scratch = Scratch::new();
    scratch.write("complete.bash", script);
    assert_eq!(crate::shell::run(scratch.dir(), "bash complete.bash"), "python\n");
}
