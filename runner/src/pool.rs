//! The processes of a tournament's programs: as many as its games need, and a bounded number to spare.

use std::collections::HashMap;

use tokio::task::{Id, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::{Carrier, Controls, Failure, Greeted};

/// Keeps each program's processes connected. Programs are known by their index, in the order added.
pub struct Pool {
    programs: Vec<Member>,
    tasks: JoinSet<Result<(), Failure>>,
    /// The program that each task carries.
    owners: HashMap<Id, usize>,
    most_spare: usize,
    stop: CancellationToken,
    /// Counts calls of `adjust`, to tell which program has been unwanted the longest.
    round: u64,
}

struct Member {
    carrier: Carrier,
    /// Its tasks, without those that are retiring.
    kept: Vec<(Id, Controls)>,
    /// Lowered when one more copy fails to start, as it does in a program that takes a lock.
    most_copies: usize,
    wanted: usize,
    wanted_in_round: u64,
}

impl Pool {
    /// A pool that keeps at most `most_spare` processes beyond those that are wanted.
    pub fn new(most_spare: usize) -> Self {
        let (tasks, owners, stop) = Default::default();
        Self { programs: Vec::new(), tasks, owners, most_spare, stop, round: 0 }
    }

    /// Adds a program, with a process that is already running if there is one.
    pub fn add(&mut self, carrier: Carrier, first: Option<Greeted>) {
        self.programs.push(Member {
            carrier,
            kept: Vec::new(),
            most_copies: usize::MAX,
            wanted: 0,
            wanted_in_round: 0,
        });
        if first.is_some() {
            self.start(self.programs.len() - 1, first);
        }
    }

    /// Starts processes until each program has as many as `wanted` says, and retires the spare ones over the bound.
    pub fn adjust(&mut self, wanted: impl Fn(&Carrier) -> usize) {
        self.round += 1;
        for index in 0..self.programs.len() {
            let member = &mut self.programs[index];
            member.wanted = wanted(&member.carrier).min(member.most_copies);
            if member.wanted > 0 {
                member.wanted_in_round = self.round;
            }
            for _ in member.kept.len()..member.wanted {
                self.start(index, None);
            }
        }
        let spare: usize = self.programs.iter().map(|member| member.kept.len() - member.wanted).sum();
        for _ in self.most_spare..spare {
            self.retire_one();
        }
    }

    fn start(&mut self, index: usize, first: Option<Greeted>) {
        let member = &mut self.programs[index];
        let controls = Controls { stop: self.stop.child_token(), ..Controls::default() };
        let id = self.tasks.spawn(member.carrier.clone().keep(first, controls.clone())).id();
        member.kept.push((id, controls));
        self.owners.insert(id, index);
    }

    fn retire_one(&mut self) {
        let with_spare = self.programs.iter_mut().filter(|member| member.kept.len() > member.wanted);
        let Some(member) = with_spare.min_by_key(|member| member.wanted_in_round) else { return };
        let idle = member.kept.iter().position(|(_, controls)| !controls.activity.is_busy());
        member.kept.swap_remove(idle.unwrap_or(0)).1.retire.cancel();
    }

    /// Waits until a program has failed for good, and is started no more. Safe to cancel.
    pub async fn failure(&mut self) -> (&Carrier, Failure) {
        loop {
            let Some(joined) = self.tasks.join_next_with_id().await else { return std::future::pending().await };
            let (id, ended) = joined.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
            let index = self.owners.remove(&id).expect("every task has an owner");
            let member = &mut self.programs[index];
            member.kept.retain(|(kept, _)| *kept != id);
            if let (Err(failure), 1..) = (ended, member.most_copies) {
                member.most_copies = member.kept.len();
                if member.most_copies == 0 {
                    return (&self.programs[index].carrier, failure);
                }
            }
        }
    }

    /// Retires every process: each ends with its connection, and none is started afresh.
    pub fn retire_all(&self) {
        self.programs.iter().flat_map(|member| &member.kept).for_each(|(_, controls)| controls.retire.cancel());
    }

    /// Waits until every process that was retired has read its last message and ended. Safe to cancel.
    pub async fn retired(&mut self) {
        while self.tasks.join_next().await.is_some() {}
    }

    /// Ends every program's input, and waits until each has exited or been killed.
    pub async fn stop(mut self) {
        self.stop.cancel();
        self.retired().await;
    }
}
