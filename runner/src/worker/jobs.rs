//! The two jobs of a worker: building a new submission, and keeping the processes of one set connected.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use fairply_arbiter::{FromWorker, JobId, Program, SeatOrder, Trial};
use fairply_match::Catalogue;
use fairply_submission::Archive;
use tokio::{
    sync::{Mutex, MutexGuard, mpsc},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use super::{builder::Builder, cache::Cache};
use crate::{
    bridge::{Bridge, Endpoint, Notice},
    controls::GiveUp,
    cores::ClaimedCores,
    launch::Launch,
    observer::Observer,
    process_error::{Culprit, ProcessError},
    supervisor::{Job, Supervisor},
};

/// How long the programs of a set that is over have to read its last message and exit.
const STOP_GRACE: Duration = Duration::from_millis(200);

/// What lasts from one connection of a worker to the next.
pub(super) struct Worker {
    builder: Builder,
    games: Catalogue,
    cache: Cache,
    /// One for each of its cores. A job holds them until its processes are gone.
    cores: Vec<Mutex<()>>,
    /// The system's cores, which those are spread over.
    system_cores: ClaimedCores,
    pub observer: Arc<dyn Observer>,
}

/// One job, and its way to the arbiter.
pub(super) struct Assignment {
    pub worker: Arc<Worker>,
    pub job: JobId,
    pub reports: mpsc::Sender<FromWorker>,
    /// The answers to its `Fetch`es.
    pub archives: mpsc::Receiver<Archive>,
    pub stop: CancellationToken,
}

impl Worker {
    /// One that runs `cores` programs at once, tries submissions in `games`, and knows the `programs` already.
    pub fn new(
        builder: Builder,
        games: Catalogue,
        cores: usize,
        programs: Vec<(Program, Launch)>,
        observer: Arc<dyn Observer>,
    ) -> Self {
        Self {
            builder,
            games,
            cache: Cache::of(programs),
            cores: (0..cores).map(|_| Mutex::new(())).collect(),
            system_cores: ClaimedCores::new(cores),
            observer,
        }
    }

    pub fn cores(&self) -> usize {
        self.cores.len()
    }

    fn system_core(&self, core: usize) -> Option<usize> {
        self.system_cores.get(core)
    }

    /// Waits until the last job on each of `cores` has ended.
    async fn hold(&self, cores: BTreeSet<usize>) -> Vec<MutexGuard<'_, ()>> {
        let mut held = Vec::new();
        for core in cores.into_iter().filter_map(|core| self.cores.get(core)) {
            held.push(core.lock().await);
        }
        held
    }
}

impl Assignment {
    async fn report(&self, message: FromWorker) {
        // Without an arbiter, the job is about to be dropped.
        let _ = self.reports.send(message).await;
    }

    /// Gives the job back, as `program` cannot be built or launched here. Only a ready one can be at fault itself.
    async fn decline(&self, program: &Program, error: ProcessError) {
        let why = format!("{} cannot be run here: {}", program.bot, error.with_log());
        self.worker.observer.warn(&why);
        self.report(FromWorker::Declined {
            job: self.job,
            bot: program.bot.clone(),
            why,
            is_unbuildable: error.culprit != Culprit::Machine,
        })
        .await;
    }

    async fn fetch(&mut self, program: &Program) -> Result<Archive, ProcessError> {
        let program = program.id.clone();
        self.report(FromWorker::Fetch { job: self.job, program }).await;
        let archive = self.archives.recv().await;
        archive.ok_or_else(|| ProcessError::of_machine("its archive did not come".into()))
    }

    /// Builds a new submission, gives it its trial, and reports how that went.
    pub async fn build(mut self, program: Program, trials: Vec<Trial>, core: usize) {
        let worker = self.worker.clone();
        let _core = worker.hold([core].into()).await;
        let job = self.job;
        let mut log = String::new();
        let stop = self.stop.clone();
        let tried = stop
            .run_until_cancelled(self.build_and_try(&program, &trials, core, &mut log))
            .await;
        match tried {
            None => {}
            Some(Ok(games)) => self.report(FromWorker::Built { job, games, log }).await,
            Some(Err(error)) if error.culprit == Culprit::Machine => self.decline(&program, error).await,
            Some(Err(error)) => {
                let log = log + &error.with_log();
                self.report(FromWorker::Failed { job, log }).await;
            }
        }
    }

    /// The games that its `hello` names.
    async fn build_and_try(
        &mut self,
        program: &Program,
        trials: &[Trial],
        core: usize,
        log: &mut String,
    ) -> Result<Option<Vec<String>>, ProcessError> {
        let worker = self.worker.clone();
        let core = worker.system_core(core);
        let find = |Trial { game, clock }: &Trial| {
            let unknown =
                |_| ProcessError::of_machine(format!("this worker does not know {game}; give it the --referee"));
            Ok((worker.games.parse(game).map_err(unknown)?, *clock))
        };
        let games = trials.iter().map(find).collect::<Result<_, ProcessError>>()?;
        let built = worker.builder.build(self.fetch(program).await?, core).await?;
        log.clone_from(&built.log);
        let hello = built.try_out(games, core).await?;
        let _ = worker.cache.entry(program).set(built.launch);
        // A hello may be of any length, and is kept for good.
        let is_short = |name: &String| name.len() <= 64;
        Ok(hello
            .games
            .map(|games| games.into_iter().filter(is_short).take(256).collect()))
    }

    /// Keeps a process of each of `seats` connected to `endpoint`, until the job is stopped.
    pub async fn play(mut self, seats: Vec<SeatOrder>, endpoint: Endpoint) {
        let worker = self.worker.clone();
        let _cores = worker.hold(seats.iter().map(|seat| seat.core).collect()).await;
        let mut supervisor = Supervisor::new(0);
        let stop = self.stop.clone();
        stop.run_until_cancelled(self.supervise(&mut supervisor, seats, endpoint))
            .await;
        let _ = timeout(STOP_GRACE, supervisor.drain()).await;
    }

    async fn supervise(&mut self, supervisor: &mut Supervisor, seats: Vec<SeatOrder>, endpoint: Endpoint) {
        let mut seat_of_job = HashMap::new();
        for seat in seats {
            match self.bridge(&seat, endpoint.clone()).await {
                Ok(bridge) => seat_of_job.insert(supervisor.add(Job::Bridged(Box::new(bridge)), None), seat),
                Err(error) => return self.decline(&seat.program, error).await,
            };
        }
        supervisor.scale_to(|_| 1);
        while let Some(failure) = supervisor.next_failure().await {
            let SeatOrder { program, side, .. } = &seat_of_job[&failure.job];
            let job = self.job;
            match failure.cause {
                GiveUp::CannotStart(error) if error.culprit == Culprit::Machine => self.decline(program, error).await,
                GiveUp::CannotStart(error) => {
                    let log = error.with_log();
                    self.report(FromWorker::CannotStart { job, side: *side, log }).await;
                }
                // Most likely the job has just ended, and the arbiter then passes this over.
                GiveUp::Arbiter(error) => {
                    let declined = FromWorker::Declined {
                        job,
                        bot: program.bot.clone(),
                        why: format!("{} cannot connect: {error}", program.bot),
                        is_unbuildable: false,
                    };
                    self.report(declined).await;
                }
            }
        }
    }

    /// Builds the program of `seat` first, unless this worker has done so.
    async fn bridge(&mut self, seat: &SeatOrder, endpoint: Endpoint) -> Result<Bridge, ProcessError> {
        let worker = self.worker.clone();
        let core = worker.system_core(seat.core);
        let entry = worker.cache.entry(&seat.program);
        let build = async || {
            Ok::<_, ProcessError>(
                worker
                    .builder
                    .build(self.fetch(&seat.program).await?, core)
                    .await?
                    .launch,
            )
        };
        let launch = entry.get_or_try_init(build).await?.clone();
        let reports = self.reports.clone();
        let listener = move |notice| {
            if let Notice::Forfeit { game_id, seat, log, .. } = notice {
                let _ = reports.try_send(FromWorker::Log { game_id, seat, log });
            }
        };
        Ok(Bridge {
            launch: launch.on_core(core),
            endpoint,
            cores: None,
            player: seat.program.bot.clone(),
            token: Some(seat.ticket.clone()),
            games: Some(Vec::new()),
            pace: Duration::ZERO,
            may_leave: false,
            listener: Arc::new(listener),
        })
    }
}
