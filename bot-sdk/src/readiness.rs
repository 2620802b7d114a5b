//! When to send `ready`: once the bot of the game that had the slot before has stopped and been dropped.

use std::collections::VecDeque;

/// A finished game is *closing* while its bot still thinks or is being dropped. Each holds back one new game at most,
/// so a bot that never returns costs one wait.
#[derive(Debug, Default)]
pub(crate) struct Readiness {
    /// The closing games that no new game waits for.
    closing: usize,
    /// The new games that wait, oldest first.
    waiting: VecDeque<String>,
}

impl Readiness {
    pub fn game_closing(&mut self) {
        self.closing += 1;
    }

    /// Gives the game that is ready now that another has closed, if one was waiting.
    pub fn game_closed(&mut self) -> Option<String> {
        let ready = self.waiting.pop_front();
        if ready.is_none() {
            self.closing = self.closing.saturating_sub(1);
        }
        ready
    }

    /// Gives `game_id` back if it is ready at once.
    pub fn game_started(&mut self, game_id: String) -> Option<String> {
        if self.closing == 0 {
            return Some(game_id);
        }
        self.closing -= 1;
        self.waiting.push_back(game_id);
        None
    }

    /// The arbiter has stopped waiting for `game_id`.
    pub fn forget(&mut self, game_id: &str) {
        self.waiting.retain(|waiting| waiting != game_id);
    }
}
