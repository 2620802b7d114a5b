//! Starting a program, up to its `hello`.

use std::{future::pending, time::Duration};

use fairply_protocol::{FromBot, Hello, PROTOCOL, Player, RefereeHello, format_duration};
use tokio::time::{sleep, timeout};

use crate::{
    engine::EngineSettings,
    launch::{DEFAULT_START_TIMEOUT, Launch},
    log::Log,
    process::Process,
    process_error::{Culprit, ProcessError},
};

/// How long a program is silent before the reason is looked for.
pub(crate) const SILENCE_THRESHOLD: Duration = Duration::from_millis(1500);
/// What is said of a UCI engine that was given as a plain bot.
pub(crate) const IS_AN_ENGINE: &str =
    "it is a UCI engine, which waits to be spoken to; give it as --engine cmd=PROGRAM";
/// How many times in a row a program may fail to start.
pub(crate) const START_ATTEMPTS: u32 = 3;

/// The longest that a program can be away while it is restarted, if one start may take `start_timeout`.
pub fn max_restart_time(start_timeout: Option<Duration>) -> Duration {
    start_timeout.unwrap_or(DEFAULT_START_TIMEOUT) * START_ATTEMPTS + DEFAULT_START_TIMEOUT
}

/// A process that has said `hello`.
pub struct ReadyProcess {
    /// The process.
    pub process: Process,
    /// What it said.
    pub hello: Hello,
    /// Who it says it is.
    pub player: Player,
}

impl Process {
    /// Starts the program and waits for its `hello`.
    pub async fn start(launch: &Launch) -> Result<ReadyProcess, ProcessError> {
        // Spawning blocks for a millisecond or more, for which other programs' moves must not wait.
        let owned = launch.clone();
        let spawned = tokio::task::spawn_blocking(move || Self::spawn(&owned)).await;
        let mut process = spawned.map_err(|error| ProcessError::of_machine(error.to_string()))??;
        let (hello, player) = process.hello(launch).await?;
        Ok(ReadyProcess { process, hello, player })
    }

    /// Like [`start`](Self::start), with several tries.
    pub async fn start_with_retries(launch: &Launch) -> Result<ReadyProcess, ProcessError> {
        for _ in 1..START_ATTEMPTS {
            match Self::start(launch).await {
                Err(error) if error.culprit != Culprit::Settings => {}
                started => return started,
            }
        }
        Self::start(launch).await
    }

    /// Waits for the first message, which must be a usable `hello`.
    pub(crate) async fn hello(&mut self, launch: &Launch) -> Result<(Hello, Player), ProcessError> {
        let first = tokio::select! {
            first = self.first_message(launch) => first?,
            () = find_engine(launch), if launch.may_be_engine => {
                return Err(ProcessError::of_settings(IS_AN_ENGINE.to_owned()));
            }
        };
        read_hello(&first).map_err(|cause| self.error(cause))
    }

    /// Waits for the message that should be its `hello`.
    pub(crate) async fn first_message(&mut self, launch: &Launch) -> Result<String, ProcessError> {
        let Ok(first) = timeout(launch.start_timeout, self.receive()).await else {
            let limit = format_duration(launch.start_timeout);
            return Err(self.error(match launch.is_uci() {
                true => format!(
                    "the program did not answer `uci` and `isready` within {limit}; flush its output, give it any args= \
                     that it needs to speak UCI, or if it is a fairply bot, add proto=fairply"
                ),
                false => format!("the program did not say hello within {limit}; is its output flushed?"),
            }));
        };
        first.map_err(|error| {
            let awaited = if launch.is_uci() { "first `readyok`" } else { "hello" };
            let cause = match error.culprit {
                Culprit::Settings | Culprit::Machine => return error,
                Culprit::Program => format!("{error} before its {awaited}{}", memory_hint(launch, &error.log)),
            };
            ProcessError { cause, ..error }
        })
    }
}

/// A remark to end a cause with, if the program's `log` suggests that it ran into its limit on memory.
fn memory_hint(launch: &Launch, log: &Log) -> String {
    let text = log.text().to_ascii_lowercase();
    match launch
        .memory
        .filter(|_| ["memory", "heap", "alloc"].iter().any(|word| text.contains(word)))
    {
        Some(bytes) => format!(
            ", and seems to need more than the {0} MiB of --memory; raise that, or give a JVM a smaller heap, as \
                 with -Xmx{1}m",
            bytes >> 20,
            (bytes >> 20).div_ceil(3)
        ),
        None => String::new(),
    }
}

/// Returns once `launch` has been silent for a while, and a second copy of it has answered as a UCI engine.
async fn find_engine(launch: &Launch) {
    sleep(SILENCE_THRESHOLD).await;
    if let Ok(mut copy) = Process::spawn(&as_engine(launch))
        && copy.receive().await.is_ok()
    {
        return;
    }
    pending().await
}

/// The same program, spoken to in UCI.
pub(crate) fn as_engine(launch: &Launch) -> Launch {
    Launch {
        engine: EngineSettings::uci(),
        log_file: None,
        ..launch.clone()
    }
}

/// Reads a program's first message, or says why it is not a usable `hello`.
pub fn read_hello(line: &str) -> Result<(Hello, Player), String> {
    let why = match FromBot::parse(line) {
        _ if RefereeHello::parse(line).is_ok_and(|hello| hello.role == "referee") => {
            "it is a referee's, and not a bot's; give this program as --referee".to_owned()
        }
        Ok(FromBot::Hello(hello)) if hello.protocol != PROTOCOL => {
            format!("it asks for protocol {}; send {PROTOCOL}", hello.protocol)
        }
        Ok(FromBot::Hello(hello)) => match Player::new(&hello.name, hello.version.as_deref()) {
            Ok(player) => return Ok((hello, player)),
            Err(error) => error.to_string(),
        },
        Ok(_) => "it is of another type".to_owned(),
        Err(malformed) => malformed.to_string(),
    };
    Err(format!("the program's first message is not a usable hello: {why}"))
}
