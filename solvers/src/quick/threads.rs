//! Searching on several threads until one has the answer.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    thread,
};

use crate::budget::{Budget, LimitReached};

/// Calls `search` with each number below `threads`, at the same time, and with an equal part of the memory. The first
/// answer, or panic, stops the others. A thread that fills its memory leaves the others to go on.
pub(super) fn first_answer<T: Send>(
    threads: usize,
    budget: &mut Budget,
    search: impl Fn(usize, &mut Budget) -> Result<T, LimitReached> + Sync,
) -> Result<T, LimitReached> {
    let whole = &*budget;
    let run = &|thread| {
        let mut part = whole.part(threads);
        let result = catch_unwind(AssertUnwindSafe(|| search(thread, &mut part)));
        if !matches!(result, Ok(Err(_))) {
            part.stop();
        }
        (result.unwrap_or_else(|panic| resume_unwind(panic)), part.expanded)
    };
    let endings = thread::scope(|scope| {
        // Any one thread's search is complete, so a thread that the system refuses can be done without.
        let spawn = |thread| thread::Builder::new().spawn_scoped(scope, move || run(thread)).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut endings = vec![run(0)];
        endings.extend(
            others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic))),
        );
        endings
    });
    budget.expanded += endings.iter().map(|(_, expanded)| expanded).sum::<u64>();
    let results = endings.into_iter().map(|(result, _)| result);
    let best = results.min_by_key(|result| match result {
        Ok(_) => 0,
        Err(LimitReached::Clock) => 1,
        Err(LimitReached::Memory) => 2,
    });
    best.expect("there is a first thread")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_stops_the_other_threads_and_full_memory_does_not() {
        let mut budget = Budget::new(None, 4000);
        let answer = first_answer(4, &mut budget, |thread, budget| {
            budget.expanded = 1;
            budget.check(if thread == 0 { 1001 } else { 1000 })?;
            if thread == 2 {
                return Ok(thread);
            }
            loop {
                budget.check_clock()?;
                thread::yield_now();
            }
        });
        assert_eq!((answer, budget.expanded), (Ok(2), 4));
    }
}
