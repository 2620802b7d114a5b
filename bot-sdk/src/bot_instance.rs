//! Running a bot's code for one turn, on a thread that may block and may panic.

use std::{
    any::Any,
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use fairply_protocol::{FromBot, Move, Resign};

use crate::{notice::notice, turn::Turn};

/// A bot or a solver in one game, with its type erased. It gives a move, gives up, or says why it cannot play.
pub(crate) type BotInstance = Box<dyn FnMut(&mut Turn) -> Result<Option<String>, String> + Send>;

/// Makes the [`BotInstance`] for a game, at its first turn.
pub(crate) type BotFactory = Arc<dyn Fn(&Turn) -> Result<BotInstance, String> + Send + Sync>;

/// Makes the [`BotInstance`] for a game from its spec, before its first turn.
pub(crate) type UntypedFactory = Arc<dyn Fn(&str) -> BotInstance + Send + Sync>;

/// All that a client can play with.
#[derive(Default)]
pub(crate) struct BotFactories {
    /// By the game's name.
    pub typed: BTreeMap<&'static str, BotFactory>,
    pub untyped: Option<UntypedFactory>,
}

impl BotFactories {
    /// The untyped factory, if the game `spec` is left to it.
    pub fn untyped_for(&self, spec: &str) -> Option<&UntypedFactory> {
        self.untyped
            .as_ref()
            .filter(|_| !self.typed.contains_key(name_of(spec)))
    }

    fn make(&self, first: &Turn) -> Result<BotInstance, String> {
        let name = name_of(first.game());
        match (self.typed.get(name), &self.untyped) {
            (Some(factory), _) => factory(first),
            (None, Some(factory)) => Ok(factory(first.game())),
            (None, None) => Err(format!("no bot is registered for {name}")),
        }
    }
}

fn name_of(spec: &str) -> &str {
    spec.split(':').next().unwrap_or_default()
}

/// The answer to one turn.
#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub ply: u32,
    /// The move, unless the answer is a resignation.
    pub played: Option<String>,
    /// The message for the arbiter.
    pub message: String,
}

impl Answer {
    fn play(turn: &Turn, text: String) -> Self {
        let info = if turn.info.is_empty() {
            None
        } else {
            serde_json::value::to_raw_value(&turn.info).ok()
        };
        let reply = Move {
            game_id: turn.message.game_id.as_str().into(),
            ply: turn.ply(),
            text: text.as_str().into(),
            info: info.as_deref(),
        };
        Self {
            ply: turn.ply(),
            message: FromBot::Move(reply).to_json(),
            played: Some(text),
        }
    }

    /// With a `crash_log`, the resignation is reported as a crash.
    fn resign(turn: &Turn, crash_log: Option<String>) -> Self {
        let resign = Resign {
            game_id: turn.message.game_id.clone(),
            crashed: crash_log.is_some().then_some(true),
            log: crash_log,
            signalled: None,
        };
        Self {
            ply: turn.ply(),
            played: None,
            message: FromBot::Resign(resign).to_json(),
        }
    }
}

/// Answers `turn`, first making the `instance` if there is none. A panic becomes a resignation of this one game.
pub(crate) fn answer_turn(
    factories: &BotFactories,
    instance: &mut Option<BotInstance>,
    mut turn: Turn,
    pace: Duration,
) -> Answer {
    // After a panic the instance is never called again, so nothing can see it half-updated.
    let chosen = catch_unwind(AssertUnwindSafe(|| {
        let choose = match instance {
            Some(existing) => existing,
            None => instance.insert(factories.make(&turn)?),
        };
        choose(&mut turn)
    }));
    let chosen = chosen.unwrap_or_else(|panic| Err(format!("the bot panicked: {}", panic_text(&*panic))));
    match chosen {
        Ok(Some(text)) => {
            let min_time = pace.min(turn.time() / 2);
            std::thread::sleep(min_time.saturating_sub(turn.read_at.elapsed()));
            Answer::play(&turn, text)
        }
        Ok(None) => Answer::resign(&turn, None),
        Err(log) => {
            notice(format_args!("giving up game {}: {log}", turn.message.game_id));
            Answer::resign(&turn, Some(log))
        }
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<&str>().copied();
    text.or_else(|| panic.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("no message")
}
