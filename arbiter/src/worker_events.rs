//! What the core does when a worker speaks, stalls or is lost. No fault of a worker's is ever a bot's.

use fairply_match::{Moment, SeatId, match_id};
use fairply_protocol::{Player, Reason, printable};
use fairply_store::SubmissionStatus;
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    journal::Journal,
    live_match::shorten_log,
    lobby::{Launchable, Lobby},
    matches::Matches,
    submissions::{Submissions, launchable},
    tournaments::Tournaments,
    worker_messages::{FromWorker, JobId},
    workers::WorkerId,
};

/// The parts of the core that a worker concerns. The caller records the games that have ended, and asks for a dispatch.
pub(crate) struct WorkerEvents<'a> {
    pub now: Moment,
    pub lobby: &'a mut Lobby,
    pub matches: &'a mut Matches,
    pub submissions: &'a mut Submissions,
    pub tournaments: &'a mut Tournaments,
    pub journal: &'a mut Journal,
}

impl WorkerEvents<'_> {
    /// A message about a job that has ended, or that is another worker's, is passed over. A log may come after its job.
    pub fn on_message(&mut self, worker: WorkerId, message: FromWorker) {
        self.lobby.workers.note_heard(self.now.running, worker);
        self.confirm_forfeits(worker);
        let is_its_own = |job| self.lobby.workers.job(job).is_some_and(|job| job.worker == worker);
        match message {
            FromWorker::Built { job, games, log } if is_its_own(job) => {
                self.finish_build(job, SubmissionStatus::Ready, games, log);
            }
            FromWorker::Failed { job, log } if is_its_own(job) => {
                self.finish_build(job, SubmissionStatus::Failed, None, log);
            }
            FromWorker::CannotStart { job, side, log } if is_its_own(job) => {
                if let Some(seat) = self.lobby.workers.seat_mut(job, side) {
                    seat.failure = Some(shorten_log(&log));
                }
            }
            FromWorker::Declined {
                job,
                bot,
                why,
                is_unbuildable,
            } if is_its_own(job) => {
                let name = self.lobby.workers.get(worker).map(|worker| worker.name.as_str());
                tracing::warn!(worker = name, "a job is put off: {}", printable(&why));
                self.lobby
                    .workers
                    .note_declined(self.now.running, worker, bot, is_unbuildable);
                self.abandon(job);
            }
            FromWorker::Log { game_id, seat, log } if !log.is_empty() => {
                let key = (match_id(&game_id).to_owned(), seat);
                self.journal.batch().logs.insert(key, shorten_log(&log));
            }
            _ => {}
        }
    }

    /// A silent seat may have been its worker's victim. Now that the worker has been heard from, the forfeit stands,
    /// unless the worker stalled in that turn. A bot may be able to make it stall, so a game is not played again for ever.
    fn confirm_forfeits(&mut self, worker: WorkerId) {
        let Some(stalled_until) = self.lobby.workers.get(worker).map(|worker| worker.stalled_until) else {
            return;
        };
        for (game, id) in self.matches.unconfirmed() {
            if self.lobby.workers.job(id).is_none_or(|job| job.worker != worker) {
                continue;
            }
            let is_void = self.matches.update(game, self.lobby, |live, _| {
                let has_stalled = live.late_turn.take().is_some_and(|asked_at| stalled_until > asked_at);
                let is_void = has_stalled && !live.set.is_on_last_try();
                live.set.voids += u8::from(is_void);
                live.awaits_worker = is_void;
                is_void
            });
            if is_void == Some(true) {
                self.abandon(id);
            }
        }
    }

    fn finish_build(&mut self, job: JobId, status: SubmissionStatus, games: Option<Vec<String>>, log: String) {
        let Some(submission) = self.submissions.finish(job, status, games, log, self.journal) else {
            return;
        };
        self.lobby.end_job(job);
        tracing::info!(bot = submission.bot.as_str(), "submission {}", status.as_str());
        if status == SubmissionStatus::Ready {
            self.add_launchable(submission.bot.clone(), launchable(&submission));
        }
    }

    /// Makes `player` present from now on, and enters it on the ladders.
    pub fn add_launchable(&mut self, player: Player, launchable: Launchable) {
        let index = self.lobby.arrive(player, Timestamp::now(), false);
        self.lobby.make_launchable(index, launchable);
        let row = self.lobby.player(index).row.clone();
        self.journal.batch().players.insert(row.id, row);
        self.tournaments.join_ladders(index, self.lobby, self.journal);
    }

    /// `seat` loses at once, as no process of a worker's comes back into a game.
    pub fn forfeit_refused(&mut self, game: Uuid, seat: SeatId, refusal: &str) {
        let why = format!("was cut off: {refusal}");
        self.matches.update(game, self.lobby, |live, lobby| {
            live.forfeit(self.now, seat, Reason::Disconnect, &why, lobby)
        });
    }

    /// Ends a job that was cut off. Its game is void, or its submission waits for another build.
    pub fn abandon(&mut self, job: JobId) {
        let games = self.matches.iter().filter(|live| live.set.job == Some(job));
        for game in Vec::from_iter(games.map(|live| live.id)) {
            self.matches
                .void(game, "A worker failed; the game will be played again.", self.lobby);
        }
        self.submissions.requeue(job, self.journal);
        self.lobby.end_job(job);
    }

    /// Lets go of a worker and all its jobs. `why` completes a sentence that starts with it.
    pub fn lose(&mut self, id: WorkerId, why: &str) {
        let Some(worker) = self.lobby.workers.remove(id) else {
            return;
        };
        if worker.token.is_some() && !self.lobby.is_stopping {
            tracing::info!(worker = worker.name, "a worker {why}");
        }
        for job in self.lobby.workers.jobs_of(id) {
            self.abandon(job);
        }
    }
}
