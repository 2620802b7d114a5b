//! A person at the keyboard.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::Result;
use fairply_bots::lab::Position;
use fairply_protocol::Reason;

use super::Answer;

/// Far longer than any move.
const LONGEST_LINE: u64 = 4096;

/// Asks on `screen` until it is given a legal move, a resignation, or the end of the input.
pub fn ask(position: &Position, screen: &mut dyn Write) -> Result<Answer> {
    loop {
        writeln!(screen, "legal moves: {}", position.legal_summary())?;
        write!(screen, "seat {}, your move (or resign): ", position.game().to_move())?;
        screen.flush()?;
        let mut line = Vec::new();
        let ended = io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0;
        if ended || !io::stdin().is_terminal() {
            // Nothing has echoed the line's end.
            writeln!(screen)?;
        }
        let text = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_ascii_lowercase();
        match text.as_str() {
            _ if ended => return Ok(Answer::GivesUp(Reason::Resign, "left the game: the input ended.".to_owned())),
            "resign" | "quit" | "exit" | "q" => return Ok(Answer::GivesUp(Reason::Resign, "resigned.".to_owned())),
            "" => {}
            _ => match position.game().boxed_clone().try_play(&text) {
                Ok(()) => return Ok(Answer::Move { text, info: serde_json::Value::Null }),
                Err(illegal) => writeln!(screen, "{illegal}. Try again.")?,
            },
        }
    }
}
