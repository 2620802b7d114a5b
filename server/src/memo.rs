//! Answers that many readers share, so that a crowd costs no more than one of them.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use crate::Result;

/// A value, and when it expires. The lock is held while the value is made.
type Slot<V> = Arc<tokio::sync::Mutex<Option<(Arc<V>, Instant)>>>;

#[derive(Debug)]
pub(crate) struct Memo<K, V> {
    slots: Mutex<HashMap<K, Slot<V>>>,
    /// How long a value is kept, given how long it took to make.
    keep: fn(Duration) -> Duration,
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn new(keep: fn(Duration) -> Duration) -> Self {
        Self { slots: Mutex::default(), keep }
    }

    /// The value kept for `key`, or else what `make` gives. Those who ask meanwhile wait for that same value.
    pub async fn get(&self, key: K, make: impl Future<Output = Result<V>>) -> Result<Arc<V>> {
        let asked = Instant::now();
        let slot = self.slot(key, asked);
        let mut kept = slot.lock().await;
        if let Some((value, _)) = kept.as_ref().filter(|(_, expiry)| asked < *expiry) {
            return Ok(value.clone());
        }
        let began = Instant::now();
        let value = Arc::new(make.await?);
        *kept = Some((value.clone(), Instant::now() + (self.keep)(began.elapsed())));
        Ok(value)
    }

    fn slot(&self, key: K, now: Instant) -> Slot<V> {
        let is_fresh =
            |slot: &Slot<V>| slot.try_lock().is_ok_and(|kept| kept.as_ref().is_some_and(|kept| now < kept.1));
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| Arc::strong_count(slot) > 1 || is_fresh(slot));
        slots.entry(key).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[tokio::test]
    async fn a_crowd_shares_one_answer_and_an_expired_one_is_dropped() {
        let memo = Memo::new(|_| Duration::ZERO);
        let slowly = |value| async move {
            tokio::time::sleep(Duration::from_millis(5)).await;
            Ok(value)
        };
        let (first, second) = tokio::join!(memo.get("a", slowly(1)), memo.get("a", slowly(2)));
        assert_eq!((*first.unwrap(), *second.unwrap()), (1, 1));
        assert_eq!(*memo.get("a", slowly(3)).await.unwrap(), 3);
        assert_eq!(*memo.get("b", slowly(4)).await.unwrap(), 4);
        assert_eq!(memo.slots.lock().unwrap().len(), 1);
    }

    #[tokio::test]
    async fn a_value_is_kept_and_a_failure_is_not() {
        let memo = Memo::new(|_| Duration::from_secs(3600));
        assert!(memo.get((), async { Err(Error::Limit("busy".into())) }).await.is_err());
        assert_eq!(*memo.get((), async { Ok(1) }).await.unwrap(), 1);
        assert_eq!(*memo.get((), async { Ok(2) }).await.unwrap(), 1);
    }
}
