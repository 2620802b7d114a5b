//! One program that plays on someone else's arbiter.

use std::{future::pending, time::Duration};

use crate::{
    bridge::Bridge,
    controls::{Controls, GiveUp},
    handshake::ReadyProcess,
    supervisor::{Job, Supervisor},
};

/// Keeps `slots` processes of the bridge's program playing, of which `first` is one, until `controls` retires them, they
/// have had no game for `max_idle`, or one is given up on.
pub async fn keep_playing(
    bridge: Bridge,
    first: ReadyProcess,
    slots: usize,
    max_idle: Option<Duration>,
    controls: &Controls,
) -> Result<(), GiveUp> {
    let mut supervisor = Supervisor::new(0);
    supervisor.add(Job::Bridged(Box::new(bridge)), Some(first));
    supervisor.scale_to(|_| slots);
    let processes = supervisor.controls().clone();
    let idle = async {
        match max_idle {
            Some(period) => processes.activity.idle_for(period).await,
            None => pending().await,
        }
    };
    let retire_in_time = async {
        controls.retire.run_until_cancelled(idle).await;
        processes.retire.cancel();
        pending().await
    };
    tokio::select! {
        failure = supervisor.next_failure() => failure.map_or(Ok(()), |failure| Err(failure.cause)),
        never = retire_in_time => never,
    }
}
