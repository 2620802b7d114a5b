//! The order of a feature-space search (FESS; Shoham and Schaeffer, 2020).
//!
//! Positions are sorted into classes by their features, and the classes take turns. A class that few positions reach
//! gets as much effort as a crowded one, so that any kind of progress is followed up.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;

/// The features that set a position's class: its progress, its regions, and two counts of boxes in the way.
pub(super) type Class = [u16; 4];

#[derive(Debug)]
struct Queue<T> {
    class: Class,
    tasks: BinaryHeap<Reverse<T>>,
    taken: u64,
}

/// Tasks by class. Within a class the least task comes first.
#[derive(Debug)]
pub(super) struct Agenda<T> {
    /// Whether some classes have their turns more often than others.
    has_favourites: bool,
    indices: HashMap<Class, usize>,
    queues: Vec<Queue<T>>,
    /// The queues that have tasks, each with the time of its next turn.
    turns: BinaryHeap<(Reverse<u64>, usize)>,
    now: u64,
    most_progress: u16,
    capacity: usize,
}

impl<T: Ord> Agenda<T> {
    pub fn new(has_favourites: bool) -> Self {
        let (indices, queues, turns) = Default::default();
        Self { has_favourites, indices, queues, turns, now: 0, most_progress: 0, capacity: 0 }
    }

    /// Adds tasks to a class. A class never seen before has the next turn.
    pub fn add(&mut self, class: Class, tasks: impl IntoIterator<Item = T>) {
        let index = *self.indices.entry(class).or_insert(self.queues.len());
        let is_new = index == self.queues.len();
        if is_new {
            self.queues.push(Queue { class, tasks: BinaryHeap::new(), taken: 0 });
            self.most_progress = self.most_progress.max(class[0]);
        }
        let queue = &mut self.queues[index].tasks;
        let (was_idle, old_capacity) = (queue.is_empty(), queue.capacity());
        tasks.into_iter().for_each(|task| queue.push(Reverse(task)));
        self.capacity += queue.capacity() - old_capacity;
        if was_idle && !queue.is_empty() {
            self.turns.push((Reverse(if is_new { self.now } else { self.next_turn(index) }), index));
        }
    }

    pub fn take(&mut self) -> Option<T> {
        let (Reverse(now), index) = self.turns.pop()?;
        self.now = now;
        let queue = &mut self.queues[index];
        let task = queue.tasks.pop();
        queue.taken += 1;
        if !queue.tasks.is_empty() {
            self.turns.push((Reverse(self.next_turn(index)), index));
        }
        task.map(|Reverse(task)| task)
    }

    /// A class waits longer the more turns it has had, the more cluttered it is, and the further it lags.
    fn next_turn(&self, index: usize) -> u64 {
        let Queue { class: [progress, regions, stranded, doors], taken, .. } = self.queues[index];
        let age = (256 * (1 + taken)).isqrt();
        let clutter = u64::from(regions.max(1)) + u64::from(stranded) + u64::from(doors);
        let lag = 1 + u64::from(self.most_progress - progress);
        self.now.saturating_add(if self.has_favourites { age * clutter * lag } else { 1 })
    }

    pub fn bytes(&self) -> usize {
        self.capacity * size_of::<T>() + self.queues.len() * 160
    }
}
