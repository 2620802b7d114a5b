//! `quick`: any solution, as soon as possible.
//!
//! Several feature-space searches take turns, some pushing from the start and some pulling from the goals, with and
//! without a packing order. A move takes one box any distance. Each search is complete on its own, so the first to
//! run out of moves proves the level unsolvable.

mod agenda;
mod course;
mod features;
mod graph;
mod plan;
mod search;
mod terrain;

use self::{
    course::Course,
    graph::{Graph, Move},
    plan::Plan,
    search::{Search, Turn},
};
use super::{
    board::{Board, Way},
    budget::{Budget, Exhausted},
    cells::{Cell, WALL},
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
    /// Searching backwards from the goals.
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
    let mut courses = [Way::Push, Way::Pull].map(|way| Course::new(board, way, techniques, budget));
    if board.boxes.iter().any(|cell| courses[0].nearest[cell] == super::distances::DEAD)
        || board.goals.iter().any(|cell| courses[1].nearest[cell] == super::distances::DEAD)
    {
        return Ok(None);
    }
    let can_plan = techniques.has(Technique::Plan) && board.size() * board.boxes.iter().count().pow(2) <= MAX_PLAN_SIZE;
    let mut searches = Vec::new();
    for (way, planned, share) in
        [(Way::Push, true, 4), (Way::Push, false, 1), (Way::Pull, true, 1), (Way::Pull, false, 1)]
    {
        if planned && !can_plan || way == Way::Pull && !techniques.has(Technique::Backward) {
            continue;
        }
        let plan = planned.then(|| Plan::new(board, way, budget)).transpose()?;
        searches.push((way, share, Search::new(board, plan, techniques, searches.len(), &roots[way as usize])));
    }
    loop {
        budget.check(graph.store.bytes() + searches.iter().map(|(.., search)| search.bytes()).sum::<usize>())?;
        let (way, _, search) =
            searches.iter_mut().min_by_key(|(_, share, search)| search.work / *share).expect("one search is always on");
        let course = &mut courses[*way as usize];
        let turn = search.turn(course, &mut graph, budget)?;
        search.work += course.pockets.as_mut().map_or(0, |pockets| std::mem::take(&mut pockets.work));
        match turn {
            Turn::Continue => {}
            Turn::Met(meeting) => return Ok(Some(graph.solution(board, meeting))),
            Turn::Unsolvable => return Ok(None),
        }
    }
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
