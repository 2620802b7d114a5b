//! A monotonic clock that stops while the arbiter is stalled.

use std::time::{Duration, Instant};

use fairply_match::Moment;

/// How late a heartbeat may be before the arbiter counts as stalled. Windows timers tick every 16 ms.
const STALL_THRESHOLD: Duration = Duration::from_millis(if cfg!(windows) { 25 } else { 10 });

/// After a stall this long, bots may have given their sockets up for dead.
pub(crate) const LONG_STALL: Duration = Duration::from_secs(1);
/// How long they then have to connect again. It covers the SDKs' longest handshake and the pause after it.
const RECONNECT_GRACE: Duration = Duration::from_secs(15);

/// A clock that runs only as long as heartbeats come on time.
///
/// The heartbeat is a task on the thread that reads the sockets. When it is late, so is every read, whether the
/// process was stopped, lost its core or has a long queue. All of that delay is then left off the bots' clocks.
#[derive(Debug)]
pub(crate) struct FairClock {
    origin: Instant,
    beat: Instant,
    running_at_beat: Duration,
    next_beat_in: Duration,
    latest: Duration,
    grace_until: Duration,
}

impl FairClock {
    pub fn new(now: Instant) -> Self {
        let zero = Duration::ZERO;
        Self {
            origin: now,
            beat: now,
            running_at_beat: zero,
            next_beat_in: zero,
            latest: zero,
            grace_until: zero,
        }
    }

    pub fn read(&mut self, now: Instant) -> Moment {
        let since_beat = now.saturating_duration_since(self.beat);
        let counted = if since_beat > self.next_beat_in + STALL_THRESHOLD {
            self.next_beat_in
        } else {
            since_beat
        };
        self.latest = self.latest.max(self.running_at_beat + counted);
        if since_beat > counted + LONG_STALL {
            self.begin_grace();
        }
        let stalled = now.saturating_duration_since(self.origin).saturating_sub(self.latest);
        Moment {
            running: self.latest,
            stalled,
        }
    }

    /// Notes that a long stall has just ended.
    pub fn begin_grace(&mut self) {
        self.grace_until = self.latest + RECONNECT_GRACE;
    }

    /// Until when the loss of a connection is put down to the last long stall, if that is after `now`. One that was
    /// opened since has no such excuse, or a bot could stop its clock by dropping its socket in each turn.
    pub fn grace_after(&self, now: Moment, opened_at: Duration) -> Option<Duration> {
        Some(self.grace_until).filter(|&until| now.running < until && opened_at + RECONNECT_GRACE <= until)
    }

    /// Notes a heartbeat, and that the next is due within `next_in`.
    pub fn beat(&mut self, now: Instant, next_in: Duration) {
        self.running_at_beat = self.read(now).running;
        self.beat = now;
        self.next_beat_in = next_in;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn heartbeats_on_time_lose_nothing() {
        let start = Instant::now();
        let mut clock = FairClock::new(start);
        for beat in 0..100 {
            clock.beat(start + ms(beat * 7), ms(5));
        }
        assert_eq!(
            clock.read(start + ms(700)),
            Moment {
                running: ms(700),
                stalled: ms(0)
            }
        );
    }

    #[test]
    fn a_freeze_costs_one_heartbeat_and_then_time_goes_on() {
        let start = Instant::now();
        let mut clock = FairClock::new(start);
        clock.beat(start, ms(5));
        assert_eq!(
            clock.read(start + ms(3000)),
            Moment {
                running: ms(5),
                stalled: ms(2995)
            }
        );
        clock.beat(start + ms(3001), ms(5));
        assert_eq!(
            clock.read(start + ms(3004)),
            Moment {
                running: ms(8),
                stalled: ms(2996)
            }
        );
    }

    #[test]
    fn time_never_runs_backwards_when_a_stall_is_found() {
        let start = Instant::now();
        let mut clock = FairClock::new(start);
        clock.beat(start, ms(5));
        assert_eq!(clock.read(start + ms(12)).running, ms(12));
        assert_eq!(clock.read(start + ms(500)).running, ms(12));
    }

    #[test]
    fn only_a_connection_that_lived_through_a_long_stall_has_a_grace() {
        let start = Instant::now();
        let mut clock = FairClock::new(start);
        clock.beat(start, ms(5));
        clock.beat(start + ms(3000), ms(5));
        let now = clock.read(start + ms(3004));
        assert_eq!(clock.grace_after(now, ms(0)), Some(ms(5) + RECONNECT_GRACE));
        assert_eq!(clock.grace_after(now, now.running), None);
    }
}
