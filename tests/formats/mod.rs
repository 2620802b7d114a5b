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
        lines.join(" ")
    };
    let from_games = output(&["--since", "2000-01-01"]);
    let from_counts = output(&[]);
    // A sum in another order can round the other way.
    let is_near = |a: &str, b: &str| {
        a.parse::<f64>()
            .ok()
            .zip(b.parse::<f64>().ok())
            .is_some_and(|(a, b)| (a - b).abs() < 0.011)
    };
    let words = [&from_counts, &from_games].map(|text| Vec::from_iter(text.split([' ', ','])));
    let are_alike =
        words[0].len() == words[1].len() && words[0].iter().zip(&words[1]).all(|(a, b)| a == b || is_near(a, b));
    assert!(
        are_alike && !from_games.is_empty(),
        "{command:?}:\n{from_counts}\n{from_games}"
    );
}

#[track_caller]
fn assert_has_line(text: &str, start: &str) {
    assert!(
        lines(text).iter().any(|line| line.starts_with(start)),
        "no line starts with `{start}`:\n{text}"
    );
}
