//! One launched program.

use std::{process::ExitStatus, time::Duration};

use fairply_protocol::{FromBot, Hello, PROTOCOL, Player, format_duration};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until, timeout, timeout_at},
};

use crate::{
    Launch, Log,
    group::{Group, describe_exit, was_told_to_stop},
    launch::{exhausted, raise_open_file_limit},
    log::Recorder,
    pipes,
    stray::StrayLines,
};

/// How long a program has to exit after the end of its input.
pub const EXIT_GRACE: Duration = Duration::from_secs(2);
/// How many times in a row a program may fail to start.
pub const START_ATTEMPTS: u32 = 3;
/// How long after an exit the pipes are read, in case a process that left the group holds them open.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Why a program is of no more use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    /// A sentence that anyone may see: it holds neither the command nor the log.
    pub cause: String,
    /// The end of its output.
    pub log: Log,
    /// Whether the machine is at fault, and the program may well work.
    pub is_hosts: bool,
}

impl Fault {
    /// A fault of the program's own.
    pub fn new(cause: String, log: Log) -> Self {
        Self { cause, log, is_hosts: false }
    }

    pub(crate) fn of_host(cause: String) -> Self {
        Self { cause, log: Log::default(), is_hosts: true }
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
    mute_until: Option<Instant>,
    exit_status: Option<ExitStatus>,
}

/// A process that has said `hello`.
pub struct Greeted {
    /// The process.
    pub process: Process,
    /// What it said.
    pub hello: Hello,
    /// Who it says it is.
    pub player: Player,
}

impl Process {
    /// Starts the program. It must be called within a tokio runtime.
    pub fn spawn(launch: &Launch) -> Result<Self, Fault> {
        raise_open_file_limit();
        let recorder = Recorder::new(launch.log_file.as_deref()).map_err(|error| {
            Fault::of_host(exhausted(&error).unwrap_or_else(|| format!("its log file cannot be opened: {error}")))
        })?;
        let spawned = launch.to_command().and_then(Group::spawn);
        let (group, (stdin, stdout, stderr)) = spawned.map_err(|error| match exhausted(&error) {
            Some(cause) => Fault::of_host(cause),
            None => Fault::new(launch.explain(&error), Log::default()),
        })?;
        let stray_lines = StrayLines::default();
        let ((input, queue), (sender, messages)) = (mpsc::channel(1024), mpsc::channel(16));
        tokio::spawn(pipes::feed(stdin, queue));
        let mut readers = JoinSet::new();
        readers.spawn(pipes::sort(stdout, sender, recorder.clone(), stray_lines.clone()));
        readers.spawn(pipes::drain(stderr, recorder.clone(), stray_lines.clone()));
        Ok(Self {
            group,
            input: Some(input),
            messages,
            readers,
            recorder,
            stray_lines,
            memory_limit: launch.memory,
            ended: None,
            mute_until: None,
            exit_status: None,
        })
    }

    /// Starts the program and waits for its `hello`.
    pub async fn greet(launch: &Launch) -> Result<Greeted, Fault> {
        let mut process = Self::spawn(launch)?;
        let (hello, player) = process.hello(launch.start_timeout).await?;
        Ok(Greeted { process, hello, player })
    }

    /// Like [`greet`](Self::greet), with [`START_ATTEMPTS`] tries.
    pub async fn greet_patiently(launch: &Launch) -> Result<Greeted, Fault> {
        for _ in 1..START_ATTEMPTS {
            if let Ok(greeted) = Self::greet(launch).await {
                return Ok(greeted);
            }
        }
        Self::greet(launch).await
    }

    /// Waits for the first message, which must be a usable `hello`.
    pub async fn hello(&mut self, limit: Duration) -> Result<(Hello, Player), Fault> {
        let Ok(first) = timeout(limit, self.receive()).await else {
            let limit = format_duration(limit);
            return Err(self.fault(format!("the program did not say hello within {limit}; is its output flushed?")));
        };
        let first = first.map_err(|fault| {
            let cause = format!("{fault} before its hello{}", self.memory_hint(&fault.log));
            Fault { cause, ..fault }
        })?;
        read_hello(&first).map_err(|cause| self.fault(cause))
    }

    /// A remark to end a cause with, if the program's `log` suggests that it ran into its limit on memory.
    fn memory_hint(&self, log: &Log) -> String {
        let text = log.text().to_ascii_lowercase();
        match self.memory_limit.filter(|_| ["memory", "heap", "alloc"].iter().any(|word| text.contains(word))) {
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

    /// The next message, or how the program ended once all its messages have been read. Safe to cancel.
    pub async fn receive(&mut self) -> Result<String, Fault> {
        loop {
            if let Some((cause, until)) = &self.ended {
                if let Ok(Some(message)) = timeout_at(*until, self.messages.recv()).await {
                    return Ok(message);
                }
                while let Ok(Some(_)) = timeout_at(*until, self.readers.join_next()).await {}
                return Err(self.fault(cause.clone()));
            }
            let mute_until = self.mute_until;
            let cause = tokio::select! {
                biased;
                message = self.messages.recv(), if mute_until.is_none() => match message {
                    Some(message) => return Ok(message),
                    // The end of stdout usually means that an exit status is about to follow.
                    None => {
                        self.mute_until = Some(Instant::now() + EXIT_GRACE);
                        continue;
                    }
                },
                status = self.group.wait() => {
                    self.exit_status = status.as_ref().ok().copied();
                    status.map_or_else(|error| format!("was lost: {error}"), describe_exit)
                }
                () = sleep_until(mute_until.unwrap_or_else(Instant::now)), if mute_until.is_some() => {
                    "closed its standard output".to_owned()
                }
            };
            self.group.start_kill();
            self.ended = Some((format!("the program {cause}"), Instant::now() + LAST_WORDS));
        }
    }

    /// Waits until the program ends, dropping its messages. Safe to cancel.
    pub async fn end(&mut self) -> Fault {
        loop {
            if let Err(fault) = self.receive().await {
                return fault;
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

    pub(crate) fn fault(&self, cause: String) -> Fault {
        Fault::new(cause, self.log())
    }
}

/// Reads a program's first message, or says why it is not a usable `hello`.
pub fn read_hello(line: &str) -> Result<(Hello, Player), String> {
    let why = match FromBot::parse(line) {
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
