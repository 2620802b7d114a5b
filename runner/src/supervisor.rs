//! The one supervisor: it keeps as many processes of each program running as are wanted, and restarts those that end.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use tokio::task::{self, JoinSet};

use crate::{
    bridge::{Bridge, run_process},
    controls::{Controls, Exit, GiveUp},
    handshake::{ReadyProcess, START_ATTEMPTS},
    launch::Launch,
    process::Process,
    referee::bridge::RefereeBridge,
};

/// A self-connecting process that ends sooner than this has failed to start.
const MIN_UPTIME: Duration = Duration::from_secs(10);

/// A program to keep running.
#[derive(Clone)]
pub enum Job {
    /// It speaks on stdio, which is relayed to an arbiter. One process plays one game at a time.
    Bridged(Box<Bridge>),
    /// It makes its own connection.
    SelfConnecting(Box<Launch>),
    /// It is a referee, whose stdio is relayed to an arbiter in this process.
    Referee(Box<RefereeBridge>),
}

/// A job of one [`Supervisor`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct JobId(usize);

/// A process that is no longer restarted.
#[derive(Debug)]
pub struct JobFailure {
    /// Its job.
    pub job: JobId,
    /// Why.
    pub cause: GiveUp,
    /// How many other processes the job has. It is never given more than that again, since some programs take a lock.
    pub copies_left: usize,
}

/// Keeps the processes of its jobs running. It must be used within a tokio runtime, and dropping it kills them.
pub struct Supervisor {
    jobs: Vec<JobState>,
    tasks: JoinSet<Result<(), GiveUp>>,
    job_of_task: HashMap<task::Id, JobId>,
    max_spare: usize,
    controls: Controls,
    /// Counts calls of `scale_to`, to tell which job has been unwanted the longest.
    round: u64,
}

struct JobState {
    job: Job,
    /// Its tasks, without those that were retired as spare.
    copies: Vec<(task::Id, Controls)>,
    max_copies: usize,
    wanted: usize,
    wanted_in_round: u64,
}

impl JobState {
    fn spare(&self) -> usize {
        self.copies.len().saturating_sub(self.wanted)
    }
}

impl Supervisor {
    /// A supervisor that keeps at most `max_spare` processes beyond those that are wanted.
    pub fn new(max_spare: usize) -> Self {
        Self {
            jobs: Vec::new(),
            tasks: JoinSet::new(),
            job_of_task: HashMap::new(),
            max_spare,
            controls: Controls::default(),
            round: 0,
        }
    }

    /// The controls of all its processes together.
    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    /// Adds a job, with a process that is already running if there is one.
    pub fn add(&mut self, job: Job, ready: Option<ReadyProcess>) -> JobId {
        let id = JobId(self.jobs.len());
        self.jobs.push(JobState {
            job,
            copies: Vec::new(),
            max_copies: usize::MAX,
            wanted: 0,
            wanted_in_round: 0,
        });
        if ready.is_some() {
            self.spawn(id, ready);
        }
        id
    }

    /// Starts processes until each job has as many as `wanted` says, and retires the spare ones over the bound.
    pub fn scale_to(&mut self, wanted: impl Fn(JobId) -> usize) {
        self.round += 1;
        for id in (0..self.jobs.len()).map(JobId) {
            let state = &mut self.jobs[id.0];
            state.wanted = wanted(id).min(state.max_copies);
            if state.wanted > 0 {
                state.wanted_in_round = self.round;
            }
            for _ in state.copies.len()..state.wanted {
                self.spawn(id, None);
            }
        }
        let spare: usize = self.jobs.iter().map(JobState::spare).sum();
        for _ in self.max_spare..spare {
            self.retire_one();
        }
    }

    /// Lets a job that was given up on have processes again.
    pub fn allow_again(&mut self, job: JobId) {
        self.jobs[job.0].max_copies = usize::MAX;
    }

    fn spawn(&mut self, id: JobId, ready: Option<ReadyProcess>) {
        let state = &mut self.jobs[id.0];
        let controls = self.controls.child();
        let task = self
            .tasks
            .spawn(keep_running(state.job.clone(), ready, controls.clone()))
            .id();
        state.copies.push((task, controls));
        self.job_of_task.insert(task, id);
    }

    fn retire_one(&mut self) {
        let with_spare = self.jobs.iter_mut().filter(|state| state.spare() > 0);
        let Some(state) = with_spare.min_by_key(|state| state.wanted_in_round) else {
            return;
        };
        let idle = state
            .copies
            .iter()
            .position(|(_, controls)| !controls.activity.is_busy());
        let (_, controls) = state.copies.swap_remove(idle.unwrap_or(0));
        controls.retire.cancel();
    }

    /// Waits until a process is given up on. `None` means that no process is left. Safe to cancel.
    pub async fn next_failure(&mut self) -> Option<JobFailure> {
        while !self.tasks.is_empty() {
            if let Some(failure) = self.join_one().await {
                return Some(failure);
            }
        }
        None
    }

    async fn join_one(&mut self) -> Option<JobFailure> {
        let joined = self.tasks.join_next_with_id().await?;
        let (task, outcome) = joined.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        let job = self.job_of_task.remove(&task).expect("every task has a job");
        let state = &mut self.jobs[job.0];
        state.copies.retain(|(copy, _)| *copy != task);
        let cause = outcome.err()?;
        state.max_copies = state.copies.len();
        Some(JobFailure {
            job,
            cause,
            copies_left: state.max_copies,
        })
    }

    /// Retires every process, and waits until each bridged one has read its last message and ended. Safe to cancel.
    pub async fn drain(&mut self) {
        self.controls.retire.cancel();
        while self
            .job_of_task
            .values()
            .any(|id| matches!(self.jobs[id.0].job, Job::Bridged(_)))
        {
            self.join_one().await;
        }
    }

    /// Ends every bridged program's input, kills the others, and waits until all are gone.
    pub async fn shutdown(self) {
        self.controls.stop.cancel();
        self.tasks.join_all().await;
    }
}

/// Runs one process of `job` after another, beginning with `ready` if there is one.
async fn keep_running(mut job: Job, mut ready: Option<ReadyProcess>, controls: Controls) -> Result<(), GiveUp> {
    let mut failed_starts = 0;
    let mut starting = Some(controls.activity.begin());
    while ready.is_some() || !controls.retire.is_cancelled() {
        let exit = match &mut job {
            Job::Bridged(bridge) => run_process(bridge, ready.take(), &controls, &mut starting).await?,
            Job::SelfConnecting(launch) => run_self_connecting(launch, &controls).await,
            Job::Referee(bridge) => bridge.run_process(&controls).await,
        };
        match exit {
            Exit::Done => break,
            Exit::Restart => failed_starts = 0,
            Exit::FailedStart(error) => {
                failed_starts += 1;
                if failed_starts == START_ATTEMPTS {
                    return Err(GiveUp::CannotStart(error));
                }
            }
        }
    }
    Ok(())
}

async fn run_self_connecting(launch: &Launch, controls: &Controls) -> Exit {
    let began = Instant::now();
    let mut process = match Process::spawn(launch) {
        Ok(process) => process,
        Err(error) => return Exit::FailedStart(error),
    };
    let ended = controls.stop.run_until_cancelled(process.end()).await;
    process.kill().await;
    match ended {
        None => Exit::Done,
        Some(error) if began.elapsed() < MIN_UPTIME => Exit::FailedStart(error),
        Some(_) => Exit::Restart,
    }
}
