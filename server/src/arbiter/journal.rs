//! What waits to be stored, and what may be said only afterwards.
//!
//! The core changes its own state at once and notes the change here. Batches are written in order and never dropped,
//! so the database is always some earlier state of the core, and nothing newer than it has been announced.

use fairply_competition::Status;
use tokio::sync::oneshot;
use uuid::Uuid;

use super::{BegunPair, Core};
use crate::{lobby::ConnectionId, outbox::Frame, store::Batch};

#[derive(Debug, Default)]
pub(crate) struct Journal {
    pub batch: Batch,
    pub(super) announcements: Vec<Announcement>,
    waiters: Vec<oneshot::Sender<Result<(), String>>>,
    has_news: bool,
}

/// A `game_over`, and the slots and the pair that wait for it.
#[derive(Debug)]
pub(super) struct Announcement {
    pub game: Uuid,
    pub connections: [Option<ConnectionId>; 2],
    pub message: String,
    pub pair: BegunPair,
    pub second_game_owed: bool,
}

impl Core {
    /// The journal, for adding to.
    pub(super) fn note(&mut self) -> &mut Journal {
        if !std::mem::replace(&mut self.journal.has_news, true) {
            self.signals.write.notify_one();
        }
        &mut self.journal
    }

    /// Answers once all changes so far are durable, or with the store's fault as soon as there is one.
    pub fn when_stored(&mut self) -> oneshot::Receiver<Result<(), String>> {
        let (answer, receiver) = oneshot::channel();
        match self.store_fault.clone() {
            Some(fault) => drop(answer.send(Err(fault))),
            None => self.note().waiters.push(answer),
        }
        receiver
    }

    /// Whether the games in play so outnumber the finished ones that a short wait for more idles few slots.
    pub fn expects_more_results(&self) -> bool {
        self.tables.len() > 4 * self.unannounced.max(1)
    }

    /// Hands over what is to be written, to be given back to [`Self::stored`].
    pub fn take_journal(&mut self) -> Option<Journal> {
        self.journal.has_news.then(|| std::mem::take(&mut self.journal))
    }

    /// Writing `journal` failed, and will be tried again. Until it works, no game starts.
    pub fn store_failed(&mut self, journal: &mut Journal, fault: String) {
        if self.store_fault.as_ref() != Some(&fault) {
            tracing::error!("results cannot be stored, so new games wait: {fault}");
        }
        for waiter in journal.waiters.drain(..).chain(self.journal.waiters.drain(..)) {
            let _ = waiter.send(Err(fault.clone()));
        }
        self.counters.store_failures += 1;
        self.store_fault = Some(fault);
    }

    /// `journal` is durable: announces its games and frees their slots.
    pub fn stored(&mut self, journal: Journal) {
        // First, so that the next games are queued before a session wakes, and leave in the same write.
        self.nudge();
        if self.store_fault.take().is_some() {
            tracing::info!("results are being stored again");
        }
        self.counters.commits += 1;
        for game in &journal.batch.games {
            *self.counters.games.entry(game.verdict.reason).or_default() += 1;
        }
        for announcement in journal.announcements {
            self.announce(announcement);
        }
        for (seq, (status, _)) in journal.batch.statuses {
            if status != Status::Running
                && let Some(ended) = self.tournaments.remove(&seq)
            {
                let rules = ended.competition.rules();
                tracing::info!(tournament = ended.id, name = rules.name, "tournament {}", status.as_str());
            }
        }
        for waiter in journal.waiters {
            let _ = waiter.send(Ok(()));
        }
    }

    fn announce(&mut self, Announcement { game, connections, message, pair, second_game_owed }: Announcement) {
        self.unannounced -= 1;
        for id in connections.into_iter().flatten() {
            self.lobby.update(id, |connection| {
                connection.remove_game(game);
                connection.outbox.push(Frame::Text(message.clone()));
            });
        }
        if second_game_owed && self.tournaments.get(&pair.tournament).is_some_and(|running| running.is_on()) {
            self.owed.push(BegunPair { leg: 1, ..pair });
        } else {
            self.release(pair);
        }
        connections.into_iter().flatten().for_each(|id| self.close_if_done(id));
    }
}
