//! One launched program.

use std::{process::ExitStatus, time::Duration};

use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until, timeout, timeout_at},
};

use crate::{
    dialect::{Dialect, with_options},
    group::{Group, describe_exit, was_told_to_stop},
    launch::{Launch, exhausted, raise_open_file_limit},
    log::{Log, Recorder},
    pipes,
    process_error::ProcessError,
    sandbox::{Meter, Watch},
    stray::StrayLines,
};

/// How long a program has to exit after the end of its input.
pub const EXIT_GRACE: Duration = Duration::from_secs(2);
/// How long after an exit the pipes are read, in case a process that left the group holds them open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// A referee with many games may be sent a few lines for each at once.
const MAX_UNREAD_LINES: usize = 16_384;

/// How the failure of a sandbox to start is told.
pub(crate) const NO_SANDBOX: &str = "its sandbox did not start";

/// A running program, whose output is always drained. Dropping it kills the program and all that it started.
pub struct Process {
    group: Group,
    input: Option<mpsc::Sender<String>>,
    messages: mpsc::Receiver<String>,
    readers: JoinSet<()>,
    pub(crate) recorder: Recorder,
    pub(crate) stray_lines: StrayLines,
    dialect: Dialect,
    /// Why it ended, and until when its pipes are read.
    ended: Option<(String, Instant)>,
    /// When a program that has closed its stdout will be killed.
    kill_at: Option<Instant>,
    exit_status: Option<ExitStatus>,
    /// If it is in a sandbox.
    watch: Option<Watch>,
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
            None if launch.confinement.is_some() => ProcessError::of_machine(format!("{NO_SANDBOX}: {error}")),
            None => ProcessError::new(launch.explain(&error), Log::default()),
        })?;
        let meter = Meter::default();
        let stdout = meter.stdout(stdout);
        let stderr = meter.stderr(stderr);
        let sandboxed = launch.confinement.as_ref().zip(group.id());
        let watch = sandboxed.map(|(confinement, id)| Watch::start(id, confinement.limits, meter));
        let stray_lines = StrayLines::default();
        let (input, queue) = mpsc::channel(MAX_UNREAD_LINES);
        let (sender, messages) = mpsc::channel(16);
        tokio::spawn(pipes::write_stdin(stdin, queue));
        let mut readers = JoinSet::new();
        if launch.is_uci() {
            readers.spawn(pipes::read_lines(stdout, sender));
        } else {
            readers.spawn(pipes::read_stdout(
                stdout,
                sender,
                recorder.clone(),
                stray_lines.clone(),
            ));
        }
        readers.spawn(pipes::read_stderr(stderr, recorder.clone(), stray_lines.clone()));
        let mut process = Self {
            group,
            input: Some(input),
            messages,
            readers,
            recorder,
            stray_lines,
            dialect: Dialect::new(&launch.engine),
            ended: None,
            kill_at: None,
            exit_status: None,
            watch,
        };
        process.send_commands();
        Ok(process)
    }

    /// Queues one message for the program. One that has stopped reading loses it, and so loses on time.
    pub fn send(&mut self, message: String) {
        if let Some(watch) = &self.watch
            && pipes::type_of(&message).is_some_and(|kind| kind == "game_start")
        {
            watch.begin_game();
        }
        self.recorder.message(&message);
        match (&mut self.dialect, &self.input) {
            (Dialect::Uci(uci), _) => uci.on_message(&message),
            (Dialect::Fairply(options), Some(input)) => drop(input.try_send(with_options(message, options))),
            (Dialect::Fairply(_), None) => {}
        }
        self.send_commands();
    }

    /// Queues what the dialect has for an engine.
    fn send_commands(&mut self) {
        let (Dialect::Uci(uci), Some(input)) = (&mut self.dialect, &self.input) else {
            return;
        };
        for lines in uci.take_commands() {
            for line in lines.split('\n') {
                self.recorder.dialogue(">", line);
            }
            let _ = input.try_send(lines);
        }
    }

    /// Something about an engine that its user should know.
    pub fn take_warning(&mut self) -> Option<String> {
        match &mut self.dialect {
            Dialect::Uci(uci) => uci.take_warning(),
            Dialect::Fairply(_) => None,
        }
    }

    /// Its id, unless it has ended.
    pub(crate) fn id(&self) -> Option<u32> {
        self.group.id()
    }

    /// Its input and its log, for another task. The input must not have been closed.
    pub(crate) fn handles(&self) -> (mpsc::Sender<String>, Recorder) {
        (self.input.clone().expect("the input is open"), self.recorder.clone())
    }

    /// The next message, or how the program ended once all its messages have been read. Safe to cancel.
    pub async fn receive(&mut self) -> Result<String, ProcessError> {
        loop {
            let line = self.next_line().await?;
            let Dialect::Uci(uci) = &mut self.dialect else {
                return Ok(line);
            };
            self.recorder.dialogue("<", &line);
            let message = uci.on_line(&line).map_err(ProcessError::of_settings)?;
            self.send_commands();
            if let Some(message) = message {
                return Ok(message);
            }
        }
    }

    async fn next_line(&mut self) -> Result<String, ProcessError> {
        loop {
            if let Some((cause, until)) = &self.ended {
                if let Ok(Some(message)) = timeout_at(*until, self.messages.recv()).await {
                    return Ok(message);
                }
                while let Ok(Some(_)) = timeout_at(*until, self.readers.join_next()).await {}
                if self.watch.as_ref().is_some_and(|watch| !watch.has_started()) {
                    return Err(ProcessError::of_machine(format!(
                        "{NO_SANDBOX}: {}",
                        self.log().stderr.trim()
                    )));
                }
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
            let cause = self.watch.as_ref().and_then(Watch::end).unwrap_or(cause);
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
        if let Dialect::Uci(uci) = &mut self.dialect {
            uci.quit();
        }
        self.send_commands();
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
        self.watch.as_ref().map(Watch::end);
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
