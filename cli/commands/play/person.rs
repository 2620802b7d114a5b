//! A person at the keyboard.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::{Result, anyhow};
use fairply_bots::lab::Position;
use fairply_games::Spec;
use fairply_match::SeatId;
use fairply_protocol::Reason;
use fairply_runner::LocalMatch;

/// Far longer than any move.
const MAX_LINE_LENGTH: u64 = 4096;

/// Asks on `screen` until it is given a legal move, a resignation, or the end of the input.
pub fn take_turn(spec: &Spec, game: &mut LocalMatch, seat: SeatId, screen: &mut dyn Write) -> Result<()> {
    // A typing mistake must not forfeit the game, so each move is tried on a copy first.
    let mut copy = Position::new(spec, &game.state().transcript().moves.to_vec().join(" "))?;
    game.begin_turn(seat);
    let what_happened = loop {
        writeln!(screen, "legal moves: {}", copy.legal_summary())?;
        write!(screen, "seat {seat}, your move (or resign): ")?;
        screen.flush()?;
        match read_line(screen)?.as_deref() {
            None => break "left the game: the input ended",
            Some("resign" | "quit" | "exit" | "q") => break "resigned",
            Some("") => {}
            Some(text) => match copy.play(text) {
                Ok(()) => {
                    return game
                        .play(seat, game.state().ply_of(seat), text, None)
                        .map_err(|why| anyhow!(why));
                }
                Err(illegal) => writeln!(screen, "{illegal}. Try again.")?,
            },
        }
    };
    game.forfeit(
        seat,
        Reason::Resign,
        format!("{} {what_happened}.", game.state().player(seat)),
    );
    Ok(())
}

/// The next line in lower case, or `None` at the end of the input.
fn read_line(screen: &mut dyn Write) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let ended = io::stdin().lock().take(MAX_LINE_LENGTH).read_until(b'\n', &mut line)? == 0;
    if ended || !io::stdin().is_terminal() {
        // Nothing has echoed the line's end.
        writeln!(screen)?;
    }
    let text = String::from_utf8_lossy(&line)
        .trim_start_matches('\u{feff}')
        .trim()
        .to_ascii_lowercase();
    Ok((!ended).then_some(text))
}
