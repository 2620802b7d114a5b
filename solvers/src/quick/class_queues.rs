//! The order of a feature-space search (FESS; Shoham and Schaeffer, 2020).
//!
//! Positions are sorted into classes by their features, and the classes take turns. A class that few positions reach
//! gets as much effort as a crowded one, so that any kind of progress is followed up.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;

/// The features that set a position's class. See `Features` for their meanings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub progress: u16,
    pub regions: u16,
    pub stranded: u16,
    pub in_doorways: u16,
}

#[derive(Debug)]
struct Queue<T> {
    class: Class,
    tasks: BinaryHeap<Reverse<T>>,
}

/// Tasks by class. Within a class the least task comes first.
#[derive(Debug)]
pub(super) struct ClassQueues<T> {
    indices: HashMap<Class, usize>,
    queues: Vec<Queue<T>>,
    /// The queues that have tasks, each with the time of its next turn.
    turns: BinaryHeap<(Reverse<u64>, usize)>,
    now: u64,
    max_progress: u16,
    /// The capacity of all the queues together, in tasks.
    capacity: usize,
}

impl<T: Ord> ClassQueues<T> {
    pub fn new() -> Self {
        Self {
            indices: HashMap::default(),
            queues: Vec::new(),
            turns: BinaryHeap::new(),
            now: 0,
            max_progress: 0,
            capacity: 0,
        }
    }

    /// Adds tasks to a class. A class never seen before has the next turn.
    pub fn add(&mut self, class: Class, tasks: impl IntoIterator<Item = T>) {
        let index = *self.indices.entry(class).or_insert(self.queues.len());
        let is_new = index == self.queues.len();
        if is_new {
            self.queues.push(Queue {
                class,
                tasks: BinaryHeap::new(),
            });
            self.max_progress = self.max_progress.max(class.progress);
        }
        let queue = &mut self.queues[index].tasks;
        let was_empty = queue.is_empty();
        let old_capacity = queue.capacity();
        for task in tasks {
            queue.push(Reverse(task));
        }
        self.capacity += queue.capacity() - old_capacity;
        if was_empty && !queue.is_empty() {
            let turn = if is_new { self.now } else { self.next_turn(index) };
            self.turns.push((Reverse(turn), index));
        }
    }

    /// The least task of the class whose turn is next.
    pub fn pop(&mut self) -> Option<T> {
        let (Reverse(now), index) = self.turns.pop()?;
        self.now = now;
        let queue = &mut self.queues[index];
        let task = queue.tasks.pop();
        if !queue.tasks.is_empty() {
            self.turns.push((Reverse(self.next_turn(index)), index));
        }
        task.map(|Reverse(task)| task)
    }

    /// A class waits longer the more cluttered it is and the further it lags.
    fn next_turn(&self, index: usize) -> u64 {
        let class = self.queues[index].class;
        let clutter = u64::from(class.regions.max(1)) + u64::from(class.stranded) + u64::from(class.in_doorways);
        let lag = 1 + u64::from(self.max_progress - class.progress);
        self.now.saturating_add(clutter * lag)
    }

    pub fn max_progress(&self) -> u16 {
        self.max_progress
    }

    pub fn bytes(&self) -> usize {
        self.capacity * size_of::<T>() + self.queues.len() * 160
    }
}
