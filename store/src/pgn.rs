//! Games of chess as PGN, the same from the command line and over HTTP.

use std::{fmt::Write, time::Duration};

use fairply_games::{Game as _, chess::SanWriter};
use fairply_match::{Evaluation, SeatId};
use fairply_protocol::{Clock, Reason};

use crate::{
    columns::parse,
    error::{Result, corrupt},
    game::Game,
};

const LINE_WIDTH: usize = 79;
/// The tag that names the tournament of a game.
pub const TOURNAMENT_TAG: &str = "TournamentId";

/// The PGN of those of `games` that are chess, each with a blank line after it.
pub fn games_pgn(games: &[Game]) -> Result<Vec<u8>> {
    let mut pgn = String::new();
    for game in games {
        let Some(mut start) = game.game.chess() else { continue };
        if let Some(fen) = &game.start {
            start = start.starting_at(fen).map_err(|why| corrupt("a start position", why))?;
        }
        let fen = (game.start.is_some() || start.is_960()).then(|| start.fen());
        write_tags(&mut pgn, game, fen, start.is_960())?;
        write_moves(&mut pgn, game, SanWriter::new(start))?;
    }
    Ok(pgn.into_bytes())
}

fn write_tags(pgn: &mut String, game: &Game, fen: Option<String>, is_960: bool) -> Result<()> {
    let mut tag = |name: &str, value: &str| {
        let value = value
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace(char::is_control, " ");
        pgn.extend(["[", name, " \"", &value, "\"]\n"]);
    };
    tag("Event", &game.tournament_name);
    tag("Site", "?");
    tag(
        "Date",
        &game.started_at.get(..10).unwrap_or("????-??-??").replace('-', "."),
    );
    tag("Round", &(game.pair + 1).to_string());
    tag("White", game.bot(SeatId(0)));
    tag("Black", game.bot(SeatId(1)));
    tag("Result", &game.result);
    if let Some(fen) = fen {
        tag("SetUp", "1");
        tag("FEN", &fen);
    }
    if is_960 {
        tag("Variant", "Chess960");
    }
    let control = |seat| parse("a clock", game.clock_of(SeatId(seat))).map(time_control);
    if game.clocks.is_empty() {
        tag("TimeControl", &control(0)?);
    } else {
        tag("TimeControl", "?");
        tag("WhiteTimeControl", &control(0)?);
        tag("BlackTimeControl", &control(1)?);
    }
    tag("Termination", termination(parse("a reason", &game.reason)?));
    tag("TerminationDetails", &game.detail);
    tag("PlyCount", &game.moves.len().to_string());
    tag("GameId", &game.id);
    tag(TOURNAMENT_TAG, &game.tournament_id);
    pgn.push('\n');
    Ok(())
}

fn time_control(clock: Clock) -> String {
    let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
    let period = clock
        .moves_to_go(0)
        .map(|moves| format!("{moves}/"))
        .unwrap_or_default();
    let initial = seconds(clock.initial());
    match clock.increment() {
        _ if clock == Clock::UNLIMITED => "-".to_owned(),
        None => format!("{initial}/move"),
        Some(Duration::ZERO) => format!("{period}{initial}"),
        Some(increment) => format!("{period}{initial}+{}", seconds(increment)),
    }
}

/// The words that the PGN standard has.
fn termination(reason: Reason) -> &'static str {
    match reason {
        Reason::Normal | Reason::Resign => "normal",
        Reason::Adjudication | Reason::MaxPlies => "adjudication",
        Reason::Timeout => "time forfeit",
        Reason::IllegalMove | Reason::Incomplete => "rules infraction",
        Reason::Crash | Reason::Disconnect | Reason::Void => "abandoned",
    }
}

fn write_moves(pgn: &mut String, game: &Game, mut san: SanWriter) -> Result<()> {
    let mut line_start = pgn.len();
    let mut add = |words: &str| {
        if pgn.len() - line_start + 1 + words.len() > LINE_WIDTH {
            pgn.push('\n');
            line_start = pgn.len();
        } else if pgn.len() > line_start {
            pgn.push(' ');
        }
        pgn.push_str(words);
    };
    let mut words = String::new();
    for (ply, text) in game.moves.iter().enumerate() {
        words.clear();
        let numbered = match san.next_move() {
            (number, true) => write!(words, "{number}. "),
            (number, false) if ply == 0 => write!(words, "{number}... "),
            _ => Ok(()),
        };
        words += &san.play(text).map_err(|why| corrupt("a move", why))?;
        numbered
            .and_then(|()| write_comment(&mut words, game, ply))
            .expect("writing to memory cannot fail");
        add(&words);
    }
    add(&game.result);
    pgn.push_str("\n\n");
    Ok(())
}

/// As other runners write it: the score in pawns or the plies to mate, the depth, and the time.
fn write_comment(out: &mut String, game: &Game, ply: usize) -> std::fmt::Result {
    let Some(time_ms) = game.times_ms.get(ply).copied().flatten() else {
        return out.write_str(" {book}");
    };
    let info = game.info.get(ply).and_then(Option::as_deref);
    let reported = info.map(|info| Evaluation::of(info.get())).unwrap_or_default();
    let depth = reported.depth.unwrap_or_default() as u32;
    out.write_str(" {")?;
    match (reported.mate.map(|moves| i64::from(moves as i32)), reported.score) {
        (Some(moves @ 1..), _) => write!(out, "+M{}/{depth} ", 2 * moves - 1)?,
        (Some(moves), _) => write!(out, "-M{}/{depth} ", -2 * moves)?,
        (None, Some(score)) => write!(out, "{:+.2}/{depth} ", score.clamp(-1e9, 1e9) / 100.0 + 0.0)?,
        (None, None) => {}
    }
    write!(out, "{:.3}s}}", time_ms / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_are_written_in_seconds() {
        let written =
            ["10+0.1", "40/60", "40/1:30+2", "60+0", "150ms", "inf"].map(|it| time_control(it.parse().unwrap()));
        assert_eq!(written, ["10+0.1", "40/60", "40/90+2", "60", "0.15/move", "-"]);
    }
}
