//! Running a solver on a level, alone or as an entrant of a contest.

use std::time::{Duration, Instant};

use fairply_games::{
    Metric,
    sokoban::{Level, Solution},
};
use fairply_sdk::{Client, Turn};

use super::{
    astar,
    board::Board,
    budget::{Budget, LimitReached},
    quick,
    spec::{Method, SolverSpec},
};

/// The searches' scratch space for each cell: floods, distances and the like.
const SCRATCH_BYTES: usize = 256;

/// How an attempt ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    /// With a solution that the judge accepts.
    Solved(Solution),
    /// With proof that there is no solution.
    Unsolvable,
    /// At the clock.
    Timeout,
    /// At the memory cap.
    Memory,
}

impl Status {
    /// `solved`, `unsolvable`, `timeout` or `memory`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Solved(_) => "solved",
            Self::Unsolvable => "unsolvable",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
        }
    }

    /// The solution, if one was found.
    pub fn solution(&self) -> Option<&Solution> {
        if let Self::Solved(solution) = self {
            Some(solution)
        } else {
            None
        }
    }
}

/// The result of one solver's attempt at one level.
#[derive(Debug, Clone)]
pub struct Attempt {
    /// How it ended.
    pub status: Status,
    /// The positions whose moves the search listed.
    pub expanded: u64,
    /// How long it took.
    pub time: Duration,
}

impl SolverSpec {
    /// Tries `level` for at most `time`. A* minimises `metric`, unless its spec names one.
    pub fn solve(&self, level: &Level, metric: Metric, time: Duration) -> Attempt {
        let started = Instant::now();
        let mut budget = Budget::new(started.checked_add(time), self.memory());
        let status = match self.search(&Board::new(level), metric, &mut budget) {
            Ok(Some(lurd)) => Status::Solved(level.judge(&lurd).expect("a search plays by the rules")),
            Ok(None) => Status::Unsolvable,
            Err(LimitReached::Clock) => Status::Timeout,
            Err(LimitReached::Memory) => Status::Memory,
        };
        Attempt {
            status,
            expanded: budget.expanded,
            time: started.elapsed(),
        }
    }

    /// A solution, or none if there is none.
    fn search(&self, board: &Board, metric: Metric, budget: &mut Budget) -> Result<Option<String>, LimitReached> {
        if board.has_unreachable_pieces {
            return Ok(None);
        }
        if board.boxes == board.goals {
            return Ok(Some(String::new()));
        }
        budget.reserve(SCRATCH_BYTES * board.size())?;
        match self.method {
            Method::AStar(heuristic, own) => astar::solve(board, heuristic, own.unwrap_or(metric), budget),
            Method::Quick { threads } => quick::solve(board, threads, budget),
        }
    }

    /// Registers this solver with `client`. It resigns a level that it cannot solve, before the clock runs out.
    pub fn install(&self, client: Client) -> Client {
        let spec = self.clone();
        client.solver(move |level: &Level, metric: Metric, turn: &mut Turn| {
            // Kept back to free the search's memory, and for a busy machine that is slow to run this thread.
            let reserve = (Duration::from_millis(10) + turn.time() / 12)
                .min(turn.time() / 2)
                .min(Duration::from_secs(1));
            let attempt = spec.solve(level, metric, turn.time_left().saturating_sub(reserve));
            turn.info("nodes", attempt.expanded).info("note", attempt.status.name());
            attempt.status.solution().map(|solution| solution.lurd.clone())
        })
    }
}
