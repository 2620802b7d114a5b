//! One of the searches that take turns on a level.

use super::{
    Techniques,
    course::Course,
    graph::Graph,
    plan::Planner,
    search::{Search, Turn},
    sweep::Sweep,
};
use crate::sokoban::{
    board::{Board, Way},
    budget::{Budget, Exhausted},
    store::NodeId,
};

/// How a search ends.
pub(super) enum Outcome {
    Solved(String),
    Unsolvable,
}

/// What the members share. The arrays are by way.
pub(super) struct Commons<'a> {
    pub board: &'a Board,
    pub techniques: Techniques,
    pub graph: Graph,
    pub roots: [Vec<NodeId>; 2],
    pub courses: [Course<'a>; 2],
}

pub(super) enum Role<'a> {
    /// Looking for a packing order, to search with next.
    Planning(Way, Box<Planner<'a>>),
    Searching(Way, Box<Search<'a>>),
    Sweeping(Box<dyn Sweep>),
}

pub(super) struct Member<'a> {
    /// Its place in the team.
    pub index: usize,
    /// Its part of the time, against the shares of the others.
    pub share: u64,
    /// A measure of its time so far that is the same on every run. A unit is about one cell visited.
    pub work: u64,
    pub role: Role<'a>,
}

impl<'a> Member<'a> {
    pub fn turn(&mut self, commons: &mut Commons<'a>, budget: &mut Budget) -> Result<Option<Outcome>, Exhausted> {
        let Commons { board, techniques, graph, roots, courses } = commons;
        Ok(match &mut self.role {
            Role::Planning(way, planner) => {
                if let Some(plan) = planner.turn(&mut self.work) {
                    let search = Search::new(board, Some(plan), *techniques, self.index, &roots[*way as usize]);
                    self.role = Role::Searching(*way, Box::new(search));
                }
                None
            }
            Role::Searching(way, search) => {
                match search.turn(&mut courses[*way as usize], graph, budget, &mut self.work)? {
                    Turn::Continue => None,
                    Turn::Met(meeting) => Some(Outcome::Solved(graph.solution(board, meeting))),
                    Turn::Unsolvable => Some(Outcome::Unsolvable),
                }
            }
            Role::Sweeping(sweep) => sweep.turn(board, budget, &mut self.work),
        })
    }

    pub fn bytes(&self) -> usize {
        match &self.role {
            Role::Planning(_, planner) => planner.bytes(),
            Role::Searching(_, search) => search.bytes(),
            Role::Sweeping(sweep) => sweep.bytes(),
        }
    }
}
