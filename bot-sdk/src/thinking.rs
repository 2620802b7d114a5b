//! Running a bot's code for one turn, on a thread that may block and may panic.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use fairply_protocol::{FromBot, Move, Resign};

use crate::Turn;

/// A bot or a solver in one game, with its type erased. It gives a move, gives up, or says why it cannot play.
pub(crate) type Mind = Box<dyn FnMut(&mut Turn) -> Result<Option<String>, String> + Send>;

/// Makes the [`Mind`] for a game, at its first turn.
pub(crate) type Factory = Arc<dyn Fn(&Turn) -> Result<Mind, String> + Send + Sync>;

/// The answer to one turn.
#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub ply: u32,
    /// The move, unless the answer is a resignation.
    pub played: Option<String>,
    /// The message for the arbiter.
    pub message: String,
}

/// Answers `turn`, first making the `mind` if there is none. A panic becomes a resignation of this one game.
pub(crate) fn think(factory: &Factory, mind: &mut Option<Mind>, mut turn: Turn, pace: Duration) -> Answer {
    // After a panic the mind is never asked again, so nothing can see it half-updated.
    let chosen = catch_unwind(AssertUnwindSafe(|| match mind {
        Some(mind) => mind(&mut turn),
        None => mind.insert(factory(&turn)?)(&mut turn),
    }));
    let chosen = chosen.unwrap_or_else(|panic| Err(format!("the bot panicked: {}", panic_text(&*panic))));
    let (game_id, ply) = (turn.message.game_id.as_str(), turn.ply());
    let resign = |log: Option<String>| {
        let resign =
            Resign { game_id: game_id.to_owned(), crashed: log.is_some().then_some(true), log, signalled: None };
        Answer { ply, played: None, message: FromBot::Resign(resign).to_json() }
    };
    match chosen {
        Ok(Some(text)) => {
            std::thread::sleep(pace.min(turn.time() / 2).saturating_sub(turn.read_at.elapsed()));
            let info = (!turn.info.is_empty()).then(|| serde_json::value::to_raw_value(&turn.info).ok()).flatten();
            let reply = Move { game_id: game_id.into(), ply, text: text.as_str().into(), info: info.as_deref() };
            Answer { ply, message: FromBot::Move(reply).to_json(), played: Some(text) }
        }
        Ok(None) => resign(None),
        Err(log) => {
            crate::notice(format_args!("giving up game {game_id}: {log}"));
            resign(Some(log))
        }
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<&str>().copied();
    text.or_else(|| panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message")
}
