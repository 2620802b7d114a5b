//! A thread that searches with a referee process of its own.
//!
//! Whoever asks it stops waiting at the deadline, so a referee that is slow to start, stalls or fails costs no game on
//! time.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use fairply_games::Rng;
use fairply_match::{Deal, Explorer, PlayError, Position, RefereeFault, RefereeGame, SeatId};

use super::mcts::Tree;
use crate::search::{Budget, Decision};

/// Questions pile up only while the referee stalls.
const MAX_QUEUED: usize = 64;

/// A turn to find a move for.
pub(super) struct Question {
    /// The moves of every whole step so far.
    pub moves: Vec<String>,
    pub seat: SeatId,
    /// The moves that the arbiter's referee lists.
    pub legal: Vec<String>,
    pub rng: Rng,
    pub playouts: Option<u64>,
    pub deadline: Instant,
}

/// What a search has found so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Findings {
    pub best: Option<Decision<String>>,
    /// Why the search broke off.
    pub failure: Option<String>,
    /// Whether it ended before its deadline.
    pub is_complete: bool,
}

struct Job {
    /// `None` only has the referee started.
    question: Option<Question>,
    findings: Arc<Mutex<Findings>>,
    /// Dropped when the job is done.
    _done: SyncSender<()>,
}

impl Job {
    fn update(&self, change: impl FnOnce(&mut Findings)) {
        change(&mut self.findings.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

/// The handle of the thread. Dropping it ends the thread and its referee.
pub(super) struct Searcher {
    game: RefereeGame,
    jobs: SyncSender<Job>,
}

impl Searcher {
    pub fn new(game: &RefereeGame) -> Self {
        let (jobs, queue) = mpsc::sync_channel(MAX_QUEUED);
        let own_game = game.clone();
        // Without a thread the queue is closed, and every question comes back with no findings.
        let _ = thread::Builder::new().spawn(move || work(&own_game, &queue));
        Self {
            game: game.clone(),
            jobs,
        }
    }

    pub fn plays(&self, game: &RefereeGame) -> bool {
        self.game.spec().key == game.spec().key
    }

    /// Waits until its referee is running, or for `limit`.
    pub fn get_ready(&self, limit: Duration) {
        self.submit(None, limit);
    }

    /// What it has found by the question's deadline.
    pub fn ask(&self, question: Question) -> Findings {
        let limit = question.deadline.saturating_duration_since(Instant::now());
        self.submit(Some(question), limit)
    }

    fn submit(&self, question: Option<Question>, limit: Duration) -> Findings {
        let findings = Arc::new(Mutex::new(Findings::default()));
        let (done, ended) = mpsc::sync_channel(0);
        let job = Job {
            question,
            findings: findings.clone(),
            _done: done,
        };
        if self.jobs.try_send(job).is_ok() {
            let _ = ended.recv_timeout(limit);
        }
        findings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// A referee that has failed is started again for the next job.
fn work(game: &RefereeGame, queue: &Receiver<Job>) {
    let mut running = None;
    for job in queue {
        if job
            .question
            .as_ref()
            .is_some_and(|question| question.deadline < Instant::now())
        {
            continue;
        }
        let line = running.take().map_or_else(|| Line::new(game), Ok);
        let searched = line
            .map_err(PlayError::from)
            .and_then(|line| running.insert(line).search(&job));
        if let Err(error) = searched {
            job.update(|findings| findings.failure = Some(error.to_string()));
            if matches!(error, PlayError::Referee(_)) {
                running = None;
            }
        }
    }
}

/// A running referee, and the line of play that it was last asked about.
struct Line {
    explorer: Explorer,
    start: Position,
    moves: Vec<String>,
    /// The position after `moves`.
    end: Position,
}

impl Line {
    fn new(game: &RefereeGame) -> Result<Self, RefereeFault> {
        let mut explorer = Explorer::new(game, Deal::default())?;
        let start = explorer.start()?;
        Ok(Self {
            explorer,
            end: start.clone(),
            start,
            moves: Vec::new(),
        })
    }

    fn follow(&mut self, moves: &[String]) -> Result<(), PlayError> {
        if !moves.starts_with(&self.moves) {
            self.moves.clear();
            self.end = self.start.clone();
        }
        for text in &moves[self.moves.len()..] {
            self.end = self.explorer.play(&self.end, text)?;
            self.moves.push(text.clone());
        }
        Ok(())
    }

    fn search(&mut self, job: &Job) -> Result<(), PlayError> {
        let Some(question) = &job.question else { return Ok(()) };
        self.follow(&question.moves)?;
        // The two referees may differ in version, or the arbiter's may have treated a forfeit in a way of its own.
        if !self
            .end
            .turns()
            .any(|(seat, legal)| seat == question.seat && legal == question.legal)
        {
            return Err(PlayError::Illegal("its own referee lists other moves here".into()));
        }
        let mut budget = Budget::new(Some(question.deadline), question.playouts);
        let mut tree = Tree::new(&mut self.explorer, self.end.clone(), question.rng.clone());
        while tree.iterate(&mut budget)? {
            job.update(|findings| findings.best = tree.decision(question.seat));
        }
        job.update(|findings| findings.is_complete = !budget.timed_out());
        Ok(())
    }
}
