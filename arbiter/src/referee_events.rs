//! What a launcher tells the arbiter about the processes of its referees.

use std::time::Instant;

use fairply_match::{Answer, RefereeFault};
use fairply_protocol::RefereeHello;

use crate::{
    handle::Arbiter,
    referees::{RefereeId, RefereeProcess},
};

impl Arbiter {
    /// How many processes of `referee` should be running or starting now.
    pub fn referee_processes_wanted(&self, referee: &RefereeHello) -> usize {
        let wanted = self.core().matches.referees.processes_wanted(referee);
        wanted.min(self.limits().referee_processes)
    }

    /// Hands over a process of `referee`.
    pub fn attach_referee(&self, referee: &RefereeHello, process: Box<dyn RefereeProcess>) -> RefereeId {
        self.core().matches.referees.attach(referee, process)
    }

    /// A process has sent `message`. It is parsed here, before the core is locked.
    pub fn on_referee_message(&self, id: RefereeId, message: String) {
        if let Some(answer) = Answer::read(message) {
            self.core().on_referee_answer(Instant::now(), id, answer);
        }
    }

    /// A process has ended, so its games are void.
    pub fn on_referee_exit(&self, id: RefereeId, fault: RefereeFault) {
        let core = &mut *self.core();
        let failure = core.matches.referees.detach(id, fault);
        core.on_referee_failure(Instant::now(), failure);
    }

    /// No process of `referee` can be started, so the games that wait for one are void.
    pub fn on_referee_unavailable(&self, referee: &RefereeHello, fault: RefereeFault) {
        let core = &mut *self.core();
        let failure = core.matches.referees.fail_waiting(referee, fault);
        core.on_referee_failure(Instant::now(), failure);
    }
}
