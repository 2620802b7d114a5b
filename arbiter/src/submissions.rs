//! The submissions that this arbiter knows of: their versions, and the order in which they are built.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::Duration,
};

use fairply_protocol::{Player, head, tail};
use fairply_store::{Error, Result, Submission, SubmissionStatus, rfc3339};
use fairply_submission::Archive;
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use crate::{
    journal::Journal,
    limits::Limits,
    lobby::{Launchable, Lobby},
    worker_messages::{JobId, Program, Trial},
    workers::Workers,
};

/// The most that is kept of the start and of the end of a build's log.
const LOG_PART_SIZE: usize = 16 << 10;

/// How many uploads of one name may be on their way at once. One may be left over from a broken connection.
const MAX_ARRIVING: usize = 2;

/// What one name has handed in.
#[derive(Debug, Default)]
struct Uploads {
    last_version: u32,
    /// When each came, in the form that sorts as text.
    times: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Submissions {
    /// Later uploads are refused.
    pub closes_at: Option<Timestamp>,
    /// By name, in lower case.
    uploads: HashMap<String, Uploads>,
    /// The player of every submission. No connection but a worker's may play as one.
    players: HashSet<Player>,
    /// The uploads that are still on their way: whose each is, and when it began.
    arriving: Vec<(String, Timestamp)>,
    /// Those that have come and are not yet stored, by id. A worker could not fetch them yet.
    unstored: HashMap<String, Submission>,
    queue: VecDeque<Submission>,
    building: HashMap<JobId, Submission>,
}

fn program(submission: &Submission) -> Program {
    Program {
        id: submission.id.clone(),
        bot: submission.bot.clone(),
    }
}

/// How a ready submission stands in the lobby.
pub(crate) fn launchable(submission: &Submission) -> Launchable {
    Launchable {
        program: program(submission),
        games: submission.games.clone(),
        handed_in_at: submission.created_at.parse().ok(),
    }
}

fn store(submission: &Submission, journal: &mut Journal) {
    journal
        .batch()
        .submissions
        .insert(submission.id.clone(), submission.clone());
}

impl Submissions {
    /// Takes note of a stored submission. They must come oldest first.
    pub fn remember(&mut self, submission: &Submission) {
        let uploads = self
            .uploads
            .entry(submission.bot.name().to_ascii_lowercase())
            .or_default();
        uploads.last_version = uploads.last_version.max(submission.version);
        uploads.times.push(submission.created_at.clone());
        self.players.insert(submission.bot.clone());
    }

    /// Puts a stored submission that is yet to be built, or whose build was cut off, at the end of the queue.
    pub fn enqueue(&mut self, mut submission: Submission, journal: &mut Journal) {
        if submission.status == SubmissionStatus::Building {
            submission.status = SubmissionStatus::Queued;
            store(&submission, journal);
        }
        self.queue.push_back(submission);
    }

    pub fn has(&self, player: &Player) -> bool {
        self.players.contains(player)
    }

    /// Whether one that was handed in by `time` has yet to become ready or fail.
    pub fn has_pending_from(&self, time: Timestamp) -> bool {
        if self.arriving.iter().any(|&(_, began)| began <= time) {
            return true;
        }
        let time = rfc3339(time);
        let mut pending = self.unstored.values().chain(&self.queue).chain(self.building.values());
        pending.any(|submission| submission.created_at <= time)
    }

    /// Refuses what `name` would hand in at the time `at`, if it is too late or too much.
    pub fn check_upload(&self, name: &str, at: Timestamp, limits: &Limits) -> Result<()> {
        if let Some(deadline) = self.closes_at.filter(|&deadline| at > deadline) {
            return Err(Error::Conflict(format!(
                "the deadline has passed: submissions closed at {deadline:.0}; ask the operator"
            )));
        }
        let yesterday = rfc3339(at - SignedDuration::from_hours(24));
        let times = self
            .uploads
            .get(&name.to_ascii_lowercase())
            .map_or(&[][..], |it| &it.times);
        let today = times.iter().rev().take_while(|&time| *time > yesterday).count();
        if today >= limits.versions_per_day {
            return Err(Error::Limit(format!(
                "{name} has handed in {today} versions in 24 hours (limit `versions_per_day`); try again later"
            )));
        }
        Ok(())
    }

    /// Notes that an upload of `name` began at the time `at`. Few may be on their way, so that one name holds up no other.
    pub fn begin_upload(&mut self, name: &str, at: Timestamp) -> Result<()> {
        if self.arriving.iter().filter(|(other, _)| other == name).count() >= MAX_ARRIVING {
            return Err(Error::Limit(format!(
                "{MAX_ARRIVING} uploads of {name} are still on their way; wait for them to end"
            )));
        }
        self.arriving.push((name.to_owned(), at));
        Ok(())
    }

    pub fn end_upload(&mut self, name: &str, at: Timestamp) {
        if let Some(index) = self
            .arriving
            .iter()
            .position(|(other, began)| other == name && *began == at)
        {
            self.arriving.swap_remove(index);
        }
    }

    /// Journals `archive` as the next version of `name`. It joins the queue once it is stored.
    pub fn add(
        &mut self,
        name: &str,
        archive: Archive,
        sha256: String,
        at: Timestamp,
        lobby: &Lobby,
        journal: &mut Journal,
    ) -> Result<Submission> {
        let mut version = self
            .uploads
            .get(&name.to_ascii_lowercase())
            .map_or(0, |it| it.last_version);
        // A version that has played from its owner's machine has a rating already, of other code.
        let bot = loop {
            version += 1;
            let bot = Player::new(name, Some(&version.to_string())).map_err(|why| Error::Invalid(why.to_string()))?;
            if lobby.find(&bot).is_none() {
                break bot;
            }
        };
        let submission = Submission {
            id: Uuid::now_v7().to_string(),
            bot,
            version,
            filename: archive.filename,
            sha256,
            size: archive.bytes.len() as u64,
            status: SubmissionStatus::Queued,
            created_at: rfc3339(at),
            finished_at: None,
            games: None,
            log: None,
        };
        self.remember(&submission);
        store(&submission, journal);
        journal.batch().archives.push((submission.id.clone(), archive.bytes));
        self.unstored.insert(submission.id.clone(), submission.clone());
        Ok(submission)
    }

    /// The archive of the submission `id` is durable.
    pub fn on_stored(&mut self, id: &str) {
        self.queue.extend(self.unstored.remove(id));
    }

    pub fn is_waiting(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Gives workers as many builds as they have room for. A name's versions are built one at a time, in their order.
    pub fn start_builds(&mut self, now: Duration, trials: &[Trial], workers: &mut Workers, journal: &mut Journal) {
        let name = |submission: &Submission| submission.bot.name().to_ascii_lowercase();
        let mut names = HashSet::<_>::from_iter(self.building.values().map(name));
        for mut submission in std::mem::take(&mut self.queue) {
            let is_next = workers.can_build() && names.insert(name(&submission));
            match is_next
                .then(|| workers.start_build(now, program(&submission), trials))
                .flatten()
            {
                Some(job) => {
                    submission.status = SubmissionStatus::Building;
                    store(&submission, journal);
                    self.building.insert(job, submission);
                }
                None => self.queue.push_back(submission),
            }
        }
    }

    /// Journals the end of the build `job`, and gives its submission.
    pub fn finish(
        &mut self,
        job: JobId,
        status: SubmissionStatus,
        games: Option<Vec<String>>,
        log: String,
        journal: &mut Journal,
    ) -> Option<Submission> {
        let log = match log.len() > 2 * LOG_PART_SIZE {
            true => format!("{}\n…\n{}", head(&log, LOG_PART_SIZE), tail(&log, LOG_PART_SIZE)),
            false => log,
        };
        let submission = Submission {
            status,
            games,
            log: Some(log),
            finished_at: Some(rfc3339(Timestamp::now())),
            ..self.building.remove(&job)?
        };
        store(&submission, journal);
        // So that nobody keeps the others waiting by handing in many versions.
        let queue = self.queue.make_contiguous();
        queue.sort_by_key(|other| other.bot.same_name(&submission.bot));
        Some(submission)
    }

    /// Puts the submission of `job` back at the head of the queue, if that was a build.
    pub fn requeue(&mut self, job: JobId, journal: &mut Journal) {
        if let Some(mut submission) = self.building.remove(&job) {
            submission.status = SubmissionStatus::Queued;
            store(&submission, journal);
            self.queue.push_front(submission);
        }
    }
}
