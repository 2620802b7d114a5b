//! What to type in place of a flag that was written for fastchess or cutechess.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

/// The start of each word that fairply does not take, and what it has for that.
const EQUIVALENTS: [(&str, &str); 17] = [
    ("-engine", "--engine"),
    ("-each", "--each"),
    ("-variant", "--game chess:variant=960"),
    ("-rounds", "--pairs N"),
    ("-games", "--pairs N"),
    ("--games", "--pairs N"),
    ("-repeat", "--pairs N"),
    ("-concurrency", "--concurrency N"),
    ("-use-affinity", "--pin"),
    ("-sprt", "--sprt 0,5 --sprt-model normalized"),
    ("elo0=", "--sprt 0,5 --sprt-model normalized"),
    ("-openings", "--openings FILE"),
    ("-draw", "--draw"),
    ("-resign", "--resign"),
    ("-maxmoves", "--max-moves N"),
    ("-pgnout", "--pgn FILE"),
    ("-srand", "--seed N"),
];

/// Advice on each such word among the `args` of a command line that was refused.
pub fn advice(args: &[String]) -> Option<String> {
    let is_typed = |word: &str| args.iter().any(|arg| arg.starts_with(word));
    let typed = EQUIVALENTS.iter().filter(|(word, _)| is_typed(word));
    let lines = Vec::from_iter(typed.map(|(word, ours)| format!("\nfor {word} write {ours}")));
    let heading = "The guide \"Coming from fastchess\" translates its flags:";
    (!lines.is_empty()).then(|| heading.to_owned() + &lines.concat())
}

/// Reads a file's name, which must not be written as `file=NAME`.
pub fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if path.to_string_lossy().starts_with("file=") && !path.exists() {
            return Err("give the file's name alone, without file= or format=");
        }
        Ok(path)
    })
}
