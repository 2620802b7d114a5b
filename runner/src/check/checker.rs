//! A program under test: the lines exchanged with it, and why it may be silent.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use fairply_arbiter::Limits;
use fairply_match::SeatId;
use fairply_protocol::{FromArbiter, FromBot, Hello, Player, Resign, Welcome, format_duration, shortened};

use crate::{
    handshake::read_hello,
    handshake::{IS_AN_ENGINE, SILENCE_THRESHOLD, as_engine},
    launch::Launch,
    local::BlockingProcess,
    local::LocalMatch,
    log::Log,
    observer::Observer,
    process::EXIT_GRACE,
    process_error::{Culprit, ProcessError},
};

/// A step's note if it passed, or the likely cause if it failed.
pub type StepResult = Result<String, String>;

const LINES_SHOWN: usize = 8;
/// How long each of two programs is listened to in turn.
const POLL_INTERVAL: Duration = Duration::from_millis(25);
const UNFLUSHED: &str = "its output was never flushed, and came out only when it exited. Flush after every line: \
    print(..., flush=True) in Python, std::endl in C++, fflush(stdout) in C";

/// What a program under test is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Bot,
    /// A bot that is spoken to in UCI.
    Engine,
    Referee,
}

impl Role {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Bot => "bot",
            Self::Engine => "engine",
            Self::Referee => "referee",
        }
    }
}

pub struct Checker {
    role: Role,
    process: BlockingProcess,
    lines: VecDeque<String>,
    says_ready: bool,
    /// The games begun so far.
    pub games: u32,
    /// Whether it exited after a game, as if that were its only one.
    pub left_after_a_game: bool,
    /// Whether a step failed through the fault of its sandbox or of a referee.
    pub host_has_failed: bool,
}

impl Checker {
    pub fn start(launch: &Launch, role: Role) -> Result<Self, ProcessError> {
        Ok(Self {
            role,
            process: BlockingProcess::launch(launch)?,
            lines: VecDeque::new(),
            says_ready: false,
            games: 0,
            left_after_a_game: false,
            host_has_failed: false,
        })
    }

    pub fn hello(&mut self, launch: &Launch, observer: &dyn Observer) -> Result<(Hello, Player), String> {
        let (hello, player) = match self.role {
            Role::Engine => self
                .process
                .hello()
                .inspect_err(|error| self.note_culprit(error))
                .map_err(|error| error.cause)?,
            _ => read_hello(&self.first_message(launch, observer)?)?,
        };
        self.says_ready = hello.ready == Some(true);
        self.send(FromArbiter::Welcome(Welcome::new(player.to_string(), Vec::new())).to_json());
        Ok((hello, player))
    }

    pub fn is_engine(&self) -> bool {
        self.role == Role::Engine
    }

    pub fn take_warning(&mut self) -> Option<String> {
        self.process.take_warning()
    }

    /// Sends `game_start`, and waits for the `ready` that the bot's `hello` promised. If the program ends meanwhile, the
    /// game's first turn finds that out.
    pub fn start_game(&mut self, game: &mut LocalMatch, seat: SeatId) -> Result<(), String> {
        self.send(game.start_message(seat));
        if !self.says_ready {
            return Ok(());
        }
        let limit = Limits::default().ready_timeout;
        let remedy =
            "Its hello has `\"ready\": true`, so answer each `game_start` with a `ready` that has its `game_id`";
        match self.receive(Instant::now() + limit) {
            Ok(Some(line)) if is_ready(&line, game.state().id()) => Ok(()),
            Ok(_) if self.is_engine() => Err(format!(
                "no `readyok` came within {} of `ucinewgame`. Answer every `isready`, and flush the output",
                format_duration(limit)
            )),
            Ok(Some(_)) => Err(format!("it answered `game_start` with something else. {remedy}")),
            Ok(None) => Err(format!(
                "no `ready` came within {}. {remedy}, and flush the output",
                format_duration(limit)
            )),
            Err(_) => Ok(()),
        }
    }

    /// The next message that may answer a turn. A `ready` that nothing waits for is passed over, as an arbiter does.
    pub fn receive_answer(&mut self, deadline: Instant) -> Result<Option<String>, ProcessError> {
        loop {
            match self.receive(deadline)? {
                Some(line) if matches!(FromBot::parse(&line), Ok(FromBot::Ready(_))) => {}
                answer => return Ok(answer),
            }
        }
    }

    /// Waits for as long as the launch allows, unless it becomes clear sooner that no message will come.
    pub fn first_message(&mut self, launch: &Launch, observer: &dyn Observer) -> Result<String, String> {
        let began = Instant::now();
        let limit = format_duration(launch.start_timeout);
        let mut deadline = began + launch.start_timeout;
        let mut probe = None;
        let mut cause = None;
        let mut announced = false;
        while Instant::now() < deadline {
            let line = self
                .receive(Instant::now() + POLL_INTERVAL)
                .map_err(|error| format!("{error} before its hello"))?;
            if let Some(line) = line {
                return Ok(line);
            }
            if cause.is_some() || began.elapsed() < SILENCE_THRESHOLD {
                continue;
            }
            if self.role == Role::Bot && probe.is_none() && self.garbled().is_none() && answers_as_engine(launch) {
                return Err(IS_AN_ENGINE.to_owned());
            }
            cause = self.garbled().or_else(|| {
                probe
                    .get_or_insert_with(|| FlushProbe::launch(launch))
                    .diagnose(self.role)
            });
            if cause.is_some() {
                // A program that is only slow to load speaks at about the time that the probe does.
                deadline = deadline.min(Instant::now() + SILENCE_THRESHOLD.max(began.elapsed() / 2));
            } else if began.elapsed() > 2 * SILENCE_THRESHOLD && !announced {
                announced = true;
                observer.note(&format!("waiting up to {limit} for its hello"));
            }
        }
        let silent = format!("it said nothing within {limit}. Send hello first of all, and flush the output");
        Err(self.garbled().or(cause).unwrap_or(silent))
    }

    pub fn send(&mut self, message: String) {
        self.remember_sent(&message);
        self.process.send(message);
    }

    pub fn receive(&mut self, deadline: Instant) -> Result<Option<String>, ProcessError> {
        let line = self
            .process
            .receive(deadline)
            .inspect_err(|error| self.note_culprit(error))?;
        if let Some(line) = &line {
            self.remember(&format!("from {}:", self.role.noun()), &without_log(line));
        }
        Ok(line)
    }

    fn note_culprit(&mut self, error: &ProcessError) {
        self.host_has_failed |= error.culprit == Culprit::Machine;
    }

    /// Why a turn got no answer within `waited`. Finding out ends the program.
    pub fn explain_silence(&mut self, waited: Duration, ply: u32, legal: &[String]) -> String {
        if self.is_engine() {
            return format!(
                "no `bestmove` came within {}. Answer every `go` inside its limits, and flush the output",
                format_duration(waited)
            );
        }
        let cause = self.process.take_unreadable(ply, legal);
        cause.or_else(|| self.find_unsent_answer()).unwrap_or_else(|| {
            format!(
                "no answer came within {}. Answer every `turn` with a `move` inside its `time_ms`, and flush the output",
                format_duration(waited)
            )
        })
    }

    /// Why an answer that the silent program did write has not come. Finding out ends the program.
    pub fn find_unsent_answer(&mut self) -> Option<String> {
        if let Some(cause) = self.garbled() {
            return Some(cause);
        }
        self.remember_sent("(no answer came, so its input was ended)");
        self.process.close_input();
        let answered_at_once = matches!(self.receive_answer(Instant::now() + SILENCE_THRESHOLD), Ok(Some(_)));
        answered_at_once.then(|| UNFLUSHED.to_owned())
    }

    /// What is wrong with output that was meant as a message but is none.
    fn garbled(&self) -> Option<String> {
        let log = self.log();
        let meant = |text: &str| {
            text.lines()
                .last()
                .is_some_and(|line| line.contains('{') && line.contains("type"))
        };
        let cause = if meant(&log.unfinished) {
            "its message does not end with a newline. Write one message to a line"
        } else if meant(&log.stdout) {
            "its last line on stdout is not one JSON object with a \"type\". Use a JSON library, print nothing else on \
             that line, and do not print a Python dict as it is"
        } else if log.stdout.trim_end().ends_with("\n}") {
            "its JSON is spread over several lines. Write one message to a line"
        } else {
            return None;
        };
        Some(cause.to_owned())
    }

    pub fn finish(&mut self) -> StepResult {
        if self.process.finish() {
            return Ok(String::new());
        }
        let grace = format_duration(EXIT_GRACE);
        if self.is_engine() {
            return Err(format!(
                "it was still running {grace} after `quit`. Exit on that command"
            ));
        }
        Err(format!(
            "it was still running {grace} after its input ended. Leave the loop when there is no more to read"
        ))
    }

    pub fn exited_cleanly(&self) -> bool {
        self.process.exited_cleanly()
    }

    pub fn last_lines(&self) -> Vec<String> {
        match self.role {
            Role::Engine => self.process.log().dialogue.lines().map(str::to_owned).collect(),
            _ => self.lines.iter().cloned().collect(),
        }
    }

    /// Its output other than the lines exchanged.
    pub fn log(&self) -> Log {
        Log {
            dialogue: Box::default(),
            ..self.process.log()
        }
    }

    fn remember_sent(&mut self, line: &str) {
        self.remember(&format!("to {}:  ", self.role.noun()), line);
    }

    fn remember(&mut self, direction: &str, line: &str) {
        self.lines.push_back(format!("{direction} {}", shortened(line, 600)));
        if self.lines.len() > LINES_SHOWN {
            self.lines.pop_front();
        }
    }
}

/// Whether a second copy of the program answers in UCI.
fn answers_as_engine(launch: &Launch) -> bool {
    let copy = BlockingProcess::launch(&as_engine(launch));
    copy.is_ok_and(|mut copy| matches!(copy.receive(Instant::now() + SILENCE_THRESHOLD), Ok(Some(_))))
}

fn is_ready(line: &str, game_id: &str) -> bool {
    matches!(FromBot::parse(line), Ok(FromBot::Ready(ready)) if ready.game_id == game_id)
}

/// `line`, with only the last line of its `log` if it is a resignation. A whole traceback cannot be read as JSON text.
fn without_log(line: &str) -> String {
    match FromBot::parse(line) {
        Ok(FromBot::Resign(resign)) => {
            let log = resign.log.as_deref().map(|log| last_line(log).to_owned());
            FromBot::Resign(Resign { log, ..resign }).to_json()
        }
        _ => line.to_owned(),
    }
}

/// Where a traceback names its error: Python does so last, and others above the indented lines of the stack.
pub fn last_line(log: &str) -> &str {
    log.trim()
        .lines()
        .rfind(|line| line.starts_with(|c: char| !c.is_whitespace()))
        .unwrap_or_default()
        .trim()
}

/// A second copy of the program, whose input has ended. It tells one that is loading from one that waits with its
/// `hello` unsent.
struct FlushProbe(Option<BlockingProcess>);

impl FlushProbe {
    fn launch(launch: &Launch) -> Self {
        let mut process = BlockingProcess::launch(launch).ok();
        if let Some(process) = &mut process {
            process.close_input();
        }
        Self(process)
    }

    /// What it has shown by now about the silence of the first copy.
    fn diagnose(&mut self, role: Role) -> Option<String> {
        let process = self.0.as_mut()?;
        match process.receive(Instant::now() + POLL_INTERVAL) {
            Ok(Some(_)) => Some(UNFLUSHED.to_owned()),
            Err(_) if process.exited_cleanly() => Some(format!(
                "it waits for input without saying hello. The {} speaks first, on stdout, and flushes",
                role.noun()
            )),
            _ => None,
        }
    }
}
