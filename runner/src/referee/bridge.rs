//! Relaying between one process of a referee and an arbiter in this process.

use fairply_arbiter::{Arbiter, RefereeProcess};
use fairply_match::RefereeFault;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::program::RefereeLaunch;
use crate::{
    controls::{Controls, Exit},
    log::Recorder,
};

/// A referee, and the arbiter that it works for.
#[derive(Debug, Clone)]
pub struct RefereeBridge {
    pub(crate) program: RefereeLaunch,
    pub(crate) arbiter: Arbiter,
}

/// The arbiter's end of a process.
#[derive(Debug)]
struct ArbiterEnd {
    input: mpsc::Sender<String>,
    recorder: Recorder,
    _released: DropGuard,
}

impl RefereeProcess for ArbiterEnd {
    /// A referee that has stopped reading loses the message, and is soon found to be silent.
    fn send(&self, message: String) {
        let _ = self.input.try_send(message);
    }

    fn log(&self) -> String {
        self.recorder.log().text()
    }
}

impl RefereeBridge {
    /// Runs one process until it ends, or the arbiter lets go of it. The arbiter's demand decides whether another follows.
    pub(crate) async fn run_process(&self, controls: &Controls) -> Exit {
        let mut process = match controls.stop.run_until_cancelled(self.program.start()).await {
            None => return Exit::Done,
            Some(Err(error)) => return Exit::FailedStart(error),
            Some(Ok(process)) => process,
        };
        let released = controls.stop.child_token();
        let (input, recorder) = process.handles();
        let end = ArbiterEnd {
            input,
            recorder,
            _released: CancellationToken::drop_guard(released.clone()),
        };
        let id = self.arbiter.attach_referee(&self.program.hello, Box::new(end));
        let mut has_spoken = false;
        let relay = async {
            loop {
                match process.receive().await {
                    Ok(message) => self.arbiter.on_referee_message(id, message),
                    Err(error) => return error,
                }
                has_spoken = true;
            }
        };
        let crash = released.run_until_cancelled(relay).await;
        let cause = crash
            .as_ref()
            .map_or("it was stopped".to_owned(), |error| error.with_log());
        self.arbiter
            .on_referee_exit(id, RefereeFault(format!("the referee crashed: {cause}")));
        process.finish().await;
        match crash {
            Some(error) if !has_spoken => Exit::FailedStart(error),
            _ => Exit::Done,
        }
    }
}
