//! What is generated from the code. `bot-sdk/python/tests/test_schema.py` holds real messages against the schema.

use serde_json::Value;

use crate::{
    starters::{in_project, read},
    support::Scratch,
};

#[test]
fn the_schema_command_prints_the_published_schema() {
    let published: Value = serde_json::from_str(&read(in_project("docs/protocol.schema.json"))).unwrap();
    let printed: Value = serde_json::from_str(&Scratch::new().ok(&["schema"])).unwrap();
    assert!(printed == published);
    assert!(Scratch::new().json(&["schema"]) == [published]);
}

#[test]
fn every_shell_gets_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Scratch::new().ok(&["completions", shell]);
        assert!(
            script.contains("standings") && script.contains("opening-plies"),
            "{shell}"
        );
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
    assert_eq!(
        crate::starters::shell::run(scratch.dir(), "bash complete.bash"),
        "python\n"
    );
}
