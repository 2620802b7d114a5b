//! One launched program.

use std::{process::ExitStatus, time::Duration};

use fairply_protocol::{FromBot, Hello, PROTOCOL, Player, RefereeHello, format_duration};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until, timeout, timeout_at},
};

use crate::{
    group::{Group, describe_exit, was_told_to_stop},
    launch::{DEFAULT_START_TIMEOUT, Launch, exhausted, raise_open_file_limit},
    log::{Log, Recorder},
    pipes,
    stray::StrayLines,
};

/// How long a program has to exit after the end of its input.
pub const EXIT_GRACE: Duration = Duration::from_secs(2);
/// How many times in a row a program may fail to start.
pub(crate) const START_ATTEMPTS: u32 = 3;

/// The longest that a program can be away while it is restarted, if one start may take `start_timeout`.
pub fn max_restart_time(start_timeout: Option<Duration>) -> Duration {
    start_timeout.unwrap_or(DEFAULT_START_TIMEOUT) * START_ATTEMPTS + DEFAULT_START_TIMEOUT
}
/// How long after an exit the pipes are read, in case a process that left the group holds them open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// A referee with many games may be sent a few lines for each at once.
const MAX_UNREAD_LINES: usize = 16_384;

/// Why a program is of no more use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct ProcessError {
    /// A sentence that anyone may see: it holds neither the command nor the log.
    pub cause: String,
    /// The end of its output.
    pub log: Log,
    /// Whether the machine is at fault, and the program may well work.
    pub is_machine_fault: bool,
}

impl ProcessError {
    /// An error that is the program's own fault.
    pub fn new(cause: String, log: Log) -> Self {
        Self {
            cause,
            log,
            is_machine_fault: false,
        }
    }

    pub(crate) fn of_machine(cause: String) -> Self {
        Self {
            cause,
            log: Log::default(),
            is_machine_fault: true,
        }
    }

    /// The cause, and the log below it.
    pub fn with_log(&self) -> String {
        format!("{}\n{}", self.cause, self.log.text()).trim_end().to_owned()
    }
}

/// A running program, whose output is always drained. Dropping it kills the program and all that it started.
pub struct Process {
    group: Group,
    input: Option<mpsc::Sender<String>>,
    messages: mpsc::Receiver<String>,
    readers: JoinSet<()>,
    recorder: Recorder,
    pub(crate) stray_lines: StrayLines,
    memory_limit: Option<u64>,
    /// Why it ended, and until when its pipes are read.
    ended: Option<(String, Instant)>,
    /// When a program that has closed its stdout will be killed.
    kill_at: Option<Instant>,
    exit_status: Option<ExitStatus>,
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
    /// Starts the program. It must be called within a tokio runtime.
    pub fn spawn(launch: &Launch) -> Result<Self, ProcessError> {
        raise_open_file_limit();
        let recorder = Recorder::new(launch.log_file.as_deref()).map_err(|error| {
            ProcessError::of_machine(
                exhausted(&error).unwrap_or_else(|| format!("its log file cannot be opened: {error}")),
            )
        })?;
        let spawned = launch.to_command().and_then(Group::spawn);
        let (group, (stdin, stdout, stderr)) = spawned.map_err(|error| match exhausted(&error) {
            Some(cause) => ProcessError::of_machine(cause),
            None => ProcessError::new(launch.explain(&error), Log::default()),
        })?;
        let stray_lines = StrayLines::default();
        let (input, queue) = mpsc::channel(MAX_UNREAD_LINES);
        let (sender, messages) = mpsc::channel(16);
        tokio::spawn(pipes::write_stdin(stdin, queue));
        let mut readers = JoinSet::new();
        readers.spawn(pipes::read_stdout(
            stdout,
            sender,
            recorder.clone(),
            stray_lines.clone(),
        ));
        readers.spawn(pipes::read_stderr(stderr, recorder.clone(), stray_lines.clone()));
        Ok(Self {
            group,
            input: Some(input),
            messages,
            readers,
            recorder,
            stray_lines,
            memory_limit: launch.memory,
            ended: None,
            kill_at: None,
            exit_status: None,
        })
    }

    /// Starts the program and waits for its `hello`.
    pub async fn start(launch: &Launch) -> Result<ReadyProcess, ProcessError> {
        let mut process = Self::spawn(launch)?;
        let (hello, player) = process.hello(launch.start_timeout).await?;
        Ok(ReadyProcess { process, hello, player })
    }

    /// Like [`start`](Self::start), with several tries.
    pub async fn start_with_retries(launch: &Launch) -> Result<ReadyProcess, ProcessError> {
        for _ in 1..START_ATTEMPTS {
            if let Ok(ready) = Self::start(launch).await {
                return Ok(ready);
            }
        }
        Self::start(launch).await
    }

    /// Waits for the first message, which must be a usable `hello`.
    pub async fn hello(&mut self, limit: Duration) -> Result<(Hello, Player), ProcessError> {
        let first = self.first_message(limit).await?;
        read_hello(&first).map_err(|cause| self.error(cause))
    }

    /// Waits for the message that should be its `hello`.
    pub(crate) async fn first_message(&mut self, limit: Duration) -> Result<String, ProcessError> {
        let Ok(first) = timeout(limit, self.receive()).await else {
            let limit = format_duration(limit);
            return Err(self.error(format!(
                "the program did not say hello within {limit}; is its output flushed?"
            )));
        };
        first.map_err(|error| {
            let cause = format!("{error} before its hello{}", self.memory_hint(&error.log));
            ProcessError { cause, ..error }
        })
    }

    /// A remark to end a cause with, if the program's `log` suggests that it ran into its limit on memory.
    fn memory_hint(&self, log: &Log) -> String {
        let text = log.text().to_ascii_lowercase();
        match self
            .memory_limit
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

    /// Queues one line for the program. One that has stopped reading loses it, and so loses on time.
    pub fn send(&self, message: String) {
        if let Some(input) = &self.input {
            let _ = input.try_send(message);
        }
    }

    /// Its input and its log, for another task. The input must not have been closed.
    pub(crate) fn handles(&self) -> (mpsc::Sender<String>, Recorder) {
        (self.input.clone().expect("the input is open"), self.recorder.clone())
    }

    /// The next message, or how the program ended once all its messages have been read. Safe to cancel.
    pub async fn receive(&mut self) -> Result<String, ProcessError> {
        loop {
            if let Some((cause, until)) = &self.ended {
                if let Ok(Some(message)) = timeout_at(*until, self.messages.recv()).await {
                    return Ok(message);
                }
                while let Ok(Some(_)) = timeout_at(*until, self.readers.join_next()).await {}
                return Err(self.error(cause.clone()));
            }
            let kill_at = self.kill_at;
            let cause = tokio::select! {
                biased;
                message = self.messages.recv(), if kill_at.is_none() => match message {
                    Some(message) => return Ok(message),
                    // The end of stdout usually means that an exit status is about to follow.
                    None => {
                        self.kill_at = Some(Instant::now() + EXIT_GRACE);
                        continue;
                    }
                },
                status = self.group.wait() => {
                    self.exit_status = status.as_ref().ok().copied();
                    status.map_or_else(|error| format!("was lost: {error}"), describe_exit)
                }
                () = sleep_until(kill_at.unwrap_or_else(Instant::now)), if kill_at.is_some() => {
                    "closed its standard output".to_owned()
                }
            };
            self.group.start_kill();
            self.ended = Some((format!("the program {cause}"), Instant::now() + DRAIN_TIMEOUT));
        }
    }

    /// Waits until the program ends, dropping its messages. Safe to cancel.
    pub async fn end(&mut self) -> ProcessError {
        loop {
            if let Err(error) = self.receive().await {
                return error;
            }
        }
    }

    /// Whether [`receive`](Self::receive) has seen it exit with status 0.
    pub fn exited_cleanly(&self) -> bool {
        self.exit_status.is_some_and(|status| status.success())
    }

    /// Whether [`receive`](Self::receive) has seen a signal to stop end it.
    pub(crate) fn was_told_to_stop(&self) -> bool {
        self.exit_status.is_some_and(was_told_to_stop)
    }

    /// Ends the program's input, once what is queued has been written.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Ends the program's input, and kills it after [`EXIT_GRACE`]. Tells whether it exited by itself.
    pub async fn finish(&mut self) -> bool {
        self.close_input();
        let exited = timeout(EXIT_GRACE, self.end()).await.is_ok();
        self.kill().await;
        exited
    }

    /// Kills the program and all that it started, and waits until it is gone.
    pub async fn kill(&mut self) {
        // The limit is for a process that is stuck in the kernel, or has stopped its whole group.
        let _ = timeout(EXIT_GRACE, self.group.kill()).await;
    }

    /// The end of its log output so far.
    pub fn log(&self) -> Log {
        self.recorder.log()
    }

    pub(crate) fn error(&self, cause: String) -> ProcessError {
        ProcessError::new(cause, self.log())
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
