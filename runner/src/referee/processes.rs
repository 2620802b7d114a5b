//! Keeping as many processes of each referee running as an arbiter's games need.

use std::{convert::Infallible, time::Duration};

use fairply_arbiter::Arbiter;
use fairply_match::RefereeFault;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep, sleep_until, timeout_at},
};
use tokio_util::sync::CancellationToken;

use super::{bridge::RefereeBridge, installed::Referees};
use crate::{
    process_error::ProcessError,
    supervisor::{Job, Supervisor},
};

/// How often the arbiter is asked what it needs. Starting a process takes longer.
const DEMAND_INTERVAL: Duration = Duration::from_millis(10);
/// How long a referee that cannot be started is left alone.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// The running referees of one arbiter. It must be used within a tokio runtime, and dropping it kills them.
pub(crate) struct RefereeProcesses {
    tasks: JoinSet<()>,
    stop: CancellationToken,
}

impl RefereeProcesses {
    pub fn start(referees: &Referees, arbiter: &Arbiter) -> Self {
        let stop = CancellationToken::new();
        let mut tasks = JoinSet::new();
        for program in referees.programs() {
            let bridge = RefereeBridge {
                program: program.clone(),
                arbiter: arbiter.clone(),
            };
            let stop = stop.clone();
            tasks.spawn(async move {
                let mut supervisor = Supervisor::new(usize::MAX);
                stop.run_until_cancelled(follow_demand(&mut supervisor, bridge)).await;
                supervisor.shutdown().await;
            });
        }
        Self { tasks, stop }
    }

    /// Ends their input, and waits until all are gone.
    pub async fn shutdown(self) {
        self.stop.cancel();
        self.tasks.join_all().await;
    }
}

async fn follow_demand(supervisor: &mut Supervisor, bridge: RefereeBridge) -> Infallible {
    let job = supervisor.add(Job::Referee(Box::new(bridge.clone())), None);
    let RefereeBridge { program, arbiter } = bridge;
    loop {
        let wanted = arbiter.referee_processes_wanted(&program.hello);
        supervisor.scale_to(|_| wanted);
        let next_look = Instant::now() + DEMAND_INTERVAL;
        match timeout_at(next_look, supervisor.next_failure()).await {
            Ok(Some(failure)) => {
                let cause = ProcessError::from(failure.cause).with_log();
                let fault = RefereeFault(format!("the referee cannot be started: {cause}"));
                tracing::warn!(game = program.hello.name, "{fault}");
                if failure.copies_left == 0 {
                    arbiter.on_referee_unavailable(&program.hello, fault);
                }
                sleep(RETRY_INTERVAL).await;
                supervisor.allow_again(job);
            }
            _ => sleep_until(next_look).await,
        }
    }
}
