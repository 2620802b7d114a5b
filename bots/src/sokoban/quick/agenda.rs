//! The order of a feature-space search (FESS; Shoham and Schaeffer, 2020).
//!
//! Positions are sorted into classes by their features, and the classes take turns. A class that few positions reach
//! gets as much effort as a crowded one, so that any kind of progress is followed up.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

/// The features that set a position's class.
pub(super) type Class = [u16; 4];

/// Tasks by class. Within a class the least task comes first.
#[derive(Debug)]
pub(super) struct Agenda<T> {
    indices: HashMap<Class, usize>,
    queues: Vec<BinaryHeap<Reverse<T>>>,
    /// The classes that have tasks, in the order of their turns.
    turns: std::collections::VecDeque<usize>,
    capacity: usize,
}

impl<T: Ord> Agenda<T> {
    pub fn new() -> Self {
        Self { indices: HashMap::new(), queues: Vec::new(), turns: Default::default(), capacity: 0 }
    }

    /// Adds tasks to a class. A class never seen before has the next turn.
    pub fn add(&mut self, class: Class, tasks: impl IntoIterator<Item = T>) {
        let index = *self.indices.entry(class).or_insert(self.queues.len());
        let is_new = index == self.queues.len();
        if is_new {
            self.queues.push(BinaryHeap::new());
        }
        let queue = &mut self.queues[index];
        let (was_idle, old_capacity) = (queue.is_empty(), queue.capacity());
        tasks.into_iter().for_each(|task| queue.push(Reverse(task)));
        self.capacity += queue.capacity() - old_capacity;
        match (was_idle && !queue.is_empty(), is_new) {
            (true, true) => self.turns.push_front(index),
            (true, false) => self.turns.push_back(index),
            (false, _) => {}
        }
    }

    pub fn take(&mut self) -> Option<T> {
        let index = self.turns.pop_front()?;
        let task = self.queues[index].pop();
        if !self.queues[index].is_empty() {
            self.turns.push_back(index);
        }
        task.map(|Reverse(task)| task)
    }

    pub fn bytes(&self) -> usize {
        self.capacity * size_of::<T>() + self.queues.len() * 128
    }
}
