//! `quick`: any solution, as soon as possible.
//!
//! Several feature-space searches take turns, some pushing from the start and some pulling from the goals, with and
//! without a packing order. A move takes one box any distance. A small board also gets a plain but very fast
//! search, the sweep. Each search is complete on its own, so the first to run out of moves proves the level unsolvable.

mod agenda;
mod course;
mod features;
mod graph;
mod member;
mod plan;
mod search;
mod sweep;
mod terrain;

use self::{
    course::Course,
    graph::{Graph, Move},
    member::{Commons, Member, Outcome, Role},
    plan::Planner,
    search::Search,
};
use super::{
    board::{Board, Way},
    budget::{Budget, Exhausted},
    cells::{Cell, WALL},
    distances::DEAD,
    walk::Regions,
};

/// A part of `quick` that can be switched off, to measure what it is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Technique {
    /// Taking a box any distance in one move, which covers tunnels.
    Macros,
    /// The packing order.
    Plan,
    /// The feature-space searches that go backwards from the goals.
    Backward,
    /// Favouring the best move that improves each feature.
    Advisors,
    /// The feature that counts boxes in doorways.
    Doorways,
    /// The feature that counts boxes in each other's way.
    Hotspots,
    /// Freeze deadlocks, and the matching test that builds on them.
    Freeze,
    /// Deadlocks in which the boxes cannot each have a goal.
    Matching,
    /// PI-corral pruning.
    Corrals,
    /// Corral deadlocks.
    Pockets,
    /// More turns for the classes that are young, tidy and far on.
    Favourites,
    /// Breaking ties between moves by chance.
    Shuffle,
    /// The sweep of single pushes and pulls.
    Sweep,
}

/// The techniques in use: by default all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Techniques {
    off: u16,
}

impl Techniques {
    pub fn without(self, technique: Technique) -> Self {
        Self { off: self.off | 1 << technique as u16 }
    }

    fn has(self, technique: Technique) -> bool {
        self.off >> technique as u16 & 1 == 0
    }
}

/// A plan takes time by the cells times the square of the boxes.
const MAX_PLAN_SIZE: usize = 20_000_000;

/// A solution, or none if there is none.
pub(super) fn solve(board: &Board, techniques: Techniques, budget: &mut Budget) -> Result<Option<String>, Exhausted> {
    budget.reserve(Graph::FIXED_BYTES)?;
    let mut graph = Graph::new(board);
    let mut regions = Regions::new(board);
    let mut roots = [Vec::new(), Vec::new()];
    for way in [Way::Push, Way::Pull] {
        let boxes = board.targets(way.reversed());
        for player in first_players(board, way) {
            budget.check(graph.store.bytes())?;
            let by = Move { parent: 0, from: WALL, to: WALL, player };
            roots[way as usize].push(graph.intern(way, by, boxes, regions.find_own(board, boxes, player)));
        }
    }
    let courses = [Way::Push, Way::Pull].map(|way| Course::new(board, way, techniques, budget));
    if courses.iter().any(|course| board.targets(course.way.reversed()).iter().any(|cell| course.nearest[cell] == DEAD))
    {
        return Ok(None);
    }
    let mut commons = Commons { board, techniques, graph, roots, courses };
    let mut team = team(&commons);
    loop {
        let limit = budget.check(commons.graph.store.bytes() + team.iter().map(Member::bytes).sum::<usize>());
        // The sweep fills memory much the fastest, and the others can go on without it.
        let is_sweep = |member: &mut Member| matches!(member.role, Role::Sweeping(_));
        if limit == Err(Exhausted::Memory) && team.len() > 1 && team.pop_if(is_sweep).is_some() {
            continue;
        }
        limit?;
        let member = team.iter_mut().min_by_key(|member| member.work / member.share).expect("one is always on");
        match member.turn(&mut commons, budget)? {
            Some(Outcome::Solved(lurd)) => return Ok(Some(lurd)),
            Some(Outcome::Unsolvable) => return Ok(None),
            None => {}
        }
    }
}

/// The searches for a level, with the sweep last.
fn team<'a>(commons: &Commons<'a>) -> Vec<Member<'a>> {
    let &Commons { board, techniques, ref roots, ref courses, .. } = commons;
    let can_plan = techniques.has(Technique::Plan) && board.size() * board.boxes.iter().count().pow(2) <= MAX_PLAN_SIZE;
    let mut team = Vec::new();
    for (way, planned, share) in
        [(Way::Push, true, 10), (Way::Push, false, 2), (Way::Pull, true, 3), (Way::Pull, false, 2)]
    {
        if planned && !can_plan || way == Way::Pull && !techniques.has(Technique::Backward) {
            continue;
        }
        let index = team.len();
        let role = if planned {
            Role::Planning(way, Box::new(Planner::new(board, way)))
        } else {
            Role::Searching(way, Box::new(Search::new(board, None, techniques, index, &roots[way as usize])))
        };
        team.push(Member { index, share, work: 0, role });
    }
    if let Some(sweep) = techniques.has(Technique::Sweep).then(|| sweep::start(board, courses)).flatten() {
        let share = match arrangements(board, courses) {
            ..1e10 => 40,
            ..1e14 => 10,
            _ => 2,
        };
        team.push(Member { index: team.len(), share, work: 0, role: Role::Sweeping(sweep) });
    }
    team
}

/// The ways to put the boxes on the cells that a solution could use.
fn arrangements(board: &Board, courses: &[Course; 2]) -> f64 {
    let live = board.cells().filter(|&cell| courses.iter().all(|course| course.nearest[cell] != DEAD)).count();
    (0..board.boxes.iter().count()).map(|placed| live.saturating_sub(placed) as f64 / (placed + 1) as f64).product()
}

/// Where the player may be before the first move: pulling, in any region round the filled goals.
fn first_players(board: &Board, way: Way) -> Vec<Cell> {
    if way == Way::Push {
        return vec![board.player];
    }
    let mut regions = Regions::new(board);
    let free = board
        .cells()
        .find(|&cell| !board.goals.contains(cell))
        .expect("the player's cell makes one more than the boxes");
    regions.find_own(board, &board.goals, free);
    regions.find_others(board);
    (0..regions.count()).map(|region| regions.cells(region)[0]).collect()
}
