//! Answers that many readers share, so that a crowd costs no more than one of them.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use fairply_store::Result;

/// A value, when work on it began, and when it expires.
#[derive(Debug)]
struct Cached<V> {
    value: Arc<V>,
    began: Instant,
    expiry: Instant,
}

/// The lock is held while the value is made.
type Slot<V> = Arc<tokio::sync::Mutex<Option<Cached<V>>>>;

#[derive(Debug)]
pub(crate) struct Cache<K, V> {
    slots: Mutex<HashMap<K, Slot<V>>>,
    /// How long a value is kept, given how long it took to make.
    keep: fn(Duration) -> Duration,
}

impl<K: Eq + Hash, V> Cache<K, V> {
    pub fn new(keep: fn(Duration) -> Duration) -> Self {
        Self {
            slots: Mutex::default(),
            keep,
        }
    }

    /// The value kept for `key`, or else what `make` gives. Those who ask meanwhile wait for that same value.
    pub async fn get(&self, key: K, make: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        let asked = Instant::now();
        self.get_if(key, |cached| asked < cached.expiry, make).await
    }

    /// Like [`Self::get`], but the value is never older than the question: all who ask while one is being made share
    /// the next.
    pub async fn get_current(&self, key: K, make: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        let asked = Instant::now();
        self.get_if(key, |cached| asked < cached.began, make).await
    }

    async fn get_if(
        &self,
        key: K,
        is_usable: impl Fn(&Cached<V>) -> bool,
        make: impl Future<Output = Result<V>>,
    ) -> Result<Arc<V>> {
        let slot = self.unexpired_slots().entry(key).or_default().clone();
        let mut cached = slot.lock_owned().await;
        let value = match cached.as_ref().filter(|cached| is_usable(cached)) {
            Some(cached) => cached.value.clone(),
            None => {
                *cached = None;
                let began = Instant::now();
                let value = Arc::new(make.await?);
                let expiry = Instant::now() + (self.keep)(began.elapsed());
                cached.insert(Cached { value, began, expiry }).value.clone()
            }
        };
        // The last reader of an expired value frees it.
        drop(cached);
        drop(self.unexpired_slots());
        Ok(value)
    }

    /// The slots, without those that have expired and that nobody waits for.
    fn unexpired_slots(&self) -> MutexGuard<'_, HashMap<K, Slot<V>>> {
        let now = Instant::now();
        let is_fresh = |slot: &Slot<V>| {
            slot.try_lock()
                .is_ok_and(|cached| cached.as_ref().is_some_and(|cached| now < cached.expiry))
        };
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| Arc::strong_count(slot) > 1 || is_fresh(slot));
        slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fairply_store::Error;

    #[tokio::test]
    async fn a_crowd_shares_one_answer_and_an_expired_one_is_dropped() {
        let cache = Cache::new(|_| Duration::ZERO);
        let slowly = |value| async move {
            tokio::time::sleep(Duration::from_millis(5)).await;
            Ok(value)
        };
        let (first, second) = tokio::join!(cache.get("a", slowly(1)), cache.get("a", slowly(2)));
        assert_eq!((*first.unwrap(), *second.unwrap()), (1, 1));
        assert_eq!(*cache.get("a", slowly(3)).await.unwrap(), 3);
        assert_eq!(*cache.get("b", slowly(4)).await.unwrap(), 4);
        assert!(cache.slots.lock().unwrap().is_empty());
    }

    #[tokio::test]
    async fn those_who_ask_during_the_work_share_the_next_current_answer() {
        let cache = Cache::new(|_| Duration::ZERO);
        let ask = |value| {
            cache.get_current((), async move {
                tokio::time::sleep(Duration::from_millis(5)).await;
                Ok(value)
            })
        };
        let (first, second, third) = tokio::join!(biased; ask(1), ask(2), ask(3));
        assert_eq!([first, second, third].map(|answer| *answer.unwrap()), [1, 2, 2]);
    }

    #[tokio::test]
    async fn a_value_is_kept_and_a_failure_is_not() {
        let cache = Cache::new(|_| Duration::from_secs(3600));
        assert!(cache.get((), async { Err(Error::Limit("busy".into())) }).await.is_err());
        assert_eq!(*cache.get((), async { Ok(1) }).await.unwrap(), 1);
        assert_eq!(*cache.get((), async { Ok(2) }).await.unwrap(), 1);
    }
}
