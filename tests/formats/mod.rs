//! Every format, the sequential test, opening books and ratings, through the real binary with house bots.

mod books;
mod ratings;
mod sequential;
#[cfg(unix)]
mod sets;
mod tables;

/// Two plies lead to 8 positions that are undecided.
const SMALL_NIM: &str = "nim:heaps=2-3";

/// The arguments of a run whose games depend only on its seed, however busy the machine is.
fn run<'a>(game: &'a str, bots: &[&'a str], rules: &[&'a str]) -> Vec<&'a str> {
    let mut args = vec!["run", "--game", game, "--seed", "1", "--clock", "60s"];
    args.extend(bots.iter().flat_map(|&bot| ["--bot", bot]));
    args.extend(rules);
    args
}

/// The lines of `text` with single spaces between their words, so that no test depends on a column's width.
fn lines(text: &str) -> Vec<String> {
    text.lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
        .collect()
}

/// Checks that `command` prints from running counts what it prints from the games, which a filter on time has it read.
#[track_caller]
fn assert_counts_match_games(scratch: &crate::support::Scratch, command: &[&str]) {
    let output = |flags: &[&str]| {
        let mut lines = lines(&scratch.ok(&[command, flags].concat()));
        // It names bots in the order in which they were read.
        lines.retain(|line| !line.contains("taken no points"));
        lines
    };
    let from_games = output(&["--since", "2000-01-01"]);
    assert!(from_games.len() > 1, "{from_games:?}");
    assert_eq!(output(&[]), from_games, "{command:?}");
}

#[track_caller]
fn assert_has_line(text: &str, start: &str) {
    assert!(
        lines(text).iter().any(|line| line.starts_with(start)),
        "no line starts with `{start}`:\n{text}"
    );
}
