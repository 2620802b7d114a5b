//! A person at the keyboard.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::{Result, anyhow};
use fairply_bots::lab::legal_summary;
use fairply_match::{GameType, Match, SeatId};
use fairply_protocol::{Reason, printable};
use fairply_runner::LocalMatch;

/// Far longer than any move that a person types.
const MAX_LINE_LENGTH: u64 = 4096;

/// Asks on `screen` for a move or a resignation. After a move that is refused, the match asks the seat again.
pub fn take_turn(game_type: &GameType, game: &mut LocalMatch, seat: SeatId, screen: &mut dyn Write) -> Result<()> {
    match game.take_refusal(seat) {
        Some(why) => writeln!(screen, "{}. Try again.", printable(why.trim_end_matches('.')))?,
        None if game_type.referee().is_some() => print_state(game.state(), seat, screen)?,
        None => {}
    }
    let legal = game.state().rules().legal(seat);
    game.begin_turn(seat);
    let what_happened = loop {
        if let Some(legal) = &legal {
            writeln!(screen, "legal moves: {}", printable(&legal_summary(legal)))?;
        }
        write!(screen, "seat {seat}, your move (or resign): ")?;
        screen.flush()?;
        match read_line(screen)? {
            None => break "left the game: the input ended",
            Some(text) if text.is_empty() => {}
            Some(text) if is_resignation(&text, legal.as_deref()) => break "resigned",
            Some(text) => {
                let ply = game.state().ply_of(seat);
                return game.play(seat, ply, &text, None).map_err(|why| anyhow!(why));
            }
        }
    };
    game.forfeit(
        seat,
        Reason::Resign,
        format!("{} {what_happened}.", game.state().player(seat)),
    );
    Ok(())
}

/// Prints what a bot in `seat` would be shown, unless that is the board that has just been printed.
fn print_state(state: &Match, seat: SeatId, screen: &mut dyn Write) -> io::Result<()> {
    let mut view = Vec::new();
    state.rules().write_view(Some(seat), &mut view);
    let view = String::from_utf8_lossy(&view);
    if !state.is_hidden() && view == state.rules().render() {
        return Ok(());
    }
    writeln!(screen, "seat {seat} sees: {}", printable(&view))
}

/// A word that the game may mean as a move is played as one.
fn is_resignation(text: &str, legal: Option<&[String]>) -> bool {
    let is = |word: &str| word.eq_ignore_ascii_case(text);
    match legal {
        Some(legal) => ["resign", "quit", "exit", "q"].into_iter().any(is) && !legal.iter().any(|listed| is(listed)),
        None => is("resign"),
    }
}

/// The next line, or `None` at the end of the input.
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
        .to_owned();
    Ok((!ended).then_some(text))
}
