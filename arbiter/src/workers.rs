//! The workers, their cores, and the jobs that hold those.
//!
//! A set takes a core for each of its seats, all on one worker, so that no process shares a core with an opponent. Only
//! on a worker that has too few in all do seats share. Builds have the first pick, of up to half of the cores.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use fairply_protocol::Player;
use fairply_store::{TokenHash, new_token};
use tokio::sync::mpsc;

use crate::{
    connection::{ConnectionId, PlayerIndex},
    worker_messages::{JobId, Program, SeatOrder, ToWorker, Trial},
};

/// A longer gap between two heartbeats means that the worker was frozen or starved, and so were its bots.
const STALL_THRESHOLD: Duration = Duration::from_millis(50);

/// How long a worker is not asked again for a program that it could not run.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

/// The same for one that was built once, and whose build has now failed on this worker.
const REBUILD_INTERVAL: Duration = Duration::from_secs(3600);

/// It is never reused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WorkerId(u64);

#[derive(Debug)]
pub(crate) struct Worker {
    pub name: String,
    /// The token that it came in with, unless it is in this process.
    pub token: Option<TokenHash>,
    pub outbox: mpsc::Sender<ToWorker>,
    cores: usize,
    free_cores: Vec<usize>,
    builds: usize,
    /// When it was last heard from, or else given its first job. Only a worker that has a job sends heartbeats often.
    last_heard: Duration,
    /// When it was last heard from after a stall.
    pub stalled_until: Duration,
    /// The programs that it could not run.
    declined: HashMap<Player, Declined>,
}

#[derive(Debug, Clone, Copy)]
struct Declined {
    until: Duration,
    is_unbuildable: bool,
}

impl Worker {
    /// The cores that a set of `seats` would take, if they are free.
    fn cores_for(&self, seats: usize) -> Option<usize> {
        Some(seats.min(self.cores)).filter(|&needed| needed <= self.free_cores.len())
    }

    fn has_job(&self) -> bool {
        self.free_cores.len() < self.cores
    }

    /// One that does not read is soon found to be silent too.
    fn send(&self, message: ToWorker) {
        let _ = self.outbox.try_send(message);
    }
}

#[derive(Debug)]
pub(crate) struct Job {
    pub worker: WorkerId,
    pub programs: Vec<Program>,
    /// It has none if it is a build.
    pub seats: Vec<JobSeat>,
    cores: Vec<usize>,
}

/// One side of a set, which a worker launches.
#[derive(Debug)]
pub(crate) struct JobSeat {
    pub side: usize,
    pub player: PlayerIndex,
    /// That of its latest process.
    pub connection: Option<ConnectionId>,
    /// Its program's output, once the worker has given up starting it.
    pub failure: Option<String>,
    ticket: TokenHash,
}

#[derive(Debug, Default)]
pub(crate) struct Workers {
    workers: BTreeMap<WorkerId, Worker>,
    jobs: BTreeMap<JobId, Job>,
    last_worker: WorkerId,
    last_job: JobId,
    /// Whether a worker has come or gone, or what one declines has changed. The lobby clears it, and the next.
    pub has_changed: bool,
    pub has_freed_cores: bool,
}

impl Workers {
    pub fn add(
        &mut self,
        name: String,
        token: Option<TokenHash>,
        cores: usize,
        outbox: mpsc::Sender<ToWorker>,
    ) -> WorkerId {
        self.has_changed = true;
        self.last_worker.0 += 1;
        let worker = Worker {
            name,
            token,
            outbox,
            cores,
            free_cores: (0..cores).rev().collect(),
            builds: 0,
            last_heard: Duration::ZERO,
            stalled_until: Duration::ZERO,
            declined: HashMap::new(),
        };
        self.workers.insert(self.last_worker, worker);
        self.last_worker
    }

    /// Forgets a worker, which closes its connection. Its jobs are the caller's to end.
    pub fn remove(&mut self, id: WorkerId) -> Option<Worker> {
        self.has_changed = true;
        self.workers.remove(&id)
    }

    pub fn get(&self, id: WorkerId) -> Option<&Worker> {
        self.workers.get(&id)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (WorkerId, &Worker)> {
        self.workers.iter().map(|(&id, worker)| (id, worker))
    }

    pub fn job(&self, id: JobId) -> Option<&Job> {
        self.jobs.get(&id)
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    pub fn jobs_of(&self, worker: WorkerId) -> Vec<JobId> {
        let own = self.jobs.iter().filter(|(_, job)| job.worker == worker);
        own.map(|(&id, _)| id).collect()
    }

    /// What `job` launches for `side`, if it goes on and has that side.
    pub fn seat(&self, job: Option<JobId>, side: usize) -> Option<&JobSeat> {
        self.jobs.get(&job?)?.seats.iter().find(|seat| seat.side == side)
    }

    pub fn seat_mut(&mut self, job: JobId, side: usize) -> Option<&mut JobSeat> {
        self.jobs.get_mut(&job)?.seats.iter_mut().find(|seat| seat.side == side)
    }

    /// The job and the seat that `ticket` lets in.
    pub fn find_ticket(&self, ticket: &TokenHash) -> Option<(JobId, &JobSeat)> {
        let mut seats = self
            .jobs
            .iter()
            .flat_map(|(&id, job)| job.seats.iter().map(move |seat| (id, seat)));
        seats.find(|(_, seat)| seat.ticket.matches(ticket))
    }

    /// Whether a set of `seats` could launch `bot` now.
    pub fn has_room(&self, seats: usize, bot: &Player) -> bool {
        let mut with_room = self.workers.values().filter(|worker| worker.cores_for(seats).is_some());
        with_room.any(|worker| !worker.declined.contains_key(bot))
    }

    /// Whether there are workers, and all have declined `bot`.
    pub fn have_all_declined(&self, bot: &Player) -> bool {
        !self.workers.is_empty() && self.workers.values().all(|worker| worker.declined.contains_key(bot))
    }

    /// Whether there are workers, and the build of `bot` has failed on each.
    pub fn is_unbuildable(&self, bot: &Player) -> bool {
        let has_failed = |worker: &Worker| worker.declined.get(bot).is_some_and(|it| it.is_unbuildable);
        !self.workers.is_empty() && self.workers.values().all(has_failed)
    }

    /// Whether any worker could begin a build.
    pub fn can_build(&self) -> bool {
        self.workers.values().any(|worker| cores_for_build(worker).is_some())
    }

    /// Has the `sides` of a set of `seats` launched, if a worker has room.
    pub fn start_set(
        &mut self,
        now: Duration,
        seats: usize,
        sides: Vec<(usize, PlayerIndex, Program)>,
    ) -> Option<JobId> {
        let programs = sides.iter().map(|(.., program)| program.clone()).collect();
        let (id, job, worker) = self.start(now, programs, |worker| worker.cores_for(seats))?;
        let mut orders = Vec::new();
        for ((side, player, program), &core) in sides.into_iter().zip(job.cores.iter().cycle()) {
            let ticket = new_token();
            job.seats.push(JobSeat {
                side,
                player,
                connection: None,
                failure: None,
                ticket: TokenHash::of(&ticket),
            });
            orders.push(SeatOrder {
                program,
                side,
                ticket,
                core,
            });
        }
        worker.send(ToWorker::Play { job: id, seats: orders });
        Some(id)
    }

    /// Has `program` built and tried, if a worker has room.
    pub fn start_build(&mut self, now: Duration, program: Program, trials: &[Trial]) -> Option<JobId> {
        let (id, job, worker) = self.start(now, vec![program.clone()], cores_for_build)?;
        worker.builds += 1;
        worker.send(ToWorker::Build {
            job: id,
            program,
            trials: trials.to_vec(),
            core: job.cores[0],
        });
        Some(id)
    }

    /// Gives a new job the cores that it needs, on the worker that has the most free.
    fn start(
        &mut self,
        now: Duration,
        programs: Vec<Program>,
        cores_needed: impl Fn(&Worker) -> Option<usize>,
    ) -> Option<(JobId, &mut Job, &mut Worker)> {
        let is_able = |worker: &Worker| {
            programs
                .iter()
                .all(|program| !worker.declined.contains_key(&program.bot))
        };
        let able = self.workers.iter_mut().filter(|(_, worker)| is_able(worker));
        let with_room = able.filter_map(|(&id, worker)| Some((cores_needed(worker)?, id, worker)));
        let (needed, id, worker) = with_room.max_by_key(|(.., worker)| worker.free_cores.len())?;
        if !worker.has_job() {
            worker.last_heard = now;
        }
        let job = Job {
            worker: id,
            programs,
            seats: Vec::new(),
            cores: worker.free_cores.split_off(worker.free_cores.len() - needed),
        };
        self.last_job.0 += 1;
        Some((self.last_job, self.jobs.entry(self.last_job).or_insert(job), worker))
    }

    /// Stops a job, if it goes on, and frees its cores. Its connections are the caller's to close.
    pub fn end(&mut self, id: JobId) -> Option<Job> {
        let job = self.jobs.remove(&id)?;
        self.has_freed_cores = true;
        if let Some(worker) = self.workers.get_mut(&job.worker) {
            worker.free_cores.extend(&job.cores);
            worker.builds -= usize::from(job.seats.is_empty());
            worker.send(ToWorker::Stop { job: id });
        }
        Some(job)
    }

    /// Keeps `bot` from a worker for a while.
    pub fn note_declined(&mut self, now: Duration, id: WorkerId, bot: Player, is_unbuildable: bool) {
        let until = now
            + if is_unbuildable {
                REBUILD_INTERVAL
            } else {
                RETRY_INTERVAL
            };
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.declined.insert(bot, Declined { until, is_unbuildable });
            self.has_changed = true;
        }
    }

    /// Notes that a worker has sent something, and whether it had stalled.
    pub fn note_heard(&mut self, now: Duration, id: WorkerId) {
        if let Some(worker) = self.workers.get_mut(&id)
            && now > std::mem::replace(&mut worker.last_heard, now) + STALL_THRESHOLD
        {
            worker.stalled_until = now;
        }
    }

    /// The workers that have a job and have been silent for `timeout`. Old refusals are forgotten meanwhile.
    pub fn sweep(&mut self, now: Duration, timeout: Duration) -> Vec<WorkerId> {
        let mut silent = Vec::new();
        for (&id, worker) in &mut self.workers {
            self.has_changed |= worker.declined.extract_if(|_, declined| now >= declined.until).count() > 0;
            if worker.has_job() && now > worker.last_heard + timeout {
                silent.push(id);
            }
        }
        silent
    }
}

fn cores_for_build(worker: &Worker) -> Option<usize> {
    // One core is of no use to a pair, so it may as well build too.
    let most = if worker.cores <= 2 {
        worker.cores
    } else {
        worker.cores / 2
    };
    (worker.builds < most && !worker.free_cores.is_empty()).then_some(1)
}
