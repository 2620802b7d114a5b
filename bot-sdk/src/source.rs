//! The source of both SDKs, of which a starter bot carries a copy. It is no part of the SDK's stable API.

use include_dir::{Dir, include_dir};

/// This crate's `src`.
pub static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// This crate's `examples`.
pub static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

macro_rules! python_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../python/src/fairply/", $name)))),*]
    };
}

/// The files of the Python package, by name. They are listed, as Python leaves its caches in their folder.
pub static PYTHON: &[(&str, &str)] = python_files![
    "__init__.py",
    "_active_games.py",
    "_address.py",
    "_answer.py",
    "_client.py",
    "_dialer.py",
    "_errors.py",
    "_game.py",
    "_known_moves.py",
    "_openspiel_game.py",
    "_openspiel_load.py",
    "_pipes.py",
    "_referee_games.py",
    "_referee_hello.py",
    "_referee_json.py",
    "_referee_stdio.py",
    "_session.py",
    "_stdio.py",
    "_tls.py",
    "_turn.py",
    "_wire.py",
    "openspiel.py",
    "py.typed",
    "referee.py",
];

#[test]
fn every_file_of_the_python_package_is_listed() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/python/src/fairply")).unwrap();
    let mut names: Vec<_> = folder.map(|entry| entry.unwrap().file_name()).collect();
    names.retain(|name| name != "__pycache__");
    names.sort();
    let listed: Vec<_> = PYTHON.iter().map(|(name, _)| *name).collect();
    assert_eq!(names, listed);
}
